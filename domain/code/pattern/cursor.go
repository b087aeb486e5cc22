package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// cursor finds matches in one segment of text. The offsets of successive calls
// must not decrease.
type cursor interface {
	// findStart returns the first offset at or after from at which a match starts,
	// or -1.
	findStart(from int) int
	// readMatch returns the offsets of the match at start and of its groups, in the
	// layout of package regexp, or nil if cancelled. They are valid until the next call.
	readMatch(start int) []int
}

// cancellation is a context's Done channel, or nil.
type cancellation <-chan struct{}

func (c cancellation) isCancelled() bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// minChunkBytes is the size of a chunk, except in a segment of more than
// maxChunkCount such chunks.
const minChunkBytes, maxChunkCount = 2 << 10, 4 << 10

// chunk is the offsets in (low, high] of a segment. Only its last state is
// stored, from which the others are recomputed on demand, to bound the memory.
type chunk struct {
	low, high int
	highState *dfaState
	hasStart  bool
}

// regexCursor implements cursor for a program.
type regexCursor struct {
	dfa
	cancellation
	segment []byte
	// chunks are those not yet passed, in descending order of offset.
	chunks []chunk
	// offsetStates and isStart describe loaded, indexed by distance from its high offset.
	loaded       chunk
	offsetStates []*dfaState
	isStart      []bool
	groups       []int
}

// acquireCursor returns a cursor that the caller must release.
func (p *program) acquireCursor(done cancellation) *regexCursor {
	c, isReused := p.cursors.Get().(*regexCursor)
	if !isReused {
		c = &regexCursor{dfa: newDFA(p), groups: make([]int, 2*len(p.groupNames))}
	}
	c.cancellation = done
	return c
}

func (c *regexCursor) releaseCursor() {
	c.segment = nil
	c.cursors.Put(c)
}

// scanSegment runs the backward pass, and reports whether segment has a match.
func (c *regexCursor) scanSegment(segment []byte) (hasMatch bool) {
	c.segment = segment
	c.chunks = c.chunks[:0]
	c.loaded.high = -1
	chunkBytes := max(minChunkBytes, len(segment)/maxChunkCount)
	state := c.endOfText
	for offset := len(segment); offset >= 0; {
		current := chunk{high: offset, highState: state}
		state, offset, current.hasStart = c.scanBackward(state, offset, max(offset-chunkBytes, -1))
		if state == nil || c.isCancelled() {
			c.chunks = c.chunks[:0]
			return false
		}
		current.low = offset
		c.chunks = append(c.chunks, current)
		hasMatch = hasMatch || current.hasStart
	}
	return hasMatch
}

// scanBackward moves from state at offset to limit, or just past it. The
// returned state is nil if the search was cancelled.
func (c *regexCursor) scanBackward(state *dfaState, offset, limit int) (_ *dfaState, _ int, hasStart bool) {
	segment := c.segment
	asciiLimit := max(limit, 0)
	for offset > limit {
		for offset > asciiLimit && segment[offset-1] < utf8.RuneSelf {
			previous := state.asciiTransitions[segment[offset-1]]
			if previous == nil {
				break
			}
			state = previous
			hasStart = hasStart || state.precedesStart
			offset--
		}
		if offset == limit {
			break
		}
		state, offset = c.stepBackward(state, offset)
		if state == nil {
			break
		}
		hasStart = hasStart || state.precedesStart
	}
	return state, offset, hasStart
}

// stepBackward moves back by one rune, or from offset 0 to -1. The returned
// state is nil if the search was cancelled.
func (c *regexCursor) stepBackward(state *dfaState, offset int) (*dfaState, int) {
	char := rune(noRune)
	width := 1
	if offset > 0 {
		char, width = utf8.DecodeLastRune(c.segment[:offset])
	}
	previous := state.getTransition(char)
	if previous == nil && !c.isCancelled() {
		previous = c.addTransition(state, char)
	}
	return previous, offset - width
}

// skipChunksBefore returns the chunk that contains offset, if there is one.
func (c *regexCursor) skipChunksBefore(offset int) (chunk, bool) {
	for ; len(c.chunks) > 0; c.chunks = c.chunks[:len(c.chunks)-1] {
		if next := c.chunks[len(c.chunks)-1]; offset <= next.high {
			return next, true
		}
	}
	return chunk{}, false
}

// loadChunk recomputes the states of next. It returns false if cancelled.
func (c *regexCursor) loadChunk(next chunk) bool {
	if c.loaded.high == next.high {
		return true
	}
	size := next.high - next.low
	c.offsetStates = slices.Grow(c.offsetStates[:0], size)[:size]
	c.isStart = slices.Grow(c.isStart[:0], size)[:size]
	clear(c.isStart)
	state := next.highState
	for offset := next.high; offset > next.low; {
		distance := next.high - offset
		c.offsetStates[distance] = state
		state, offset = c.stepBackward(state, offset)
		if state == nil {
			return false
		}
		c.isStart[distance] = state.precedesStart
	}
	c.loaded = next
	return !c.isCancelled()
}

func (c *regexCursor) findStart(from int) int {
	for {
		current, ok := c.skipChunksBefore(from)
		if !ok || (current.hasStart && !c.loadChunk(current)) {
			return -1
		}
		for ; current.hasStart && from <= current.high; from++ {
			if c.isStart[current.high-from] {
				return from
			}
		}
		from = current.high + 1
	}
}

func (c *regexCursor) readMatch(start int) []int {
	for i := range c.groups {
		c.groups[i] = -1
	}
	c.groups[0] = start
	index := uint32(c.Start)
	for offset := start; ; {
		if offset > c.loaded.high {
			if next, ok := c.skipChunksBefore(offset); !ok || !c.loadChunk(next) {
				return nil
			}
		}
		c.step++
		inst := c.findLiveInstruction(index, offset)
		if inst.Op == syntax.InstMatch {
			c.groups[1] = offset
			return c.groups
		}
		_, width := utf8.DecodeRune(c.segment[offset:])
		offset += width
		index = inst.Out
	}
}

// findLiveInstruction follows the instructions from index that consume no input,
// in order of priority. It returns the first that ends the match or is live at
// offset, or nil, and records the groups on the path to it.
func (c *regexCursor) findLiveInstruction(index uint32, offset int) *syntax.Inst {
	for c.markVisited(index) {
		inst := &c.Inst[index]
		switch inst.Op {
		case syntax.InstMatch:
			return inst
		case syntax.InstFail:
			return nil
		case syntax.InstAlt, syntax.InstAltMatch:
			if found := c.findLiveInstruction(inst.Out, offset); found != nil {
				return found
			}
			index = inst.Arg
		case syntax.InstCapture:
			found := c.findLiveInstruction(inst.Out, offset)
			if found != nil {
				c.groups[inst.Arg] = offset
			}
			return found
		case syntax.InstEmptyWidth, syntax.InstNop:
			if inst.Op == syntax.InstEmptyWidth && !c.words.satisfiesAssertions(syntax.EmptyOp(inst.Arg), c.segment, offset) {
				return nil
			}
			index = inst.Out
		default:
			if _, isLive := slices.BinarySearch(c.offsetStates[c.loaded.high-offset].live, index); isLive {
				return inst
			}
			return nil
		}
	}
	return nil
}
