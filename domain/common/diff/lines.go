package diff

import (
	"bytes"
	"strings"

	"github.com/hexops/gotextdiff"
	"github.com/hexops/gotextdiff/myers"
	"github.com/hexops/gotextdiff/span"

	"github.com/parecode/parecode/domain/common/text"
)

// maxRefinedLines limits the blocks in which the Myers algorithm looks for
// unchanged lines, since its memory use is quadratic in the line count.
const maxRefinedLines = 200

// TrimUnchangedLines returns e, an edit of before, without its unchanged leading and trailing lines.
func TrimUnchangedLines(before []byte, e Edit) Edit {
	for {
		line, rest, ok := strings.Cut(e.Text, "\n")
		line = e.Text[:min(len(line)+1, len(e.Text))] // include the newline
		if !ok || !bytes.HasPrefix(before[e.Start:e.End], []byte(line)) {
			break
		}
		e.Start += len(line)
		e.Text = rest
	}
	for e.Start < e.End && e.Text != "" {
		old := before[e.Start:e.End]
		old = old[bytes.LastIndexByte(old[:len(old)-1], '\n')+1:]
		if string(old) != e.Text[strings.LastIndexByte(e.Text[:len(e.Text)-1], '\n')+1:] {
			break
		}
		e.End -= len(old)
		e.Text = e.Text[:len(e.Text)-len(old)]
	}
	return e
}

// convertToLineEdits converts byte edits of before to the whole-line edits that gotextdiff requires.
func convertToLineEdits(before []byte, edits []Edit) []gotextdiff.TextEdit {
	lines := text.NewLines(before)
	findLineNumber := func(offset int) int {
		if offset == len(before) {
			return lines.Count() + 1
		}
		return lines.FindLineNumber(offset)
	}
	var result []gotextdiff.TextEdit
	addEdit := func(first, end int, content string) {
		lineSpan := span.New("", span.NewPoint(first, 1, -1), span.NewPoint(end, 1, -1))
		result = append(result, gotextdiff.TextEdit{Span: lineSpan, NewText: content})
	}
	for len(edits) > 0 {
		var block Edit
		block, edits = takeLineBlock(before, edits)
		block = TrimUnchangedLines(before, block)
		first := findLineNumber(block.Start)
		end := findLineNumber(block.End)
		switch added := strings.Count(block.Text, "\n"); {
		case first == end && block.Text == "":
		case end-first < 3 && added < 3, end-first+added > maxRefinedLines:
			addEdit(first, end, block.Text)
		default:
			for _, e := range myers.ComputeEdits("", string(before[block.Start:block.End]), block.Text) {
				addEdit(first+e.Span.Start().Line()-1, first+e.Span.End().Line()-1, e.NewText)
			}
		}
	}
	return result
}

// takeLineBlock extends the first of edits to whole lines, merges the edits that
// share those lines into it, and returns the remaining edits.
func takeLineBlock(before []byte, edits []Edit) (block Edit, rest []Edit) {
	block.Start = bytes.LastIndexByte(before[:edits[0].Start], '\n') + 1
	block.End = edits[0].Start
	var content strings.Builder
	offset := block.Start
	for len(edits) > 0 && edits[0].Start <= block.End {
		e := edits[0]
		content.Write(before[offset:e.Start])
		content.WriteString(e.Text)
		offset = e.End
		edits = edits[1:]
		// Include the following line, since the edit may remove the newline before it.
		if offset >= block.End {
			block.End = len(before)
			if i := bytes.IndexByte(before[offset:], '\n'); i >= 0 {
				block.End = offset + i + 1
			}
		}
	}
	content.Write(before[offset:block.End])
	block.Text = content.String()
	return block, edits
}
