package outline

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// qualifiedName is a name such as "a.b" or "A<T>::b", as the token indexes
// first to last. next is the index after the name and its type arguments.
type qualifiedName struct{ first, last, next int }

// parseQualifiedName parses the name that starts at token i.
func (r *headerParser) parseQualifiedName(i int) qualifiedName {
	n := qualifiedName{first: i}
	for ; ; i = n.next + 1 {
		if r.getKind(i) == '~' && r.hasLeadingTypes() {
			i++
		}
		n.last = i
		n.next = i + 1
		switch {
		case r.isWord(i, "operator") && r.hasLeadingTypes():
			for n.next = i + 2; n.next < r.end && r.getKind(n.next) != '('; {
				n.next++
			}
			return n
		case r.getKind(n.next) == '<' && !r.usesIndentation():
			n.next = r.skipTypeArguments(n.next)
		case r.getKind(n.next) == '?' && (r.family == scriptLike || r.getKind(n.next+1) == '.'):
			n.next++
		}
		if !r.isNameSeparator(n.next) {
			return n
		}
	}
}

// isNameSeparator reports whether token i is a "." or "::" before a further part of a name.
func (r *headerParser) isNameSeparator(i int) bool {
	isPart := r.getKind(i+1) == wordToken || (r.getKind(i+1) == '~' && r.hasLeadingTypes())
	return r.isAdjacent(i) && r.hasKind(i, ".c") && i+1 < r.end && isPart
}

// skipTypeArguments returns the index after the type arguments that open at i.
func (r *headerParser) skipTypeArguments(i int) int {
	for depth := 0; i < r.end; i = r.skipToken(i) {
		if r.getKind(i) == '<' {
			depth++
		} else if r.getKind(i) == '>' {
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return r.end
}

// declareName returns a header that declares n, with its parts joined by dots
// and without type arguments.
func (r *headerParser) declareName(n qualifiedName, bodyContext parseContext) header {
	if n.last >= r.end {
		return noDeclaration
	}
	first := n.last
	last := r.skipToken(n.last) - 1
	if r.hasKind(first-1, "~#") {
		first--
	} else if r.isWord(last, "operator") && r.hasLeadingTypes() {
		last = min(n.next, r.end) - 1
	}
	h := r.declareTokenRange(first, last)
	var parts []string
	for i := n.first; i < first; i++ {
		if r.getKind(i) == '<' {
			i = r.skipTypeArguments(i) - 1
		} else if r.getKind(i) == wordToken && (r.family != scriptLike || !r.isWord(i, "this", "prototype", "module", "exports")) {
			parts = append(parts, string(r.getText(i)))
		}
	}
	if parts != nil {
		h.name = strings.Join(slices.Concat(parts, []string{h.name}), ".")
	}
	h.bodyContext = bodyContext
	if !h.isDeclaration || len(h.name) > maxNameBytes {
		return noDeclaration
	}
	return h
}

// declareTokenRange returns a header that declares the text of the tokens from
// first to last, inclusive.
func (r *headerParser) declareTokenRange(first, last int) header {
	nameSpan := text.Span{Start: int(r.tokens[first].start), End: int(r.tokens[last].end)}
	if first < r.start || nameSpan.End-nameSpan.Start > maxNameBytes || slices.Contains(r.body[nameSpan.Start:nameSpan.End], '\n') {
		return noDeclaration
	}
	return header{name: string(r.body[nameSpan.Start:nameSpan.End]), nameSpan: nameSpan, isDeclaration: true, bodyContext: inCode}
}
