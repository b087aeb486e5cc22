package pattern

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Dialect supplies the syntax in which regex engines differ. Translate writes
// everything else in the subset common to RE2-style engines.
type Dialect interface {
	// FormatCaptureOpening returns the opening of a capture group. name is empty
	// for an unnamed group.
	FormatCaptureOpening(name string) string
	// FormatRepeatedClass returns the operand of a repetition such as .*, which
	// must match ranges and also bytes that are not valid UTF-8. ranges include
	// every non-ASCII rune.
	FormatRepeatedClass(ranges []rune) string
}

// goDialect implements Dialect for package regexp/syntax.
type goDialect struct{}

func (goDialect) FormatCaptureOpening(name string) string {
	if name == "" {
		return "("
	}
	return "(?P<" + name + ">"
}

// FormatRepeatedClass relies on the DFA reading an invalid byte as U+FFFD.
func (goDialect) FormatRepeatedClass(ranges []rune) string { return formatClass(ranges) }

var operatorText = map[syntax.Op]string{
	syntax.OpNoMatch:        `(?:\b\B)`,
	syntax.OpEmptyMatch:     `(?:)`,
	syntax.OpAnyChar:        `(?s:.)`,
	syntax.OpBeginLine:      `(?m:^)`,
	syntax.OpEndLine:        `\r?(?m:$)`,
	syntax.OpBeginText:      `\A`,
	syntax.OpEndText:        `\z`,
	syntax.OpWordBoundary:   `\b`,
	syntax.OpNoWordBoundary: `\B`,
	syntax.OpStar:           `*`,
	syntax.OpPlus:           `+`,
	syntax.OpQuest:          `?`,
}

type translator struct {
	strings.Builder
	dialect Dialect
}

// Translate returns a regex in dialect that has the same matches as p.
func (p *Pattern) Translate(dialect Dialect) string {
	return translateTree(p.tree, p.properties, dialect)
}

func translateTree(tree *syntax.Regexp, properties patternProperties, dialect Dialect) string {
	t := translator{dialect: dialect}
	t.writeNode(restrictToLines(tree, properties))
	return t.String()
}

func (t *translator) writeNode(node *syntax.Regexp) {
	switch node.Op {
	case syntax.OpLiteral:
		t.writeLiteral(node)
	case syntax.OpCharClass:
		// Exclude U+FFFD: Go matches it against an invalid byte, and other engines do not.
		t.WriteString(formatClass(SubtractRange(node.Rune, utf8.RuneError, utf8.RuneError)))
	case syntax.OpCapture:
		t.writeGroup(t.dialect.FormatCaptureOpening(node.Name), node.Sub, "")
	case syntax.OpConcat:
		t.writeGroup("(?:", node.Sub, "")
	case syntax.OpAlternate:
		t.writeGroup("(?:", node.Sub, "|")
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		t.writeRepeat(node)
	default:
		t.WriteString(operatorText[node.Op])
	}
}

func (t *translator) writeGroup(open string, subs []*syntax.Regexp, separator string) {
	t.WriteString(open)
	for i, sub := range subs {
		if i > 0 {
			t.WriteString(separator)
		}
		t.writeNode(sub)
	}
	t.WriteByte(')')
}

func (t *translator) writeLiteral(node *syntax.Regexp) {
	if node.Flags&syntax.FoldCase != 0 {
		t.WriteString("(?i:")
		defer t.WriteByte(')')
	}
	for _, r := range node.Rune {
		switch {
		case r == '\n':
			t.WriteString(`\r?\n`)
		case syntax.IsWordChar(r):
			t.WriteRune(r)
		default:
			fmt.Fprintf(t, `\x{%x}`, r)
		}
	}
}

func formatClass(ranges []rune) string {
	const firstSurrogate, lastSurrogate = 0xd800, 0xdfff
	ranges = SubtractRange(ranges, firstSurrogate, lastSurrogate)
	if len(ranges) == 0 {
		return operatorText[syntax.OpNoMatch]
	}
	return "[" + FormatRanges(ranges) + "]"
}

func (t *translator) writeRepeat(node *syntax.Regexp) {
	isUnbounded := node.Op == syntax.OpStar || node.Op == syntax.OpPlus
	if operand := node.Sub[0]; isUnbounded && containsAllNonASCII(operand) {
		t.WriteString(t.dialect.FormatRepeatedClass(operand.Rune))
	} else {
		t.writeGroup("(?:", node.Sub, "")
	}
	switch {
	case node.Op != syntax.OpRepeat:
		t.WriteString(operatorText[node.Op])
	case node.Max < 0:
		fmt.Fprintf(t, "{%d,}", node.Min)
	default:
		fmt.Fprintf(t, "{%d,%d}", node.Min, node.Max)
	}
	if node.Flags&syntax.NonGreedy != 0 {
		t.WriteByte('?')
	}
}

func containsAllNonASCII(node *syntax.Regexp) bool {
	n := len(node.Rune)
	return node.Op == syntax.OpCharClass && n > 0 && node.Rune[n-2] <= utf8.RuneSelf && node.Rune[n-1] == unicode.MaxRune
}
