package refactor

import (
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// getTokenIndentation returns the indentation of the line of token i.
func (s *source) getTokenIndentation(i int) string {
	return text.GetIndentation(string(s.Lines().Text(s.Lines().FindLineNumber(s.SpanAt(i).Start))))
}

// findIndentUnit returns what the first indented line of code adds to the first
// line's indentation, or "" if there is none.
func (s *source) findIndentUnit() string {
	for i := range s.Tokens {
		if !s.StartsLine(i) {
			continue
		}
		if unit, ok := strings.CutPrefix(s.getTokenIndentation(i), s.getTokenIndentation(0)); ok && unit != "" {
			return unit
		}
	}
	return ""
}

// convertIndentation replaces each ownUnit at the start of line by unit, if only one
// of them is a tab.
func convertIndentation(line, ownUnit, unit string) string {
	if ownUnit == "" || unit == "" || (ownUnit == "\t") == (unit == "\t") {
		return line
	}
	indentation := text.GetIndentation(line)
	return strings.ReplaceAll(indentation, ownUnit, unit) + line[len(indentation):]
}

// PlanEmptySuites returns the amendment that gives "pass" to each statement of a
// Python file that has no body left after an edit. It has no hunks if there is none.
func PlanEmptySuites(before, after *symbol.File) edit.FilePatch {
	patch := edit.FilePatch{Path: after.Path, Base: after.Content}
	s := newSource(after)
	for i := range s.Tokens {
		if !s.HasKind(i, ":") || s.getParent(i) >= 0 || !s.StartsLine(i+1) {
			continue
		}
		first := i
		for first > 0 && (!s.StartsLine(first) || s.HasKind(first, ")]}") || s.getParent(first) >= 0) {
			first--
		}
		indentation := s.getTokenIndentation(first)
		if s.hasToken(i+1) && len(s.getTokenIndentation(i+1)) > len(indentation) {
			continue
		}
		line := s.Lines().Span(s.Lines().FindLineNumber(s.SpanAt(i).Start))
		end := len(text.TrimLineEnd(s.Content[:line.End]))
		statement := "\n" + indentation + newSource(before).findIndentUnit() + "pass"
		patch.Hunks = append(patch.Hunks, edit.Hunk{Start: end, End: end, Text: statement})
	}
	return patch
}
