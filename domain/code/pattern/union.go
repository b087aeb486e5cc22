package pattern

import "slices"

// unionCursor implements cursor by merging a cursor per alternative, so that a
// long line costs the sum of the alternatives, each with its fastest engine.
type unionCursor struct {
	cursors []cursor
	// starts holds the last result of each cursor's findStart.
	starts []int
}

// openUnionCursor returns a cursor that the caller must release.
func openUnionCursor(alternatives []matcher, segment []byte, done cancellation) *unionCursor {
	union := &unionCursor{}
	isInSegment := func(n needle) bool { return n.findIndex(segment, 0) < len(segment) }
	for _, alternative := range alternatives {
		var c cursor
		switch {
		case alternative.literal != nil:
			c = &literalCursor{literalMatcher: alternative.literal, cancellation: done, segment: segment}
		case alternative.needles == nil || len(alternative.needles) > maxNeedleCount || slices.ContainsFunc(alternative.needles, isInSegment):
			regex := alternative.program.acquireCursor(done)
			regex.scanSegment(segment)
			c = regex
		default:
			continue
		}
		union.cursors = append(union.cursors, c)
		union.starts = append(union.starts, c.findStart(0))
	}
	return union
}

func (u *unionCursor) releaseCursor() {
	for _, c := range u.cursors {
		if regex, ok := c.(*regexCursor); ok {
			regex.releaseCursor()
		}
	}
}

func (u *unionCursor) findStart(from int) int {
	first := -1
	for i, c := range u.cursors {
		if 0 <= u.starts[i] && u.starts[i] < from {
			u.starts[i] = c.findStart(from)
		}
		if u.starts[i] >= 0 && (first < 0 || u.starts[i] < first) {
			first = u.starts[i]
		}
	}
	return first
}

// readMatch omits the groups, whose numbers differ in each alternative.
func (u *unionCursor) readMatch(start int) []int {
	match := u.cursors[slices.Index(u.starts, start)].readMatch(start)
	return match[:min(len(match), 2)]
}
