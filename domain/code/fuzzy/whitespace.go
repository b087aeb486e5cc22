package fuzzy

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/text"
)

// horizontalSpace is the characters that Whitespace ignores at either end of a line.
const horizontalSpace = " \t\r"

func isHorizontalSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// skipSpaceBackward returns the start of the run of horizontalSpace that ends at offset.
func skipSpaceBackward(body []byte, offset int) int {
	for offset > 0 && isHorizontalSpace(body[offset-1]) {
		offset--
	}
	return offset
}

// skipSpaceForward returns the end of the run of horizontalSpace that starts at offset.
func skipSpaceForward(body []byte, offset int) int {
	for offset < len(body) && isHorizontalSpace(body[offset]) {
		offset++
	}
	return offset
}

// splitOuterWhitespace splits s into its leading whitespace, its trailing
// whitespace and the core between them.
func splitOuterWhitespace(s string) (leading, core, trailing string) {
	rest := strings.TrimLeft(s, horizontalSpace+"\n")
	core = strings.TrimRight(rest, horizontalSpace+"\n")
	return s[:len(s)-len(rest)], core, rest[len(core):]
}

// BuildLooseRegex returns a regex that matches every file in which oldString
// matches at tolerance Whitespace, with few false positives. ok is false if
// oldString has no whitespace to ignore.
func BuildLooseRegex(oldString string) (_ string, ok bool) {
	leading, core, trailing := splitOuterWhitespace(oldString)
	lines := splitLines(core)
	for i, line := range lines {
		lines[i] = regexp.QuoteMeta(strings.Trim(line, horizontalSpace))
	}
	expression := strings.Join(lines, `[ \t]*\n[ \t]*`)
	if leading != "" {
		expression = `(?:^|[ \t])` + expression
	}
	if trailing != "" {
		expression += `(?:$|[ \t])`
	}
	return expression, core != "" && (core != oldString || len(lines) > 1)
}

// extendMatchStart moves offset, the start of a match, back over leading or over
// the indentation of its line. ok is false if the text does not match leading.
func (t *Text) extendMatchStart(offset int, leading string) (_ int, ok bool) {
	newlineCount := strings.Count(leading, "\n")
	if newlineCount == 0 {
		if start := skipSpaceBackward(t.body, offset); t.isLineStart(start) {
			return start, true
		}
		return offset - len(leading), bytes.HasSuffix(t.body[:offset], []byte(leading)) && !t.isInsideWord(offset)
	}
	for range newlineCount {
		offset = skipSpaceBackward(t.body, offset)
		if offset == 0 || t.body[offset-1] != '\n' {
			return 0, false
		}
		offset--
	}
	if !strings.HasPrefix(convertCRLFToLF(leading), "\n") {
		return skipSpaceBackward(t.body, offset), true
	}
	return len(bytes.TrimSuffix(t.body[:offset], []byte{'\r'})), true
}

// extendMatchEnd moves offset, the end of a match, forward over trailing. ok is
// false if the text does not match trailing.
func (t *Text) extendMatchEnd(offset int, trailing string) (_ int, pastEOF, ok bool) {
	newlineCount := strings.Count(trailing, "\n")
	for i := range newlineCount {
		offset = skipSpaceForward(t.body, offset)
		if offset == len(t.body) {
			return offset, true, i == newlineCount-1 && !t.isLineStart(offset)
		}
		if t.body[offset] != '\n' {
			return 0, false, false
		}
		offset++
	}
	if trailing == "" || strings.HasSuffix(trailing, "\n") {
		return offset, false, !t.isInsideWord(offset)
	}
	end := skipSpaceForward(t.body, offset)
	if t.isLineEnd(end) {
		return max(offset, len(bytes.TrimSuffix(t.body[:end], []byte{'\r'}))), false, true
	}
	if newlineCount > 0 {
		return end, false, true
	}
	return offset + len(trailing), false, bytes.HasPrefix(t.body[offset:], []byte(trailing))
}

func (t *Text) isLineStart(offset int) bool { return offset == 0 || t.body[offset-1] == '\n' }

func (t *Text) isLineEnd(offset int) bool { return offset == len(t.body) || t.body[offset] == '\n' }

func (t *Text) isInsideWord(offset int) bool {
	before, _ := utf8.DecodeLastRune(t.body[:offset])
	after, _ := utf8.DecodeRune(t.body[offset:])
	return pattern.IsWordRune(before) && pattern.IsWordRune(after)
}

// IncludeIndentation turns match into a Whitespace match of the whole
// indentation if oldString is one indented line that starts inside it. It returns
// match unchanged if replacement is one line with the same indentation, since
// re-indenting would not change the result.
func (t *Text) IncludeIndentation(match Match, oldString, replacement string) Match {
	indent := text.GetIndentation(oldString)
	isOneLine := func(s string) bool { return !strings.Contains(strings.TrimSuffix(s, "\n"), "\n") }
	if match.needsReindent || indent == "" || !isOneLine(oldString) || strings.TrimSpace(oldString) == "" {
		return match
	}
	if isOneLine(replacement) && text.GetIndentation(replacement) == indent {
		return match
	}
	start := skipSpaceBackward(t.body, match.Start)
	if start < match.Start && t.isLineStart(start) {
		match.Start = start
		match.Tolerance = max(match.Tolerance, Whitespace)
		match.needsReindent = true
	}
	return match
}
