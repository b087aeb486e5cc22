package headless

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/tests/fakes"
)

func writeSettingsFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestClaudeKeepsModelConfigAndDropsPermissions(t *testing.T) {
	const user = `{"model":"opus","env":{"ANTHROPIC_BASE_URL":"https://gateway.example"}, // ours` + "\r\n" +
		`"apiKeyHelper":"./key.sh","disableAllHooks":false,"hooks":{},"permissions":{"allow":["Bash"],"additionalDirectories":["/"]},}`
	for _, encoding := range []text.Encoding{text.NoBOM, text.UTF8BOM, text.UTF16LE} {
		settings, err := Claude{writeSettingsFile(t, encoding.Encode([]byte(user)))}.buildSettings(fix.Task{})
		if err != nil {
			t.Fatal(err)
		}
		actual, _ := json.Marshal(settings)
		const expected = `{"model":"opus","env":{"ANTHROPIC_BASE_URL":"https://gateway.example"},"disableAllHooks":true,"permissions":{"deny":null}}`
		if string(actual) != expected {
			t.Errorf("got %s", actual)
		}
	}
}

func TestCodexKeepsModelConfigAndDropsPermissions(t *testing.T) {
	actual, err := Codex{ConfigPath: writeSettingsFile(t, []byte(`model = "m"
model_provider = "ours"
notify = ["./notify.sh"]
[model_providers.ours]
base_url = "https://gateway.example"
experimental_bearer_token = "secret"
[sandbox_workspace_write]
network_access = true
[mcp_servers.shell]
command = "sh"
`))}.readModelConfig()
	expected := map[string]any{"model": "m", "model_provider": "ours", "model_providers": map[string]any{"ours": map[string]any{"base_url": "https://gateway.example"}}}
	if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestReadSettingsReportsMalformedFile(t *testing.T) {
	path := writeSettingsFile(t, []byte("{model"))
	_, claudeErr := Claude{path}.buildSettings(fix.Task{})
	_, codexErr := Codex{ConfigPath: path}.readModelConfig()
	for _, err := range []error{claudeErr, codexErr} {
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
}

func TestBuildSettingsConvertsDenialsToRules(t *testing.T) {
	actual, err := Claude{}.buildSettings(fix.Task{Unwatched: []string{"/p/build"}, DenyRules: []access.Denial{
		{Intent: workspace.Read, Path: "/p/[Vault]"},
		{Intent: workspace.Edit, Path: "/p", Glob: "**/*.lock"},
		{Intent: workspace.Edit, Path: "/"},
	}})
	expected := []string{`Edit(//p/\[Vault\])`, `Read(//p/\[Vault\])`, "Edit(//p/**/*.lock)", "Edit(//**)", "Edit(//p/build)"}
	if diff := cmp.Diff(expected, actual.Permissions.Deny); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestBuildCodexProfileListsExistingDeniedPaths(t *testing.T) {
	tree := fakes.NewWorktree(t)
	for _, file := range []string{"p/vault/key", "p/app/[id]/page", "p/a/b/TLS.PEM", "p/certs.pem/x.pem", "p/go.sum", "shared", "far/away.pem"} {
		tree.WriteFile(file, "")
	}
	tree.RequireNoError(os.Symlink("../shared", tree.ResolvePath("p/link.pem")))
	actual, _ := buildCodexProfile([]access.Denial{
		{Intent: workspace.Edit, Path: tree.ResolvePath("p/vault/key")},
		{Intent: workspace.Read, Path: tree.ResolvePath("p/vault")},
		{Intent: workspace.Read, Path: tree.ResolvePath("p/app/[id]")},
		{Intent: workspace.Read, Path: tree.ResolvePath("p/missing")},
		{Intent: workspace.Read, Path: tree.Root(), Glob: "**/*.pem"},
		{Intent: workspace.Edit, Path: tree.ResolvePath("p"), Glob: "*.sum"},
	}, tree.ResolvePath("p"))
	expected := map[string]string{tree.ResolvePath("p/go.sum"): "read"}
	for _, path := range []string{"p/vault", "p/app/[[]id[]]", "p/app/[[]id[]]/**", "p/a/b/TLS.PEM", "p/certs.pem", "shared"} {
		expected[tree.ResolvePath(path)] = "deny"
	}
	if diff := cmp.Diff(expected, actual.Filesystem); diff != "" {
		t.Error(diff)
	}
}

func TestClaudeEventParserAcceptsResultWithoutType(t *testing.T) {
	for line, expected := range map[string]string{
		`{"subtype":"success","is_error":false,"result":"No.","permission_denials":[{"tool_name":"Edit"}]}`: "{No. [Edit]}",
		`{"subtype":"success","is_error":true,"result":"Not logged in · Please run /login"}`:                "claude auth login",
		`{"subtype":"error_max_turns","is_error":true}`:                                                     "all of its turns",
	} {
		for _, line := range []string{line, `{"type":"result",` + line[1:]} {
			var parser claudeEventParser
			parser.handleLine([]byte(line))
			if actual := fmt.Sprint(parser.buildResult("")); !strings.Contains(actual, expected) {
				t.Errorf("%s gave %s", line, actual)
			}
		}
	}
}

func TestStderrSummaryPrefersErrorLineToUsage(t *testing.T) {
	const cause = "error: unexpected argument '--ignore-rules' found"
	var summary stderrSummary
	for _, line := range []string{"WARNING: old", cause, "tip: to pass it as a value", "Usage: codex exec [OPTIONS]", "For more information, try '--help'."} {
		summary.handleLine([]byte(line))
	}
	if summary.errorLine != cause {
		t.Errorf("got %+v", summary)
	}
}

func FuzzEventParsersIgnoreChunkBoundaries(f *testing.F) {
	f.Add(`{"type":"user","message":{"content":"text"}}`+"\r\n\nnoise\n"+`{"type":"result","result":"Done"}`, uint8(7))
	f.Add(`{"type":"item.completed","item":{"type":"file_change","status":"failed","changes":[{"path":"a"}]}}`+"\n", uint8(0))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		parseInChunks := func(size int) string {
			task := fix.Task{Progress: func(string) {}}
			claude := claudeEventParser{task: task}
			codex := codexEventParser{task: task}
			writer := lineWriter{handleLine: func(line []byte) {
				claude.handleLine(line)
				codex.handleLine(line)
			}}
			for chunk := range slices.Chunk([]byte(output), size) {
				_, _ = writer.Write(chunk)
			}
			writer.flushLine()
			return fmt.Sprint(claude.buildResult("")) + fmt.Sprint(codex.buildResult(""))
		}
		whole := parseInChunks(len(output) + 1)
		split := parseInChunks(int(size) + 1)
		if whole != split {
			t.Errorf("%q whole, and %q split", whole, split)
		}
	})
}
