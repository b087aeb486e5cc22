package bundle

import (
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
)

// Source is the lines around a frame.
type Source struct {
	// IsLocal is true if Lines come from the checkout, and false if they come from the
	// event.
	IsLocal bool `json:"local"`
	// FirstLine is the 1-based number of Lines[0]. Lines are consecutive.
	FirstLine int      `json:"first"`
	Lines     []string `json:"lines"`
	// FocusLine is the current number of the frame's line.
	FocusLine int `json:"focus"`
	// Declaration encloses FocusLine. It is zero if none is known.
	Declaration outline.Decl `json:"scope,omitzero"`
	// Drift describes how the checkout differs from the event, or is empty.
	Drift string `json:"drift,omitempty"`
}

const (
	// maxFramesWithSource is the number of distinct frames that get source.
	maxFramesWithSource = 24
	// maxContextLines limits the context on each side within a declaration.
	// neighborLineCount is the minimum context above, and the number of lines on each
	// side that are compared with the event.
	maxContextLines   = 40
	neighborLineCount = 5
	// maxCandidateFiles limits the files that are read to disambiguate frames.
	maxCandidateFiles = 100
	// A line longer than maxLineBytes is minified code or data, and is truncated. A
	// frame's own line is shown from columnContextBytes before its column.
	maxLineBytes       = 1000
	columnContextBytes = 100
)

// attachSource sets the Source of the in-app frames of chain.
func (s sourceResolver) attachSource(chain []Exception) {
	sourceBySite := map[callSite]Source{}
	for _, f := range listFramesByPriority(chain) {
		site := newCallSite(*f)
		source, seen := sourceBySite[site]
		if !seen && len(sourceBySite) < maxFramesWithSource {
			source = s.extractFrameSource(*f)
			sourceBySite[site] = source
		}
		f.Source = source
		if f.Generated != "" && f.Code == "" && source.IsLocal {
			f.Function = source.Declaration.Name // The map has no content in which to find it.
		}
	}
}

// listFramesByPriority returns the in-app frames: the innermost of every stack, then
// the second of every stack, and so on.
func listFramesByPriority(chain []Exception) []*Frame {
	var levels [][]*Frame
	for _, exception := range chain {
		level := 0
		for i := range exception.Frames {
			if f := &exception.Frames[i]; f.hasAppLine() {
				if level == len(levels) {
					levels = append(levels, nil)
				}
				levels[level] = append(levels[level], f)
				level++
			}
		}
	}
	return slices.Concat(levels...)
}

func (s sourceResolver) extractFrameSource(f Frame) Source {
	if local := s.getFile(f.Match.File); len(local.lines) > 0 {
		focus, drift := s.locateFrame(local, f)
		source := local.extractContext(focus)
		if line := local.lines[focus-1]; len(line) > maxLineBytes {
			source.FirstLine = focus
			source.Lines = []string{clipAtColumn(line, f.Column)}
		}
		source.Drift = drift
		return source
	}
	if f.Code == "" {
		return Source{}
	}
	before := f.Before[len(f.Before)-min(len(f.Before), f.Line-1, maxContextLines):]
	return Source{FirstLine: f.Line - len(before), FocusLine: f.Line, Lines: slices.Concat(before, []string{f.Code}, f.After[:min(len(f.After), maxContextLines)])}
}

func (f SourceFile) extractContext(focus int) Source {
	first := focus - maxContextLines/2
	last := focus + maxContextLines/2
	decl, ok := f.outline.FindEnclosing(focus)
	if ok {
		first = min(focus-neighborLineCount, max(decl.Start, focus-maxContextLines))
		last = min(decl.End, focus+maxContextLines)
		if before, ok := f.outline.FindEnclosing(first); ok && before.Start < first && before.End < decl.Start {
			first = before.End + 1 // skip the end of the previous declaration
		}
	}
	first = max(first, 1)
	last = min(last, len(f.lines))
	source := Source{IsLocal: true, FirstLine: first, FocusLine: focus, Declaration: decl}
	for _, line := range f.lines[first-1 : last] {
		source.Lines = append(source.Lines, text.Clip(line, maxLineBytes))
	}
	return source
}

// clipAtColumn returns up to maxLineBytes of line around column, which is 1-based and
// counts characters.
func clipAtColumn(line string, column int) string {
	for offset := range line {
		column--
		if column == 0 && offset > columnContextBytes {
			options := text.ClipOptions{MarginBefore: columnContextBytes, MinBytes: maxLineBytes, MaxBytes: maxLineBytes}
			return text.ClipAround(line, text.Span{Start: offset}, options)
		}
	}
	return text.Clip(line, maxLineBytes)
}

// hasAppLine reports whether the frame is in-app and has a line number.
func (f Frame) hasAppLine() bool { return f.InApp && f.Line > 0 }
