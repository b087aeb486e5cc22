package toolargs

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Dialect maps each argument of a tool to the other names that models send for
// it, separated by spaces. Names also match in snake_case and kebab-case.
type Dialect map[string]string

const fileAliases = "path filePath filename fileName targetFile"

// The dialects of the tools. A key that is not in the tool's schema is
// converted by the tool's parser.
var (
	SearchDialect = Dialect{
		"pattern":      "patterns query regex regexp",
		"paths":        fileAliases + " file files directory dir dirPath",
		"contextLines": "-C context",
		"symbol":       "symbols",
		"glob":         "globs include includePattern filePattern",
		"exclude":      "excludePattern",
		"ignoreCase":   "-i caseInsensitive",
		"before":       "-B contextBefore",
		"after":        "-A contextAfter",
		// These only format or shorten grep's output; a reply has one format and a token budget.
		ignoredArguments: "-n lineNumbers outputMode headLimit limit maxResults",
	}
	ExpandDialect = Dialect{
		"ranges":    "range paths files",
		"file":      fileAliases + " absolutePath notebookPath",
		"startLine": "offset start lineStart",
		"endLine":   "end lineEnd",
	}
	// EditDialect applies to a call and to each of its edits.
	EditDialect = Dialect{
		"file":      fileAliases,
		"oldString": "oldText oldStr",
		"newString": "newText newStr",
		"count":     "expectedReplacements",
		"create":    "fileText",
	}
)

// ignoredArguments is the Dialect key whose aliases are accepted and dropped.
const ignoredArguments = ""

// significantWhenEmpty lists the arguments whose empty value differs from their
// absence.
var significantWhenEmpty = []string{"newString", "create", "content", "expect", "insertAfter", "fuzzy", "contextLines"}

// Parse is the package's Parse, with each alias renamed to its argument. Two
// spellings of one argument with different values are an error.
func (d Dialect) Parse(raw []byte) *Object {
	o := Parse(raw)
	sent := o.fields
	o.fields = map[string]json.RawMessage{}
	o.spellings = map[string]string{}
	for _, spelling := range slices.Sorted(maps.Keys(sent)) {
		name, isIgnored := d.findArgumentName(spelling)
		value := sent[spelling]
		previous, isRepeated := o.fields[name]
		mayDropEmpty := !slices.Contains(significantWhenEmpty, name)
		switch {
		case isIgnored, isRepeated && mayDropEmpty && IsEmptyValue(value):
		case !isRepeated, mayDropEmpty && IsEmptyValue(previous):
			o.fields[name] = value
			o.spellings[name] = spelling
		case !slices.Equal(listScalars(previous), listScalars(value)):
			o.AddErrorf("%s and %s are the same argument but have different values; send only %s", o.spellings[name], spelling, name)
		}
	}
	return o
}

func (d Dialect) findArgumentName(spelling string) (name string, isIgnored bool) {
	camelCase := convertToCamelCase(spelling)
	for name, aliases := range d {
		if slices.Contains(strings.Fields(aliases), camelCase) {
			return name, name == ignoredArguments
		}
	}
	return camelCase, false
}

// convertToCamelCase converts a_b and a-b to aB. A flag such as -i is unchanged.
func convertToCamelCase(name string) string {
	words := strings.Split(strings.ReplaceAll(name, "-", "_"), "_")
	if slices.Contains(words, "") {
		return name
	}
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// listScalars returns the text of raw, or of each of its items, so that 1, "1"
// and ["1"] compare equal.
func listScalars(raw json.RawMessage) (scalars []string) {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	for _, item := range items {
		scalar, ok := decodeString(item)
		if !ok {
			scalar = string(item)
		}
		scalars = append(scalars, scalar)
	}
	return scalars
}

// IsEmptyValue reports whether raw is a value with which a strict client fills
// an unused argument.
func IsEmptyValue(raw json.RawMessage) bool {
	const maxEmptyBytes = 32
	if len(raw) > maxEmptyBytes || (len(raw) > len(`""`) && raw[0] == '"') {
		return false
	}
	compact := string(bytes.Join(bytes.Fields(raw), nil))
	return slices.Contains([]string{`""`, "0", "false", "[]", `[""]`, "{}"}, compact)
}

// HasValue reports whether the argument is present and is not "", 0, false or
// an empty list.
func (o *Object) HasValue(name string) bool {
	raw := o.fields[name]
	return raw != nil && !IsEmptyValue(raw)
}

// DropEmpty removes every argument that has an empty value, except keptNames.
func (o *Object) DropEmpty(keptNames ...string) {
	maps.DeleteFunc(o.fields, func(name string, value json.RawMessage) bool {
		return IsEmptyValue(value) && !slices.Contains(keptNames, name)
	})
}

// DropArguments removes the named arguments.
func (o *Object) DropArguments(names ...string) {
	for _, name := range names {
		delete(o.fields, name)
	}
}

// IsPresent is HasArgument, but does not add name to the arguments that an
// error lists. Use it before reading an argument that is not in the schema.
func (o *Object) IsPresent(name string) bool { return o.fields[name] != nil }

// TakeUnread moves the arguments that no getter has requested to a new Object.
func (o *Object) TakeUnread() *Object {
	unread := &Object{fields: map[string]json.RawMessage{}, spellings: o.spellings}
	for name, value := range o.fields {
		if !slices.Contains(o.knownNames, name) {
			unread.fields[name] = value
			delete(o.fields, name)
		}
	}
	return unread
}

// SetDefault sets the argument name to raw, unless raw is nil or the argument
// has a value.
func (o *Object) SetDefault(name string, raw json.RawMessage) {
	if raw != nil && !o.HasValue(name) {
		o.fields[name] = raw
	}
}
