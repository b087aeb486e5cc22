package edit

import (
	"strings"

	"github.com/parecode/parecode/domain/common/toolargs"
)

// listEditArguments returns the arguments of each edit of a call, after its
// other arguments have been read. Without edits, the call itself is one edit.
// With them, the default file of each is the call's, or else the previous edit's.
func listEditArguments(call *toolargs.Object) (edits []*toolargs.Object) {
	rawEdits := call.GetList("edits")
	if len(rawEdits) == 0 && call.HasValue("file") {
		return []*toolargs.Object{call.TakeUnread()}
	}
	call.DropEmpty()
	for _, rawEdit := range rawEdits {
		edit := toolargs.EditDialect.Parse(rawEdit)
		if call.HasValue("file") {
			edit.SetDefault("file", call.GetRaw("file"))
		} else if len(edits) > 0 && quotesText(edit) {
			edit.SetDefault("file", edits[len(edits)-1].GetRaw("file"))
		}
		edits = append(edits, edit)
	}
	return edits
}

// quotesText reports whether an edit must match text that it quotes, a known number
// of times. Only such an edit may omit its file, because that match verifies the file.
func quotesText(edit *toolargs.Object) bool {
	quotesLine := edit.HasValue("expect") && (edit.HasValue("replaceLines") || edit.HasValue("insertAfter"))
	return (quotesLine || edit.HasValue("oldString")) && !edit.HasValue("replaceAll")
}

// dropUnusedArguments removes the empty values with which a strict client fills
// the arguments of the operations that an edit does not use.
func dropUnusedArguments(arguments *toolargs.Object) {
	if !arguments.HasValue("count") {
		arguments.DropArguments("count")
	}
	selector := findUsedSelector(arguments)
	if selector == "" {
		return
	}
	keptNames := []string{selector}
	for _, spec := range operationSpecs {
		if spec.selector == selector {
			keptNames = append(keptNames, spec.parameters...)
		}
	}
	// A strict client cannot leave an enum empty.
	if selector != "oldString" && arguments.IsPresent("oldString") && !arguments.HasValue("oldString") {
		arguments.DropArguments("fuzzy", "match")
	}
	arguments.DropEmpty(keptNames...)
}

// findUsedSelector returns the argument that selects the edit's operation when
// empty values are disregarded, or "" if that is not evident.
func findUsedSelector(arguments *toolargs.Object) string {
	for _, spec := range operationSpecs {
		if spec.selector != "content" && arguments.HasValue(spec.selector) {
			return spec.selector
		}
	}
	// In an edit of a declaration, insertAfter: 0 and create: "" are unused
	// arguments if other operations' arguments are empty too.
	isFilledDeclarationEdit := strings.Contains(arguments.GetString("file"), "#") && arguments.IsPresent("oldString")
	switch {
	case arguments.HasValue("newString"):
		return "oldString"
	case arguments.HasValue("content") && arguments.IsPresent("insertAfter") && !isFilledDeclarationEdit:
		return "insertAfter"
	case arguments.HasValue("content"):
		return "content"
	case arguments.IsPresent("create") && !isFilledDeclarationEdit:
		return "create"
	default:
		return ""
	}
}
