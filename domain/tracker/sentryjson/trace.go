package sentryjson

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/tracker/event"
)

// ParseTransaction parses the root span of a transaction. Its children are the
// elements of "spans".
func ParseTransaction(node gjson.Result) event.Span {
	root := ParseSpan(node.Get("contexts.trace"))
	root.Name = cmp.Or(node.Get("transaction").Str, root.Name)
	root.Start = ParseTime(node.Get("start_timestamp"))
	root.End = ParseTime(node.Get("timestamp"))
	return root
}

// ParseSpan parses a span from a transaction, a span item or the web API's trace tree.
func ParseSpan(node gjson.Result) event.Span {
	fields := objectFields(node.Map())
	return event.Span{
		TraceID:  ParseID(fields["trace_id"]),
		ID:       ParseID(fields.getFirstNonNull("span_id", "event_id")),
		ParentID: ParseID(fields["parent_span_id"]),
		Op:       cmp.Or(fields["op"].Str, fields["attributes"].Get(`sentry\.op.value`).Str),
		Name:     fields.getFirstNonNull("description", "name", "transaction").Str,
		Status:   fields["status"].Str,
		Start:    ParseTime(fields["start_timestamp"]),
		End:      ParseTime(fields.getFirstNonNull("end_timestamp", "timestamp")),

		Attributes: parseAttributes(fields["attributes"], fields["data"], fields["tags"]),
	}
}

// ParseLog parses a log line from a log item or a web API row.
func ParseLog(node gjson.Result) event.Log {
	fields := objectFields(node.Map())
	return event.Log{
		TraceID: ParseID(fields["trace_id"]),
		SpanID:  cmp.Or(ParseID(fields.getFirstNonNull("span_id", "spanId", "spanID")), ParseID(fields["attributes"].Get(`sentry\.trace\.parent_span_id.value`))),
		Time:    ParseTime(fields["timestamp"]),
		Level:   fields.getFirstNonNull("level", "severity").Str,
		Body:    formatValue(fields.getFirstNonNull("body", "message")),

		Attributes: parseAttributes(fields["attributes"]),
	}
}
