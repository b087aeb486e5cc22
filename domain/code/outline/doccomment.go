package outline

import (
	"bytes"
	"cmp"

	"github.com/parecode/parecode/domain/common/text"
)

// findDocStart returns the first line of the comments directly above line
// start, or start if there are none. Lines up to lastCodeLine contain code and
// are not examined.
func (l *language) findDocStart(lines text.Lines, start, lastCodeLine int) int {
	marker := []byte(cmp.Or(l.lineComment, "#"))
	for start-1 > lastCodeLine {
		line := bytes.TrimSpace(lines.Text(start - 1))
		switch {
		case bytes.HasPrefix(line, []byte("#!")), bytes.HasPrefix(line, []byte("//!")):
			return start // a shebang, or Rust's comment on the enclosing module
		case bytes.HasPrefix(line, marker):
			start--
		case l.lineComment == "//" && bytes.HasSuffix(line, []byte("*/")):
			opener, ok := findBlockCommentStart(lines, start-1, lastCodeLine)
			if !ok {
				return start
			}
			return opener
		default:
			return start
		}
	}
	return start
}

// findBlockCommentStart returns the line that starts with the opener of the
// block comment that ends on line last. It reports false if there is none
// after lastCodeLine.
func findBlockCommentStart(lines text.Lines, last, lastCodeLine int) (int, bool) {
	for number := last; number > lastCodeLine; number-- {
		line := bytes.TrimSpace(lines.Text(number))
		if number < last && bytes.HasSuffix(line, []byte("*/")) {
			break
		}
		if bytes.HasPrefix(line, []byte("/*")) {
			return number, true
		}
	}
	return 0, false
}
