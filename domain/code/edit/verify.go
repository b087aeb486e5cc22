package edit

import (
	"fmt"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/shown"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/text"
)

// SetShownRecord sets what the server has displayed of the file. Call it before ApplyEdits.
func (d *Document) SetShownRecord(record shown.Record) { d.shownRecord = record }

// verifyRange reports whether requested is the range that the caller meant, and
// otherwise fails edit. It never relocates a range.
func (d *Document) verifyRange(edit *fileEdit, requested LineRange, expect string) bool {
	lines := d.matcher.Lines()
	lineCount := requested.End - requested.Start + 1
	expected := parseExpectation(expect, lineCount)
	switch {
	case max(len(expected.head), len(expected.tail)) > lineCount:
		d.rejectEdit(edit, fmt.Sprintf(`expect has more lines than the range %s. Send the line's text, or "first\n…\nlast"`, requested), nil)
	case requested.End <= lines.Count() && expected.matchesRange(lines, requested):
		d.verifyLineNumbers(edit, requested, expected)
	case d.matcher.HasCRLineEndings():
		d.rejectEdit(edit, "the file's lines end with CR alone, so they have no numbers. Use oldString", nil)
	default:
		d.rejectEdit(edit, expected.explainMismatch(lines, requested)+". Correct the line numbers or expect",
			func() []string { return d.describeMismatch(requested, expected) })
	}
	return !edit.failed
}

// verifyLineNumbers fails edit if requested, which matches expected, may do so by coincidence.
func (d *Document) verifyLineNumbers(edit *fileEdit, requested LineRange, expected expectation) {
	quotedLines := expected.listLineNumbers(requested)
	switch d.shownRecord.CheckRange(d.getVersion(), window.Window(requested), quotedLines) {
	case shown.Current:
	case shown.Ambiguous:
		d.rejectEdit(edit, fmt.Sprintf("the file has changed since line %s was read, and expect is not unique. Expand it again, or use oldString", requested), nil)
	case shown.Modified:
		d.rejectEdit(edit, fmt.Sprintf("the text of line %s has changed since it was shown. Expand it again, or use oldString", requested), nil)
	case shown.Unverified:
		if !slices.Contains(quotedLines, requested.End) && !d.isDeclaration(requested) {
			d.rejectEdit(edit, fmt.Sprintf(`the end of range %s is unverified. Check that it is the intended line, and send expect as "first\n…\nlast"`, requested),
				func() []string { return quoteLine(d.matcher.Lines(), requested.End, text.Span{}) })
		}
	}
}

// isDeclaration reports whether lines is exactly one declaration, with or without its doc comment.
func (d *Document) isDeclaration(lines LineRange) bool {
	return slices.ContainsFunc(d.getOutline(), func(decl outline.Decl) bool {
		return decl.End == lines.End && (decl.Start == lines.Start || decl.DocStart == lines.Start)
	})
}

// EditedFile is an existing file whose text an Outcome changes.
type EditedFile struct {
	// Path is the real path, and Before the decoded text, before the call.
	Path   string
	Before []byte
	// FirstLines has the first line of each line edit, as numbered in Before.
	FirstLines []int
}

// ListEditedFiles returns the files whose text changes.
func (o Outcome) ListEditedFiles() []EditedFile {
	var files []EditedFile
	for _, file := range o.files {
		d := file.document
		if d == nil || !d.isModified() {
			continue
		}
		edited := EditedFile{Path: d.path, Before: d.body}
		for _, edit := range d.edits {
			switch operation := edit.operation.(type) {
			case ReplaceLines:
				edited.FirstLines = append(edited.FirstLines, operation.FirstLine)
			case Insert:
				if operation.AfterLine > 0 {
					edited.FirstLines = append(edited.FirstLines, operation.AfterLine)
				}
			}
		}
		files = append(files, edited)
	}
	return files
}
