//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func (f setupFixture) readStatsReport(flags string) (report usage.Report) {
	f.Helper()
	f.requireNoError(json.Unmarshal([]byte(f.assertRun(0, "stats --json "+flags)), &report))
	return report
}

func TestLedgerCountsEveryCallAndStoresNoText(t *testing.T) {
	f := newSetupFixture(t, map[string]string{"private/a.go": "package private\n", "private/b.go": "package private\n"})
	server := f.StartMCPServer(t, "parecode")
	server.MustCallTool(t, "ParecodeSearch", `{"pattern":"private"}`)
	server.MustCallTool(t, "ParecodeExpand", `{"ranges":["private/a.go","private/b.go"]}`)
	server.MustCallTool(t, "ParecodeEdit", `{"edits":[{"file":"private","oldString":"private","newString":"private2","count":2},{"file":"c.txt","create":"c"}]}`)
	server.CallTool(t, "ParecodeExpand", `{"ranges":["private/missing.go"]}`)
	f.assertRun(0, "search private")
	f.assertRun(0, "init")
	f.assertRun(0, "doctor")

	actual := f.readStatsReport("--since 1h")
	if actual.Sessions != 1 || actual.Calls != 5 || actual.Failed != 1 || actual.CallsBatched != 1 || actual.TokensSaved >= 0 || len(actual.ByTool) != 3 {
		t.Errorf("got %+v", actual)
	}
	f.assertRun(0, "stats", "ParecodeSearch", "estimated, not measured", "░")

	record := regexp.MustCompile(`^\{"v":1,"time":"[\d:.TZ-]+",("session":"\w{10}",)?"tool":"Parecode\w+","ms":\d+,("failed":true,)?"tokens":\d+,"baseline":\{"calls":\d+,"tokens":\d+\}\}\n$`)
	paths, _ := filepath.Glob(filepath.Join(userdirs.GetDataDirectory(f.Home, "parecode"), "ledger", "*"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		f.requireNoError(err)
		for line := range strings.Lines(string(content)) {
			if !record.MatchString(line) {
				t.Errorf("the ledger contains %s", line)
			}
		}
	}

	f.assertRun(0, "prune 30", "Deleted 0 calls")
	f.assertRun(0, "prune 0", "Deleted 5 calls")
	server.MustCallTool(t, "ParecodeSearch", `{"pattern":"private"}`)
	if actual := f.readStatsReport(""); actual.Calls != 1 || len(paths) == 0 {
		t.Errorf("after a prune of %v: %+v", paths, actual)
	}
}

func TestSearchSucceedsWithUnwritableDataDirectory(t *testing.T) {
	f := newSetupFixture(t, map[string]string{"a.txt": "needle\n"})
	data := userdirs.GetDataDirectory(f.Home, "parecode")
	f.requireNoError(os.MkdirAll(filepath.Dir(data), 0o755))
	f.requireNoError(os.WriteFile(data, nil, 0o644))
	f.assertRun(0, "search needle", "1 match")
	f.assertRun(0, "hook session-start", "ParecodeSearch")
	f.assertRun(0, "stats", "No calls")
	f.assertRun(1, "doctor", "data directory: cannot write")
	before := f.snapshotFiles()
	f.assertRun(2, "init", "left as it is", "Make "+data+" writable")
	f.assertUnchanged(before)
}

func TestStatsRetroactiveScan(t *testing.T) {
	recent := fakes.Transcript{Session: "a", Time: time.Now()}
	old := fakes.Transcript{Session: "b", Time: time.Now().AddDate(0, 0, -40)}
	grep := fakes.ToolCall{Name: "Bash", Input: `{"command":"grep -rn hunter2 ."}`}
	for _, session := range []*fakes.Transcript{&recent, &old} {
		session.AddTurn(grep, grep)
		session.AddTurn(fakes.ToolCall{Name: "Edit"})
		session.AddTurn(fakes.ToolCall{Name: "Edit"})
	}
	f := newSetupFixture(t, map[string]string{
		"config/projects/shop/a.jsonl":    recent.String(),
		"config/projects/shop/fork.jsonl": strings.ReplaceAll(recent.String(), `"sessionId":"a"`, `"sessionId":"fork"`) + `{"torn`,
		"config/projects/shop/b.jsonl":    old.String(),
	})
	f.assertRun(0, "stats --retroactive --json", `"sessions": 0`)

	f.Env = append(f.Env, "CLAUDE_CONFIG_DIR=config")
	f.assertRun(0, "stats --retroactive --json", `"sessions": 2`, `"toolCalls": 8`)
	f.assertRun(0, "stats --retroactive --since 30d", "last 30d (retroactive scan)", "1,000", "1 malformed line", "estimated, not measured")
	if actual := f.readStatsReport("--retroactive --since 30d"); actual.Sessions != 1 || actual.Calls != 4 || actual.CallsBatched != 1 {
		t.Errorf("got %+v", actual)
	}
	if output := f.assertRun(0, "stats --retroactive --since 30d --include-content --json", "WARNING", `"callsBatched": 2`); strings.Contains(output, "hunter2") {
		t.Error(output)
	}
	f.assertRun(2, "stats --include-content", "--retroactive")
	f.assertRun(2, "stats --since soon", "30d")
	f.assertRun(2, "prune soon", "number of days")
}

// The transcripts were saved by Claude Code 2.1.358, talking to a scripted model.
func TestStatsDeduplicatesForksOfSavedTranscripts(t *testing.T) {
	f := newSetupFixture(t, nil)
	project := filepath.Join(f.Home, ".claude", "projects", "shop")
	f.requireNoError(os.CopyFS(project, os.DirFS("testdata/transcripts")))
	assertCounts := func(files int) {
		t.Helper()
		var actual transcript.Summary
		f.requireNoError(json.Unmarshal([]byte(f.assertRun(0, "stats --retroactive --json")), &actual))
		expected := transcript.Summary{
			Sessions: 3, ToolCalls: 17, SubagentToolCalls: 3, ToolErrors: 1, APIMessages: 17, InputTokens: 208_726, OutputTokens: 741, Files: files,
			ToolCallsByName: map[string]int{
				"Agent": 1, "Read": 6, "Bash": 2, "Edit": 3, "Glob": 1, "Grep": 1, "ToolSearch": 1, "mcp__probe__echo": 1, "mcp__probe__lazy": 1,
			},
		}
		if diff := cmp.Diff(expected, actual, cmpopts.IgnoreFields(expected, "CallsBatched", "TokensSaved", "OtherLines")); diff != "" {
			t.Error(diff)
		}
	}
	assertCounts(4)
	originals, _ := filepath.Glob(filepath.Join(project, "*.jsonl"))
	for i, path := range originals {
		content, err := os.ReadFile(path)
		session := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		fork := fmt.Sprint(i, "-fork")
		f.requireNoError(errors.Join(err, os.WriteFile(filepath.Join(project, fork+".jsonl"), bytes.ReplaceAll(content, []byte(session), []byte(fork)), 0o600)))
	}
	assertCounts(7)
}

func TestCommandsOpenNoSocket(t *testing.T) {
	f := newSetupFixture(t, map[string]string{"a.txt": "needle\n"})
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("strace cannot run here")
	}
	const edit = `{"edits":[{"file":"a.txt","oldString":"needle","newString":"pin"}]}`
	for _, command := range []string{
		"init", "init --client codex", "doctor", "hook session-start", "search needle", "expand a.txt", "edit", "undo last",
		"stats", "stats --retroactive --include-content", "prune 0", "init --remove", "completion bash", "--version",
	} {
		args := append([]string{"-f", "-qq", "-e", "trace=%network", "-e", "signal=none", "-o", "../trace", harness.BuildBinary(t, "parecode")}, strings.Fields(command)...)
		if actual := f.User.Run(t, edit, "strace", args...); actual.ExitCode != 0 {
			t.Fatalf("%s: %+v", command, actual)
		}
		if trace := f.ReadFile(t, "../trace"); strings.Contains(trace, "socket") {
			t.Errorf("%s:\n%s", command, trace)
		}
	}
}
