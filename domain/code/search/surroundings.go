package search

import (
	"bytes"

	"github.com/parecode/parecode/domain/code/window"
)

const (
	// nearbyLineCount is the number of lines shown on each side of a hit that is
	// in no short block.
	nearbyLineCount = 4
	// A block of up to maxBlockLineCount lines is shown whole around a hit. One of
	// up to minBlockLineCount explains too little by itself.
	minBlockLineCount, maxBlockLineCount = 4, 24
	// maxHeaderDistance bounds the scan for the statements that enclose a hit.
	maxHeaderDistance = 200
)

// selectSurroundings returns the lines within bounds that explain hit: the largest
// short block that contains it, or else the lines nearby, and the first line of each
// statement that encloses those. Blocks are recognised by indentation.
func (b indexedBlock) selectSurroundings(hit, bounds window.Window) []window.Window {
	nearby := window.Window{Start: max(hit.Start-nearbyLineCount, bounds.Start), End: min(hit.End+nearbyLineCount, bounds.End)}
	selected := nearby
	var headers []window.Window
	depth, _ := b.measureIndentation(hit.Start)
	for header := hit.Start - 1; header >= max(bounds.Start, hit.Start-maxHeaderDistance) && depth > 0; header-- {
		headerDepth, isStatementStart := b.measureIndentation(header)
		if !isStatementStart || headerDepth >= depth {
			continue
		}
		depth = headerDepth
		if end, isShort := b.findBlockEnd(header, hit.End, bounds.End); isShort {
			selected = window.Window{Start: header, End: end}
		} else {
			headers = append(headers, window.Window{Start: header, End: header})
		}
	}
	if selected.End-selected.Start < minBlockLineCount {
		headers = append(headers, nearby)
	}
	return append(headers, selected)
}

// findBlockEnd returns the last line, from minEnd to maxEnd, of the statement that
// starts on line header. isShort is false if it has over maxBlockLineCount lines.
func (b indexedBlock) findBlockEnd(header, minEnd, maxEnd int) (end int, isShort bool) {
	headerDepth, _ := b.measureIndentation(header)
	for end = minEnd; end-header < maxBlockLineCount; end++ {
		if end >= maxEnd {
			return maxEnd, true
		}
		depth, isStatementStart := b.measureIndentation(end + 1)
		if isStatementStart && depth <= headerDepth {
			return end, true
		}
	}
	return 0, false
}

// measureIndentation returns the number of leading blanks of the line with that number in
// the file. A blank line, or one that starts with a closing bracket, starts no statement.
func (b indexedBlock) measureIndentation(number int) (depth int, isStatementStart bool) {
	line := b.Text(number - b.lineOffset)
	code := bytes.TrimLeft(line, " \t")
	return len(line) - len(code), len(code) > 0 && !bytes.ContainsAny(code[:1], ")]}")
}
