package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// charClass is a bit set of character classes.
type charClass uint8

const (
	upper charClass = 1 << iota
	lower
	digit
	space
	lineEnd
	punctuation

	letter = upper | lower // also the class of a letter without case
)

var asciiClasses = func() (classes [utf8.RuneSelf]charClass) {
	for c := range classes {
		classes[c] = classifyRune(rune(c))
	}
	return classes
}()

func classifyRune(r rune) charClass {
	switch {
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	case r == '\n' || r == '\r':
		return lineEnd
	case unicode.IsSpace(r):
		return space
	}
	return punctuation
}

// classifyAt returns the class and byte size of the character at s[i], or zeros
// if i is len(s).
func classifyAt(s string, i int) (charClass, int) {
	if i == len(s) {
		return 0, 0
	}
	if s[i] < utf8.RuneSelf {
		return asciiClasses[s[i]], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classifyRune(r), size
}

// skipClass returns the end offset of the run of characters in set that starts
// at s[i].
func skipClass(s string, i int, set charClass) int {
	for {
		for i < len(s) && s[i] < utf8.RuneSelf && asciiClasses[s[i]]&set != 0 {
			i++
		}
		if i == len(s) || s[i] < utf8.RuneSelf {
			return i
		}
		c, size := classifyAt(s, i)
		if c&set == 0 {
			return i
		}
		i += size
	}
}

// measurePiece returns the byte size of the first piece of s, which must not be
// empty. No token spans two pieces.
func measurePiece(s string) int {
	first, size := classifyAt(s, 0)
	if first&letter != 0 {
		return findWordEnd(s, 0)
	}
	second, secondSize := classifyAt(s, size)
	switch {
	case first == digit && second == digit:
		if third, thirdSize := classifyAt(s, size+secondSize); third == digit {
			size += thirdSize
		}
		return size + secondSize
	case first == digit:
		return size
	case second&letter != 0 && first != lineEnd:
		return findWordEnd(s, size)
	case first == punctuation || (s[0] == ' ' && second == punctuation):
		end := skipClass(s, size, punctuation)
		for end < len(s) && (s[end] == '\n' || s[end] == '\r' || s[end] == '/') {
			end++
		}
		return end
	}
	return findSpaceEnd(s)
}

// findWordEnd returns the offset after the upper-case letters, lower-case
// letters and English contraction that start at s[i], in that order.
func findWordEnd(s string, i int) int {
	end := skipClass(s, skipClass(s, i, upper), lower)
	if end < len(s) && s[end] == '\'' {
		for _, tail := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if strings.HasPrefix(s[end:], tail) {
				return end + len(tail)
			}
		}
	}
	return end
}

// findSpaceEnd returns the offset after the last newline in the leading
// whitespace of s. If there is no newline, the last space belongs to the next
// piece.
func findSpaceEnd(s string) int {
	end := skipClass(s, 0, space|lineEnd)
	for i := end; i > 0; i-- {
		if s[i-1] == '\n' || s[i-1] == '\r' {
			return i
		}
	}
	if _, size := utf8.DecodeLastRuneInString(s[:end]); end < len(s) && end > size {
		return end - size
	}
	return end
}
