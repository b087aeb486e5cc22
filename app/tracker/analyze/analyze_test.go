package analyze

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/tracker/trackertools"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/tests/fakes"
)

const answer = "## Root cause\nA nil map.\n## Plan\nMake it."

var echoCall = fakes.ModelCall{Tool: "echo", Arguments: `"here"`}

// newService returns a Service with one tool, which echoes its roots and arguments
// and advances the fake clock by one minute.
func newService(t *testing.T, script ...fakes.Turn) (Service, *fakes.Model, analysis.Request) {
	fsys := afero.NewMemMapFs()
	if err := fsys.Mkdir("/project", 0o755); err != nil {
		t.Fatal(err)
	}
	var now time.Time
	model := &fakes.Model{Script: script}
	return Service{
		Triage: fakes.NewBareTriage("assignment to nil map"), Workspaces: fakes.NewWorkspaceOpener(disk.New(fsys), "/project"),
		Runs: fakes.RunStore{}, Model: model, APIKey: fakes.ModelKey, Now: func() time.Time { return now },
		Tools: []commonport.Tool{{Name: "echo", Run: func(_ context.Context, call tool.Call) (string, error) {
			now = now.Add(time.Minute)
			return strings.Join(call.Roots, "") + string(call.Arguments), nil
		}}},
	}, model, analysis.Request{
		Issue: "shop-1", Roots: []string{"/project"}, Progress: func(string) {},
		Limits: analysis.Limits{MaxTurns: 100, MaxTokens: 1e6, Timeout: time.Hour},
	}
}

func TestAnalyzeIssueAnswersEveryToolCallWithinBudget(t *testing.T) {
	huge := fakes.ModelCall{Tool: "echo", Arguments: strings.Repeat("word ", 50_000)}
	calls := append([]fakes.ModelCall{{Tool: "Bash"}, huge}, slices.Repeat([]fakes.ModelCall{echoCall}, analysis.MaxToolCallsPerTurn-1)...)
	s, model, request := newService(t, fakes.Turn{Calls: calls}, fakes.Turn{Text: answer})
	request.Limits.MaxTokens = 40_000
	if _, err := s.AnalyzeIssue(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, result := range model.Messages[1].ToolResults {
		actual = append(actual, result.Text)
	}
	expected := slices.Concat(
		[]string{`Error: there is no tool "Bash"`, "Error: the result exceeds the remaining token budget"},
		slices.Repeat([]string{`/project"here"`}, analysis.MaxToolCallsPerTurn-2),
		[]string{"Error: at most 8 calls are run in a turn"},
	)
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestAnalyzeIssueRecordsAnswerAtEachLimit(t *testing.T) {
	repeatingTurn := fakes.Turn{Text: answer, Calls: []fakes.ModelCall{echoCall}, Usage: analysis.Usage{CacheRead: 9000, Output: 1000}}
	for limit, c := range map[analysis.Limit]struct {
		limits analysis.Limits
		turn   fakes.Turn
		turns  int
	}{
		analysis.TurnLimit:  {analysis.Limits{MaxTurns: 3, MaxTokens: 1e6, Timeout: time.Hour}, repeatingTurn, 3},
		analysis.TokenLimit: {analysis.Limits{MaxTurns: 100, MaxTokens: 70_000, Timeout: time.Hour}, repeatingTurn, 5},
		analysis.TimeLimit:  {analysis.Limits{MaxTurns: 100, MaxTokens: 1e6, Timeout: 8 * time.Minute}, repeatingTurn, 7},
		analysis.ReplyLimit: {analysis.DefaultLimits, fakes.Turn{Text: answer, StopReason: "max_tokens"}, 1},
	} {
		t.Run(string(limit), func(t *testing.T) {
			s, _, request := newService(t, c.turn)
			request.Limits = c.limits
			run, err := s.AnalyzeIssue(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if run.ID == "" || run.Analysis.Plan != "Make it." || run.TotalUsage.LimitReached != limit || run.TotalUsage.Turns != c.turns || run.TotalUsage.CountTokens() > c.limits.MaxTokens {
				t.Errorf("got %+v after %+v", run.Analysis, *run.TotalUsage)
			}
		})
	}
}

func TestAnalyzeIssueReportsUsageOnFailure(t *testing.T) {
	first := fakes.Turn{Calls: []fakes.ModelCall{echoCall}, Usage: analysis.Usage{Input: 1234}}
	for name, c := range map[string]struct {
		secondTurn fakes.Turn
		cancel     bool
		expected   error
	}{
		"a failing provider":    {secondTurn: fakes.Turn{Status: 529}, expected: fault.Unavailable},
		"an empty answer":       {secondTurn: fakes.Turn{}, expected: fault.Unavailable},
		"token limit exhausted": {secondTurn: fakes.Turn{Calls: first.Calls, Usage: analysis.Usage{Output: 1e6}}, expected: fault.TooLarge},
		"cancelling":            {secondTurn: fakes.Turn{Hang: true}, cancel: true, expected: context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			s, _, request := newService(t, first, c.secondTurn)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.cancel {
				request.Progress = func(string) { cancel() }
			}
			_, err := s.AnalyzeIssue(ctx, request)
			if history, _ := s.Runs.ReadHistory("/project"); !errors.Is(err, c.expected) || !strings.Contains(err.Error(), "(1234 in,") || len(history.Runs) > 0 {
				t.Errorf("got %v, and %v", err, history)
			}
		})
	}
}

type failingRunStore struct{ fakes.RunStore }

func (failingRunStore) AddRun(string, fix.Run) (string, error) {
	return "", errors.New("the disk is full")
}

func TestAnalyzeToolReturnsAnswerWhenRecordingFails(t *testing.T) {
	s, _, _ := newService(t, fakes.Turn{Text: answer})
	s.Runs = failingRunStore{}
	actual, err := trackertools.NewAnalyzeTool(s).Run(t.Context(), tool.Call{Arguments: []byte(`{"issue":"shop-1","skip_plan":"true"}`), ReportProgress: func(string) {}})
	if err != nil || !strings.Contains(actual, "A nil map.") || !strings.Contains(actual, "the disk is full") || strings.Contains(actual, "Make it") || strings.Contains(actual, "Recorded") {
		t.Errorf("got %q, %v", actual, err)
	}
}
