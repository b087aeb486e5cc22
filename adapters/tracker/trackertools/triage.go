// Package trackertools defines parsemend's four MCP tools. Each parses its JSON
// arguments, calls one use case and renders the result as text.
package trackertools

import (
	"context"
	"encoding/json"
	"time"

	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/common/toolargs"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// NewListIssuesTool returns the list_issues tool.
func NewListIssuesTool(triage trackerport.Triage) commonport.Tool {
	return commonport.Tool{
		Name: "list_issues",
		Description: "List the error tracker's issues. Default: 20 unresolved, last seen first. " +
			"query: words, or an event or trace id. since: first seen, as 24h, 7d, a date or deploy.",
		Schema: json.RawMessage(`{"type":"object","properties":{"project":{"type":"string"},` +
			`"status":{"type":"string","enum":["unresolved","resolved","ignored","all"]},"query":{"type":"string"},` +
			`"environment":{"type":"string"},"release":{"type":"string"},"since":{"type":"string"},` +
			`"sort":{"type":"string","enum":["recent","new","frequency","users"]},"limit":{"type":"integer"}}}`),
		ReadOnly: true, OpenWorld: true,
		Run: func(ctx context.Context, call tool.Call) (string, error) {
			arguments := toolargs.Parse(call.Arguments)
			request := bundle.ListRequest{
				Project: arguments.GetString("project"), Status: arguments.GetString("status"), Query: arguments.GetString("query"),
				Environment: arguments.GetString("environment"), Release: arguments.GetString("release"),
				Since: arguments.GetString("since"), Sort: arguments.GetString("sort"), Limit: arguments.GetIntAtLeast("limit", 1),
			}
			if err := arguments.Err(); err != nil {
				return "", err
			}
			filter, err := request.ParseFilter(time.Now())
			if err != nil {
				return "", err
			}
			list, err := triage.ListIssues(ctx, filter)
			return list.RenderText(), err
		},
	}
}

// NewIssueContextTool returns the get_issue_context tool.
func NewIssueContextTool(triage trackerport.Triage) commonport.Tool {
	return commonport.Tool{
		Name: "get_issue_context",
		Description: "Start here to fix an issue, by id (shop-12) or event id. One call gives exception, frames, local source, " +
			"events, breadcrumbs, connected errors, trace, logs, mappings. include: only these sections, in full.",
		Schema: json.RawMessage(`{"type":"object","properties":{"issue":{"type":"string"},` +
			`"include":{"type":"array","items":{"type":"string"}}},"required":["issue"]}`),
		ReadOnly: true, OpenWorld: true,
		Run: func(ctx context.Context, call tool.Call) (string, error) {
			arguments := toolargs.Parse(call.Arguments)
			reference := arguments.GetString("issue")
			sectionNames := arguments.GetStrings("include")
			if err := arguments.Err(); err != nil {
				return "", err
			}
			sections, err := bundle.ParseSections(sectionNames)
			if err != nil {
				return "", err
			}
			target, err := triage.FindIssue(ctx, reference)
			if err != nil {
				return "", err
			}
			issueBundle, err := triage.BuildBundle(ctx, call.Roots, target)
			return issueBundle.RenderText(sections...), err
		},
	}
}
