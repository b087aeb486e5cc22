package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/tests/harness"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// formatToolListing returns everything that server sends to a model: its
// instructions, then one line of JSON per tool.
func formatToolListing(t *testing.T, server harness.MCPServer) string {
	t.Helper()
	var b strings.Builder
	if instructions := server.Session.InitializeResult().Instructions; instructions != "" {
		b.WriteString(instructions + "\n")
	}
	lines := json.NewEncoder(&b)
	lines.SetEscapeHTML(false)
	for tool, err := range server.Session.Tools(t.Context(), nil) {
		if err == nil {
			err = lines.Encode(map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return b.String()
}

// The listing costs tokens in every conversation, so the golden file makes a
// change visible in review.
func TestToolListingMatchesGoldenAndTokenLimit(t *testing.T) {
	for program, maxTokens := range map[string]int{"parecode": 950 - repomap.OverviewTokens, "parsemend": 500} {
		actual := formatToolListing(t, harness.NewUser(t, nil).StartMCPServer(t, program))
		golden := filepath.Join("testdata", program+".tools")
		if *update {
			if err := os.WriteFile(golden, []byte(actual), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		expected, err := os.ReadFile(golden)
		if diff := cmp.Diff(string(expected), actual); diff != "" || err != nil {
			t.Errorf("%v; run with -update to accept:\n%s", err, diff)
		}
		tokenCount := harness.CountTokens(t, actual)
		t.Logf("%s: %d tokens", program, tokenCount)
		if tokenCount > maxTokens {
			t.Errorf("%s's tools cost more than %d tokens", program, maxTokens)
		}
	}
}

func TestInstructionsDescribeReadableTrackedFiles(t *testing.T) {
	user := harness.NewUser(t, map[string]string{
		".claude/settings.json": `{"permissions":{"deny":["Read(./secrets/**)","Read(./package.json)"]}}`,
		"secrets/a_test.go":     "package a\n", "package.json": "{}", "go.mod": "\ufeffmodule a\r\ngo 1.27\r\n",
		"web/src/a.ts": "", "web/src/a.test.ts": "", "webhooks/a.go": "",
	})
	user.MustRun(t, "git", "init", "--quiet")
	user.MustRun(t, "git", "add", ".")
	user.WriteFile(t, "README.md", "# Tests, untracked")
	for directory, expected := range map[string]string{
		".":   "Workspace: go.mod web/{src} webhooks/\n1 test file, such as web/src/a.test.ts\ngo.mod: go 1.27",
		"web": "Workspace: src/\n1 test file, such as src/a.test.ts",
	} {
		instructions := user.StartMCPServer(t, "parecode", "--cwd", directory).Session.InitializeResult().Instructions
		if _, actual, _ := strings.Cut(instructions, "\n"); actual != expected {
			t.Errorf("%s: got %q, expected %q", directory, actual, expected)
		}
	}
}

func TestToolListingSetsAlwaysLoadAndReadOnlyHints(t *testing.T) {
	readOnly := map[string]bool{}
	for tool, err := range harness.NewUser(t, nil).StartMCPServer(t, "parecode").Session.Tools(t.Context(), nil) {
		if err != nil || tool.Meta["anthropic/alwaysLoad"] != true {
			t.Fatalf("got %+v, %v", tool, err)
		}
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	if diff := cmp.Diff(map[string]bool{"ParecodeSearch": true, "ParecodeExpand": true, "ParecodeEdit": false}, readOnly); diff != "" {
		t.Error(diff)
	}
}
