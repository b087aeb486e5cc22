package install_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
	_ "github.com/parecode/parecode/tests/seeded"
)

const program = "/opt/my tools/parecode"

func newClaudeEntries(program string) []install.Entry {
	return slices.Concat(install.NewApprovalEntries(), install.NewPluginEntries("/data/m"), []install.Entry{install.NewHookEntry(program), install.NewClaudeServerEntry(program, "")})
}

type operation func(install.Entry, []byte, install.PreviousState) ([]byte, error)

func applyOperation(t rapid.TB, operate operation, entries []install.Entry, content string, previous install.PreviousState) string {
	t.Helper()
	raw := []byte(content)
	for _, entry := range entries {
		var err error
		if raw, err = operate(entry, raw, previous); err != nil {
			t.Fatalf("%s in %q: %v", entry.Name(), content, err)
		}
	}
	return string(raw)
}

func TestRevertRestoresOriginalBytesInAnyOrder(t *testing.T) {
	files := []string{
		"", "\n", "{}", "{ }\n", "{\n}\n", "// mine\n{}\n",
		"{\n    \"model\": \"opus\" // best\n}",
		"{\n\t\"hooks\": { },\n\t\"permissions\": {\"allow\": [\n\t]},\n\t\"enabledPlugins\": {},\n}\n",
		`{"permissions":{"allow":["mcp__parecode__ParecodeSearch","Bash(ls)"]},"hooks":{"SessionStart":[]}}`,
		`{"hooks":{"SessionStart":[{"matcher":"startup","hooks":[{"type":"command","command":"other hook session-start"}]}]}}`,
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"date"}, {"command": "npx parecode hook session-start"}]}]}}`,
		`{"mcpServers":{"parecode":{ "command": "npx", "args": ["parecode", "serve"], "env": {"A": "b"} }}}`,
		`{"mcpServers":{"parecode":{"type":"http","url":"http://localhost"}},"enabledPlugins":{"parecode-explore@parecode":false}}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SampledFrom(files).Draw(t, "file")
		before = strings.ReplaceAll(before, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		before = string(rapid.SampledFrom([]text.Encoding{text.NoBOM, text.UTF8BOM, text.UTF16LE}).Draw(t, "encoding").Encode([]byte(before)))
		previous := install.Manifest{}.CloneState("")

		installed := applyOperation(t, install.Entry.AddTo, newClaudeEntries("/old/parecode"), before, previous)
		installed = applyOperation(t, install.Entry.AddTo, newClaudeEntries(program), installed, previous)
		if again := applyOperation(t, install.Entry.AddTo, newClaudeEntries(program), installed, previous); again != installed || strings.Contains(again, "/old/") {
			t.Fatalf("a second run turned %q into %q", installed, again)
		}
		shuffled := rapid.Permutation(newClaudeEntries(program)).Draw(t, "order")
		if after := applyOperation(t, install.Entry.RevertIn, shuffled, installed, previous); after != before {
			t.Fatalf("got %q, expected %q", after, before)
		}
	})
}

func TestRevertWithoutManifestRemovesOnlyParecodeEntries(t *testing.T) {
	const hook = `{"command":"parecode hook session-start"}`
	for before, expected := range map[string]string{
		`{"hooks":{"SessionStart":[{"matcher":"a","hooks":[` + hook + `]},{"hooks":[` + hook + `]}]}}`:         `{}`,
		`{"hooks":{"SessionStart":[{"hooks":[` + hook + `,{"command":"date"}]}]}}`:                             `{"hooks":{"SessionStart":[{"hooks":[{"command":"date"}]}]}}`,
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"cd a && parecode hook session-start"}]}]}}`:           "",
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"/src/parecode/x hook session-start"}]}]}}`:            "",
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"/a b/parecode","args":["hook","session-start"]}]}]}}`: `{}`,
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"parecode","args":["stats"]}]}]}}`:                     "",
		`{"mcpServers":{"parecode":{"command":"parecode","args":["serve"]}}}`:                                  "",
	} {
		if expected == "" {
			expected = before
		}
		if actual := applyOperation(t, install.Entry.RevertIn, newClaudeEntries(program), before, install.Manifest{}.CloneState("")); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestServerEntryPreservesUserKeys(t *testing.T) {
	for _, c := range []struct {
		entry         install.Entry
		before, after string
	}{
		{
			install.NewClaudeServerEntry("new", ""),
			`{"mcpServers":{"parecode":{"command":"old","args":["mcp", "--cwd=a"],"env":{"A":"b"}}}}`,
			`{"mcpServers":{"parecode":{"command":"new","args":["mcp", "--cwd=a"],"env":{"A":"b"}}}}`,
		},
		{
			install.NewCodexServerEntry(`C:/a "b"`),
			"# mine\n[mcp_servers.parecode]\ncommand = 'npx' # node\nargs = ['parecode']\nstartup_timeout_sec = 9\n",
			"# mine\n[mcp_servers.parecode]\ncommand = \"C:/a \\\"b\\\"\" # node\nargs = [\"mcp\"]\nstartup_timeout_sec = 9\n",
		},
	} {
		entries := []install.Entry{c.entry}
		previous := install.Manifest{}.CloneState("")
		if actual := applyOperation(t, install.Entry.AddTo, entries, c.before, previous); actual != c.after {
			t.Errorf("got %q, expected %q", actual, c.after)
		}
		if actual := applyOperation(t, install.Entry.RevertIn, entries, c.after, previous); actual != c.before {
			t.Errorf("got %q back, expected %q", actual, c.before)
		}
	}
}

func FuzzParseHookProgramUndoesQuoting(f *testing.F) {
	for _, program := range []string{"parecode", program, `/a'b"c/$HOME/parecode`, "'", ""} {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		if actual, ok := (install.Hook{Command: install.FormatCommandLine(program, "hook", "session-start")}).ParseProgram(); !ok || actual != program {
			t.Fatalf("got %q, %t", actual, ok)
		}
	})
}

func TestIsGoRunBinary(t *testing.T) {
	for program, expected := range map[string]bool{
		"/tmp/go-build123/b001/exe/parecode":                    true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/parecode": true,
		"/home/me/go/bin/parecode":                              false,
		"/home/me/go-builds/parecode":                           false,
	} {
		if install.IsGoRunBinary(program) != expected {
			t.Errorf("%s: expected %t", program, expected)
		}
	}
}

func TestSessionStartPromptFitsTokenBudget(t *testing.T) {
	if n := tokens.Estimate(install.SessionStartPrompt); n > 150 {
		t.Errorf("%d tokens", n)
	}
}

// Whatever a file contains, init either refuses it or can give it back.
func FuzzRevertUndoesAdd(f *testing.F) {
	for _, content := range []string{
		"", "{\r\n\t\"hooks\": { }, // none\r\n}", `{"permissions":{"allow":["a"]},"mcpServers":{"parecode":{"command":"npx"}}}`,
		`{"hooks":{"SessionStart":[{"hooks":[{"command":"date"}]}]}}`, "# mine\n[mcp_servers.db]\ncommand = 'db'", "[mcp_servers.parecode]\ncommand = 'npx'\n",
	} {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, before string) {
	clients:
		for _, entries := range [][]install.Entry{newClaudeEntries(program), {install.NewCodexServerEntry(program)}} {
			content := []byte(before)
			previous := install.Manifest{}.CloneState("")
			for _, entry := range entries {
				var err error
				if content, err = entry.AddTo(content, previous); err != nil {
					continue clients
				}
			}
			if again := applyOperation(t, install.Entry.AddTo, entries, string(content), previous); again != string(content) {
				t.Fatalf("a second run turned %q into %q", content, again)
			}
			if after := applyOperation(t, install.Entry.RevertIn, entries, string(content), previous); after != before {
				t.Fatalf("got %q, expected %q", after, before)
			}
		}
	})
}

func TestGitExcludeEntryPreservesUserRules(t *testing.T) {
	const line = "**/.claude/settings.local.json\n"
	for before, expected := range map[string]string{"": line, "*.o": line + "*.o", "\ufeff*.o\r\n": "\ufeff" + line + "*.o\r\n", "#" + line: line + "#" + line, "a\n" + line: "a\n" + line} {
		previous := install.Manifest{}.CloneState("")
		put, _ := install.GitExcludeEntry{}.AddTo([]byte(before), previous)
		if taken, _ := (install.GitExcludeEntry{}).RevertIn(put, previous); string(put) != expected || string(taken) != before {
			t.Errorf("%q became %q, and then %q", before, put, taken)
		}
	}
}
