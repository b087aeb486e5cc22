package refactor

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// isWholeLiteral reports whether mention is all that literal token i contains.
func (s *source) isWholeLiteral(i int, mention symbol.Reference) bool {
	return s.HasKind(i, "l") && strings.Trim(s.TextAt(i), "\"'`") == mention.Text()
}

// namesGlobalInString reports whether mention, in Python's literal token i, is an
// entry of __all__, part of a quoted type, or the name of a constructed type.
func (s *source) namesGlobalInString(i int, mention symbol.Reference) bool {
	if !s.HasKind(i, "l") || s.Content[mention.Start-1] == '.' {
		return false
	}
	if s.hasText(s.findStatementStart(i), "__all__") {
		return s.isWholeLiteral(i, mention)
	}
	return s.repeatsAssignedName(i, mention) || s.isPythonTypePosition(i)
}

// isQuoted reports whether token i is a string, or a name in a quoted Python type
// or in __all__.
func (s *source) isQuoted(i int) bool {
	for parent := s.getParent(i); parent >= 0 && s.language == symbol.Python; parent = s.getParent(parent) {
		if s.hasText(parent, `"`, "'", `"""`, "'''") {
			return true
		}
	}
	return s.HasKind(i, "l")
}

// isPythonTypePosition reports whether a type is expected at token i.
func (s *source) isPythonTypePosition(i int) bool {
	parent := s.getParent(i)
	switch {
	case s.HasKind(i-1, "r"), s.HasKind(i-1, "(") && s.hasText(i-2, "cast"), s.HasKind(i-1, "=") && s.hasText(i-2, "bound", "TypeAlias"):
		return true
	case s.HasKind(i-1, ":") && parent < 0:
		return !s.StartsLine(i) && s.HasKind(i-2, "w") && (s.StartsLine(i-2) || (s.HasKind(i-3, ".") && s.StartsLine(i-4)))
	case s.HasKind(i-1, ":"):
		return s.HasKind(parent, "(") && s.hasText(parent-2, "def")
	}
	// The parameter list of Callable is a list within a subscript.
	if s.HasKind(parent, "[") && s.HasKind(parent-1, "[") {
		parent--
	}
	return s.HasKind(parent, "[") && s.HasKind(parent-1, "w") && isGenericTypeName(s.TextAt(parent-1))
}

// repeatsAssignedName reports whether literal token i is the name in T = TypeVar("T")
// or a like constructor of a type.
func (s *source) repeatsAssignedName(i int, mention symbol.Reference) bool {
	isConstructor := s.hasText(i-2, "TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "TypeAliasType", "NamedTuple", "namedtuple", "TypedDict", "Enum")
	return isConstructor && s.HasKind(i-1, "(") && s.isWholeLiteral(i, mention) && s.hasText(s.findStatementStart(i), mention.Text())
}

func isGenericTypeName(name string) bool {
	isCapitalized := unicode.IsUpper(rune(name[0])) && name != strings.ToUpper(name)
	return (isCapitalized && name != "Literal") || slices.Contains([]string{"list", "dict", "set", "frozenset", "tuple", "type"}, name)
}

// mayNameMemberInString reports whether literal token i is mention, in a position
// where a string selects a member.
func (s *source) mayNameMemberInString(i int, mention symbol.Reference) bool {
	if !s.isWholeLiteral(i, mention) {
		return false
	}
	callee := s.getParent(i) - 1
	switch s.language {
	case symbol.Python:
		return s.hasText(callee, "getattr", "setattr", "hasattr", "delattr", "object", "attrgetter", "methodcaller") || s.hasText(callee-1, "__slots__")
	case symbol.JavaScript:
		isSubscript := s.HasKind(i-1, "[") && s.HasKind(i+1, "]") && s.HasKind(i-2, "w)]>.") && s.Tokens[i-2].End == s.Tokens[i-1].Start
		return isSubscript || s.hasText(i+1, "in") || s.hasText(callee, "spyOn", "defineProperty") || s.isKeyTypeArgument(i) || s.mayBeKeyArgument(i, mention)
	}
	return false
}

// mayBeKeyArgument reports whether literal token i is a call's argument that may be a
// key: it follows another argument, as in bind(object, "getName"), or its file uses
// keyof. A name of one word does not count, since it is usually an event or a label.
func (s *source) mayBeKeyArgument(i int, mention symbol.Reference) bool {
	name := strings.TrimLeft(mention.Text(), "_$")
	isCompound := len(name) > 1 && strings.ContainsFunc(name[1:], func(r rune) bool { return r == '_' || unicode.IsUpper(r) })
	isArgument := s.HasKind(s.getParent(i), "(") && s.HasKind(i-1, "(,") && s.HasKind(i+1, "),")
	return isCompound && isArgument && (s.HasKind(i-1, ",") || bytes.Contains(s.Content, []byte("keyof ")))
}

// isKeyTypeArgument reports whether literal token i is among the keys of Pick or Omit.
func (s *source) isKeyTypeArgument(i int) bool {
	for first := i; first > max(i-maxAngleTokens, 0); first-- {
		if s.hasText(first-1, "Pick", "Omit") && s.skipTypeArguments(first) > i {
			return true
		}
	}
	return false
}

// FindQuotedGlobals returns the appearances of names in a Python file's quoted types
// and in its __all__.
func FindQuotedGlobals(file *symbol.File, names []string) []symbol.Reference {
	if len(names) == 0 || symbol.DetectLanguage(file.Name) != symbol.Python {
		return nil
	}
	sources := sourceCache{}
	return slices.DeleteFunc(file.FindWords(names), func(word symbol.Reference) bool {
		s, i := sources.findToken(word)
		return word.Class != outline.String || !s.namesGlobalInString(i, word)
	})
}
