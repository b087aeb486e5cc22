package refactor

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// excludeImpossibleCandidates removes the unresolved candidates that the rules of
// the language keep from referring to the symbol, whatever their types are.
func (u *Usage) excludeImpossibleCandidates() {
	isVariable := u.declaresVariable()
	isPrivate := isVariable && u.isPrivateToFile()
	signatures := u.listPythonSignatures()
	u.Unresolved = slices.DeleteFunc(slices.Clone(u.Unresolved), func(r symbol.Reference) bool {
		if isPrivate && (r.File != u.Target.File || (r.HasReceiver() && r.Class == outline.Code)) {
			return true
		}
		if r.Class != outline.Code {
			return false
		}
		s, i := u.sources.findToken(r)
		if s.isKeywordArgument(i) {
			return !u.isMember || u.Target.IsCall
		}
		if isVariable && slices.Contains([]string{"self", "cls", "super", "super()"}, s.getText(r.Receiver)) {
			return s.language == symbol.Python || s.hasText(i-2, "super")
		}
		call, isCall := s.parseList(i + 1)
		isCall = isCall && len(signatures) > 0 && !s.hasText(i-1, "def", "class")
		return isCall && !slices.ContainsFunc(signatures, func(declared signature) bool { return declared.mayAccept(call) })
	})
}

// ExcludeAliasCandidates removes the unresolved candidates that have another name
// than the symbol, which a rename would leave as they are.
func (u *Usage) ExcludeAliasCandidates() {
	u.Unresolved = slices.DeleteFunc(u.Unresolved, func(r symbol.Reference) bool { return r.Text() != u.Target.Text() })
}

// declaresVariable reports whether the symbol is a name in a scope of Python or
// JavaScript, rather than a property.
func (u *Usage) declaresVariable() bool {
	s, i := u.sources.findToken(u.Target.Reference)
	if s.language == symbol.Python {
		return !u.isMember
	}
	return s.language == symbol.JavaScript && s.hasText(i-1, "const", "let", "var", "function", "class", "type", "interface", "enum")
}

// isPrivateToFile reports whether a variable is local to a Python function, or
// belongs to an ECMAScript module that does not export it.
func (u *Usage) isPrivateToFile() bool {
	s, _ := u.sources.findToken(u.Target.Reference)
	if s.language == symbol.Python {
		return getOwnerName(u.Target) != ""
	}
	isModule := false
	for i := range s.Tokens {
		if s.IsWord(i, "exports", "declare") {
			return false
		}
		isModule = isModule || (s.getParent(i) < 0 && s.IsWord(i, "import", "export") && !s.HasKind(i+1, "(."))
	}
	isExported := slices.ContainsFunc(u.listSites(), func(r symbol.Reference) bool {
		_, i := u.sources.findToken(r)
		if r.File != s.File || s.hasText(i-1, "default") || s.hasText(s.getParent(i)-1, "export", "type") || s.hasText(s.getParent(i)-1, "default") {
			return true
		}
		for s.HasKind(i-1, "w=") && !s.hasText(i-1, "export") && (!s.StartsLine(i) || s.hasText(i-1, "default")) {
			i--
		}
		return s.hasText(i-1, "export")
	})
	return isModule && !isExported && !strings.Contains(s.Name, ".d.")
}

// listPythonSignatures returns the signatures of the family, or nil unless each is
// that of a Python function which no decorator can replace.
func (u *Usage) listPythonSignatures() []signature {
	if symbol.DetectLanguage(u.Target.File.Name) != symbol.Python || len(u.Unresolved) == 0 {
		return nil
	}
	var signatures []signature
	for _, declaration := range u.Declarations {
		s, i := u.sources.findToken(declaration.Reference)
		declared, err := u.sources.findSignature(declaration)
		if err != nil || !s.hasText(i-1, "def") || strings.Contains(s.getDecorators(declaration), "@") {
			return nil
		}
		signatures = append(signatures, declared)
	}
	return signatures
}

// mayAccept reports false if the Python call would raise a TypeError, whether or
// not it passes the receiver.
func (s signature) mayAccept(call list) bool {
	if slices.ContainsFunc(call.items, call.isSpread) || slices.ContainsFunc(s.parameters, func(p parameter) bool { return p.isVariadic }) {
		return true
	}
	for _, item := range call.items {
		isDeclared := slices.ContainsFunc(s.parameters, func(p parameter) bool { return call.hasText(item.first, p.name) })
		if call.isKeywordArgument(item.first) && !isDeclared && !call.hasText(item.first, "self") {
			return false
		}
	}
	required := slices.DeleteFunc(slices.Clone(s.parameters), func(p parameter) bool { return p.isOptional })
	return len(required) <= len(call.items) && len(call.items) <= len(s.parameters)+len(s.receiver)
}
