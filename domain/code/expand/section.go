package expand

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// clippedLineBytes is how much is shown of an oversized line among other lines.
const clippedLineBytes = 300

// Section is what a reply shows of one file.
type Section struct {
	File       string       `json:"file"`
	TotalLines int          `json:"totalLines"`
	Lines      []reply.Line `json:"lines"`
	// Outline replaces the lines of a whole file or a class that exceeds the budget.
	Outline []reply.Scope `json:"outline,omitempty"`
	// Omitted is the requested lines that neither Lines nor Outline covers.
	Omitted []window.Window `json:"omittedLineRanges,omitempty"`
	// Clipped is the numbers of the lines that were truncated.
	Clipped []int `json:"clippedLines,omitempty"`

	isWholeFileOutlined bool
}

// buildSection returns s with at most tokenLimit tokens per range of lines and
// per outline.
func (s *Source) buildSection(tokenLimit int) Section {
	var windows []window.Window
	var outlined []excerpt
	for _, e := range s.excerpts {
		switch {
		case len(e.members) > 0 && len(s.selectLines([]window.Window{e.Window}, tokenLimit).Omitted) > 0:
			outlined = append(outlined, e)
			if e.header.Start > 0 {
				windows = append(windows, e.header)
			}
		case e.Start <= e.End:
			windows = append(windows, e.Window)
		}
	}
	section := s.selectLines(window.Merge(windows, 0), tokenLimit)
	for _, e := range outlined {
		section.addOutline(e, tokenLimit)
	}
	slices.SortStableFunc(section.Outline, func(a, b reply.Scope) int { return cmp.Compare(a.Start, b.Start) })
	section.Outline = slices.Compact(section.Outline)
	return section
}

// selectLines returns the first lines of each window that fit in tokenLimit. It
// truncates a line that needs over half of that, so that the window continues.
func (s *Source) selectLines(windows []window.Window, tokenLimit int) Section {
	section := Section{File: s.Name, TotalLines: s.lineCount, Lines: []reply.Line{}}
	for _, w := range windows {
		remaining := tokenLimit
		for number := w.Start; number <= w.End; number++ {
			line, isCollected := s.lines[number]
			isOversized := line.tokenCount > max(remaining, tokenLimit/2) && len(line.text) > clippedLineBytes
			if isOversized {
				line = clipLine(line.text, remaining, w.Start == w.End)
			}
			if !isCollected || line.tokenCount > remaining {
				section.Omitted = append(section.Omitted, window.Window{Start: number, End: w.End})
				break
			}
			if isOversized {
				section.Clipped = append(section.Clipped, number)
			}
			remaining -= line.tokenCount
			section.Lines = append(section.Lines, reply.Line{Number: number, Text: line.text, Scope: s.labels[number]})
		}
	}
	return section
}

// clipLine truncates line to tokenLimit and, unless it was requested alone, to
// clippedLineBytes.
func clipLine(line string, tokenLimit int, isAlone bool) sourceLine {
	maxBytes := clippedLineBytes
	if isAlone {
		maxBytes = len(line) - 1
	}
	size := reply.FindLargestFitting(maxBytes, func(n int) bool { return estimateLineTokens(text.Clip(line, n)) <= tokenLimit })
	clipped := text.Clip(line, size)
	return sourceLine{clipped, estimateLineTokens(clipped)}
}

// addOutline adds the members of e that fit in tokenLimit. If not all fit, it
// drops the most deeply nested ones first.
func (s *Section) addOutline(e excerpt, tokenLimit int) {
	var shown outline.Outline
	for maxDepth := 0; ; maxDepth++ {
		decls, next := takeWithinBudget(e.members, maxDepth, tokenLimit)
		if next != nil && maxDepth == 0 {
			shown = decls
			rest := window.Window{Start: next.Start, End: e.End}
			if len(shown) == 0 {
				rest.Start = max(e.Start, e.header.End+1)
			}
			s.Omitted = window.Merge(append(s.Omitted, rest), 0)
		}
		if next != nil || len(decls) == len(shown) {
			break
		}
		shown = decls
	}
	for _, decl := range shown {
		s.Outline = append(s.Outline, reply.NewScope(decl))
	}
	s.isWholeFileOutlined = s.isWholeFileOutlined || (len(shown) > 0 && e.header.Start == 0)
}

// takeWithinBudget returns the first decls up to maxDepth whose labels fit in
// tokenLimit, and the next one if they do not all fit.
func takeWithinBudget(decls outline.Outline, maxDepth, tokenLimit int) (taken outline.Outline, next *outline.Decl) {
	for _, decl := range decls {
		if decl.Depth > maxDepth {
			continue
		}
		tokenLimit -= tokens.Estimate("@" + decl.Name + " " + reply.NewScope(decl).String() + "\n")
		if tokenLimit < 0 {
			return taken, &decl
		}
		taken = append(taken, decl)
	}
	return taken, nil
}

func (s Section) writeText(w *reply.Writer) {
	name := reply.QuotePath(s.File)
	writeOutline := func(heading ...string) {
		w.WriteText(heading...)
		for _, scope := range s.Outline {
			w.WriteScope(scope)
		}
	}
	switch {
	case s.TotalLines == 0:
		w.WriteText(name, " is empty")
	case s.isWholeFileOutlined:
		writeOutline(name, " has ", text.FormatCount(s.TotalLines, "line"), ", over budget. Ask for parts of this outline:")
	default:
		w.WriteText(name)
	}
	w.WriteLines(s.Lines)
	if s.Outline != nil && !s.isWholeFileOutlined {
		writeOutline("Over budget. Ask for some of these members:")
	}
	if len(s.Clipped) > 0 {
		w.WriteText(fmt.Sprintf("Clipped %s:%s; search a line, or read it alone with a higher maxTokens.", name, formatClippedLines(s.Clipped)))
	}
	if len(s.Omitted) > 0 {
		w.WriteText("Over budget; omitted ", name, ":", formatWindows(s.Omitted))
	}
}

func formatClippedLines(numbers []int) string {
	windows := make([]window.Window, len(numbers))
	for i, number := range numbers {
		windows[i] = window.Window{Start: number, End: number}
	}
	return formatWindows(window.Merge(windows, 0))
}

// formatWindows writes even one line as start-end: in a request, f:25 selects a
// declaration.
func formatWindows(windows []window.Window) string {
	spans := make([]string, len(windows))
	for i, w := range windows {
		spans[i] = fmt.Sprintf("%d-%d", w.Start, w.End)
	}
	return strings.Join(spans, ",")
}
