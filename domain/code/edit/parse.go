package edit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/toolargs"
)

// ParseRequest parses the JSON arguments of a call. An edit with invalid
// arguments is returned as Malformed, not as an error.
func ParseRequest(raw []byte) (Request, error) {
	arguments := toolargs.EditDialect.Parse(raw)
	request := Request{
		DryRun:    arguments.GetBool("dryRun"),
		Force:     arguments.GetBool("force"),
		Goimports: arguments.GetBool("goimports"),
		Undo:      strings.TrimSpace(arguments.GetString("undo")),
	}
	edits := listEditArguments(arguments)
	switch {
	case request.Undo != "" && (len(edits) > 0 || request.DryRun || request.Force):
		arguments.AddErrorf("undo cannot be combined with edits, dryRun or force; send it alone")
	case request.Undo == "" && len(edits) == 0:
		arguments.AddErrorf(`send edits, as in {"edits":[{"file":"a.go","oldString":"x","newString":"y"}]}, or undo`)
	}
	if err := arguments.Err(); err != nil {
		return Request{}, err
	}
	for _, editArguments := range edits {
		request.Edits = append(request.Edits, parseEdit(editArguments))
	}
	return request, nil
}

// operationSpec describes the arguments of one Operation.
type operationSpec struct {
	// selector is the argument whose presence selects the operation.
	selector string
	// parameters are the other arguments that it accepts.
	parameters []string
	parse      func(*toolargs.Object) Operation
}

var operationSpecs = []operationSpec{
	{"oldString", []string{"newString", "fuzzy", "count", "replaceAll", "match"}, parseReplace},
	{"replaceLines", []string{"content", "expect"}, parseReplaceLines},
	{"insertAfter", []string{"content", "expect"}, parseInsert},
	{"create", nil, parseCreate},
	{"delete", nil, parseDelete},
	{"moveTo", []string{"rename", "unresolved"}, parseMove},
	{"rename", []string{"arguments", "parameters", "unresolved"}, parseRefactor},
	{"arguments", []string{"parameters", "unresolved"}, parseRefactor},
	{"parameters", []string{"unresolved"}, parseRefactor},
	{"content", []string{"position"}, parseSetContent},
}

func parseEdit(arguments *toolargs.Object) Edit {
	dropUnusedArguments(arguments)
	edit := Edit{File: arguments.GetString("file")}
	var selected []operationSpec
	var setNames []string
	for _, spec := range operationSpecs {
		if isArgumentSet(arguments, spec.selector) {
			selected = append(selected, spec)
		}
		for _, name := range append([]string{spec.selector}, spec.parameters...) {
			if isArgumentSet(arguments, name) && !slices.Contains(setNames, name) {
				setNames = append(setNames, name)
			}
		}
	}
	if edit.File == "" && !bytes.HasPrefix(arguments.GetRaw("file"), []byte("[")) {
		arguments.AddErrorf("file is missing")
	}
	if len(selected) == 0 || (selected[0].selector == "content" && !edit.MayNameDeclaration()) {
		arguments.AddErrorf("send one of oldString, replaceLines, insertAfter, create, delete and moveTo; with file#name also content, rename or arguments")
	} else {
		spec := selected[0]
		edit.Operation = spec.parse(arguments)
		unexpected := slices.DeleteFunc(setNames, func(name string) bool { return name == spec.selector || slices.Contains(spec.parameters, name) })
		if len(unexpected) > 0 {
			arguments.AddErrorf("%s cannot be combined with %s; an edit has one operation", strings.Join(unexpected, ", "), spec.selector)
		}
	}
	if err := arguments.Err(); err != nil {
		edit.Operation = Malformed{err}
	}
	return edit
}

// isArgumentSet reports whether the argument name is present. A flag that is
// false counts as absent, since models send false for flags they do not use.
func isArgumentSet(arguments *toolargs.Object, name string) bool {
	switch name {
	case "delete", "replaceAll":
		return arguments.GetBool(name)
	case "rename", "arguments", "parameters", "position", "unresolved":
		return arguments.HasValue(name)
	case "fuzzy":
		return arguments.HasArgument(name) && arguments.GetString(name) != "false"
	default:
		return arguments.HasArgument(name)
	}
}

// getRequiredString returns the argument name, which may be empty but not
// absent. It rejects a boolean, so that "create": true does not write "true".
func getRequiredString(arguments *toolargs.Object, name string) string {
	const replacementCharacter = "\ufffd" // what an unpaired surrogate decodes to
	raw := string(arguments.GetRaw(name))
	value := arguments.GetString(name)
	decodedCount := strings.Count(value, replacementCharacter)
	switch {
	case raw == "":
		arguments.AddErrorf("%s is missing", name)
	case raw == "true" || raw == "false":
		arguments.AddErrorf("%s must be the text itself, not %s", name, raw)
	case decodedCount > 0 && decodedCount > strings.Count(raw, replacementCharacter)+strings.Count(strings.ToLower(raw), `\ufffd`):
		arguments.AddErrorf("%s contains an unpaired surrogate; send the whole character", name)
	}
	return value
}

func parseReplace(arguments *toolargs.Object) Operation {
	replace := Replace{
		OldString: getRequiredString(arguments, "oldString"),
		NewString: getRequiredString(arguments, "newString"),
		Tolerance: parseFuzzy(arguments),
		Count:     arguments.GetIntAtLeast("count", 1),
	}
	replace.All = replace.Count > 0 || arguments.GetBool("replaceAll")
	var err error
	replace.Mode, err = pattern.ParseMode(arguments.GetString("match"), pattern.Literal)
	switch {
	case replace.OldString == "":
		arguments.AddErrorf("oldString is empty; add text with insertAfter, or a file with create")
	case err == nil && replace.Mode != pattern.Literal && replace.Tolerance == fuzzy.Confusables:
		arguments.AddErrorf(`fuzzy: "aggressive" cannot be combined with match: %s`, replace.Mode)
	case err == nil && (replace.All || replace.Mode == pattern.Regex):
		replace.Pattern, err = pattern.Compile(replace.OldString, replace.Mode)
		if err == nil {
			replace.Template, err = replace.Pattern.ParseTemplate(replace.NewString)
			checkBackslashReferences(arguments, replace)
		}
	}
	if err != nil {
		arguments.AddErrorf("%v", err)
	}
	return replace
}

var backslashReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([1-9])|\\g<(\w+)>`) })

// checkBackslashReferences rejects the group references of sed and Python, which
// would be written verbatim. A NewString with a "$" is in the right syntax, so
// its backslashes are text.
func checkBackslashReferences(arguments *toolargs.Object, replace Replace) {
	if replace.Mode != pattern.Regex || strings.Contains(replace.NewString, "$") {
		return
	}
	for _, match := range backslashReference().FindAllStringSubmatch(replace.NewString, -1) {
		reference := "${" + match[1] + match[2] + "}"
		if _, err := replace.Pattern.ParseTemplate(reference); err == nil {
			arguments.AddErrorf("newString has %s; write %s for the group, or make the group (?:…) to keep that text", match[0], reference)
			return
		}
	}
}

func parseFuzzy(arguments *toolargs.Object) fuzzy.Tolerance {
	switch strings.ToLower(arguments.GetString("fuzzy")) {
	case "", "true":
	case "false":
		return fuzzy.Exact
	case "aggressive":
		return fuzzy.Confusables
	default:
		arguments.AddErrorf(`fuzzy must be true, false or "aggressive"`)
	}
	return fuzzy.Whitespace
}

func parseReplaceLines(arguments *toolargs.Object) Operation {
	replace := ReplaceLines{Content: getRequiredString(arguments, "content"), Expect: parseExpect(arguments)}
	lineNumbers := arguments.GetInts("replaceLines")
	if len(lineNumbers) == 1 || len(lineNumbers) == 2 {
		replace.FirstLine = lineNumbers[0]
		replace.LastLine = lineNumbers[len(lineNumbers)-1]
	}
	if replace.FirstLine < 1 || replace.LastLine < replace.FirstLine {
		arguments.AddErrorf("replaceLines must be [first, last], counted from 1")
	}
	return replace
}

func parseInsert(arguments *toolargs.Object) Operation {
	insert := Insert{AfterLine: arguments.GetIntAtLeast("insertAfter", 0), Content: getRequiredString(arguments, "content")}
	if insert.AfterLine > 0 {
		insert.Expect = parseExpect(arguments)
	}
	return insert
}

func parseExpect(arguments *toolargs.Object) string {
	if !arguments.HasArgument("expect") {
		arguments.AddErrorf(`expect is missing; send the text of the line, or "first\n…\nlast" for a range`)
	}
	return arguments.GetString("expect")
}

func parseCreate(arguments *toolargs.Object) Operation {
	return Create{Content: getRequiredString(arguments, "create")}
}

func parseDelete(*toolargs.Object) Operation { return Delete{} }

func parseMove(arguments *toolargs.Object) Operation {
	move := Move{To: getRequiredString(arguments, "moveTo"), Rename: parseNewName(arguments), Unresolved: parseUnresolved(arguments)}
	if move.To == "" {
		arguments.AddErrorf("moveTo needs the new path")
	}
	return move
}
