package fakes

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// clientDirectoryVariable is the environment variable that tells a fake client
// where its script is.
const clientDirectoryVariable = "FAKE_CLIENT_DIRECTORY"

// Client is a directory with symlinks named claude and codex to the test binary.
// The test package must call RunFakeClient before its tests run.
type Client struct{ Directory string }

// Invocation records the arguments and input of a fake client.
type Invocation struct {
	Args   []string
	Prompt string
	// Settings is the content of the file that --settings named.
	Settings string
}

// NewClient installs both clients, unless script.Missing is set.
func NewClient(t *testing.T, script ClientScript) Client {
	t.Helper()
	c := Client{t.TempDir()}
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"claude", "codex"} {
		if script.Missing {
			break
		}
		if err := os.Symlink(executable, filepath.Join(c.Directory, name)); err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	c.saveJSON("script", script)
	return c
}

// Env returns the environment variable that the client needs. Directory must also
// be on PATH.
func (c Client) Env() (name, value string) { return clientDirectoryVariable, c.Directory }

// ReadInvocation returns the last invocation. ok is false until a client has
// written its files.
func (c Client) ReadInvocation() (invocation Invocation, ok bool) {
	ok = c.loadJSON("invocation", &invocation)
	return invocation, ok
}

func (c Client) saveJSON(name string, value any) {
	data, _ := json.Marshal(value)
	_ = os.WriteFile(filepath.Join(c.Directory, name), data, 0o600)
}

func (c Client) loadJSON(name string, target any) bool {
	data, err := os.ReadFile(filepath.Join(c.Directory, name))
	return err == nil && json.Unmarshal(data, target) == nil
}

var editPermissionArgs = []string{"--allowedTools Edit(./**)", "--sandbox workspace-write", "-c sandbox_mode=workspace-write"}

// RunFakeClient runs the script and exits if this process was started as claude or
// codex. Otherwise it returns.
func RunFakeClient() {
	name := filepath.Base(os.Args[0])
	if name != "claude" && name != "codex" {
		return
	}
	c := Client{os.Getenv(clientDirectoryVariable)}
	var script ClientScript
	c.loadJSON("script", &script)
	prompt, _ := io.ReadAll(os.Stdin)
	invocation := Invocation{Args: os.Args[1:], Prompt: string(prompt)}
	if i := slices.Index(invocation.Args, "--settings"); i >= 0 {
		settings, _ := os.ReadFile(invocation.Args[i+1])
		invocation.Settings = string(settings)
	}

	// Like the real clients, deny edits unless an argument allows them, and still
	// exit 0.
	allowed := slices.ContainsFunc(editPermissionArgs, func(grant string) bool { return strings.Contains(strings.Join(invocation.Args, " "), grant) })
	for path, content := range script.Writes {
		if !allowed {
			script.DeniedPaths = append(script.DeniedPaths, path)
		} else if !script.LoggedOut {
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			_ = os.WriteFile(path, []byte(content), 0o644)
		}
	}
	c.saveJSON("invocation", invocation)
	switch {
	case script.Crash:
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(134)
	case script.Hang:
		time.Sleep(time.Minute)
	}
	events := buildCodexEvents(script)
	if name == "claude" {
		events = buildClaudeEvents(script)
	}
	for _, event := range events {
		_ = json.NewEncoder(os.Stdout).Encode(event)
	}
	if script.LoggedOut {
		os.Exit(1)
	}
	os.Exit(0)
}

func buildClaudeEvents(script ClientScript) (events []object) {
	if script.LoggedOut {
		return []object{{"type": "result", "subtype": "success", "is_error": true, "api_error_status": nil, "result": "Not logged in · Please run /login"}}
	}
	for path := range script.Writes {
		call := object{"type": "tool_use", "name": "Edit", "input": object{"file_path": path}}
		events = append(events, object{"type": "assistant", "message": object{"content": []object{call}}})
	}
	denials := []object{}
	for _, path := range script.DeniedPaths {
		denials = append(denials, object{"tool_name": "Edit", "tool_input": object{"file_path": path}})
	}
	return append(events, object{"type": "result", "subtype": "success", "is_error": false, "result": script.Output, "permission_denials": denials})
}

func buildCodexEvents(script ClientScript) []object {
	events := []object{{"type": "turn.started"}}
	if script.LoggedOut {
		return append(events, object{"type": "turn.failed", "error": object{"message": "unexpected status 401 Unauthorized: Missing bearer"}})
	}
	for status, paths := range map[string][]string{"completed": slices.Collect(maps.Keys(script.Writes)), "failed": script.DeniedPaths} {
		for _, path := range paths {
			events = append(events, object{"type": "item.completed", "item": object{"type": "file_change", "status": status, "changes": []object{{"path": path}}}})
		}
	}
	return append(events, object{"type": "item.completed", "item": object{"type": "agent_message", "text": script.Output}}, object{"type": "turn.completed"})
}
