package notebook

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Edit replaces a range of Notebook.Source with Text.
type Edit struct {
	text.Span
	Text string
}

// ApplyEdits returns the notebook's JSON with edits applied, which must be
// sorted and must not overlap. Only the "source" values of the edited cells
// change. Lines inserted between two cells join the first. An edit that spans
// cells is fault.Invalid.
func (n *Notebook) ApplyEdits(edits []Edit) ([]byte, error) {
	var result []byte
	copiedCount := 0
	for i, cell := range n.Cells {
		var source []byte
		offset := cell.Start
		next := cell.End + len("\n")
		for len(edits) > 0 && (edits[0].Start < next || edits[0].isLineInsertionAt(next) || i == len(n.Cells)-1) {
			if edits[0].End > next {
				return nil, fault.Invalid.Errorf("an edit spans cells %d and %d; send one edit per cell", i+1, i+2)
			}
			source = append(source, n.Source[offset:edits[0].Start]...)
			source = append(source, edits[0].Text...)
			offset = edits[0].End
			edits = edits[1:]
		}
		source = bytes.TrimSuffix(append(source, n.Source[offset:next]...), []byte("\n"))
		if bytes.Equal(source, n.Source[cell.Start:cell.End]) {
			continue
		}
		result = append(result, n.raw[copiedCount:cell.jsonSpan.Start]...)
		result = append(result, n.encodeSource(cell, string(source))...)
		copiedCount = cell.jsonSpan.End
	}
	if len(edits) > 0 {
		return nil, fault.Invalid.Errorf("the notebook has no cell to edit")
	}
	return append(result, n.raw[copiedCount:]...), nil
}

// SpansCells reports whether e covers text of more than one cell.
func (n *Notebook) SpansCells(e Edit) bool {
	return slices.ContainsFunc(n.Cells, func(cell Cell) bool { return e.Start < cell.Start && cell.Start < e.End })
}

func (e Edit) isLineInsertionAt(offset int) bool {
	return e.Start == offset && e.End == offset && strings.HasSuffix(e.Text, "\n")
}

// encodeSource returns source as the JSON value of cell's "source", in the
// layout of the current value. An unchanged line keeps its escapes.
func (n *Notebook) encodeSource(cell Cell, source string) []byte {
	encodeString := func(line string) []byte {
		if original, ok := cell.jsonStrings[line]; ok {
			return original
		}
		quoted, _ := jsontext.AppendQuote(nil, line) // invalid UTF-8 becomes U+FFFD
		return quoted
	}
	current := n.raw[cell.jsonSpan.Start:cell.jsonSpan.End]
	if current[0] != '[' {
		return encodeString(source)
	}
	if source == "" {
		return []byte("[]")
	}
	var lines [][]byte
	for line := range strings.Lines(source) {
		lines = append(lines, encodeString(line))
	}
	var itemIndent, closerIndent []byte
	if firstQuote := bytes.IndexByte(current, '"'); firstQuote >= 0 {
		itemIndent = current[1:firstQuote]
		closerIndent = current[bytes.LastIndexByte(current, '"')+1 : len(current)-1]
	}
	separator := cell.jsonSeparator
	if separator == nil {
		separator = slices.Concat([]byte(","), itemIndent)
	}
	return slices.Concat([]byte("["), itemIndent, bytes.Join(lines, separator), closerIndent, []byte("]"))
}
