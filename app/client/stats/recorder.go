package stats

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Recorder decorates the use cases, so that MCP and CLI calls both reach the
// ledger without the use cases depending on it.
type Recorder struct {
	Ledger clientport.Ledger
	Now    commonport.Clock
	// Session is empty outside a server.
	Session string
}

// WrapSearch returns a decorator that records each call to next.
func (r *Recorder) WrapSearch(next codeport.SearchService) codeport.SearchService {
	return recordedSearch{r, next}
}

// WrapExpand returns a decorator that records each call to next.
func (r *Recorder) WrapExpand(next codeport.ExpandService) codeport.ExpandService {
	return recordedExpand{r, next}
}

// WrapEditor returns a decorator that records each edit made through next.
func (r *Recorder) WrapEditor(next codeport.Editor) codeport.Editor { return recordedEditor{next, r} }

// recordCall appends one call to the ledger. If err is set, its message counts as
// the reply and the baseline is zero.
func (r *Recorder) recordCall(name string, start time.Time, replyTokens int, baseline usage.Baseline, err error) {
	call := usage.Call{Time: start, Session: r.Session, Tool: name, DurationMillis: r.Now().Sub(start).Milliseconds(), Tokens: replyTokens, Baseline: baseline}
	if err != nil {
		call.Failed = true
		call.Tokens = tokens.Estimate(err.Error())
		call.Baseline = usage.Baseline{}
	}
	_ = r.Ledger.AppendCall(call) // a ledger error must not fail the call; doctor checks the directory
}

type recordedSearch struct {
	recorder *Recorder
	next     codeport.SearchService
}

func (s recordedSearch) Search(ctx context.Context, workspace codeport.Workspace, request search.Request) (search.Result, error) {
	start := s.recorder.Now()
	result, err := s.next.Search(ctx, workspace, request)
	baseline := usage.EstimateSearchBaseline(result.GrepTokens, result.MatchCount, result.EstimatedTokens)
	if len(result.Patterns) == 0 || request.Expand || request.NeedsSymbols() {
		baseline = usage.EstimateReadBaseline(result.EstimatedTokens)
	}
	s.recorder.recordCall(tool.Search, start, result.EstimatedTokens, baseline, err)
	return result, err
}

type recordedExpand struct {
	recorder *Recorder
	next     codeport.ExpandService
}

func (e recordedExpand) Expand(ctx context.Context, workspace codeport.Workspace, request expand.Request) (expand.Result, error) {
	start := e.recorder.Now()
	result, err := e.next.Expand(ctx, workspace, request)
	e.recorder.recordCall(tool.Expand, start, result.EstimatedTokens, usage.EstimateReadBaseline(result.EstimatedTokens), err)
	return result, err
}

type recordedEditor struct {
	codeport.Editor
	recorder *Recorder
}

func (e recordedEditor) EditFiles(ctx context.Context, workspace codeport.Workspace, request edit.Request) (edit.Result, error) {
	start := e.recorder.Now()
	result, err := e.Editor.EditFiles(ctx, workspace, request)
	var baseline usage.Baseline
	if !request.DryRun && request.Undo == "" {
		baseline = usage.EstimateEditBaseline(len(request.Edits))
	}
	e.recorder.recordCall(tool.Edit, start, tokens.Estimate(result.RenderWithBudget(reply.DefaultTokens)), baseline, err)
	return result, err
}
