package diff

import (
	"iter"
	"strings"
)

// ParseChangedLines yields each line that patch, in git's format, adds or removes:
// its prefix, '+' or '-', and its text, including the line ending.
func ParseChangedLines(patch string) iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		inHunk := false
		for line := range strings.Lines(patch) {
			switch prefix := line[0]; {
			case strings.HasPrefix(line, "@@"):
				inHunk = true
			case strings.HasPrefix(line, "diff "):
				inHunk = false
			case inHunk && (prefix == '+' || prefix == '-') && !yield(prefix, line[1:]):
				return
			}
		}
	}
}
