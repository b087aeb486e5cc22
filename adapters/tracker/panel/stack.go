package panel

import (
	"html/template"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
)

// contextLineCount is the number of source lines shown before and after a frame's
// line.
const contextLineCount = 6

type exceptionView struct {
	bundle.Exception
	Stack []frameGroupView
}

// frameGroupView is either one Frame or the summary of folded frames.
type frameGroupView struct {
	bundle.FrameGroup
	Frame frameView
}

type frameView struct {
	bundle.Frame
	Lines      []codeLine
	IsExpanded bool
}

// codeLine is a line of an excerpt or a diff.
type codeLine struct {
	// Kind is the line's CSS class.
	Kind string
	// OldNumber and NewNumber are 1-based, or 0 if absent. An excerpt has only
	// NewNumber.
	OldNumber, NewNumber int
	Code                 template.HTML
}

// newExceptionViews renders the source of each location once, even if several frames
// have it, and expands the innermost frame with source in each stack.
func newExceptionViews(b bundle.Bundle) []exceptionView {
	type sourceLocation struct {
		path string
		line int
	}
	shown := map[sourceLocation]bool{}
	var chain []exceptionView
	for i, stack := range b.GroupFrames(true) {
		view := exceptionView{Exception: b.Chain[i]}
		hasExpandedFrame := false
		for _, group := range stack {
			f := frameView{Frame: group.Frames[0]}
			if location := (sourceLocation{f.Path, f.Line}); group.Summary == "" && !shown[location] {
				shown[location] = true
				f.Lines = renderExcerpt(f.Frame)
			}
			f.IsExpanded = !hasExpandedFrame && len(f.Lines) > 0
			if f.IsExpanded {
				hasExpandedFrame = true
			}
			view.Stack = append(view.Stack, frameGroupView{FrameGroup: group, Frame: f})
		}
		chain = append(chain, view)
	}
	return chain
}

func renderExcerpt(f bundle.Frame) []codeLine {
	var shown []codeLine
	for i, source := range f.Source.Lines {
		n := f.Source.FirstLine + i
		if n < f.Source.FocusLine-contextLineCount || n > f.Source.FocusLine+contextLineCount {
			continue
		}
		l := codeLine{NewNumber: n, Code: highlightLine(f.Name(), sanitizeSourceLine(strings.TrimSuffix(source, "\r")), byteRange{})}
		if n == f.Source.FocusLine {
			l.Kind = "focus"
		}
		shown = append(shown, l)
	}
	return shown
}

// sanitizeSourceLine is sanitizeLine for source code, in which ANSI codes are escaped
// instead of removed.
func sanitizeSourceLine(s string) string { return bundle.EscapeSourceLine(text.Clip(s, maxLineBytes)) }
