package text

import (
	"bytes"
	"slices"
	"strings"
)

// Span is the bytes from Start up to, but not including, End.
type Span struct{ Start, End int }

// Lines converts between the byte offsets and the line numbers of one text.
type Lines struct {
	body        []byte
	lineOffsets []int
}

// NewLines indexes body. A final "\n" does not start another line.
func NewLines(body []byte) Lines {
	starts := make([]int, 0, bytes.Count(body, []byte{'\n'})+1)
	offset := 0
	for line := range bytes.Lines(body) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return Lines{body: body, lineOffsets: starts}
}

// Count is the number of lines; an empty text has none.
func (l Lines) Count() int { return len(l.lineOffsets) }

// FindLineNumber returns the 1-based line that contains the byte at offset. The
// end of the text belongs to the last line.
func (l Lines) FindLineNumber(offset int) int {
	i, exact := slices.BinarySearch(l.lineOffsets, offset)
	if exact {
		return i + 1
	}
	return max(i, 1)
}

// Span returns the byte range of line n, including its line end.
func (l Lines) Span(n int) Span {
	if n < len(l.lineOffsets) {
		return Span{l.lineOffsets[n-1], l.lineOffsets[n]}
	}
	return Span{l.lineOffsets[n-1], len(l.body)}
}

// Text returns line n without its line end.
func (l Lines) Text(n int) []byte {
	span := l.Span(n)
	return TrimLineEnd(l.body[span.Start:span.End])
}

// TrimLineEnd removes a final "\n" or "\r\n".
func TrimLineEnd(line []byte) []byte {
	// Comparing single bytes is several times quicker than bytes.CutSuffix.
	switch n := len(line); {
	case n > 1 && line[n-1] == '\n' && line[n-2] == '\r':
		return line[:n-2]
	case n > 0 && line[n-1] == '\n':
		return line[:n-1]
	}
	return line
}

// GetIndentation returns the leading spaces and tabs of line.
func GetIndentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
