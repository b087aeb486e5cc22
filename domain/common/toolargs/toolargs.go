// Package toolargs parses a tool's JSON arguments, accepting the forms that
// models send: null for an absent argument, a single value for a list, and
// lists, numbers and booleans encoded as strings. An invalid value or an
// unknown argument is an error that names the argument.
package toolargs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Object is a JSON object of arguments. Its getters return the zero value for
// an absent or invalid argument; Err reports the invalid ones.
type Object struct {
	fields        map[string]json.RawMessage
	spellings     map[string]string // the name under which each field was sent, if a Dialect parsed it
	knownNames    []string
	errorMessages []string
}

// Parse parses raw as a JSON object, which may be encoded as a string or start
// with a byte order mark. Empty input is an empty object.
func Parse(raw []byte) *Object {
	o := &Object{fields: map[string]json.RawMessage{}}
	raw, _ = text.Decode(raw)
	if !utf8.Valid(raw) {
		o.AddErrorf("the arguments are not valid UTF-8; save them as UTF-8")
		return o
	}
	if raw = unwrapString(raw); len(raw) == 0 {
		return o
	}
	if err := json.Unmarshal(raw, &o.fields); err != nil {
		o.AddErrorf("expected a JSON object%s", describeJSONError(raw, err))
	} else if key, ok := findDuplicateKey(raw); ok {
		o.AddErrorf("the key %q occurs twice in one object; send it once", text.Clip(key, 60))
	}
	maps.DeleteFunc(o.fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return o
}

// findDuplicateKey returns the first key that an object in raw repeats.
func findDuplicateKey(raw []byte) (key string, found bool) {
	err := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowInvalidUTF8(true)).SkipValue()
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return syntaxError.JSONPointer.LastToken(), true
	}
	return "", false
}

// GetRaw returns an argument as it was sent, or nil if it is absent.
func (o *Object) GetRaw(name string) json.RawMessage {
	if !slices.Contains(o.knownNames, name) {
		o.knownNames = append(o.knownNames, name)
	}
	return o.fields[name]
}

// HasArgument reports whether the argument is present, even with a zero value.
func (o *Object) HasArgument(name string) bool { return o.GetRaw(name) != nil }

// GetString returns a string argument. A number or a boolean is returned as its
// JSON text.
func (o *Object) GetString(name string) string {
	return convertArgument(o, name, o.GetRaw(name), "a string", decodeString)
}

// GetInt returns an integer argument.
func (o *Object) GetInt(name string) int {
	return convertArgument(o, name, o.GetRaw(name), "a whole number", decodeInt)
}

// GetIntAtLeast returns an integer argument that, if present, must be at least
// minimum.
func (o *Object) GetIntAtLeast(name string, minimum int) int {
	return convertArgument(o, name, o.GetRaw(name), fmt.Sprintf("a whole number, %d or more", minimum), func(raw json.RawMessage) (int, bool) {
		n, ok := decodeInt(raw)
		return n, ok && n >= minimum
	})
}

// GetBool returns a boolean argument.
func (o *Object) GetBool(name string) bool {
	return convertArgument(o, name, o.GetRaw(name), "true or false", func(raw json.RawMessage) (bool, bool) {
		value, err := strconv.ParseBool(string(unwrapString(raw)))
		return value, err == nil
	})
}

// GetList returns the items of a list argument. Any other value is returned as
// a one-item list.
func (o *Object) GetList(name string) []json.RawMessage {
	raw := o.GetRaw(name)
	if raw == nil {
		return nil
	}
	var items []json.RawMessage
	if json.Unmarshal(unwrapString(raw), &items) != nil {
		return []json.RawMessage{raw}
	}
	return items
}

// GetInts returns a list of integers.
func (o *Object) GetInts(name string) []int {
	var values []int
	for _, item := range o.GetList(name) {
		values = append(values, convertArgument(o, name, item, "a list of whole numbers", decodeInt))
	}
	return values
}

// GetStrings returns a list of strings, or a single string as a one-item list.
// A string is decoded only if it contains a JSON list of strings, so that a
// regex such as [123] is unchanged.
func (o *Object) GetStrings(name string) []string {
	var values []string
	if single, ok := decodeString(o.GetRaw(name)); ok {
		if json.Unmarshal([]byte(single), &values) != nil || !strings.Contains(single, `"`) {
			return []string{single}
		}
		return values
	}
	for _, item := range o.GetList(name) {
		if string(item) != "null" {
			values = append(values, convertArgument(o, name, item, "a string or a list of strings", decodeString))
		}
	}
	return values
}

// AddErrorf records a validation error found by the caller, such as two
// conflicting arguments.
func (o *Object) AddErrorf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !slices.Contains(o.errorMessages, message) {
		o.errorMessages = append(o.errorMessages, message)
	}
}

// Err returns all recorded errors as one fault.Invalid. Call it after the
// getters: it reports an argument that no getter requested as unknown.
func (o *Object) Err() error {
	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		if !slices.Contains(o.knownNames, name) {
			unknown = append(unknown, strconv.Quote(cmp.Or(o.spellings[name], name)))
		}
	}
	messages := o.errorMessages
	if len(unknown) > 0 {
		messages = append([]string{fmt.Sprintf("unknown argument %s; the arguments are %s",
			text.Clip(strings.Join(unknown, ", "), 200), strings.Join(o.knownNames, ", "))}, messages...)
	}
	if len(messages) == 0 {
		return nil
	}
	return fault.Invalid.Errorf("%s", text.Clip(strings.Join(messages, "; "), 2000))
}

func convertArgument[T any](o *Object, name string, raw json.RawMessage, expected string, convert func(json.RawMessage) (T, bool)) T {
	var zero T
	if raw == nil {
		return zero
	}
	value, ok := convert(raw)
	if !ok {
		o.AddErrorf("%s must be %s, not %s", name, expected, text.Clip(string(raw), 60))
		return zero
	}
	return value
}

func decodeString(raw json.RawMessage) (string, bool) {
	if len(raw) == 0 || raw[0] == '[' || raw[0] == '{' {
		return "", false
	}
	var value string
	if json.Unmarshal(raw, &value) != nil {
		return string(raw), true
	}
	return value, true
}

// decodeInt clamps the value to ±maxMagnitude, since a very large number means
// "to the end" or "no limit".
func decodeInt(raw json.RawMessage) (int, bool) {
	const maxMagnitude = 1 << 30
	value, err := strconv.ParseFloat(string(unwrapString(raw)), 64)
	if err != nil || value != math.Trunc(value) {
		return 0, false
	}
	return int(min(max(value, -maxMagnitude), maxMagnitude)), true
}

// unwrapString returns the content of raw if it is a JSON string, and otherwise
// raw, without surrounding whitespace.
func unwrapString(raw []byte) []byte {
	raw = bytes.TrimSpace(raw)
	var inner string
	if len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &inner) == nil {
		return bytes.TrimSpace([]byte(inner))
	}
	return raw
}

func describeJSONError(raw []byte, err error) string {
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf(": line %d: %v", text.NewLines(raw).FindLineNumber(int(syntaxError.Offset)-1), syntaxError)
	}
	return ", not " + text.Clip(string(raw), 60)
}
