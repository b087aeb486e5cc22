package refactor

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// callOrAssignmentPattern matches the text after a member that is called or assigned.
var callOrAssignmentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^[\\s!]*(?:(?:\\?\\.)?\\s*[(`]|<.*>\\s*\\(|\\??\\.\\s*(?:call|apply|bind)\\b)|^\\s*(?:\\+\\+|--|(?:[-+*/%&|^?]{0,2}|<<|>>>?)=[^=])")
})

// ListShapeCheckReceivers returns the receiver of each unresolved candidate, if the
// symbol is a TypeScript method and every candidate only reads a member of a
// variable. Otherwise it returns nil.
func (u *Usage) ListShapeCheckReceivers() []symbol.Reference {
	s, i := u.sources.findToken(u.Target.Reference)
	if !isTypeScript(s.Name) || !u.isMember || !u.Target.IsCall || s.hasText(i-1, "get", "set") {
		return nil
	}
	var receivers []symbol.Reference
	for _, candidate := range u.Unresolved {
		s, i := u.sources.findToken(candidate)
		receiver, ok := candidate.File.FindWordAt(candidate.Receiver.Start)
		if !ok || candidate.Class != outline.Code || receiver.Span != candidate.Receiver || !s.isOnlyRead(s.findIndex(receiver.Start), i) {
			return nil
		}
		receivers = append(receivers, receiver)
	}
	return receivers
}

func isTypeScript(fileName string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(fileName))
}

// isOnlyRead reports whether the member access from token first to token last is
// neither called nor assigned.
func (s *source) isOnlyRead(first, last int) bool {
	if s.hasText(first-1, "delete", "new") || callOrAssignmentPattern().MatchString(s.Source[s.At(last).End:]) {
		return false
	}
	// The access may be a parenthesized callee, or a target of a destructuring assignment.
	parent := s.getParent(first)
	isGroup := s.HasKind(parent, "[{") || (s.HasKind(parent, "(") && !s.hasText(parent-1, "if", "while"))
	return !isGroup || s.StartsLine(s.Skip(parent)) || !callOrAssignmentPattern().MatchString(s.Source[s.At(s.Skip(parent)-1).End:])
}

// AllowShapeChecks keeps the unresolved candidates from rejecting a rename, if each of
// receivers, the result of ListShapeCheckReceivers with bindings, is declared any or
// unknown. Such a read tests the shape of a foreign object.
func (u *Usage) AllowShapeChecks(receivers []symbol.Reference) {
	u.hasOnlyShapeChecks = len(receivers) > 0 && !slices.ContainsFunc(receivers, func(r symbol.Reference) bool { return !u.isDeclaredAny(r) })
}

func (u *Usage) isDeclaredAny(variable symbol.Reference) bool {
	declarations := variable.Binding.Declarations
	if len(declarations) != 1 || declarations[0].Path != variable.File.Path {
		return false
	}
	s, _ := u.sources.findToken(variable)
	colon := s.findIndex(declarations[0].Offset) + 1
	if s.HasKind(colon, "?!") {
		colon++
	}
	return s.HasKind(colon, ":") && s.hasText(colon+1, "any", "unknown") && !s.HasKind(colon+2, "[")
}
