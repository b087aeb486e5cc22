package edit

import (
	"bytes"
	"cmp"
	"go/format"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/text"
)

// maxFormattedBytes bounds the Go files whose formatting is preserved.
const maxFormattedBytes = 4 << 20

// SetGoimports sets the call's Request.Goimports. Call it before ApplyEdits.
func (d *Document) SetGoimports(isSet bool) { d.hasGoimports = isSet }

// preserveGoFormat formats a Go file that was gofmt-clean, if an edit of a
// declaration changed it or the call asks for that.
func (d *Document) preserveGoFormat() {
	isRequested := d.hasGoimports || slices.ContainsFunc(d.edits, (*fileEdit).targetsDeclaration)
	if !isRequested || !strings.HasSuffix(d.path, ".go") || len(d.splices) == 0 || len(d.editedBody) > maxFormattedBytes {
		return
	}
	formatted := formatGo(d.editedBody)
	if formatted == nil || bytes.Equal(formatted, d.editedBody) || !bytes.Equal(formatGo(d.body), d.body) {
		return
	}
	d.splices = composeSplices(d.splices, listFormattingEdits(d.editedBody, formatted), formatted)
	d.editedBody = formatted
}

func (e *fileEdit) targetsDeclaration() bool {
	replace, _ := e.operation.(Replace)
	_, isPatch := e.operation.(Patch)
	return isPatch || replace.isScoped()
}

// formatGo returns source as gofmt prints it, but with its own line endings. It
// returns nil if source does not parse.
func formatGo(source []byte) []byte {
	formatted, err := format.Source(source)
	if err != nil {
		return nil
	}
	if bytes.Contains(source, []byte("\r\n")) {
		return bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n"))
	}
	return formatted
}

// listFormattingEdits returns the edits that turn source into formatted, in linear
// time. From the first difference that is not whitespace, the rest is one edit.
func listFormattingEdits(source, formatted []byte) []diff.Edit {
	countBlanks := func(s []byte) int { return len(s) - len(bytes.TrimLeft(s, " \t\r\n")) }
	var edits []diff.Edit
	for offset := 0; offset < len(source) || len(formatted) > 0; offset++ {
		blanks := text.Span{Start: offset, End: offset + countBlanks(source[offset:])}
		newBlanks := formatted[:countBlanks(formatted)]
		if blanks.End == len(source) || len(newBlanks) == len(formatted) || source[blanks.End] != formatted[len(newBlanks)] {
			rest := diff.Edit{Start: offset, End: len(source), Text: string(formatted)}
			if !bytes.Equal(source[offset:], formatted) {
				edits = append(edits, TrimUnchangedWords(source, rest))
			}
			break
		}
		if !bytes.Equal(source[blanks.Start:blanks.End], newBlanks) {
			edits = append(edits, TrimUnchangedWords(source, diff.Edit{Span: blanks, Text: string(newBlanks)}))
		}
		offset = blanks.End
		formatted = formatted[len(newBlanks)+1:]
	}
	return edits
}

// composeSplices returns the splices that have the effect of splices followed by
// edits, which refer to the spliced text and give result.
func composeSplices(splices []splice, edits []diff.Edit, result []byte) []splice {
	// A region is a span of the spliced text, with the growth of each step within it.
	type region struct {
		text.Span
		spliceGrowth, editGrowth int
		source                   *splice
	}
	var regions []region
	shift := 0
	for i, s := range splices {
		growth := len(s.Text) - (s.End - s.Start)
		regions = append(regions, region{Start: s.Start + shift, End: s.End + shift + growth, spliceGrowth: growth, source: &splices[i]})
		shift += growth
	}
	for _, e := range edits {
		regions = append(regions, region{Span: e.Span, editGrowth: len(e.Text) - (e.End - e.Start)})
	}
	slices.SortStableFunc(regions, func(a, b region) int { return a.Start - b.Start })

	var composed []splice
	var spliceShift, editShift int
	for i := 0; i < len(regions); {
		merged := regions[i]
		for i++; i < len(regions) && regions[i].Start <= merged.End; i++ {
			merged.End = max(merged.End, regions[i].End)
			merged.spliceGrowth += regions[i].spliceGrowth
			merged.editGrowth += regions[i].editGrowth
			merged.source = cmp.Or(merged.source, regions[i].source)
		}
		s := splice{owner: splices[0].owner}
		if merged.source != nil {
			s = *merged.source
		}
		s.Span = text.Span{Start: merged.Start - spliceShift, End: merged.End - spliceShift - merged.spliceGrowth}
		s.Text = string(result[merged.Start+editShift : merged.End+editShift+merged.editGrowth])
		composed = append(composed, s)
		spliceShift += merged.spliceGrowth
		editShift += merged.editGrowth
	}
	return composed
}
