package fuzzy

import (
	"bytes"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// AdaptReplacement returns the text that replaces match, a match of oldString:
// replacement with the file's line endings and, if the match ignored indentation,
// the file's indentation.
func (t *Text) AdaptReplacement(match Match, oldString, replacement string) string {
	switch {
	case match.Tolerance < Whitespace && oldString != replacement && convertAllToLF(oldString) == convertAllToLF(replacement):
		return replacement // the edit changes only line endings
	case t.normalizedText != nil:
		return strings.ReplaceAll(t.normalizedText.AdaptReplacement(match, convertAllToLF(oldString), convertAllToLF(replacement)), "\n", "\r")
	case match.needsReindent:
		replacement = t.reindentLines(match, splitLines(oldString), splitLines(replacement))
	}
	return t.AdaptLineEndings(match.Span, replacement)
}

func splitLines(s string) []string { return strings.Split(convertCRLFToLF(s), "\n") }

// AdaptLineEndings returns s, the replacement for span, with each line ending
// taken from the line that it replaces or follows. If the text has no line
// ending, s is returned unchanged.
func (t *Text) AdaptLineEndings(span text.Span, s string) string {
	if !strings.Contains(s, "\n") {
		return s
	}
	if t.normalizedText != nil && span.End < len(t.body) {
		return strings.ReplaceAll(convertCRLFToLF(s), "\n", "\r")
	}
	newlineCount, crlfCount := t.countLineEndings()
	switch {
	case newlineCount == 0:
		return s
	case crlfCount == 0:
		return convertCRLFToLF(s)
	case crlfCount == newlineCount:
		return strings.ReplaceAll(convertCRLFToLF(s), "\n", "\r\n")
	}
	lines := t.lines()
	firstLine := lines.FindLineNumber(span.Start)
	if span.Start == span.End && t.isLineStart(span.Start) {
		firstLine = lines.FindLineNumber(max(span.Start-1, 0))
	}
	newLines := splitLines(s)
	origins := mapLineOrigins(splitLines(string(t.body[span.Start:span.End])), newLines)
	var b strings.Builder
	for i, line := range newLines[:len(newLines)-1] {
		b.WriteString(line)
		if bytes.HasSuffix(t.body[:lines.Span(min(firstLine+origins[i].lineIndex, newlineCount)).End], []byte("\r\n")) {
			b.WriteByte('\r')
		}
		b.WriteByte('\n')
	}
	return b.String() + newLines[len(newLines)-1]
}
