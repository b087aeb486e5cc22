package expand

import (
	"slices"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// Source accumulates the requested parts of one file.
type Source struct {
	workspace.Path
	Targets []Target
	// Notebook is set if the blocks are the source of a notebook's cells.
	Notebook *notebook.Notebook

	lineCount int
	excerpts  []excerpt
	// lines has the requested lines that may fit in the reply, by number.
	lines map[int]sourceLine
	// labels has the scopes to show, by the number of the line that they precede.
	labels map[int]*reply.Scope
}

type sourceLine struct {
	text       string
	tokenCount int
}

// excerpt is the lines of one target, with its context.
type excerpt struct {
	window.Window
	target Target
	// members replace the lines if they exceed the budget, except for header.
	members outline.Outline
	header  window.Window
	// byteCount is the size of the lines collected so far.
	byteCount int
}

var wholeFile = window.Window{Start: 1, End: endOfFile}

// AddBlock copies the requested lines from block. Call it for each block of the
// file in order, then call ClampToLineCount.
func (s *Source) AddBlock(req Request, block text.Block) {
	if s.lines == nil {
		s.resolveTargets(req, block)
	}
	byteLimit := reply.NewBudget(req.MaxTokens).MaxBytes()
	lines := text.NewLines(block.Body)
	for i := range s.excerpts {
		e := &s.excerpts[i]
		for n := max(e.Start, s.lineCount+1); n <= min(e.End, s.lineCount+lines.Count()) && e.byteCount <= byteLimit; n++ {
			line := lines.Text(n - s.lineCount)
			if _, isCollected := s.lines[n]; !isCollected {
				prefix := string(line[:min(len(line), byteLimit)])
				s.lines[n] = sourceLine{prefix, estimateLineTokens(prefix)}
			}
			e.byteCount += min(len(line), clippedLineBytes) + len("1:\n")
		}
	}
	s.lineCount += lines.Count()
}

func estimateLineTokens(line string) int { return tokens.Estimate("1:" + line + "\n") }

// resolveTargets creates an excerpt for each target. Declarations are resolved
// only if first is the file's only block.
func (s *Source) resolveTargets(req Request, first text.Block) {
	s.lines = map[int]sourceLine{}
	s.labels = map[int]*reply.Scope{}
	var parts outline.Outline
	needsOutline := slices.ContainsFunc(s.Targets, func(t Target) bool { return t.Lines.Start == 0 || t.Name != "" })
	if first.IsLast && (needsOutline || s.Notebook != nil) {
		parts = ParseParts(s.Name, first.Body, s.Notebook)
	}
	for _, t := range s.Targets {
		if t.EnclosedLine > 0 {
			t = t.selectEnclosing(parts)
		}
		e := excerpt{}
		switch {
		case t.Name != "":
			if t.decl.Start < t.decl.End || outline.SupportsDeclarations(s.Name) { // a one-line key is its own label
				s.labels[t.Lines.Start] = new(reply.NewScope(t.decl))
			}
			e.members = listMembers(parts, t.decl)
			e.header = window.Window{Start: t.decl.DocStart, End: t.decl.NameLine}
		case t.Lines.Start == 0:
			t.Lines = wholeFile
			e.members = parts
		}
		e.target = t
		e.Window = t.Lines.AddContext(req.ContextBefore, req.ContextAfter)
		s.excerpts = append(s.excerpts, e)
	}
	for _, cell := range parts {
		if s.Notebook != nil && cell.Depth == 0 && s.labels[cell.Start] == nil {
			s.labels[cell.Start] = new(reply.NewScope(cell))
		}
	}
}

// ParseParts returns the named parts of body, the text of file. n is the
// notebook whose source body is, or nil.
func ParseParts(file string, body []byte, n *notebook.Notebook) outline.Outline {
	if n != nil {
		return outline.ParseNotebook(n)
	}
	return outline.ParseStructure(file, body)
}

// selectEnclosing returns the target for the innermost part that contains
// t.EnclosedLine, or for that line if there is none.
func (t Target) selectEnclosing(parts outline.Outline) Target {
	for _, part := range slices.Backward(parts) {
		if part.DocStart <= t.EnclosedLine && t.EnclosedLine <= part.End {
			return newDeclarationTarget(t.Path, part)
		}
	}
	return Target{Path: t.Path, Lines: window.Window{Start: t.EnclosedLine, End: t.EnclosedLine}}
}

// listMembers returns the parts nested in decl, with depths relative to its
// members. It returns nil unless they are several and cover at least a third of
// its lines, as those of a class do and a function's closures seldom do.
func listMembers(parts outline.Outline, decl outline.Decl) (members outline.Outline) {
	coveredLineCount := 0
	for _, part := range parts {
		if part.Depth > decl.Depth && decl.Start <= part.Start && part.End <= decl.End {
			part.Depth -= decl.Depth + 1
			members = append(members, part)
			if part.Depth == 0 {
				coveredLineCount += part.End - part.DocStart + 1
			}
		}
	}
	if len(members) < 2 || 3*coveredLineCount < decl.End-decl.Start {
		return nil
	}
	return members
}

// ClampToLineCount limits the excerpts to the file's line count. It removes
// each target that is reversed or starts past the end, and returns an error for
// it.
func (s *Source) ClampToLineCount() (rangeErrors []error) {
	excerpts := s.excerpts
	s.excerpts = nil
	s.Targets = nil
	for _, e := range excerpts {
		switch lines := e.target.Lines; {
		case lines.Start > lines.End:
			rangeErrors = append(rangeErrors, fault.Invalid.Errorf("%s: the start, line %d, is after the end, line %d. Swap them", s.Name, lines.Start, lines.End))
		case lines.Start > max(s.lineCount, 1):
			rangeErrors = append(rangeErrors, fault.Invalid.Errorf("%s has %s, so line %d is past its end. Ask for an earlier one", s.Name, text.FormatCount(s.lineCount, "line"), lines.Start))
		default:
			e.End = min(e.End, s.lineCount)
			s.excerpts = append(s.excerpts, e)
			s.Targets = append(s.Targets, e.target)
		}
	}
	return rangeErrors
}
