package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

// patternProperties are the features of a pattern that affect how it is matched.
type patternProperties struct {
	// isMultiline: it has an explicit line end, (?s:.), \A or \z.
	isMultiline bool
	// hasExplicitCR: it has an explicit carriage return, which may then end a match.
	hasExplicitCR   bool
	hasWordBoundary bool
}

func analyzeTree(tree *syntax.Regexp) patternProperties {
	var properties patternProperties
	var visit func(*syntax.Regexp)
	visit = func(node *syntax.Regexp) {
		switch node.Op {
		case syntax.OpLiteral:
			properties.isMultiline = properties.isMultiline || slices.Contains(node.Rune, '\n')
			properties.hasExplicitCR = properties.hasExplicitCR || slices.Contains(node.Rune, '\r')
		case syntax.OpCharClass:
			// [\r\n] matches a line end explicitly; \s and [^x] only incidentally.
			properties.isMultiline = properties.isMultiline || (classContains(node.Rune, '\n') && slices.Max(node.Rune) < ' ')
			properties.hasExplicitCR = properties.hasExplicitCR || classListsCR(node.Rune)
		case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
			properties.isMultiline = true
		case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
			properties.hasWordBoundary = true
		}
		for _, sub := range node.Sub {
			visit(sub)
		}
	}
	visit(tree)
	return properties
}

func matchesEmpty(node *syntax.Regexp) bool {
	switch node.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpRepeat:
		return node.Min == 0 || matchesEmpty(node.Sub[0])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(node.Sub, matchesEmpty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(node.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	default:
		return true
	}
}

// hasOptionalRepeat reports whether node has an unbounded repetition inside an
// alternation or another repetition. isOptional reports that node is inside one.
func hasOptionalRepeat(node *syntax.Regexp, isOptional bool) bool {
	isUnbounded := node.Op == syntax.OpStar || node.Op == syntax.OpPlus || (node.Op == syntax.OpRepeat && node.Max < 0)
	if isUnbounded && isOptional {
		return true
	}
	isOptional = isOptional || (node.Op != syntax.OpConcat && node.Op != syntax.OpCapture)
	return slices.ContainsFunc(node.Sub, func(sub *syntax.Regexp) bool { return hasOptionalRepeat(sub, isOptional) })
}

// restrictToLines returns a copy of node in which "." is a class, and no class
// matches part of a CRLF, or any line end unless the pattern is multiline.
func restrictToLines(node *syntax.Regexp, properties patternProperties) *syntax.Regexp {
	copied := *node
	if node.Op == syntax.OpAnyCharNotNL {
		copied.Op = syntax.OpCharClass
		copied.Rune = SubtractRange([]rune{0, unicode.MaxRune}, '\n', '\n')
	}
	if copied.Op == syntax.OpCharClass && !classListsCR(copied.Rune) && (!properties.isMultiline || !classContains(copied.Rune, '\n')) {
		copied.Rune = SubtractRange(SubtractRange(copied.Rune, '\n', '\n'), '\r', '\r')
	}
	copied.Sub = nil
	for _, sub := range node.Sub {
		copied.Sub = append(copied.Sub, restrictToLines(sub, properties))
	}
	return &copied
}

// classListsCR distinguishes [ \t\r] from a class such as [^\n], which contains
// CR only incidentally.
func classListsCR(ranges []rune) bool {
	return classContains(ranges, '\r') && !classContains(ranges, '\n') && slices.Max(ranges) <= unicode.MaxASCII
}

// classContains reports whether ranges, sorted pairs of first and last rune,
// contain r.
func classContains(ranges []rune, r rune) bool {
	i, found := slices.BinarySearch(ranges, r)
	return found || i%2 == 1
}

// SubtractRange returns ranges, pairs of first and last rune, without the runes
// from lo to hi inclusive.
func SubtractRange(ranges []rune, lo, hi rune) []rune {
	var kept []rune
	for i := 0; i < len(ranges); i += 2 {
		first := ranges[i]
		last := ranges[i+1]
		if first < lo {
			kept = append(kept, first, min(last, lo-1))
		}
		if last > hi {
			kept = append(kept, max(first, hi+1), last)
		}
	}
	return kept
}
