package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/tests/harness"
)

func newShopUser(t *testing.T) harness.User {
	t.Helper()
	user := harness.NewUser(t, nil)
	if err := os.CopyFS(user.Dir, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	user.MustRun(t, "sh", "-c", "git init -q && git add . && git -c user.name=shop -c user.email=shop@example.com commit -qm start")
	return user
}

func TestMCPAndCLIRepliesMatchWithAndWithoutRipgrep(t *testing.T) {
	t.Parallel()
	withRipgrep := newShopUser(t)
	withoutRipgrep := withRipgrep
	withoutRipgrep.Env = []string{"PATH="}
	servers := []harness.MCPServer{withRipgrep.StartMCPServer(t, "parecode"), withoutRipgrep.StartMCPServer(t, "parecode")}
	for _, testCase := range []struct{ command, tool, arguments, expectedText string }{
		{"search evict", "ParecodeSearch", `{"pattern":"evict"}`, "3 matches in 1 file"},
		{"search --match=word -e subtotal -e total *.{go,ts} !*_test.go", "ParecodeSearch",
			`{"pattern":["subtotal","total"],"match":"word","paths":["*.{go,ts}","!*_test.go"]}`, "cart/coupon.go [subtotal]"},
		{"search e --max-tokens=100", "ParecodeSearch", `{"pattern":"e","maxTokens":100}`, "Over budget"},
		{"search --files cart", "ParecodeSearch", `{"paths":"cart"}`, "3 files"},
		{"expand #Cache.Get tools/report.py:10", "ParecodeExpand", `{"ranges":["#Cache.Get","tools/report.py:10"]}`, "@Report.revenue 9-10"},
	} {
		expected := withRipgrep.MustRun(t, "parecode", strings.Fields(testCase.command)...)
		assertContains(t, expected, testCase.expectedText)
		for i, server := range servers {
			if actual := server.MustCallTool(t, testCase.tool, testCase.arguments); actual+"\n" != expected {
				t.Errorf("%s: server %d returned\n%s\nbut the CLI returned\n%s", testCase.command, i, actual, expected)
			}
		}
	}
}

func TestCLIExitStatusMatchesGrep(t *testing.T) {
	t.Parallel()
	user := newShopUser(t)
	for command, expected := range map[string]struct {
		status int
		output string
	}{
		"search evict":                 {0, "3 matches"},
		"search nowhere":               {1, "0 matches"},
		"search a(b":                   {2, "invalid regex"},
		"search a gone":                {2, "Not found: gone."},
		"search a --colour":            {2, "See `parecode search --help`"},
		"search a --cwd gone":          {2, "--cwd gone is not a directory"},
		"search evict --cwd store":     {0, "\ncache.go"},
		"expand config.json:1 gone.go": {2, "1:{"},
		"serach":                       {2, `did you mean "search"`},
		"":                             {0, "Usage: parecode"},
		"--version":                    {0, "parecode 0."},
	} {
		actual := user.Run(t, "", "parecode", strings.Fields(command)...)
		if actual.ExitCode != expected.status || !strings.Contains(actual.Stdout+actual.Stderr, expected.output) || (actual.Stderr != "") != (expected.status == 2) {
			t.Errorf("parecode %s: %+v", command, actual)
		}
	}
}

func TestSearchJSONListsPatternsPerLine(t *testing.T) {
	t.Parallel()
	var result search.Result
	if err := json.Unmarshal([]byte(newShopUser(t).MustRun(t, "parecode", "search", "--json", "-C0", "-e", "EUR", "-e", "retries")), &result); err != nil {
		t.Fatal(err)
	}
	excerpt := result.Excerpts[0]
	if result.MatchCount != 2 || excerpt.EstimatedTokens == 0 || result.EstimatedTokens <= excerpt.EstimatedTokens || excerpt.Lines[1].Number != 3 || excerpt.Lines[1].Patterns[0] != "retries" {
		t.Errorf("got %+v", result)
	}
}

func TestToolsDoNotBlockOnFIFO(t *testing.T) {
	t.Parallel()
	for _, env := range [][]string{nil, {"PATH="}} {
		user := harness.NewUser(t, map[string]string{"a": "x\n", "sub/b": "x\n"})
		user.MustRun(t, "mkfifo", "pipe")
		user.Env = env
		server := user.StartMCPServer(t, "parecode")
		for tool, arguments := range map[string]string{
			"ParecodeSearch": `{"pattern":"x","paths":"pipe"}`,
			"ParecodeExpand": `{"file":"pipe"}`,
			"ParecodeEdit":   `{"edits":[{"file":"pipe","oldString":"x","newString":"y"}]}`,
		} {
			if reply := server.CallTool(t, tool, arguments); !reply.IsError || !strings.Contains(reply.Text, "FIFO") {
				t.Errorf("%s: %+v", tool, reply)
			}
		}
		assertContains(t, server.MustCallTool(t, "ParecodeSearch", `{"pattern":"x"}`), "2 matches")
	}
}

func TestEditResolvesRelativePathInClientWorktree(t *testing.T) {
	t.Parallel()
	user := newShopUser(t)
	server := user.StartMCPServer(t, "parecode")
	assertContains(t, server.MustCallTool(t, "ParecodeSearch", `{"pattern":"EUR"}`), "1 match")
	user.MustRun(t, "git", "worktree", "add", "-q", ".claude/worktrees/w")
	//nolint:staticcheck // Roots are deprecated, but Claude Code sends them.
	server.Client.AddRoots(&mcp.Root{URI: "file://" + filepath.Join(user.Dir, ".claude/worktrees/w")})
	server.MustCallTool(t, "ParecodeEdit", `{"edits":[{"file":"config.json","oldString":"EUR","newString":"CHF"}]}`)
	assertContains(t, user.ReadFile(t, ".claude/worktrees/w/config.json"), "CHF")
	assertContains(t, user.ReadFile(t, "config.json"), "EUR")
}

func TestBashCompletionListsCommandsAndFlags(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	for line, expected := range map[string]string{
		"parecode s": "search stats", "parecode search --max": "--max-bytes-per-file --max-tokens", "parecode completion z": "zsh", "parsemend key s": "set",
	} {
		program, _, _ := strings.Cut(line, " ")
		script := user.MustRun(t, program, "completion", "bash") +
			"COMP_WORDS=(" + line + "); COMP_CWORD=$((${#COMP_WORDS[@]}-1)); _" + program + `; echo "${COMPREPLY[@]}"`
		if actual := user.MustRun(t, "bash", "-c", script); actual != expected+"\n" {
			t.Errorf("%s completes to %q, expected %q", line, actual, expected)
		}
	}
}
