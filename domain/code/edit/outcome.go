package edit

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/text"
)

// Outcome is the file changes of a valid plan.
type Outcome struct {
	warnings []string
	files    []fileOutcome
	// noOpEditIndexes are 1-based.
	noOpEditIndexes []int
	report          []string
}

// fileOutcome is the change to one file.
type fileOutcome struct {
	change.Change
	// name and newName are display paths. newName is set only for a move.
	name, newName string
	// document is nil for a new file and for a symlink.
	document *Document
	// linkTarget is set for a symlink.
	linkTarget string
	directory  DirectoryMove
}

func (p *Plan) collectChanges() Outcome {
	var outcome Outcome
	for _, d := range p.documents {
		if d.isModified() && d.destination == "" {
			modification := change.Change{Operation: change.Modify, Path: d.path, Before: d.raw, After: d.encodeContent()}
			outcome.files = append(outcome.files, fileOutcome{Change: modification, name: d.edits[0].fileName, document: d})
		}
	}
	for i, target := range p.targets {
		switch operation := p.edits[i].Operation.(type) {
		case Create:
			creation := change.Change{Operation: change.Create, Path: target.NewPath.Entry, After: []byte(operation.Content)}
			outcome.files = append(outcome.files, fileOutcome{Change: creation, name: target.NewPath.Name})
		case Delete:
			outcome.files = append(outcome.files, newRemovalOutcome(target))
		case Move:
			moved := newRemovalOutcome(target)
			moved.directory = operation.Directory
			outcome.files = append(outcome.files, moved)
		default:
			if p.edits[i].ParentNumber == 0 && !slices.ContainsFunc(p.fileEdits[i], func(edit *fileEdit) bool { return edit.changesText }) {
				outcome.noOpEditIndexes = append(outcome.noOpEditIndexes, i+1)
			}
		}
	}
	return outcome
}

// newRemovalOutcome returns the change for the target of a Delete or a Move.
func newRemovalOutcome(target Target) fileOutcome {
	source := target.Sources[0]
	file := fileOutcome{name: source.Name, newName: target.NewPath.Name, document: source.Document,
		Operation: change.Delete, Path: source.Entry, Destination: target.NewPath.Entry}
	if file.Destination != "" {
		file.Operation = change.Move
	}
	if file.document == nil {
		file.linkTarget, _ = filepath.Rel(filepath.Dir(source.Entry), source.Real)
		return file
	}
	file.Before = file.document.raw
	if file.Operation == change.Move {
		file.After = file.document.encodeContent()
	}
	return file
}

// encodeContent returns the file's bytes after the call, in its original encoding.
func (d *Document) encodeContent() []byte {
	if !d.isModified() {
		return d.raw
	}
	if d.notebook != nil {
		return d.encoding.Encode(d.editedNotebook)
	}
	return d.encoding.Encode(d.editedBody)
}

// ListChanges returns the changes to commit in one transaction.
func (o Outcome) ListChanges() []change.Change {
	changes := make([]change.Change, len(o.files))
	for i, file := range o.files {
		changes[i] = file.Change
	}
	return changes
}

// BuildResult describes the changes after they were committed as undoID.
func (o Outcome) BuildResult(undoID string) Result {
	result := Result{UndoID: undoID, NoOpEditIndexes: o.noOpEditIndexes, Report: o.report}
	for _, file := range o.files {
		fileResult := FileResult{Name: file.name, Operation: file.Operation, To: file.newName, Directory: file.directory}
		if file.document != nil && file.document.isModified() {
			file.document.describeChanges(&fileResult)
		}
		result.Files = append(result.Files, fileResult)
	}
	result.Warnings = o.warnings
	return result
}

// BuildDryRunResult describes the changes, with their diff.
func (o Outcome) BuildDryRunResult() Result {
	result := o.BuildResult("")
	result.DryRun = true
	result.Diff = &Diff{files: o.files}
	return result
}

// Diff is the patch of a dry run, for git apply. It is formatted on demand.
type Diff struct{ files []fileOutcome }

func (d *Diff) String() string {
	var patches []string
	for _, file := range d.files {
		patches = append(patches, file.formatPatch(true, math.MaxInt))
	}
	return strings.Join(patches, "")
}

// MarshalText implements encoding.TextMarshaler.
func (d *Diff) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// formatPreview returns the file's diff for display: decoded if UTF-16 or a notebook, omitted
// if binary. It may stop after maxLines lines.
func (f fileOutcome) formatPreview(maxLines int) string {
	isNotebook := f.document != nil && f.document.notebook != nil
	preview := f.formatPatch(!isNotebook && !isUTF16(f.Before), maxLines)
	switch {
	case strings.Contains(preview, "\x00"):
		return f.name + " is binary, so its diff is not shown.\n"
	case isUTF16(f.Before):
		return f.name + " is UTF-16, shown as text:\n" + preview
	default:
		return preview
	}
}

// formatPatch returns the unified diff of the file's bytes if encoded is set,
// and otherwise of its decoded text. It may stop after maxLines lines.
func (f fileOutcome) formatPatch(encoded bool, maxLines int) string {
	patch := diff.File{From: f.name, To: f.newName, Mode: diff.Symlink, Before: []byte(filepath.ToSlash(f.linkTarget))}
	d := f.document
	if d != nil {
		patch.Mode = d.mode
		patch.Before = d.raw
		patch.Edits = d.listDiffEdits()
		switch {
		case d.notebook != nil && encoded:
			patch.Edits = []diff.Edit{{End: len(d.raw), Text: string(d.encodeContent())}}
		case d.notebook != nil:
			patch.Before = d.body
		case encoded:
			patch.Edits = encodeEdits(d.body, patch.Edits, d.encoding)
		default:
			patch.Before, _ = text.Decode(d.raw)
		}
	}
	switch f.Operation {
	case change.Create:
		patch = diff.File{To: f.name, Mode: diff.Regular, Edits: []diff.Edit{{Text: string(f.After)}}}
	case change.Delete:
		patch.Edits = []diff.Edit{{End: len(patch.Before)}}
	case change.Modify:
		// Git treats each hard link as a separate file.
		var patches []string
		for _, name := range d.names {
			patch.From = name
			patch.To = name
			patches = append(patches, patch.TruncateToLines(maxLines).FormatUnified())
		}
		return strings.Join(patches, "")
	}
	return patch.TruncateToLines(maxLines).FormatUnified()
}

// encodeEdits converts edits of the decoded body, in place, to edits of the
// file's bytes in encoding.
func encodeEdits(body []byte, edits []diff.Edit, encoding text.Encoding) []diff.Edit {
	if encoding == text.NoBOM {
		return edits
	}
	bomSize := len(encoding.Encode(nil))
	encode := func(decoded []byte) []byte { return encoding.Encode(decoded)[bomSize:] }
	decodedOffset := 0
	encodedOffset := bomSize
	for i, e := range edits {
		start := encodedOffset + len(encode(body[decodedOffset:e.Start]))
		decodedOffset = e.End
		encodedOffset = start + len(encode(body[e.Start:e.End]))
		edits[i] = diff.Edit{Start: start, End: encodedOffset, Text: string(encode([]byte(e.Text)))}
	}
	return edits
}

// includeLineEnding extends a multi-line edit over the line ending after it, so
// that diff.TrimUnchangedLines recognizes an unchanged last line.
func (d *Document) includeLineEnding(e diff.Edit) diff.Edit {
	for _, ending := range [...]string{"\n", "\r\n"} {
		if strings.Contains(e.Text, "\n") && bytes.HasPrefix(d.body[e.End:], []byte(ending)) {
			return diff.Edit{Start: e.Start, End: e.End + len(ending), Text: e.Text + ending}
		}
	}
	return e
}

// describeChanges sets the replacement count and the changed lines of result,
// and adds a note for each inexact edit.
func (d *Document) describeChanges(result *FileResult) {
	result.Replacements = d.replacementCount
	result.RemovedDeclarations = d.listRemovedDeclarations()
	lines := text.NewLines(d.editedBody)
	shift := 0
	for _, s := range d.splices {
		span := d.findChangedSpan(s.Edit, shift)
		shift += len(s.Text) - (s.End - s.Start)
		changed := LineRange{lines.FindLineNumber(span.Start), lines.FindLineNumber(max(span.Start, span.End-1))}
		if last := len(result.Lines) - 1; last >= 0 && changed.Start <= result.Lines[last].End+1 {
			result.Lines[last].End = max(result.Lines[last].End, changed.End)
		} else {
			result.Lines = append(result.Lines, changed)
		}
		if adjustment := s.describeAdjustment(); adjustment != "" {
			result.Notes = append(result.Notes, fmt.Sprintf("Edit %d %s:%s", s.owner.index+1, adjustment, quoteChangedLines(lines, changed, span.Start)))
		}
	}
}

// findChangedSpan returns the span of editedBody that e changes. shift is the
// net number of bytes that the preceding edits added.
func (d *Document) findChangedSpan(e diff.Edit, shift int) text.Span {
	e = diff.TrimUnchangedLines(d.body, d.includeLineEnding(e))
	span := text.Span{Start: e.Start + shift, End: e.Start + shift + len(e.Text)}
	// New text that starts with a line ending changes only the following lines.
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(e.Text, "\r"), "\n"); ok && rest != "" && lacksFinalNewline(d.editedBody[:span.Start]) {
		span.Start = span.End - len(rest)
	}
	return span
}

// quoteChangedLines returns the first lines of changed, each preceded by a
// newline. Long lines are clipped around focusOffset.
func quoteChangedLines(lines text.Lines, changed LineRange, focusOffset int) string {
	const maxQuotedLines = 12
	quoted := []string{""}
	lastLine := min(changed.End, changed.Start+maxQuotedLines-1, lines.Count())
	for lineNumber := changed.Start; lineNumber <= lastLine; lineNumber++ {
		quoted = append(quoted, quoteLine(lines, lineNumber, text.Span{Start: focusOffset, End: focusOffset})...)
	}
	if changed.End >= changed.Start+maxQuotedLines {
		quoted = append(quoted, fmt.Sprintf("%s to line %d", text.Ellipsis, changed.End))
	}
	return strings.Join(quoted, "\n")
}
