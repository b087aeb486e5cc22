package move

import (
	"bytes"
	"slices"

	"github.com/parecode/parecode/domain/common/text"
)

// isDeferredAnnotation reports whether use is in the signature of a function whose
// annotations are never evaluated. A decorator may evaluate them.
func (m *Module) isDeferredAnnotation(use nameUse) bool {
	isDeferring := func(i *Import) bool {
		return i.Specifier == "__future__" && len(i.Names) > 0 && i.Names[0].Imported == "annotations"
	}
	if !slices.ContainsFunc(m.Imports, isDeferring) {
		return false
	}
	target := m.findToken(use.Start)
	keyword := target
	for keyword > 0 && !m.tokens.IsWord(keyword, "def") {
		keyword--
	}
	decl, isEnclosed := m.Outline().FindEnclosing(m.Lines().FindLineNumber(use.Start))
	if !isEnclosed || decl.NameLine != m.Lines().FindLineNumber(m.tokens.SpanAt(keyword).Start) || !m.tokens.HasKind(keyword+2, "(") {
		return false
	}
	for number := decl.DocStart; number < decl.NameLine; number++ {
		if slices.Contains(m.Lines().Text(number), '@') {
			return false
		}
	}
	// The return annotation ends at the first colon after the parameters.
	i := m.tokens.Skip(keyword + 2)
	if target >= i {
		for i < target && !m.tokens.HasKind(i, ":") {
			i = m.tokens.Skip(i)
		}
		return i >= target
	}
	isAnnotation := false
	isDefault := false
	for i = keyword + 3; i < target; i = m.tokens.Skip(i) {
		isDefault = m.tokens.HasKind(i, "=") || (isDefault && !m.tokens.HasKind(i, ","))
		isAnnotation = !isDefault && (m.tokens.HasKind(i, ":") || (isAnnotation && !m.tokens.HasKind(i, ",")))
	}
	return isAnnotation
}

// findListing returns the entry of __all__ that use is, with its quotes and comma, or an empty span.
func (m *Module) findListing(use nameUse) text.Span {
	if !m.tokens.IsWord(m.findStatement(use.Start), "__all__") || !bytes.ContainsAny(m.Content[use.Start-1:use.Start], `"'`) {
		return text.Span{}
	}
	rest := bytes.TrimPrefix(bytes.TrimLeft(m.Content[use.End+1:], " "), []byte(","))
	return text.Span{Start: use.Start - 1, End: len(m.Content) - len(rest)}
}
