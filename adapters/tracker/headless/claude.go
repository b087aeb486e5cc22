package headless

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// Claude is a trackerport.Executor that can read and edit files but not run
// commands.
type Claude struct {
	// SettingsPath is the path of the user's settings.json.
	SettingsPath string
}

// --restricted ignores the settings files and confines the tools to the working
// directory. The dontAsk mode denies everything not allowed here.
var claudeArgs = []string{
	"-p", "--output-format", "stream-json", "--verbose", "--restricted", "--strict-mcp-config", "--no-session-persistence",
	"--permission-mode", "dontAsk", "--tools", "Read,Edit,Write,Grep,Glob", "--allowedTools", "Edit(./**)", "--max-turns", "100",
}

// ExecuteTask implements trackerport.Executor.
func (c Claude) ExecuteTask(ctx context.Context, task fix.Task) (fix.ExecutorResult, error) {
	settings, err := c.buildSettings(task)
	if err != nil {
		return fix.ExecutorResult{}, err
	}
	// Pass the settings in a file: they may contain a token, and other users can
	// read process arguments.
	file, err := os.CreateTemp("", "parsemend-claude-*.json")
	if err != nil {
		return fix.ExecutorResult{}, err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(settings), file.Close()); err != nil {
		return fix.ExecutorResult{}, err
	}
	parser := claudeEventParser{task: task}
	exitReason, err := runClient(ctx, fix.Claude, task, slices.Concat(claudeArgs, []string{"--settings", file.Name()}), parser.handleLine)
	if err != nil {
		return fix.ExecutorResult{}, err
	}
	return parser.buildResult(exitReason)
}

// claudeModelConfig is the part of the user's settings that chooses the model and
// its provider.
type claudeModelConfig struct {
	Model string                     `json:"model,omitempty"`
	Env   map[string]json.RawMessage `json:"env,omitempty"`
}

type claudeSettings struct {
	claudeModelConfig
	DisableAllHooks bool `json:"disableAllHooks"`
	Permissions     struct {
		Deny []string `json:"deny"`
	} `json:"permissions"`
}

func (c Claude) buildSettings(task fix.Task) (claudeSettings, error) {
	s := claudeSettings{DisableAllHooks: true}
	for _, denial := range task.DenyRules {
		s.Permissions.Deny = append(s.Permissions.Deny, formatClaudeRule("Edit", denial.Path, denial.Glob))
		if denial.Intent == workspace.Read {
			s.Permissions.Deny = append(s.Permissions.Deny, formatClaudeRule("Read", denial.Path, denial.Glob))
		}
	}
	for _, path := range task.Unwatched {
		s.Permissions.Deny = append(s.Permissions.Deny, formatClaudeRule("Edit", path, ""))
	}
	err := readSettings(c.SettingsPath, func(raw []byte) error { return claude.DecodeSettings(raw, &s.claudeModelConfig) })
	return s, err
}

var ruleEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "*", `\*`, "?", `\?`)

func formatClaudeRule(tool, path, glob string) string {
	// Claude Code writes C:\a as //c/a.
	drive := filepath.VolumeName(path)
	path = strings.ToLower(strings.TrimSuffix(drive, ":")) + filepath.ToSlash(path[len(drive):])
	return tool + "(//" + cmp.Or(strings.Trim(ruleEscaper.Replace(path)+"/"+glob, "/"), "**") + ")"
}

// claudeEventParser parses the events of --output-format stream-json.
type claudeEventParser struct {
	task   fix.Task
	result claudeEvent
}

type claudeEvent struct {
	Type, Subtype, Result string
	IsError               bool `json:"is_error"`
	APIStatus             int  `json:"api_error_status"`
	Attempt               int
	Message               struct {
		Content []struct {
			Type, Name string
			Input      claudeInput
		}
	}
	Denials []struct {
		Tool  string      `json:"tool_name"`
		Input claudeInput `json:"tool_input"`
	} `json:"permission_denials"`
}

type claudeInput struct {
	File             string `json:"file_path"`
	Pattern, Command string
}

func (in claudeInput) getTarget() string { return cmp.Or(in.File, in.Pattern, in.Command) }

func (p *claudeEventParser) handleLine(line []byte) {
	var event claudeEvent
	_ = json.Unmarshal(line, &event) // after a type mismatch, the other fields are still decoded
	switch {
	case event.Type == "result", event.Type == "" && event.Result != "", event.IsError:
		p.result = event
	case event.Subtype == "api_retry":
		p.task.Progress(fmt.Sprintf("Its model's API failed; retry %d", event.Attempt))
	}
	for _, block := range event.Message.Content {
		if block.Type == "tool_use" {
			p.task.Progress(describeAction(p.task, block.Name, block.Input.getTarget()))
		}
	}
}

func (p *claudeEventParser) buildResult(exitReason string) (fix.ExecutorResult, error) {
	result := p.result
	reason := cmp.Or(result.Result, exitReason, result.Subtype)
	switch {
	case !result.IsError && exitReason == "":
	case result.APIStatus == http.StatusUnauthorized, strings.Contains(reason, "/login"):
		return fix.ExecutorResult{}, fault.Denied.Errorf("claude is not logged in (%s). Run `claude auth login`, or set ANTHROPIC_API_KEY.", sanitizeOutput(reason))
	case result.Subtype == "error_max_turns":
		return fix.ExecutorResult{}, fault.Unavailable.Errorf("claude used all of its turns without finishing. Run `parsemend analyze` first, to give it a plan.")
	default:
		return fix.ExecutorResult{}, newClientError(fix.Claude, reason)
	}
	outcome := fix.ExecutorResult{Message: strings.TrimSpace(result.Result)}
	for _, denial := range result.Denials {
		outcome.DeniedActions = append(outcome.DeniedActions, describeAction(p.task, denial.Tool, denial.Input.getTarget()))
	}
	return outcome, nil
}
