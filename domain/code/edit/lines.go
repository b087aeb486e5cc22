package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/common/text"
)

func (d *Document) replaceLines(edit *fileEdit, operation ReplaceLines) {
	if !d.verifyRange(edit, LineRange{operation.FirstLine, operation.LastLine}, operation.Expect) {
		return
	}
	lines := d.matcher.Lines()
	d.addLineSplice(edit, text.Span{Start: lines.Span(operation.FirstLine).Start, End: lines.Span(operation.LastLine).End}, operation.Content)
}

func (d *Document) insertLines(edit *fileEdit, operation Insert) {
	if operation.AfterLine == 0 {
		d.addLineSplice(edit, text.Span{}, operation.Content)
		return
	}
	if !d.verifyRange(edit, LineRange{operation.AfterLine, operation.AfterLine}, operation.Expect) {
		return
	}
	offset := d.matcher.Lines().Span(operation.AfterLine).End
	d.addLineSplice(edit, text.Span{Start: offset, End: offset}, operation.Content)
}

// addLineSplice replaces span with content, terminated by a line ending.
func (d *Document) addLineSplice(edit *fileEdit, span text.Span, content string) {
	if !d.validateEncoding(edit, content) || (content == "" && span.Start == span.End) {
		return
	}
	if content != "" && !strings.HasSuffix(content, "\n") {
		if strings.Contains(content, "\r\n") {
			content += "\r"
		}
		content += "\n"
	}
	d.addSplice(splice{Span: span, Text: d.matcher.AdaptLineEndings(span, content), owner: edit, wholeLines: true})
}

// describeMismatch quotes the first and last lines of requested, and the lines
// that are closest to the first and last lines of expected.
func (d *Document) describeMismatch(requested LineRange, expected expectation) []string {
	lines := d.matcher.Lines()
	lineNumbers := []int{requested.Start, requested.End}
	addClosestLine := func(expectedLine string, origin int) {
		if lineNumber, ok := findClosestLine(lines, expectedLine, origin); ok {
			lineNumbers = append(lineNumbers, lineNumber)
		} else if span, ok := d.matcher.FindNearest(expectedLine); ok {
			lineNumbers = append(lineNumbers, lines.FindLineNumber((span.Start+span.End)/2))
		}
	}
	addClosestLine(expected.head[0], requested.Start)
	if len(expected.tail) > 0 {
		addClosestLine(expected.tail[len(expected.tail)-1], requested.End)
	}
	slices.Sort(lineNumbers)
	var quoted []string
	for _, lineNumber := range slices.Compact(lineNumbers) {
		if lineNumber <= lines.Count() {
			quoted = append(quoted, quoteLine(lines, lineNumber, text.Span{})...)
		}
	}
	return quoted
}

// findClosestLine returns the number of the line that equals expected and is
// closest to line origin.
func findClosestLine(lines text.Lines, expected string, origin int) (_ int, ok bool) {
	origin = min(origin, lines.Count())
	for distance := range lines.Count() {
		for _, lineNumber := range [...]int{origin + distance, origin - distance} {
			if lineEquals(lines, lineNumber, expected) {
				return lineNumber, true
			}
		}
	}
	return 0, false
}

// expectation is a parsed expect argument: the trimmed lines that a range must
// start and end with.
type expectation struct{ head, tail []string }

// parseExpectation parses expect for a range of lineCount lines. It accepts
// "first", "first\n…\nlast", "first\nlast", and forms with more lines.
func parseExpectation(expect string, lineCount int) expectation {
	lines := strings.Split(expect, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimFunc(line, isSpaceOrBOM)
	}
	isEllipsis := func(line string) bool { return line == text.Ellipsis || line == "..." }
	// Drop trailing newlines, except after an ellipsis, where one denotes a blank last line.
	for n := len(lines); n > 1 && lines[n-1] == "" && (n == 2 || !isEllipsis(lines[n-2])); n-- {
		lines = lines[:n-1]
	}
	if ellipsisIndex := slices.IndexFunc(lines[1:], isEllipsis) + 1; ellipsisIndex > 0 && ellipsisIndex < len(lines)-1 {
		return expectation{head: lines[:ellipsisIndex], tail: lines[ellipsisIndex+1:]}
	}
	if len(lines) == 2 && lines[1] == text.Ellipsis {
		return expectation{head: lines[:1]}
	}
	if len(lines) == 2 && lineCount > 2 {
		return expectation{head: lines[:1], tail: lines[1:]}
	}
	return expectation{head: lines}
}

// listLineNumbers returns the lines of r whose text e gives.
func (e expectation) listLineNumbers(r LineRange) []int {
	var numbers []int
	for i := range e.head {
		numbers = append(numbers, r.Start+i)
	}
	for i := range e.tail {
		numbers = append(numbers, r.End-i)
	}
	return numbers
}

func (e expectation) matchesRange(lines text.Lines, r LineRange) bool {
	for i, expected := range e.head {
		if !lineEquals(lines, r.Start+i, expected) {
			return false
		}
	}
	for i, expected := range e.tail {
		if !lineEquals(lines, r.End-len(e.tail)+1+i, expected) {
			return false
		}
	}
	return true
}

// explainMismatch returns why requested does not match e, and where e's text is now.
func (e expectation) explainMismatch(lines text.Lines, requested LineRange) string {
	firstLine := e.head[0]
	startMatches := lineEquals(lines, requested.Start, firstLine)
	var starts []int
	for number := 1; !startMatches && firstLine != "" && number <= lines.Count() && len(starts) <= maxListedMatches; number++ {
		if lineEquals(lines, number, firstLine) {
			starts = append(starts, number)
		}
	}
	switch {
	case len(starts) > 0:
		return fmt.Sprintf("expect does not match line %s; it now starts at %s", requested, formatLineNumbers(starts))
	case requested.End > lines.Count():
		return fmt.Sprintf("range %s exceeds the line count (%d)", requested, lines.Count())
	case !startMatches && firstLine == "":
		return fmt.Sprintf("expect is blank, but line %d is not blank", requested.Start)
	case isPartialLine(firstLine, lines.Text(requested.Start)):
		return fmt.Sprintf("expect is only a part of line %d, and must be the whole line", requested.Start)
	default:
		return fmt.Sprintf("expect does not match line %s", requested)
	}
}

func isPartialLine(expected string, line []byte) bool {
	return expected != "" && len(expected) < len(bytes.TrimSpace(line)) && bytes.Contains(line, []byte(expected))
}

func isSpaceOrBOM(r rune) bool { return unicode.IsSpace(r) || string(r) == byteOrderMark }

// lineEquals reports whether the trimmed line lineNumber exists and equals
// expected. An invalid UTF-8 byte equals U+FFFD, which is how a reply shows it.
func lineEquals(lines text.Lines, lineNumber int, expected string) bool {
	if lineNumber < 1 || lineNumber > lines.Count() {
		return false
	}
	line := bytes.TrimFunc(lines.Text(lineNumber), isSpaceOrBOM)
	return string(line) == expected || (len(line) < len(expected) && string(bytes.Runes(line)) == expected)
}
