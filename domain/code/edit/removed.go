package edit

import (
	"bytes"
	"slices"
	"sort"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
)

// listRemovedDeclarations returns the outermost declarations whose name line the
// edits replaced, and that the file no longer has. A rename within a line is no removal.
func (d *Document) listRemovedDeclarations() []string {
	var spans []text.Span
	for _, s := range d.splices {
		patch, _ := s.owner.operation.(Patch)
		if d.coversWholeLine(s.Span) && !patch.IsMove {
			spans = append(spans, s.Span)
		}
	}
	if len(spans) == 0 {
		return nil
	}
	lines := text.NewLines(d.body)
	candidates := slices.DeleteFunc(slices.Clone(d.getOutline()), func(decl outline.Decl) bool {
		nameLine := lines.Span(decl.NameLine)
		index := sort.Search(len(spans), func(i int) bool { return spans[i].End > nameLine.Start })
		return index == len(spans) || spans[index].Start >= nameLine.End
	})
	if len(candidates) == 0 {
		return nil
	}
	// Overloads share a name, so the declarations are counted.
	removedCounts := map[string]int{}
	for _, decl := range d.getOutline() {
		removedCounts[decl.Name]++
	}
	for _, decl := range outline.Parse(d.path, d.editedBody) {
		removedCounts[decl.Name]--
	}
	var names []string
	removedUntil := 0
	for _, decl := range candidates {
		if removedCounts[decl.Name] > 0 && decl.End > removedUntil {
			removedCounts[decl.Name]--
			removedUntil = decl.End
			names = append(names, decl.Name)
		}
	}
	return names
}

// coversWholeLine reports whether span contains a line ending, or all of a line but its indentation.
func (d *Document) coversWholeLine(span text.Span) bool {
	if bytes.IndexByte(d.body[span.Start:span.End], '\n') >= 0 {
		return true
	}
	before := bytes.TrimRight(d.body[:span.Start], " \t")
	after := bytes.TrimLeft(d.body[span.End:], " \t\r")
	return !lacksFinalNewline(before) && (len(after) == 0 || after[0] == '\n')
}
