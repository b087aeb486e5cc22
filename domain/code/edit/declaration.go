package edit

import (
	"strings"

	"github.com/parecode/parecode/domain/common/toolargs"
)

// UnresolvedPolicy says how to treat a candidate reference that no resolver can bind.
type UnresolvedPolicy string

// The values of the unresolved argument.
const (
	RejectUnresolved  UnresolvedPolicy = ""
	IncludeUnresolved UnresolvedPolicy = "include"
	SkipUnresolved    UnresolvedPolicy = "skip"
)

// Refactor changes the declaration that Edit.File names, and its references. At
// least one of Rename, Arguments and Parameters is set.
type Refactor struct {
	// Rename is the new name.
	Rename string
	// Arguments is the template for each call, and Parameters the declaration's
	// new list. "()" is an empty list.
	Arguments, Parameters string
	Unresolved            UnresolvedPolicy
}

// Position is where SetContent puts its text, relative to a declaration.
type Position string

// The values of the position argument.
const (
	Instead Position = ""
	Before  Position = "before"
	After   Position = "after"
)

// SetContent replaces the declaration that Edit.File names, or inserts beside it.
type SetContent struct {
	Content  string
	Position Position
}

func (Refactor) isOperation()   {}
func (SetContent) isOperation() {}

// MayNameDeclaration reports whether File has the form path#name. A path that
// exists is never treated as a declaration.
func (e Edit) MayNameDeclaration() bool { return strings.Contains(e.File, "#") }

func parseRefactor(arguments *toolargs.Object) Operation {
	return Refactor{
		Rename:     parseNewName(arguments),
		Arguments:  parseOptionalText(arguments, "arguments"),
		Parameters: parseOptionalText(arguments, "parameters"),
		Unresolved: parseUnresolved(arguments),
	}
}

func parseNewName(arguments *toolargs.Object) string { return parseOptionalText(arguments, "rename") }

// parseOptionalText returns the trimmed argument name, or "" if it is absent.
func parseOptionalText(arguments *toolargs.Object, name string) string {
	if !arguments.HasValue(name) {
		return ""
	}
	value := strings.TrimSpace(getRequiredString(arguments, name))
	if value == "" {
		arguments.AddErrorf("%s is blank", name)
	}
	return value
}

func parseUnresolved(arguments *toolargs.Object) UnresolvedPolicy {
	policy := UnresolvedPolicy(strings.ToLower(arguments.GetString("unresolved")))
	if policy != RejectUnresolved && policy != IncludeUnresolved && policy != SkipUnresolved {
		arguments.AddErrorf(`unresolved must be "include" or "skip", not %q`, policy)
	}
	return policy
}

func parseSetContent(arguments *toolargs.Object) Operation {
	operation := SetContent{
		Content:  getRequiredString(arguments, "content"),
		Position: Position(strings.ToLower(arguments.GetString("position"))),
	}
	switch operation.Position {
	case Instead, Before, After:
	case "replace":
		operation.Position = Instead
	default:
		arguments.AddErrorf(`position must be "before" or "after", not %q; omit it to replace the declaration`, operation.Position)
	}
	if strings.TrimSpace(operation.Content) == "" {
		arguments.AddErrorf("content is empty; to remove the declaration, send delete: true")
	}
	return operation
}

// JoinEditErrors returns the *ValidationError in which errs[i], unless nil, is the
// failure of edits[i]. It returns nil if there is no failure.
func JoinEditErrors(edits []Edit, errs []error) error {
	var failures []failure
	for i, err := range errs {
		if err != nil {
			failures = append(failures, failure{editNumber: i + 1, fileName: edits[i].File, err: err})
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return newValidationError(failures)
}
