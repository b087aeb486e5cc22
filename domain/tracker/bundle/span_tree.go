package bundle

import (
	"slices"

	"github.com/parecode/parecode/domain/tracker/event"
)

// Span is a span with its position in the trace tree.
type Span struct {
	event.Span
	// Depth is 0 for a root span, and for a span whose parent is missing.
	Depth int `json:"depth"`
	// Issues names the issues with an error in this span.
	Issues []string `json:"issues,omitempty"`
}

// HasFailed reports whether the span has an error status or contains an error event.
func (s Span) HasFailed() bool { return len(s.Issues) > 0 || s.hasErrorStatus() }

func (s Span) hasErrorStatus() bool { return s.Status != "" && s.Status != "ok" && s.Status != "unset" }

// buildSpanTree returns each span of trace once, in depth-first order, even if parent
// IDs form a cycle.
func buildSpanTree(trace event.Trace) []Span {
	known := map[string]bool{}
	children := map[string][]int{}
	issues := map[string][]string{}
	for i, s := range trace.Spans {
		known[s.ID] = true
		if s.ParentID != "" {
			children[s.ParentID] = append(children[s.ParentID], i)
		}
	}
	for _, e := range trace.Errors {
		if e.SpanID != "" && !slices.Contains(issues[e.SpanID], e.Issue) {
			issues[e.SpanID] = append(issues[e.SpanID], e.Issue)
		}
	}
	var spans []Span
	visited := make([]bool, len(trace.Spans))
	var visit func(i, depth int)
	visit = func(i, depth int) {
		if visited[i] {
			return
		}
		visited[i] = true
		s := trace.Spans[i]
		spans = append(spans, Span{Span: s, Depth: depth, Issues: issues[s.ID]})
		for _, child := range children[s.ID] {
			visit(child, depth+1)
		}
	}
	for i, s := range trace.Spans {
		if s.ParentID == "" || !known[s.ParentID] {
			visit(i, 0)
		}
	}
	for i := range trace.Spans {
		visit(i, 0) // any unvisited span is in a cycle
	}
	return spans
}
