package sentryjson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/tracker/event"
)

// Limits on the length of each list in one event.
const (
	maxExceptions  = 32
	maxFrames      = 250  // of a stack
	maxChainFrames = 2000 // of all the exceptions' stacks
	maxBreadcrumbs = 100
	maxPairs       = 200
	maxParts       = 32 // of a fingerprint, a message's parameters or source lines
)

// ParseEvent parses an error or message event.
func ParseEvent(node gjson.Result) event.Event {
	fields := objectFields(node.Map())
	// The web API moves these fields into a list of entries.
	for _, entry := range fields["entries"].ForEach {
		fields[entry.Get("type").Str] = entry.Get("data")
	}
	for legacyName, name := range legacyFieldNames {
		if node, ok := fields[legacyName]; ok && !fields[name].Exists() {
			fields[name] = node
		}
	}
	contexts := objectFields(fields["contexts"].Map())
	trace := contexts["trace"]
	e := event.Event{
		ID:          ParseID(fields.getFirstNonNull("event_id", "eventID", "id")),
		Time:        ParseTime(fields.getFirstNonNull("timestamp", "dateCreated", "date_created", "endTimestamp")),
		Platform:    fields["platform"].Str,
		TraceID:     ParseID(trace.Get("trace_id")),
		SpanID:      ParseID(trace.Get("span_id")),
		Dist:        formatValue(fields["dist"]),
		User:        parseUser(fields.getFirstNonNull("user", "sentry.interfaces.User")),
		System:      parseSystem(contexts),
		Exceptions:  parseExceptions(fields["exception"]),
		Breadcrumbs: parseList(fields["breadcrumbs"], maxBreadcrumbs, parseBreadcrumb),
		Request:     parseRequest(fields["request"]),
		Tags:        parsePairs(fields["tags"]),
		Extra:       append(parsePairs(fields.getFirstNonNull("extra", "context")), parseCustomContexts(fields["contexts"])...),
		Fingerprint: parseList(fields["fingerprint"], maxParts, formatValue),
	}
	// The web API gives these as tags.
	e.Level = strings.ToLower(cmp.Or(fields["level"].Str, extractTag(&e, "level"), "error"))
	e.Release = cmp.Or(fields["release"].Str, extractTag(&e, "release"), fields["release"].Get("version").Str)
	e.Environment = cmp.Or(fields["environment"].Str, extractTag(&e, "environment"))
	e.Server = cmp.Or(fields["server_name"].Str, extractTag(&e, "server_name"))
	e.Transaction = cmp.Or(fields["transaction"].Str, extractTag(&e, "transaction"))
	e.Logger = cmp.Or(fields["logger"].Str, extractTag(&e, "logger"))
	e.Message, e.Template = parseMessage(fields["logentry"])
	if e.Message == "" {
		e.Message, e.Template = parseMessage(fields["message"])
	}
	if len(e.Frames()) == 0 {
		e.Stack = parseFrames(fields["stacktrace"], maxFrames)
		if e.Stack == nil {
			e.Stack = parseThreadFrames(fields["threads"])
		}
	}
	if fields["entries"].Exists() {
		addOccurrence(&e, fields)
	}
	attachDebugIDs(&e, fields.getFirstNonNull("debug_meta", "debugmeta").Get("images"))
	return e
}

// legacyFieldNames maps the keys that old SDKs send to their current names.
var legacyFieldNames = map[string]string{
	"sentry.interfaces.Exception": "exception", "sentry.interfaces.Message": "logentry", "sentry.interfaces.Stacktrace": "stacktrace",
	"sentry.interfaces.Http": "request", "sentry.interfaces.Breadcrumbs": "breadcrumbs", "sentry.interfaces.Threads": "threads",
	"sentry.interfaces.Contexts": "contexts", "sentry.interfaces.DebugMeta": "debug_meta",
}

func extractTag(e *event.Event, key string) string {
	i := slices.IndexFunc(e.Tags, func(p event.Pair) bool { return p.Key == key })
	if i < 0 {
		return ""
	}
	value := e.Tags[i].Value
	e.Tags = slices.Delete(e.Tags, i, i+1)
	return value
}

// parseCustomContexts parses the contexts, omitting those that SDKs add to every
// event.
func parseCustomContexts(node gjson.Result) []event.Pair {
	if !node.IsObject() {
		return nil
	}
	standardNames := []string{"", "trace", "os", "device", "runtime", "browser", "app", "culture", "cloud_resource", "otel"}
	var pairs []event.Pair
	for name, context := range node.ForEach {
		if len(pairs) < maxPairs && !slices.Contains(standardNames, name.Str) {
			pairs = append(pairs, event.Pair{Key: name.Str, Value: formatValue(context)})
		}
	}
	return pairs
}

func parseMessage(node gjson.Result) (formatted, template string) {
	if !node.IsObject() {
		return formatValue(node), ""
	}
	template = formatValue(node.Get("message"))
	if formatted = formatValue(node.Get("formatted")); formatted == "" {
		formatted = interpolateTemplate(template, node.Get("params"))
	}
	if formatted == template {
		return formatted, ""
	}
	return formatted, template
}

// interpolateTemplate replaces each verb (%s, %d, %(name)s, {}) in template with its
// parameter.
func interpolateTemplate(template string, params gjson.Result) string {
	var out strings.Builder
	positional := parseList(params, maxParts, formatValue)
	named := map[string]string{}
	for _, p := range parsePairs(params) {
		named[p.Key] = p.Value
	}
	if strings.Contains(template, "{}") {
		parts := strings.SplitN(template, "{}", len(positional)+1)
		for i := range len(parts) - 1 {
			parts[i] += positional[i]
		}
		return strings.Join(parts, "")
	}
	for range maxParts {
		before, spec, found := strings.Cut(template, "%")
		if !found {
			break
		}
		var value string
		switch name, rest, ok := strings.Cut(spec, ")"); {
		case ok && strings.HasPrefix(name, "("):
			// Each named parameter is used once, which bounds the output by the input size.
			value = named[name[1:]]
			spec = rest
			delete(named, name[1:])
		case strings.HasPrefix(spec, "%"):
			value = "%"
		case len(positional) > 0:
			value = positional[0]
			positional = positional[1:]
		default:
			return strings.ToValidUTF8(out.String()+template, "")
		}
		out.WriteString(before + value)
		spec = strings.TrimLeft(spec, "0123456789.+-#")
		template = spec[min(1, len(spec)):]
	}
	return strings.ToValidUTF8(out.String()+template, "")
}

func parseExceptions(node gjson.Result) []event.Exception {
	values := parseList(node, maxExceptions, func(node gjson.Result) gjson.Result { return node })
	if values == nil && node.IsObject() {
		values = []gjson.Result{node}
	}
	var chain []event.Exception
	depths := map[int64]int{}
	for _, value := range slices.Backward(values) {
		fields := objectFields(value.Map())
		exception := parseException(fields, min(maxFrames, maxChainFrames/len(values)))
		mechanism := fields["mechanism"]
		if parent := mechanism.Get("parent_id"); parent.Type == gjson.Number {
			// A member's source is like "errors[0]", and a cause's like "__cause__".
			exception.Member = strings.HasSuffix(mechanism.Get("source").Str, "]")
			exception.Depth = depths[parent.Int()]
			if exception.Member {
				exception.Depth++
			}
			depths[mechanism.Get("exception_id").Int()] = exception.Depth
		}
		chain = append(chain, exception)
	}
	return slices.DeleteFunc(chain, func(exception event.Exception) bool { return exception.Title() == "" && exception.Frames == nil })
}

func parseException(fields objectFields, frameLimit int) event.Exception {
	return event.Exception{
		Type:      formatValue(fields["type"]),
		Value:     formatValue(fields["value"]),
		Unhandled: fields["mechanism"].Get("handled").Type == gjson.False,
		Mechanism: fields["mechanism"].Get("type").Str,
		Frames:    parseFrames(fields["stacktrace"], frameLimit),
	}
}

// parseThreadFrames returns the stack of the thread that crashed, else of the
// current one, else of the first that has one.
func parseThreadFrames(node gjson.Result) []event.Frame {
	if node.IsObject() {
		node = node.Get("values")
	}
	for _, query := range []string{"#(crashed==true).stacktrace", "#(current==true).stacktrace", "#(stacktrace.frames).stacktrace"} {
		if stack := parseFrames(node.Get(query), maxFrames); stack != nil {
			return stack
		}
	}
	return nil
}

func parseFrames(stacktrace gjson.Result, limit int) []event.Frame {
	stack := parseList(stacktrace.Get("frames"), limit, parseFrame)
	slices.Reverse(stack)
	return stack
}

func parseFrame(node gjson.Result) event.Frame {
	var frame event.Frame
	var source gjson.Result
	for key, value := range node.ForEach {
		switch key.Str {
		case "abs_path", "absPath":
			frame.Path = cmp.Or(value.Str, frame.Path)
		case "filename":
			frame.Path = cmp.Or(frame.Path, value.Str)
		case "module":
			frame.Module = cmp.Or(value.Str, frame.Module)
		case "package": // a .NET assembly with its version, or a native library's path
			name, _, _ := strings.Cut(value.Str, ",")
			frame.Module = cmp.Or(frame.Module, name[strings.LastIndexAny(name, `/\`)+1:])
		case "function":
			frame.Function = value.Str
		case "lineno", "lineNo":
			frame.Line = int(min(max(value.Int(), 0), 1<<30))
		case "colno", "colNo":
			frame.Column = int(min(max(value.Int(), 0), 1<<30))
		case "in_app", "inApp":
			frame.InApp = value.Bool()
		case "context_line", "contextLine":
			frame.Code = value.Str
		case "pre_context", "preContext":
			frame.Before = parseList(value, maxParts, formatValue)
		case "post_context", "postContext":
			frame.After = parseList(value, maxParts, formatValue)
		case "context":
			source = value
		case "vars":
			frame.Vars = parsePairs(value)
		}
	}
	if source.Get("0").IsArray() {
		frame.Before = nil
		frame.After = nil
	}
	// The web API gives source as [line number, text] rows.
	for _, row := range source.ForEach {
		offset := int(row.Get("0").Int()) - frame.Line
		code := row.Get("1").Str
		switch {
		case offset == 0:
			frame.Code = code
		case offset < 0 && len(frame.Before) < maxParts:
			frame.Before = append(frame.Before, code)
		case offset > 0 && len(frame.After) < maxParts:
			frame.After = append(frame.After, code)
		}
	}
	return frame
}

func parseBreadcrumb(node gjson.Result) event.Breadcrumb {
	var breadcrumb event.Breadcrumb
	for key, value := range node.ForEach {
		switch key.Str {
		case "timestamp":
			breadcrumb.Time = ParseTime(value)
		case "level":
			breadcrumb.Level = value.Str
		case "category":
			breadcrumb.Category = value.Str
		case "message":
			breadcrumb.Message = formatValue(value)
		case "data":
			breadcrumb.Data = parsePairs(value)
		}
	}
	return breadcrumb
}

func parseRequest(node gjson.Result) event.Request {
	fields := objectFields(node.Map())
	query := fields.getFirstNonNull("query_string", "query")
	parts := []string{strings.TrimPrefix(query.Str, "?")}
	if query.Type == gjson.JSON {
		parts = nil
		// Escape only the characters that would terminate a value.
		escape := strings.NewReplacer("&", "%26", " ", "%20", "#", "%23", `"`, "%22", "'", "%27")
		for _, p := range parsePairs(query) {
			parts = append(parts, p.Key+"="+escape.Replace(p.Value))
		}
	}
	return event.Request{
		Method:  fields["method"].Str,
		URL:     fields["url"].Str,
		Query:   strings.Join(parts, "&"),
		Headers: mergeCookies(parsePairs(fields["headers"]), fields["cookies"]),
		Body:    formatValue(fields["data"]),
	}
}

// mergeCookies appends the cookies that an SDK has parsed to the Cookie header.
// Redaction masks that header and the same values elsewhere in the event.
func mergeCookies(headers []event.Pair, node gjson.Result) []event.Pair {
	var cookies []string
	for _, p := range parsePairs(node) {
		cookies = append(cookies, p.Key+"="+p.Value)
	}
	value := cmp.Or(node.Str, strings.Join(cookies, "; "))
	if value == "" {
		return headers
	}
	if i := slices.IndexFunc(headers, func(p event.Pair) bool { return strings.EqualFold(p.Key, "Cookie") }); i >= 0 {
		headers[i].Value += "; " + value
		return headers
	}
	return append(headers, event.Pair{Key: "Cookie", Value: value})
}
