package pattern

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// IsWordRune reports whether r can be part of a word: a letter, mark, digit or
// connector such as "_", in any script.
func IsWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return syntax.IsWordChar(r)
	}
	return unicode.In(r, wordTables...)
}

// wordTables is the Unicode standard's \w.
var wordTables = []*unicode.RangeTable{
	unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control,
}

// perlClasses gives the ranges that \w, \d, \s and their negations stand for,
// written for use between brackets.
var perlClasses = map[byte]func() string{
	'w': newLazyClass("", wordTables...), 'W': newLazyClass("^", wordTables...),
	'd': newLazyClass("", unicode.Nd), 'D': newLazyClass("^", unicode.Nd),
	's': newLazyClass("", unicode.White_Space), 'S': newLazyClass("^", unicode.White_Space),
}

func newLazyClass(negation string, tables ...*unicode.RangeTable) func() string {
	return sync.OnceValue(func() string {
		var ranges []rune
		add := func(lo, hi, stride rune) {
			if stride == 1 {
				ranges = append(ranges, lo, hi)
				return
			}
			for r := lo; r <= hi; r += stride {
				ranges = append(ranges, r, r)
			}
		}
		for _, table := range tables {
			for _, r := range table.R16 {
				add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
			}
			for _, r := range table.R32 {
				add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
			}
		}
		// The parser sorts, merges and negates.
		class, _ := syntax.Parse("["+negation+FormatRanges(ranges)+"]", syntax.Perl)
		return FormatRanges(class.Rune)
	})
}

// FormatRanges formats pairs of first and last rune for use between the brackets
// of a class.
func FormatRanges(ranges []rune) string {
	var b strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		fmt.Fprintf(&b, `\x{%x}-\x{%x}`, ranges[i], ranges[i+1])
	}
	return b.String()
}

// expandUnicodeClasses rewrites the escapes that are ASCII-only in Go, and those
// that Go lacks: \<, \> and \u00e9.
func expandUnicodeClasses(expression string) string {
	var out strings.Builder
	inClass := false
	for rest := expression; rest != ""; {
		token := scanToken(rest, inClass)
		rest = rest[len(token):]
		switch escaped := len(token) == 2 && token[0] == '\\'; {
		case escaped && perlClasses[token[1]] != nil:
			token = perlClasses[token[1]]()
			if !inClass {
				token = "[" + token + "]"
			}
		case !inClass && (token == `\<` || token == `\>`):
			token = `\b`
		case token == `\u` && len(rest) >= 4 && strings.Trim(rest[:4], "0123456789abcdefABCDEF") == "":
			token = `\x{` + rest[:4] + "}"
			rest = rest[4:]
		case token[0] == '[':
			inClass = true
		case token == "]":
			inClass = false
		}
		out.WriteString(token)
	}
	return out.String()
}

// scanToken returns the first indivisible token of expression.
func scanToken(expression string, inClass bool) string {
	takeThrough := func(end string) string {
		if i := strings.Index(expression, end); i >= 0 {
			return expression[:i+len(end)]
		}
		return expression
	}
	switch {
	case strings.HasPrefix(expression, `\Q`):
		return takeThrough(`\E`)
	case expression[0] == '\\' && len(expression) > 1:
		return expression[:2]
	case inClass && strings.HasPrefix(expression, "[:") && strings.Contains(expression, ":]"):
		return takeThrough(":]")
	case !inClass && strings.HasPrefix(expression, "[]"):
		return "[]"
	case !inClass && strings.HasPrefix(expression, "[^]"):
		return "[^]"
	default:
		return expression[:1]
	}
}
