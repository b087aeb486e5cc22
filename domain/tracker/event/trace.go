package event

import (
	"cmp"
	"slices"
	"time"
)

// Trace contains the spans and errors of one request across all projects.
type Trace struct {
	// Spans are sorted by Start. A parent may be missing, and ParentID may form a cycle.
	Spans []Span `json:"spans,omitempty"`
	// Errors are ordered oldest first, and include the event that referenced the trace.
	Errors []TraceError `json:"errors,omitempty"`
}

// Span is one timed operation.
type Span struct {
	TraceID  string `json:"traceId"`
	ID       string `json:"id"`
	ParentID string `json:"parentId,omitempty"`
	// Project is a slug, filled in by the tracker.
	Project string `json:"project,omitempty"`
	Op      string `json:"op,omitempty"`
	Name    string `json:"name,omitempty"`
	// Status is the SDK's value, such as "ok" or "internal_error"; empty if unknown.
	Status string    `json:"status,omitempty"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	// Attributes are those that can explain a failure, such as SQL, a URL or custom fields.
	Attributes []Pair `json:"attributes,omitempty"`
}

// TraceError is the summary of an event on a trace.
type TraceError struct {
	EventID string `json:"eventId"`
	// Issue is a short ID, or the tracker's internal ID if it provides no short ID.
	// Lookups accept either.
	Issue   string    `json:"issue"`
	Project string    `json:"project,omitempty"`
	SpanID  string    `json:"spanId,omitempty"`
	Title   string    `json:"title"`
	Level   string    `json:"level,omitempty"`
	Time    time.Time `json:"time"`
}

// Log is one log line on a trace.
type Log struct {
	TraceID string `json:"traceId"`
	SpanID  string `json:"spanId,omitempty"`
	// Project is a slug, filled in by the tracker if it knows it.
	Project string    `json:"project,omitempty"`
	Time    time.Time `json:"time"`
	Level   string    `json:"level,omitempty"`
	Body    string    `json:"body"`
	// Attributes are selected like those of a Span.
	Attributes []Pair `json:"attributes,omitempty"`
}

// Limits on what a tracker returns for one trace. With tracing disabled, an SDK may
// assign everything that a process sends to a single trace.
const (
	MaxTraceSpans  = 1000
	MaxTraceErrors = 50
	MaxTraceLogs   = 100
)

// SelectNearest returns the MaxTraceSpans spans and MaxTraceErrors errors of t that
// are nearest to referenceTime, in chronological order.
func (t Trace) SelectNearest(referenceTime time.Time) Trace {
	return Trace{
		Spans:  selectNearest(t.Spans, referenceTime, MaxTraceSpans, func(s Span) time.Time { return s.Start }),
		Errors: selectNearest(t.Errors, referenceTime, MaxTraceErrors, func(e TraceError) time.Time { return e.Time }),
	}
}

// SelectNearestLogs returns the MaxTraceLogs logs that are nearest to referenceTime,
// in chronological order.
func SelectNearestLogs(logs []Log, referenceTime time.Time) []Log {
	return selectNearest(logs, referenceTime, MaxTraceLogs, func(l Log) time.Time { return l.Time })
}

func selectNearest[T any](items []T, referenceTime time.Time, limit int, getTime func(T) time.Time) []T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Compare(getTime(a).Sub(referenceTime).Abs(), getTime(b).Sub(referenceTime).Abs())
	})
	items = items[:min(limit, len(items))]
	slices.SortStableFunc(items, func(a, b T) int { return getTime(a).Compare(getTime(b)) })
	return items
}

// ToTraceError summarizes e as an error of the issue shortID in project.
func (e Event) ToTraceError(project, shortID string) TraceError {
	return TraceError{EventID: e.ID, Issue: shortID, Project: project, SpanID: e.SpanID, Title: e.Title(), Level: e.Level, Time: e.Time}
}
