package fakes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func encodeObjects[T any](list []T, render func(T) object) []object {
	rows := []object{}
	for _, v := range list {
		rows = append(rows, render(v))
	}
	return rows
}

// nullIfZero returns nil for the zero value, as the API does for absent fields.
func nullIfZero[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

// formatSentryShortID counts in base 32, so the 34th issue of shop is SHOP-12.
func formatSentryShortID(embeddedShortID string) string {
	project, n, _ := issue.ParseShortID(embeddedShortID)
	suffix := ""
	for ; n > 0; n /= 32 {
		suffix = string("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n%32]) + suffix
	}
	return strings.ToUpper(project) + "-" + suffix
}

func (c sentryRequest) encodeIssue(i issue.Issue) object {
	encoded := object{
		"firstRelease": object{"version": i.FirstRelease}, "lastRelease": object{"version": i.LastRelease},
		"id": i.ID, "shortId": formatSentryShortID(i.ShortID), "title": i.Title, "culprit": nullIfZero(i.Culprit), "level": i.Level, "status": i.Status,
		"count": strconv.Itoa(i.Count), "userCount": i.UserCount, "firstSeen": i.FirstSeen, "lastSeen": i.LastSeen, "project": object{"slug": i.Project},
		"permalink": "http://" + c.r.Host + "/issues/" + i.ID + "/",
	}
	if i.Regressed {
		encoded["substatus"] = "regressed"
	}
	if c.LegacyIssuePaths {
		encoded["permalink"] = "Not implemented"
	}
	return encoded
}

func (c sentryRequest) encodeEvent(e event.Event) object {
	tags := append([]event.Pair{{Key: "level", Value: e.Level}, {Key: "environment", Value: e.Environment}, {Key: "release", Value: e.Release}}, e.Tags...)
	var headers [][2]string
	for _, h := range e.Request.Headers {
		headers = append(headers, [2]string{h.Key, h.Value})
	}
	exceptions := encodeObjects(e.Exceptions, func(x event.Exception) object {
		frames := encodeObjects(x.Frames, c.encodeFrame)
		slices.Reverse(frames)
		return object{"type": x.Type, "value": x.Value, "mechanism": object{"handled": !x.Unhandled}, "stacktrace": object{"frames": frames}}
	})
	slices.Reverse(exceptions)
	out := object{
		"id": e.ID, "eventID": e.ID, "groupID": c.issue.ID, "dateCreated": e.Time, "platform": e.Platform, "tags": tags, "context": object{},
		"contexts": object{"trace": object{"trace_id": nullIfZero(e.TraceID), "span_id": nullIfZero(e.SpanID)}},
		"entries": []object{
			{"type": "message", "data": object{"formatted": e.Message}},
			{"type": "exception", "data": object{"values": exceptions}},
			{"type": "breadcrumbs", "data": object{"values": encodeObjects(e.Breadcrumbs, func(b event.Breadcrumb) object {
				return object{"timestamp": b.Time, "category": nullIfZero(b.Category), "message": b.Message, "data": nil}
			})}},
			{"type": "request", "data": object{"method": e.Request.Method, "url": e.Request.URL, "headers": headers, "cookies": [][2]string{}}},
		},
	}
	if !c.GlitchTip {
		out["release"] = object{"version": e.Release}
	}
	return out
}

func (c sentryRequest) encodeFrame(f event.Frame) object {
	if c.GlitchTip {
		return object{
			"abs_path": f.Path, "function": f.Function, "lineno": f.Line, "in_app": f.InApp,
			"context_line": f.Code, "pre_context": f.Before, "post_context": f.After,
		}
	}
	var source [][2]any
	for i, line := range slices.Concat(f.Before, []string{f.Code}, f.After) {
		source = append(source, [2]any{f.Line - len(f.Before) + i, line})
	}
	return object{"absPath": f.Path, "module": nil, "function": f.Function, "lineNo": nullIfZero(f.Line), "inApp": f.InApp, "context": source, "vars": nil}
}

// encodeTrace lists the children of a span, or with "" the roots, which include
// the errors that have no span.
func encodeTrace(trace event.Trace, parent string) []object {
	encodeErrors := func(span string) []object {
		return encodeObjects(slices.DeleteFunc(slices.Clone(trace.Errors), func(e event.TraceError) bool { return e.SpanID != span }), func(e event.TraceError) object {
			return object{
				"event_id": e.EventID, "issue_id": 1, "short_id": formatSentryShortID(e.Issue), "project_slug": e.Project,
				"description": e.Title, "level": e.Level, "start_timestamp": e.Time.Unix(),
			}
		})
	}
	nodes := encodeObjects(slices.DeleteFunc(slices.Clone(trace.Spans), func(s event.Span) bool { return s.ParentID != parent }), func(s event.Span) object {
		return object{
			"event_id": s.ID, "op": s.Op, "description": s.Name, "project_slug": s.Project, "start_timestamp": s.Start.Unix(),
			"duration": s.End.Sub(s.Start).Milliseconds(), "children": encodeTrace(trace, s.ID), "errors": encodeErrors(s.ID),
			"additional_attributes": object{"span.status": nullIfZero(s.Status)},
		}
	})
	if parent == "" {
		nodes = append(nodes, encodeErrors("")...)
	}
	return nodes
}
