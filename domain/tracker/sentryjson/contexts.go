package sentryjson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/tracker/event"
)

// maxAttributes bounds the attributes of one span or log line.
const maxAttributes = 32

// parseSystem summarizes the runtime, browser, operating system and device. It omits a
// device's name, which may be its owner's.
func parseSystem(contexts objectFields) []event.Pair {
	var system []event.Pair
	for _, name := range []string{"runtime", "browser", "os", "device"} {
		context := contexts[name]
		parts := []string{context.Get("name").Str, context.Get("version").String()}
		if name == "device" {
			parts = []string{cmp.Or(context.Get("model").Str, context.Get("family").Str), context.Get("arch").Str}
		}
		if value := strings.TrimSpace(strings.Join(parts, " ")); value != "" {
			system = append(system, event.Pair{Key: name, Value: value})
		}
	}
	return system
}

// omittedAttributePrefixes start the names of attributes that identify a person, that SDKs
// add to every record, or that repeat another field.
var omittedAttributePrefixes = []string{
	"user.", "user_agent.", "enduser.", "client.", "net.", "network.", "source.address", "http.client_ip", "http.user_agent",
	"http.request.header.", "http.response.header.", "http.flavor", "http.scheme", "http.host", "http.status_text", "http.response.status_text", "url.scheme",
	"http.request_content_length", "http.response_content_length", "http.request.body.size", "http.response.body.size",
	"sentry.", "otel.", "telemetry.", "thread.", "process.", "os.", "device.", "browser.", "culture.", "app.", "host.", "server.", "code.",
}

// personalAttributes are custom names for a user or a client's address.
var personalAttributes = []string{"user", "ip", "ip_address", "client_ip", "remote_addr", "remote_ip", "x-forwarded-for"}

// parseAttributes parses the attributes in nodes that can explain a failure. A value is
// either plain or {value, type}.
func parseAttributes(nodes ...gjson.Result) []event.Pair {
	var attributes []event.Pair
	for _, node := range nodes {
		if !node.IsObject() {
			continue
		}
		for key, value := range node.ForEach {
			name := strings.ToLower(key.Str)
			if slices.Contains(personalAttributes, name) || slices.ContainsFunc(omittedAttributePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				continue
			}
			if value.IsObject() && value.Get("value").Exists() {
				value = value.Get("value")
			}
			if len(attributes) < maxAttributes && value.Type != gjson.Null {
				attributes = append(attributes, event.Pair{Key: key.Str, Value: formatValue(value)})
			}
		}
	}
	return attributes
}

// attachDebugIDs sets the DebugID of each frame whose script is among images.
func attachDebugIDs(e *event.Event, images gjson.Result) {
	if !images.IsArray() {
		return
	}
	debugIDs := map[string]string{}
	for _, image := range images.ForEach {
		if image.Get("type").Str == "sourcemap" {
			debugIDs[image.Get("code_file").Str] = ParseID(image.Get("debug_id"))
		}
	}
	*e = e.MapStacks(func(frames []event.Frame) []event.Frame {
		for i := range frames {
			frames[i].DebugID = debugIDs[frames[i].Path]
		}
		return frames
	})
}

// addOccurrence adds the content of a web API event that is not an error, such as an N+1
// query or a CSP report.
func addOccurrence(e *event.Event, fields objectFields) {
	occurrence := fields["occurrence"]
	if len(e.Exceptions) == 0 && e.Message == "" {
		e.Message = cmp.Or(occurrence.Get("issueTitle").Str, fields["title"].Str)
		if subtitle := occurrence.Get("subtitle").Str; subtitle != "" {
			e.Message += ": " + subtitle
		}
	}
	evidence := parseList(occurrence.Get("evidenceDisplay"), maxParts, func(row gjson.Result) event.Pair {
		return event.Pair{Key: row.Get("name").Str, Value: formatValue(row.Get("value"))}
	})
	e.Extra = slices.Concat(evidence, parsePairs(fields["csp"]), e.Extra)
	e.Spans = parseList(fields["spans"], event.MaxTraceSpans, ParseSpan)
}

// parseUser returns the most stable identifier of a user, prefixed with its kind.
func parseUser(node gjson.Result) string {
	for _, key := range []string{"id", "username", "email", "ip_address"} {
		if value := node.Get(key).String(); value != "" && value != "{{auto}}" {
			return key + ":" + value
		}
	}
	return ""
}
