package main

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The limits of Claude Code's own tools.
const (
	maxOutputBytes = 30_000
	maxReadLines   = 2000
	commandTimeout = 5 * time.Minute
)

const nativeToolDescriptions = `Bash {"command"}: runs a shell command in the repository, and returns its output (at most 30,000 characters). grep, rg, sed, git and the language's toolchain are installed. There is no network.
Read {"file_path", "offset"?, "limit"?}: returns a file's numbered lines, 2,000 by default.
Edit {"file_path", "old_string", "new_string", "replace_all"?}: replaces exact text, which must be unique unless replace_all is set.
Write {"file_path", "content"}: creates or overwrites a file.
`

// nativeInput has the arguments of Bash, Read, Edit and Write.
type nativeInput struct {
	Command    string `json:"command"`
	FilePath   string `json:"file_path"`
	Offset     int    `json:"offset"`
	Limit      int    `json:"limit"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
	Content    string `json:"content"`
}

// callNativeTool returns what the model reads, which for a failure is the error.
func callNativeTool(ctx context.Context, repository string, call toolCall) string {
	var input nativeInput
	if err := json.Unmarshal(call.Input, &input); err != nil {
		return "Error: " + err.Error()
	}
	path := input.FilePath
	if !filepath.IsAbs(path) {
		path = filepath.Join(repository, path)
	}
	var result string
	var err error
	switch call.Tool {
	case "Bash":
		result = runCommand(ctx, repository, input.Command)
	case "Read":
		result, err = readLines(path, input)
	case "Edit":
		result = "Updated " + input.FilePath
		err = replaceText(path, input)
	case "Write":
		result = "Wrote " + input.FilePath
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(input.Content), 0o644))
	default:
		err = fmt.Errorf("no tool is named %q", call.Tool)
	}
	if err != nil {
		return "Error: " + err.Error()
	}
	return result
}

func runCommand(ctx context.Context, repository, script string) string {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "bash", "-c", script)
	command.Dir = repository
	command.Env = append(os.Environ(), "GOPROXY=off", "PIP_NO_INDEX=1", "npm_config_offline=true")
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	result := strings.TrimRight(string(output), "\n")
	if len(result) > maxOutputBytes {
		result = result[:maxOutputBytes] + "\n[output truncated]"
	}
	if err != nil {
		result += "\n" + err.Error()
	}
	return result
}

func readLines(path string, input nativeInput) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	firstLine := max(input.Offset, 1)
	endLine := firstLine + cmp.Or(input.Limit, maxReadLines)
	var result strings.Builder
	number := 0
	for line := range strings.Lines(string(content)) {
		number++
		if firstLine <= number && number < endLine {
			fmt.Fprintf(&result, "%d\t%s", number, line)
		}
	}
	return result.String(), nil
}

func replaceText(path string, input nativeInput) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	matchCount := strings.Count(string(content), input.OldString)
	if matchCount == 0 || (matchCount > 1 && !input.ReplaceAll) {
		return fmt.Errorf("old_string has %d matches in %s", matchCount, input.FilePath)
	}
	return os.WriteFile(path, []byte(strings.ReplaceAll(string(content), input.OldString, input.NewString)), 0o644)
}
