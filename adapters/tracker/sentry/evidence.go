package sentry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

// traceWindow is the time range searched before and after an event for its trace.
const traceWindow = 12 * time.Hour

// ListEvents implements trackerport.EvidenceReader.
func (t *Tracker) ListEvents(ctx context.Context, target issue.Issue, limit int) ([]event.Event, error) {
	var rows []gjson.Result
	size := strconv.Itoa(min(limit, pageSize))
	err := t.visitPages(ctx, formatIssuePath(target)+"events/", url.Values{"full": {"true"}, "per_page": {size}, "limit": {size}}, func(row gjson.Result) bool {
		rows = append(rows, row)
		return len(rows) < limit
	})
	if err != nil && !isEndpointMissing(err) {
		return nil, err
	}
	if rows == nil {
		// The list endpoint may cover a shorter period than the server retains events for.
		return t.fetchEvent(ctx, target, "latest")
	}
	var events []event.Event
	for _, row := range rows {
		fullEvents := []event.Event{t.parseEvent(row)}
		if !t.isParsemend && !row.Get("entries").Exists() { // A summary: the server ignores the "full" parameter.
			if fullEvents, err = t.fetchEvent(ctx, target, fullEvents[0].ID); err != nil {
				return nil, err
			}
		}
		events = append(events, fullEvents...)
	}
	slices.SortStableFunc(events, func(a, b event.Event) int { return b.Time.Compare(a.Time) })
	return events, nil
}

// GetEvent implements trackerport.EvidenceReader.
func (t *Tracker) GetEvent(ctx context.Context, target issue.Issue, selector event.Selector) (event.Event, error) {
	query := url.Values{}
	if selector.ID == "" {
		query.Set("environment", "production")
	}
	result, err := t.getJSON(ctx, formatIssuePath(target)+"events/"+url.PathEscape(cmp.Or(selector.ID, "latest"))+"/", query)
	if err != nil && !isEndpointMissing(err) {
		return event.Event{}, err
	}
	found := t.parseEvent(result.Result)
	// GlitchTip ignores the environment parameter.
	if err != nil || (selector.ID == "" && !found.IsProduction()) {
		return event.Event{}, selector.NewNotFoundError(target.ShortID)
	}
	return found, nil
}

func (t *Tracker) parseEvent(node gjson.Result) event.Event {
	var complete event.Event
	if t.decodeExtension(node, &complete) {
		return complete
	}
	return sentryjson.ParseEvent(node)
}

// fetchEvent returns one event, or none if it has expired.
func (t *Tracker) fetchEvent(ctx context.Context, target issue.Issue, id string) ([]event.Event, error) {
	result, err := t.getJSON(ctx, formatIssuePath(target)+"events/"+id+"/", nil)
	if isEndpointMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return []event.Event{t.parseEvent(result.Result)}, nil
}

// GetTrace implements trackerport.EvidenceReader.
func (t *Tracker) GetTrace(ctx context.Context, id string, referenceTime time.Time) (event.Trace, error) {
	if !isSafePathSegment(id) {
		return event.Trace{}, nil
	}
	var trace event.Trace
	start := referenceTime.Add(-traceWindow)
	end := referenceTime.Add(traceWindow)
	tree, err := t.getJSON(ctx, "trace/"+id+"/", addTimeRange(start, end, url.Values{"project": {"-1"}, "additional_attributes": {"span.status"}}))
	if err == nil {
		flattenTraceTree(&trace, id, "", tree.Result)
	} else if isUnsupported(err) {
		// A server without the trace endpoint may still support an error search. If that also
		// fails, the first error is reported.
		rows, _ := t.getJSON(ctx, "events/", addTimeRange(start, end, buildDiscoverQuery("errors", id, "id", "issue", "project", "title", "level", "trace.span")))
		for _, row := range rows.Get("data").ForEach {
			trace.Errors = append(trace.Errors, parseTraceError(row, sentryjson.ParseID(row.Get(`trace\.span`))))
		}
	}
	return trace.SelectNearest(referenceTime), t.wrapUnsupportedError("trace", err)
}

// flattenTraceTree adds nodes and all of their descendants to trace.
func flattenTraceTree(trace *event.Trace, id, parent string, nodes gjson.Result) {
	if !nodes.IsArray() {
		return
	}
	for _, node := range nodes.ForEach {
		if node.Get("issue_id").Type != gjson.Null { // An error with no span.
			trace.Errors = append(trace.Errors, parseTraceError(node, ""))
			continue
		}
		span := sentryjson.ParseSpan(node)
		span.TraceID = id
		span.ParentID = cmp.Or(span.ParentID, parent)
		span.Status = cmp.Or(span.Status, node.Get(`additional_attributes.span\.status`).Str)
		span.Project = node.Get("project_slug").Str
		if span.End.IsZero() {
			span.End = span.Start.Add(time.Duration(node.Get("duration").Float() * float64(time.Millisecond)))
		}
		trace.Spans = append(trace.Spans, span)
		for _, e := range node.Get("errors").Array() {
			trace.Errors = append(trace.Errors, parseTraceError(e, span.ID))
		}
		flattenTraceTree(trace, id, span.ID, node.Get("children"))
	}
}

// parseTraceError parses a node of the trace tree or a row of a search result.
func parseTraceError(node gjson.Result, span string) event.TraceError {
	f := node.Map()
	return event.TraceError{
		EventID: cmp.Or(sentryjson.ParseID(f["event_id"]), sentryjson.ParseID(f["id"])),
		Issue:   cmp.Or(f["short_id"].Str, f["issue"].Str, f["issue_id"].String()),
		Project: cmp.Or(f["project_slug"].Str, f["project"].Str),
		SpanID:  span,
		Title:   cmp.Or(f["title"].Str, f["description"].Str),
		Level:   f["level"].Str,
		Time:    cmp.Or(sentryjson.ParseTime(f["start_timestamp"]), sentryjson.ParseTime(f["timestamp"])),
	}
}

// ListLogs implements trackerport.EvidenceReader.
func (t *Tracker) ListLogs(ctx context.Context, id string, referenceTime time.Time) ([]event.Log, error) {
	if !isSafePathSegment(id) {
		return nil, nil
	}
	logs, err := t.fetchNewestLogs(ctx, id, referenceTime.Add(-traceWindow), referenceTime.Add(traceWindow))
	// If the page contains only logs from after referenceTime, also fetch those before it.
	if boundary := referenceTime.Truncate(time.Second).Add(time.Second); err == nil && len(logs) >= pageSize && !logs[0].Time.Before(referenceTime) {
		after := slices.DeleteFunc(logs, func(l event.Log) bool { return l.Time.Before(boundary) })
		logs, err = t.fetchNewestLogs(ctx, id, referenceTime.Add(-traceWindow), boundary)
		logs = append(slices.DeleteFunc(logs, func(l event.Log) bool { return !l.Time.Before(boundary) }), after...)
	}
	return event.SelectNearestLogs(logs, referenceTime), t.wrapUnsupportedError("logs", err)
}

// fetchNewestLogs returns a page of the last lines of a period, oldest first.
func (t *Tracker) fetchNewestLogs(ctx context.Context, trace string, start, end time.Time) ([]event.Log, error) {
	result, err := t.getJSON(ctx, "events/", addTimeRange(start, end, buildDiscoverQuery("logs", trace, "severity", "message", "project")))
	// trace-logs/ covers all projects on any Sentry plan; logs/ is GlitchTip's endpoint.
	for _, path := range []string{"trace-logs/", "logs/"} {
		if isUnsupported(err) {
			result, err = t.getJSON(ctx, path, addTimeRange(start, end, url.Values{"traceId": {trace}, "limit": {strconv.Itoa(pageSize)}}))
		}
	}
	rows := result.Result
	if rows.IsObject() {
		rows = rows.Get("data")
	}
	var logs []event.Log
	for _, row := range rows.Array() {
		l := sentryjson.ParseLog(row)
		l.TraceID = trace
		l.Project = row.Get("project").Str
		l.Level = strings.ToLower(l.Level)
		logs = append(logs, l)
	}
	// Rows arrive newest first. Reversing them preserves the order of lines with equal
	// timestamps.
	slices.Reverse(logs)
	return logs, err
}

// ListMappings implements trackerport.EvidenceReader.
func (t *Tracker) ListMappings(ctx context.Context, project string) ([]issue.Mapping, error) {
	ids, err := t.listProjectIDs(ctx, project)
	if err != nil {
		return nil, err
	}
	var mappings []issue.Mapping
	err = t.visitPages(ctx, "code-mappings/", url.Values{"project": ids}, func(m gjson.Result) bool {
		mappings = append(mappings, issue.Mapping{StackRoot: m.Get("stackRoot").Str, SourceRoot: m.Get("sourceRoot").Str})
		return true
	})
	slices.SortStableFunc(mappings, func(a, b issue.Mapping) int { return cmp.Compare(a.StackRoot, b.StackRoot) })
	return mappings, t.wrapUnsupportedError("code mappings", err)
}

// buildDiscoverQuery returns the parameters that search dataset for the rows of a
// trace.
func buildDiscoverQuery(dataset, trace string, fields ...string) url.Values {
	return url.Values{
		"dataset": {dataset}, "query": {"trace:" + trace}, "project": {"-1"},
		"field": append(fields, "timestamp"), "sort": {"-timestamp"}, "per_page": {strconv.Itoa(pageSize)},
	}
}

func addTimeRange(start, end time.Time, query url.Values) url.Values {
	query.Set("start", start.UTC().Format(time.RFC3339))
	query.Set("end", end.UTC().Format(time.RFC3339))
	return query
}

// isUnsupported reports whether err means that the server, its plan or the token's
// scopes exclude an endpoint.
func isUnsupported(err error) bool {
	return isEndpointMissing(err) || hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed)
}

// wrapUnsupportedError converts the error of an unsupported optional endpoint to
// fault.Unavailable.
func (t *Tracker) wrapUnsupportedError(name string, err error) error {
	switch {
	case isEndpointMissing(err):
		return fault.Unavailable.Errorf("%s has no API for the %s.", t.loginURL.Host, name)
	case isUnsupported(err):
		return fault.Unavailable.Errorf("%s", err.Error())
	}
	return err
}
