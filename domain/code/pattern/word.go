package pattern

import (
	"path/filepath"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/text"
)

// wordSyntax is the character that a language allows in an identifier besides
// those of IsWordRune.
type wordSyntax rune

const (
	defaultWords wordSyntax = '_'
	dollarWords  wordSyntax = '$'
	hyphenWords  wordSyntax = '-'
)

// getWordSyntax returns the default for languages such as PHP, Kotlin and
// Svelte, in which $name refers to name.
func getWordSyntax(fileName string) wordSyntax {
	switch strings.ToLower(filepath.Ext(fileName)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".java":
		return dollarWords
	case ".css", ".scss", ".sass", ".less", ".clj", ".cljs", ".cljc", ".el", ".lisp", ".scm", ".rkt":
		return hyphenWords
	default:
		return defaultWords
	}
}

// SplitsWord reports whether span begins or ends inside a word of body, which is
// the content of the file fileName. Word mode has no such match.
func SplitsWord(fileName string, body []byte, span text.Span) bool {
	words := getWordSyntax(fileName)
	isInsideWord := func(offset int) bool {
		before, _ := utf8.DecodeLastRune(body[:offset])
		after, _ := utf8.DecodeRune(body[offset:])
		return words.isWordRune(before) && words.isWordRune(after)
	}
	return isInsideWord(span.Start) || isInsideWord(span.End)
}

func (w wordSyntax) isWordRune(r rune) bool { return r == rune(w) || IsWordRune(r) }

// normalizeRune maps char to the ASCII character that syntax.EmptyOpContext
// treats as this package treats char.
func (w wordSyntax) normalizeRune(char rune) rune {
	switch {
	case char == noRune, char == '\n':
		return char
	case w.isWordRune(char):
		return '_'
	default:
		return ' '
	}
}

// satisfiesAssertions reports whether the anchors and boundaries in assertions
// hold at offset in body.
func (w wordSyntax) satisfiesAssertions(assertions syntax.EmptyOp, body []byte, offset int) bool {
	normalize := func(char rune, width int) rune {
		if width == 0 {
			return noRune
		}
		return w.normalizeRune(char)
	}
	return assertions == 0 || assertions&^syntax.EmptyOpContext(normalize(utf8.DecodeLastRune(body[:offset])), normalize(utf8.DecodeRune(body[offset:]))) == 0
}

// compileVariants compiles the tree for the default wordSyntax and, if
// hasVariants, the others on first use.
func compileVariants(mode Mode, hasVariants bool, buildTree func(wordSyntax) *syntax.Regexp) (*Pattern, error) {
	p, err := compileTree(mode, buildTree(defaultWords), defaultWords)
	if err != nil || !hasVariants {
		return p, err
	}
	p.variants = map[wordSyntax]func() *Pattern{}
	for _, words := range []wordSyntax{dollarWords, hyphenWords} {
		p.variants[words] = sync.OnceValue(func() *Pattern {
			variant, err := compileTree(mode, buildTree(words), words)
			if err != nil {
				return p // the added boundaries exceeded the size limit
			}
			return variant
		})
	}
	return p, nil
}

func (p *Pattern) getVariant(words wordSyntax) *Pattern {
	getPattern, exists := p.variants[words]
	if !exists {
		return p
	}
	variant := *getPattern()
	variant.done = p.done
	return &variant
}

// ForFile returns the pattern whose words, in Word mode, end where the language
// of the file fileName ends an identifier. It returns p itself if that makes no
// difference. A file in which the result matches also has a match of p.
func (p *Pattern) ForFile(fileName string) *Pattern { return p.getVariant(getWordSyntax(fileName)) }
