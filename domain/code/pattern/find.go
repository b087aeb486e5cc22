package pattern

import (
	"bytes"
	"iter"
	"regexp/syntax"

	"github.com/parecode/parecode/domain/common/text"
)

// FindMatches yields the matches in decoded text, left to right, without overlaps.
func (p *Pattern) FindMatches(body []byte) iter.Seq[text.Span] {
	return func(yield func(text.Span) bool) {
		for match := range p.findSubmatches(body, false) {
			if !yield(text.Span{Start: match[0], End: match[1]}) {
				return
			}
		}
	}
}

// HasMatch reports whether FindMatches would yield a match.
func (p *Pattern) HasMatch(body []byte) bool {
	for range p.findSubmatches(body, false) {
		return true
	}
	return false
}

// CountMatches returns the number of matches that FindMatches would yield.
func (p *Pattern) CountMatches(body []byte) int {
	if p.literal != nil && len(p.literal.text) == 1 && p.literal.boundaries == [2]syntax.EmptyOp{} {
		return bytes.Count(body, p.literal.text)
	}
	count := 0
	for range p.findSubmatches(body, false) {
		count++
	}
	return count
}

// findSubmatches yields the offsets of each match and, if needsGroups, of its
// groups, in the layout of package regexp. Each slice is valid only until the
// next iteration.
func (p *Pattern) findSubmatches(body []byte, needsGroups bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if p.literal != nil {
			iterateMatches(&literalCursor{literalMatcher: p.literal, cancellation: p.done, segment: body}, yield)
			return
		}
		whole := p.program.acquireCursor(p.done)
		defer whole.releaseCursor()
		for offset, segment := range p.findCandidateLines(body) {
			if p.properties.isMultiline {
				offset = 0
				segment = body
			}
			shouldContinue := true
			if !needsGroups && len(segment) > minChunkBytes && p.getAlternatives() != nil {
				union := openUnionCursor(p.getAlternatives(), segment, p.done)
				shouldContinue = p.searchSegment(union, body, offset, yield)
				union.releaseCursor()
			} else if whole.scanSegment(segment) {
				shouldContinue = p.searchSegment(whole, body, offset, yield)
			}
			if !shouldContinue || p.properties.isMultiline {
				return
			}
		}
	}
}

// searchSegment yields the matches of c, whose segment starts at offset in body.
// It returns false if yield does.
func (p *Pattern) searchSegment(c cursor, body []byte, offset int, yield func([]int) bool) bool {
	previousEnd := -1
	return iterateMatches(c, func(match []int) bool {
		for i := range match {
			if match[i] >= 0 {
				match[i] += offset
			}
			if !p.properties.hasExplicitCR && splitsCRLF(body, match[i]) {
				match[i]--
			}
		}
		if match[0] < previousEnd || match[1] == previousEnd {
			return true // a duplicate of the previous match, found inside a CRLF
		}
		previousEnd = match[1]
		return yield(match)
	})
}

// iterateMatches yields the successive matches of c, except an empty one that
// adjoins its predecessor. It returns false if yield does, or if cancelled.
func iterateMatches(c cursor, yield func([]int) bool) bool {
	previousEnd := -1
	for start := c.findStart(0); start >= 0; start = c.findStart(max(previousEnd, start+1)) {
		match := c.readMatch(start)
		if match == nil {
			return false
		}
		end := match[1]
		if end != previousEnd && !yield(match) {
			return false
		}
		previousEnd = end
	}
	return true
}

func splitsCRLF(body []byte, offset int) bool {
	return 0 < offset && offset < len(body) && body[offset-1] == '\r' && body[offset] == '\n'
}
