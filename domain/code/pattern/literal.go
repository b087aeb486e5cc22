package pattern

import (
	"bytes"
	"regexp/syntax"
	"slices"
)

// literalMatcher matches a single-line literal, optionally between word
// boundaries. Most searches and renames have this form.
type literalMatcher struct {
	text   []byte
	prefix needle
	// boundaries are the assertions before and after text.
	boundaries [2]syntax.EmptyOp
	words      wordSyntax
}

var boundaryOps = map[syntax.Op]syntax.EmptyOp{syntax.OpEmptyMatch: 0, syntax.OpWordBoundary: syntax.EmptyWordBoundary}

// newLiteralMatcher returns nil if tree is any other kind of pattern.
func newLiteralMatcher(tree *syntax.Regexp, words wordSyntax) *literalMatcher {
	p := literalMatcher{words: words}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	for _, segment := range parts {
		switch edge, isEdge := boundaryOps[segment.Op]; {
		case isEdge:
			p.boundaries[min(len(p.text), 1)] |= edge
		case p.text == nil && segment.Op == syntax.OpLiteral && segment.Flags&syntax.FoldCase == 0 && !slices.Contains(segment.Rune, '\n'):
			p.text = []byte(string(segment.Rune))
		default:
			return nil
		}
	}
	if p.text == nil {
		return nil
	}
	p.prefix = newNeedle(string(p.text[:min(len(p.text), maxNeedleBytes)]))
	return &p
}

// literalCursor implements cursor for a literalMatcher.
type literalCursor struct {
	*literalMatcher
	cancellation
	segment []byte
	match   [2]int
}

func (c *literalCursor) findStart(from int) int {
	for start := c.prefix.findIndex(c.segment, from); start < len(c.segment) && !c.isCancelled(); start = c.prefix.findIndex(c.segment, start+1) {
		if bytes.HasPrefix(c.segment[start:], c.text) &&
			c.words.satisfiesAssertions(c.boundaries[0], c.segment, start) &&
			c.words.satisfiesAssertions(c.boundaries[1], c.segment, start+len(c.text)) {
			return start
		}
	}
	return -1
}

func (c *literalCursor) readMatch(start int) []int {
	c.match = [2]int{start, start + len(c.text)}
	return c.match[:]
}
