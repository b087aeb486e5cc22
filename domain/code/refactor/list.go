package refactor

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// listItem is one argument or parameter.
type listItem struct {
	// first and last are token indexes.
	first, last int
	// span includes the comments around the item, except trailer, which follows
	// its comma on the same line.
	span, trailer text.Span
}

// list is a parenthesized, comma-separated list.
type list struct {
	*source
	opener, closer int
	items          []listItem
}

// parseList reads the list that opens at token opener. ok is false if that is no
// parenthesis.
func (s *source) parseList(opener int) (_ list, ok bool) {
	if !s.HasKind(opener, "(") || !s.hasText(opener, "(") {
		return list{}, false
	}
	l := list{source: s, opener: opener, closer: int(s.Tokens[opener].PairIndex)}
	start := int(s.Tokens[opener].End)
	for first := opener + 1; first < l.closer; {
		end := s.findItemEnd(first, l.closer)
		if end == first {
			return list{}, false
		}
		item := listItem{first: first, last: end - 1, span: s.trimSpan(text.Span{Start: start, End: int(s.Tokens[end].Start)})}
		start = int(s.Tokens[end].End)
		gap := text.Span{Start: start, End: int(s.Tokens[min(end+1, l.closer)].Start)}
		if end == l.closer {
			gap = text.Span{Start: int(s.Tokens[item.last].End), End: int(s.Tokens[end].Start)}
		}
		if comment, _, endsLine := strings.Cut(s.getText(gap), "\n"); endsLine && strings.TrimSpace(comment) != "" {
			item.trailer = text.Span{Start: gap.Start, End: gap.Start + len(strings.TrimRight(comment, " \t\r"))}
			item.span.End = min(item.span.End, gap.Start)
			start = item.trailer.End
		}
		l.items = append(l.items, item)
		first = end + 1
	}
	return l, l.closer > opener
}

// parseSnippetList reads content as a list, with or without its parentheses if
// mayHaveParentheses is set.
func parseSnippetList(file *symbol.File, content string, mayHaveParentheses bool) (_ list, ok bool) {
	s := newSnippet(file, content)
	if !mayHaveParentheses || !s.HasKind(0, "(") || s.Skip(0) != len(s.Tokens) {
		s = newSnippet(file, "("+content+")")
	}
	l, ok := s.parseList(0)
	return l, ok && l.closer == len(s.Tokens)-1
}

// findItemEnd returns the comma or the closer that ends the item at token first.
func (s *source) findItemEnd(first, closer int) int {
	i := first
	for i < closer && !s.HasKind(i, ",") {
		next := s.Skip(i)
		switch {
		case s.language == symbol.Python && s.hasText(i, "lambda"):
			for next < closer && !s.HasKind(next, ":") {
				next = s.Skip(next)
			}
		case s.language == "rs" && s.HasKind(i, "|") && (i == first || s.hasText(i-1, "move")):
			for next < closer && (next == i+1 || !s.HasKind(next-1, "|")) {
				next = s.Skip(next)
			}
		case s.HasKind(i, "<") && (i == first || s.Tokens[i-1].End == s.Tokens[i].Start || s.hasText(i-1, "async") || s.HasKind(i-1, ":")):
			next = max(next, s.skipTypeArguments(i))
		}
		i = next
	}
	return min(i, closer)
}

func (s *source) trimSpan(span text.Span) text.Span {
	content := s.getText(span)
	start := span.End - len(strings.TrimLeft(content, " \t\r\n"))
	return text.Span{Start: start, End: start + len(strings.Trim(content, " \t\r\n"))}
}

// isSpread reports whether item stands for any number of values.
func (l list) isSpread(item listItem) bool {
	if l.language == symbol.Python {
		return l.HasKind(item.first, "*")
	}
	for i := item.first; i < item.last; i = l.Skip(i) {
		if l.HasKind(i, ".") && l.HasKind(i+1, ".") && l.HasKind(i+2, ".") {
			return true
		}
	}
	return false
}

// element is one item of a rewritten list.
type element struct {
	parts   []Part
	trailer string
}

func newTextElement(content string) element { return element{parts: []Part{{Text: content}}} }

func (l list) copyItem(item listItem) element {
	return element{parts: []Part{{File: l.File, Source: item.span}}, trailer: l.getText(item.trailer)}
}

// layOut returns elements in parentheses, with the line breaks of the list.
func (l list) layOut(elements []element) []Part {
	if len(elements) == 0 {
		return []Part{{Text: "()"}}
	}
	var lead, tail, finalComma string
	separators := []string{" "}
	if len(l.items) > 0 {
		lead = l.getText(text.Span{Start: int(l.Tokens[l.opener].End), End: l.items[0].span.Start})
		last := l.items[len(l.items)-1]
		tailStart := max(last.span.End, last.trailer.End)
		if l.HasKind(l.closer-1, ",") {
			finalComma = ","
			tailStart = max(tailStart, int(l.Tokens[l.closer-1].End))
		}
		tail = l.getText(text.Span{Start: tailStart, End: int(l.Tokens[l.closer].Start)})
		separators = l.listSeparators(lead)
	}
	lineBreak := "\n" + l.getTokenIndentation(l.closer)
	parts := []Part{{Text: "(" + lead}}
	for i, e := range elements {
		comma := ","
		separator := separators[min(i, len(separators)-1)]
		if i == len(elements)-1 {
			comma = finalComma
			separator = tail
		}
		if e.trailer != "" && !strings.Contains(separator, "\n") {
			separator = lineBreak
			if l.language == symbol.Go {
				comma = ","
			}
		}
		parts = append(parts, e.parts...)
		parts = append(parts, Part{Text: comma + e.trailer + separator})
	}
	return append(parts, Part{Text: ")"})
}

// listSeparators returns the whitespace before each item after the first, or for
// a single item what a second would get.
func (l list) listSeparators(lead string) []string {
	var separators []string
	for _, item := range l.items[1:] {
		start := item.span.Start
		for slices.Contains([]byte(" \t\r\n"), l.Content[start-1]) {
			start--
		}
		separators = append(separators, l.getText(text.Span{Start: start, End: item.span.Start}))
	}
	switch {
	case len(separators) > 0:
		return separators
	case strings.Contains(lead, "\n"):
		return []string{lead}
	default:
		return []string{" "}
	}
}
