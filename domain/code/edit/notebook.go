package edit

import (
	"slices"

	"github.com/parecode/parecode/domain/code/notebook"
)

// decodeNotebook replaces d.body with the source of its cells, if it is a
// notebook. One that does not parse is edited as text, so that it can be repaired.
func (d *Document) decodeNotebook() {
	if !notebook.HasExtension(d.path) || d.isInvalidUTF16() {
		return
	}
	if parsed, ok := notebook.Parse(d.body); ok {
		d.notebook = parsed
		d.body = parsed.Source
	}
}

// encodeNotebook sets d.editedNotebook from the splices, if d is a notebook.
func (d *Document) encodeNotebook() {
	if d.notebook == nil {
		return
	}
	edits := make([]notebook.Edit, len(d.splices))
	for i, s := range d.splices {
		edits[i] = notebook.Edit{Span: s.Span, Text: s.Text}
	}
	var err error
	d.editedNotebook, err = d.notebook.ApplyEdits(edits)
	if err != nil {
		invalidIndex := max(slices.IndexFunc(edits, d.notebook.SpansCells), 0)
		d.addFailure(d.splices[invalidIndex].owner, err, nil)
	}
}
