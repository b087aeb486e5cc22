// Package sentryjson parses Sentry's JSON, both as SDKs send it and as the web API
// returns it. Most fields have several representations and any may be null, so an
// unrecognized value is treated as absent, not as an error.
package sentryjson

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

// MaxDepth bounds the nesting of arrays and objects.
const MaxDepth = 128

// Parse checks that raw is JSON of bounded depth. Bytes that are not UTF-8
// become U+FFFD.
func Parse(raw string) (gjson.Result, error) {
	// Counting brackets is much faster than measuring the depth, and bounds it.
	if strings.Count(raw, "{")+strings.Count(raw, "[") > MaxDepth && text.ExceedsJSONDepth([]byte(raw), MaxDepth) {
		return gjson.Result{}, fault.Invalid.Errorf("it nests deeper than %d levels", MaxDepth)
	}
	if !gjson.Valid(raw) {
		return gjson.Result{}, fault.Invalid.Errorf("it is not JSON")
	}
	if !utf8.ValidString(raw) { // ToValidUTF8 is slow on valid input.
		raw = strings.ToValidUTF8(raw, "\uFFFD")
	}
	return gjson.Parse(raw), nil
}

// ParseTime parses RFC 3339 (UTC if the zone is missing) or Unix seconds. It returns
// the zero time for any other value, and for a date before 1970 or after 2200.
func ParseTime(node gjson.Result) time.Time {
	const year2200 = 7258118400
	seconds := node.Float()
	if seconds > 0 && seconds < year2200 {
		// A float64 represents current Unix times to about a microsecond.
		return time.UnixMicro(int64(seconds*1e6 + 0.5)).UTC()
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", time.DateTime} {
		if t, err := time.Parse(layout, node.Str); err == nil && t.Unix() > 0 && t.Unix() < year2200 {
			return t.UTC()
		}
	}
	return time.Time{}
}

// ParseID returns an event, trace or span ID in lower case and without dashes. It
// returns "" unless the ID consists of at most 32 letters and digits.
func ParseID(node gjson.Result) string {
	id := strings.ToLower(strings.ReplaceAll(node.Str, "-", ""))
	if len(id) > 32 || strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	return id
}

// formatValue returns a string unchanged, null as "", and any other value as compact
// JSON.
func formatValue(node gjson.Result) string {
	switch node.Type {
	case gjson.String, gjson.Null:
		return node.Str
	case gjson.JSON:
		return node.Get("@ugly").Raw
	}
	return node.Raw
}

// objectFields indexes the members of an object, so that its JSON is scanned once.
type objectFields map[string]gjson.Result

// getFirstNonNull returns the first of the named members that is not null.
func (f objectFields) getFirstNonNull(names ...string) gjson.Result {
	for _, name := range names {
		if node := f[name]; node.Type != gjson.Null {
			return node
		}
	}
	return gjson.Result{}
}

// parseList parses the last limit elements of an array, skipping nulls. The array may
// be wrapped as {"values": [...]}.
func parseList[T any](node gjson.Result, limit int, parseElement func(gjson.Result) T) []T {
	if node.IsObject() {
		node = node.Get("values")
	}
	if !node.IsArray() {
		return nil
	}
	skipCount := 0
	if strings.Count(node.Raw, ",") >= limit { // Fewer commas cannot separate more than limit elements.
		skipCount = int(node.Get("#").Int()) - limit
	}
	var elements []T
	for _, element := range node.ForEach {
		skipCount--
		if skipCount < 0 && element.Type != gjson.Null {
			elements = append(elements, parseElement(element))
		}
	}
	return elements
}

// parsePairs parses an object, a list of [key, value] or a list of {key, value}.
func parsePairs(node gjson.Result) []event.Pair {
	if node.Type != gjson.JSON {
		return nil
	}
	var pairs []event.Pair
	for key, value := range node.ForEach {
		switch {
		case node.IsObject():
		case value.IsArray():
			key = value.Get("0")
			value = value.Get("1")
		default:
			key = value.Get("key")
			value = value.Get("value")
		}
		if key.Str != "" {
			pairs = append(pairs, event.Pair{Key: key.Str, Value: formatValue(value)})
		}
		if len(pairs) == maxPairs {
			break
		}
	}
	return pairs
}
