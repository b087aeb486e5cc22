package trackertools

import (
	"context"
	"encoding/json"

	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/common/toolargs"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// NewAnalyzeTool returns the analyze_issue tool.
func NewAnalyzeTool(analyzer trackerport.Analyzer) commonport.Tool {
	return commonport.Tool{
		Name:        "analyze_issue",
		Description: "Only if asked: another model finds the root cause and a plan. Sends source to Anthropic, on the user's API key.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"issue":{"type":"string"},"model":{"type":"string"},"skip_plan":{"type":"boolean"}},"required":["issue"]}`),
		OpenWorld:   true,
		Run: func(ctx context.Context, call tool.Call) (string, error) {
			arguments := toolargs.Parse(call.Arguments)
			request := analysis.Request{
				Issue: arguments.GetString("issue"), Model: arguments.GetString("model"), SkipPlan: arguments.GetBool("skip_plan"),
				Limits: analysis.DefaultLimits, Roots: call.Roots, Progress: call.ReportProgress,
			}
			if err := arguments.Err(); err != nil {
				return "", err
			}
			run, err := analyzer.AnalyzeIssue(ctx, request)
			switch {
			case run.Analysis == nil:
				return "", err
			case err != nil: // only recording failed: return the analysis, which was already billed
				return run.RenderAnalysis() + "\n" + err.Error(), nil
			}
			return run.RenderAnalysis(), nil
		},
	}
}

// NewPostBackTool returns the post_back tool.
func NewPostBackTool(publisher trackerport.PublishService) commonport.Tool {
	return commonport.Tool{
		Name:        "post_back",
		Description: "Publish git diff HEAD and any analysis to the issue. Ask the user first. git add new files; don't commit yet. paths: only these. resolve: also mark it resolved.",
		Schema: json.RawMessage(`{"type":"object","properties":{"issue":{"type":"string"},"summary":{"type":"string"},` +
			`"paths":{"type":"array","items":{"type":"string"}},"resolve":{"type":"boolean"}},"required":["issue"]}`),
		OpenWorld: true,
		Run: func(ctx context.Context, call tool.Call) (string, error) {
			arguments := toolargs.Parse(call.Arguments)
			request := fix.PostBackRequest{
				Issue: arguments.GetString("issue"), Summary: arguments.GetString("summary"),
				Paths: arguments.GetStrings("paths"), Resolve: arguments.GetBool("resolve"), Roots: call.Roots,
			}
			if err := arguments.Err(); err != nil {
				return "", err
			}
			result, err := publisher.PostBack(ctx, request)
			if err != nil {
				return "", err
			}
			return result.RenderText(), nil
		},
	}
}
