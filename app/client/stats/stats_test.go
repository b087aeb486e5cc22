package stats_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/client/stats"
	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
)

type stubSearch struct {
	result search.Result
	err    error
}

func (s stubSearch) Search(context.Context, codeport.Workspace, search.Request) (search.Result, error) {
	return s.result, s.err
}

func TestRecorderUsesGrepBaselineForSearch(t *testing.T) {
	ledger := &fakes.Ledger{}
	failure := errors.New("no such directory")
	for _, next := range []stubSearch{
		{result: search.Result{Patterns: []string{"a", "b"}, EstimatedTokens: 100, GrepTokens: 700}},
		{result: search.Result{EstimatedTokens: 30}}, // a listing saves nothing
		{err: failure},
	} {
		if _, err := (&stats.Recorder{Ledger: ledger, Now: time.Now}).WrapSearch(next).Search(t.Context(), nil, search.Request{}); !errors.Is(err, next.err) {
			t.Errorf("got %v, expected %v", err, next.err)
		}
	}
	report, err := stats.Stats{Ledger: ledger, TimeZone: time.UTC}.BuildReport(t.Context(), time.Time{})
	cost := tokens.Estimate(failure.Error())
	expected := usage.Totals{Calls: 3, Failed: 1, Tokens: 130 + cost, BaselineTokens: 730, TokensSaved: 600 - cost}
	if err != nil || report.Totals != expected {
		t.Errorf("got %+v, %v; expected %+v", report.Totals, err, expected)
	}
}

func TestRecorderIgnoresLedgerErrors(t *testing.T) {
	recorder := stats.Recorder{Ledger: &fakes.Ledger{AppendError: errors.New("disk full")}, Now: time.Now}
	result, err := recorder.WrapSearch(stubSearch{result: search.Result{MatchCount: 3}}).Search(t.Context(), nil, search.Request{})
	if err != nil || result.MatchCount != 3 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestScanTranscriptsStreamsEveryFile(t *testing.T) {
	main := fakes.Transcript{Session: "a", Time: time.Now()}
	agent := fakes.Transcript{Session: "agent", Time: time.Now()}
	main.AddTurn(fakes.ToolCall{Name: "Read", Output: strings.Repeat("long ", 200_000), Failed: true})
	main.AddPrompt(strings.Repeat("x", transcript.MaxLineBytes))
	main.AddTurn(fakes.ToolCall{Name: "Agent"})
	agent.AddTurn(fakes.ToolCall{Name: "Grep"})

	files := disk.New(afero.NewMemMapFs())
	root := filepath.FromSlash("/projects")
	for name, content := range map[string]string{
		"shop/a.jsonl":                       main.String() + `{"type":"assi`,
		"shop/a/subagents/agent-1.jsonl":     strings.TrimSpace(strings.ReplaceAll(agent.String(), `"sessionId":"agent"`, `"sessionId":"a"`)),
		"shop/a/subagents/agent-1.meta.json": "{}",
	} {
		if err := files.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var percentDone int64
	actual, err := stats.Stats{Files: files, TranscriptDirectory: root}.ScanTranscripts(t.Context(), time.Now().Add(-time.Hour), false, func(done, total int64) { percentDone = done * 100 / total })
	expected := transcript.Summary{
		Sessions: 1, ToolCalls: 3, ToolCallsByName: map[string]int{"Read": 1, "Agent": 1, "Grep": 1}, SubagentToolCalls: 1,
		ToolErrors: 1, APIMessages: 3, InputTokens: 300, OutputTokens: 150, Files: 2, MalformedLines: 2, OtherLines: 3,
	}
	if diff := cmp.Diff(expected, actual); err != nil || diff != "" || percentDone < 95 {
		t.Errorf("%v, at %d%%: %s", err, percentDone, diff)
	}
}
