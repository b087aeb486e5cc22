// Package pattern defines the semantics of patterns. Search, expand and edit all
// match through it, and external engines receive an equivalent translation, so
// the count that a search reports is the count that an edit finds.
//
// The syntax is Go's (RE2), with Unicode \w, \d, \s and \b. A match stays
// within a line unless the pattern explicitly matches a line end, and CRLF is one
// line end.
package pattern

import (
	"context"
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// maxRegexBytes bounds a regex, whose cost grows with its length.
const maxRegexBytes = 64 << 10

// Mode selects how a pattern's text is interpreted.
type Mode string

// The modes. Word is a literal that may not begin or end inside a word.
const (
	Regex   Mode = "regex"
	Literal Mode = "literal"
	Word    Mode = "word"
)

// ParseMode parses the match argument. It returns fallback if name is empty.
func ParseMode(name string, fallback Mode) (Mode, error) {
	switch mode := Mode(strings.ToLower(name)); mode {
	case "":
		return fallback, nil
	case Regex, Literal, Word:
		return mode, nil
	default:
		return "", fault.Invalid.Errorf("match must be regex, literal or word, not %q", text.Clip(name, 40))
	}
}

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	mode       Mode
	tree       *syntax.Regexp
	properties patternProperties
	matcher
	// getAlternatives returns a matcher for each branch of a top-level alternation,
	// or nil.
	getAlternatives func() []matcher
	// variants has the pattern for each wordSyntax but the default. It is nil if
	// the pattern has no part in Word mode.
	variants map[wordSyntax]func() *Pattern
	done     cancellation
}

// matcher is the engine for a tree. Either literal or program is set.
type matcher struct {
	literal *literalMatcher
	program *program
	// needles are literals of which every match contains one; nil if none are known.
	needles []needle
}

// Compile parses expression according to mode. An invalid regex is
// fault.Invalid.
func Compile(expression string, mode Mode) (*Pattern, error) {
	if expression == "" {
		return nil, fault.Invalid.Errorf("the pattern is empty")
	}
	if mode != Regex {
		return compileVariants(mode, mode == Word, func(words wordSyntax) *syntax.Regexp { return buildLiteralTree(expression, mode == Word, words) })
	}
	if len(expression) > maxRegexBytes {
		return nil, fault.TooLarge.Errorf("the regex is longer than the limit of %d KiB; split it", maxRegexBytes>>10)
	}
	tree, err := syntax.Parse(expandUnicodeClasses(expression), syntax.Perl&^syntax.OneLine)
	if err != nil {
		return nil, newSyntaxError(expression, err)
	}
	return compileTree(mode, tree, defaultWords)
}

// CompileUnion returns a pattern that matches wherever one of patterns does. If
// several match at one offset, the first in patterns takes priority.
func CompileUnion(patterns []*Pattern) (*Pattern, error) {
	if len(patterns) == 1 {
		return patterns[0], nil
	}
	hasVariants := slices.ContainsFunc(patterns, func(p *Pattern) bool { return p.variants != nil })
	return compileVariants(Regex, hasVariants, func(words wordSyntax) *syntax.Regexp {
		union := &syntax.Regexp{Op: syntax.OpAlternate}
		for _, p := range patterns {
			union.Sub = append(union.Sub, restrictToLines(p.getVariant(words).tree, p.properties))
		}
		return union
	})
}

// CompileCaseInsensitive returns p, but matching every letter case.
func (p *Pattern) CompileCaseInsensitive() (*Pattern, error) {
	return compileVariants(p.mode, p.variants != nil, func(words wordSyntax) *syntax.Regexp { return foldLiterals(p.getVariant(words).tree) })
}

// foldLiterals returns a copy of node whose literals ignore letter case. Its
// classes, such as [A-Z], are unchanged.
func foldLiterals(node *syntax.Regexp) *syntax.Regexp {
	copied := *node
	copied.Flags |= syntax.FoldCase
	copied.Sub = nil
	for _, sub := range node.Sub {
		copied.Sub = append(copied.Sub, foldLiterals(sub))
	}
	return &copied
}

func compileTree(mode Mode, tree *syntax.Regexp, words wordSyntax) (*Pattern, error) {
	properties := analyzeTree(tree)
	whole, err := compileMatcher(tree, properties, words)
	if err != nil {
		return nil, fault.TooLarge.Errorf("the pattern is too complex to run; shorten it or lower its repeat counts")
	}
	getAlternatives := sync.OnceValue(func() (alternatives []matcher) {
		if tree.Op != syntax.OpAlternate || len(tree.Sub) > maxNeedleCount {
			return nil
		}
		for _, sub := range tree.Sub {
			alternative, err := compileMatcher(sub, properties, words)
			if err != nil {
				return nil
			}
			alternatives = append(alternatives, alternative)
		}
		return alternatives
	})
	return &Pattern{mode: mode, tree: tree, properties: properties, matcher: whole, getAlternatives: getAlternatives}, nil
}

func compileMatcher(tree *syntax.Regexp, properties patternProperties, words wordSyntax) (m matcher, err error) {
	m = matcher{literal: newLiteralMatcher(tree, words), needles: extractNeedles(tree)}
	if m.literal == nil {
		m.program, err = compileProgram(tree, properties, words)
	}
	return m, err
}

// WithContext returns a copy of p that stops matching when ctx is done. Its
// results are then incomplete, so the caller must check ctx.Err.
func (p *Pattern) WithContext(ctx context.Context) *Pattern {
	copied := *p
	copied.done = ctx.Done()
	return &copied
}

// IsASCIILiteral reports whether p is case-sensitive ASCII text on one line,
// optionally between word boundaries.
func (p *Pattern) IsASCIILiteral() bool {
	return p.literal != nil && slices.Max(p.literal.text) <= unicode.MaxASCII
}

// HasUnboundedLookahead reports whether a forward engine may have to read
// arbitrarily far to rule out a preferred match, as for a.*z|b. Such an engine
// takes quadratic time to find all matches on a line.
func (p *Pattern) HasUnboundedLookahead() bool { return hasOptionalRepeat(p.tree, false) }

// IsMultiline reports whether a match can span lines, so that a file must be
// matched in one piece.
func (p *Pattern) IsMultiline() bool { return p.properties.isMultiline }

// CanMatchEmpty reports whether a match can have zero length.
func (p *Pattern) CanMatchEmpty() bool { return matchesEmpty(p.tree) }

// HasWordBoundary reports whether the pattern contains \b or \B.
func (p *Pattern) HasWordBoundary() bool { return p.properties.hasWordBoundary }

func buildLiteralTree(expression string, wholeWord bool, words wordSyntax) *syntax.Regexp {
	runes := []rune(strings.ReplaceAll(expression, "\r\n", "\n"))
	literal := &syntax.Regexp{Op: syntax.OpLiteral, Rune: runes}
	if !wholeWord {
		return literal
	}
	// A non-word character, such as the "(" of "get(", needs no boundary.
	edge := func(r rune) *syntax.Regexp {
		if words.isWordRune(r) {
			return &syntax.Regexp{Op: syntax.OpWordBoundary}
		}
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{edge(runes[0]), literal, edge(runes[len(runes)-1])}}
}

func newSyntaxError(expression string, err error) error {
	reason := err.Error()
	if syntaxError, ok := errors.AsType[*syntax.Error](err); ok {
		reason = syntaxError.Code.String()
		if strings.Contains(expression, syntaxError.Expr) && syntaxError.Expr != expression {
			reason += " " + text.Clip(syntaxError.Expr, 40)
		}
	}
	for _, lookaround := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if strings.Contains(expression, lookaround) {
			reason = "look-around is not supported"
		}
	}
	return fault.Invalid.Errorf("invalid regex `%s`: %s. Fix it, or send match: literal", text.Clip(expression, 120), reason)
}
