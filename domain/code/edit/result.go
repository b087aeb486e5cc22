package edit

import (
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// Display limits of a Result. Beyond them it gives only totals.
const (
	maxListedFiles        = 30
	maxLocatedFiles       = 8
	maxListedDeclarations = 20
	maxListedRanges       = 6
	maxNoteBytes          = 1200
)

// Result is what a call changed or, in a dry run, would change.
type Result struct {
	Files []FileResult `json:"files"`
	// UndoID is the Request.Undo value that reverts this call.
	UndoID string `json:"undo,omitempty"`
	// UndoneID is the ID of the call that this one reverted.
	UndoneID string `json:"undid,omitempty"`
	DryRun   bool   `json:"dryRun,omitempty"`
	// Diff is the patch of a dry run, for git apply.
	Diff *Diff `json:"diff,omitempty"`
	// Warnings say which files were skipped, or were not checked for syntax.
	Warnings []string `json:"warnings,omitempty"`
	// NoOpEditIndexes are the 1-based indexes of the edits that changed nothing.
	NoOpEditIndexes []int `json:"idleEdits,omitempty"`
	// Report has the declarations that were resolved, the mentions that remain, and new type errors.
	Report []string `json:"report,omitempty"`
}

// FileResult is the change to one file.
type FileResult struct {
	Name string `json:"file"`
	// Operation is unset in an undo.
	Operation    change.Operation `json:"op,omitempty"`
	To           string           `json:"to,omitempty"`
	Replacements int              `json:"replacements,omitempty"`
	// Lines are the changed lines, as numbered after the edit.
	Lines []LineRange `json:"lines,omitempty"`
	// Notes quote the new lines of each edit that matched inexactly.
	Notes []string `json:"notes,omitempty"`
	// RemovedDeclarations are the outermost declarations that the file no longer has.
	RemovedDeclarations []string `json:"removedDeclarations,omitempty"`
	// Directory is set if the file moved as part of one.
	Directory DirectoryMove `json:"-"`
}

// LineRange is a window.Window with the JSON keys of a Result.
type LineRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

func (r LineRange) String() string { return window.Window(r).String() }

// RenderText returns the summary, followed by the notes or, for a dry run, the whole diff.
func (r Result) RenderText() string {
	if r.DryRun {
		return r.formatSummary() + r.formatReport() + "\n" + r.Diff.String()
	}
	lines := []string{r.formatSummary() + " undo: " + r.UndoID}
	lines = append(lines, r.listWarnings()...)
	remainingBytes := maxNoteBytes
	omittedCount := 0
	for _, file := range r.Files {
		for _, note := range file.Notes {
			if remainingBytes <= 0 {
				omittedCount++
				continue
			}
			lines = append(lines, note)
			remainingBytes -= len(note)
		}
	}
	if omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("Inexact matches: %d more.", omittedCount))
	}
	return strings.Join(lines, "\n") + r.formatReport()
}

// RenderWithBudget is like RenderText, but truncates a diff to about maxTokens and
// reports in how many files it omitted lines.
func (r Result) RenderWithBudget(maxTokens int) string {
	const footerTokens = 60
	if !r.DryRun {
		return r.RenderText()
	}
	var output strings.Builder
	output.WriteString(r.formatSummary() + r.formatReport() + "\n")
	remainingTokens := maxTokens - tokens.Estimate(output.String()) - footerTokens
	for i, file := range r.Diff.files {
		preview := file.formatPreview(max(remainingTokens, 0) + 1) // a line costs at least one token
		rest := preview
		focus := 0
		for line := range strings.Lines(preview) {
			rest = rest[len(line):]
			line, focus = clipDiffLine(line, rest, focus)
			remainingTokens -= tokens.Estimate(line)
			if remainingTokens < 0 {
				fmt.Fprintf(&output, "Left out: the rest of the diff, in %s. Dry-run fewer files, or pipe the call to `parecode edit` for all of it.\n",
					text.FormatCount(len(r.Diff.files)-i, "file"))
				return output.String()
			}
			output.WriteString(line)
		}
	}
	return output.String()
}

// listWarnings returns a line that names the removed declarations, and r.Warnings.
func (r Result) listWarnings() []string {
	var removed []string
	for _, file := range r.Files {
		for _, name := range file.RemovedDeclarations {
			removed = append(removed, reply.QuotePath(file.Name)+"#"+name)
		}
	}
	if len(removed) == 0 {
		return r.Warnings
	}
	return append([]string{"Removed: " + text.FormatList(removed, maxListedDeclarations) + "."}, r.Warnings...)
}

// clipDiffLine clips a long line around the byte offset focus. A long removed
// line sets the focus to its first difference from the next added line in rest.
func clipDiffLine(line, rest string, focus int) (clipped string, newFocus int) {
	const (
		maxLineBytes = 1000
		contextBytes = 100
	)
	switch {
	case line[0] == ' ':
		focus = 0
	case line[0] == '-' && len(line) > maxLineBytes:
		_, added, _ := strings.Cut("\n"+rest[:min(len(rest), 2*len(line))], "\n+")
		focus = 0
		for focus < min(len(added), len(line)-1) && added[focus] == line[1+focus] {
			focus++
		}
	}
	if len(line) <= maxLineBytes {
		return line, focus
	}
	content := strings.TrimSuffix(line[1:], "\n")
	width := maxLineBytes / 2
	if focus > contextBytes {
		width -= len(text.Ellipsis)
	}
	options := text.ClipOptions{MarginBefore: contextBytes, MinBytes: width, MaxBytes: width}
	return line[:1] + text.ClipAround(content, text.Span{Start: min(focus, len(content))}, options) + " (line clipped)\n", focus
}

func (r Result) formatSummary() string {
	getName := func(file FileResult) string { return file.Name }
	if r.UndoneID != "" {
		return fmt.Sprintf("Undid %s in %s.", r.UndoneID, r.formatFileList(r.Files, getName))
	}
	filesByOperation := map[change.Operation][]FileResult{}
	replacementCount := 0
	for _, file := range r.Files {
		if file.Operation != change.Modify {
			filesByOperation[file.Operation] = append(filesByOperation[file.Operation], file)
		}
		if file.Replacements > 0 {
			filesByOperation[change.Modify] = append(filesByOperation[change.Modify], file)
			replacementCount += file.Replacements
		}
	}
	if !r.DryRun {
		filesByOperation[change.Move] = collapseDirectories(filesByOperation[change.Move])
	}
	var clauses []string
	for _, clause := range []struct {
		operation  change.Operation
		prefix     string
		formatFile func(FileResult) string
	}{
		{change.Modify, text.FormatCount(replacementCount, "replacement") + " in", FileResult.formatLocation},
		{change.Create, "created", getName},
		{change.Delete, "deleted", getName},
		{change.Move, "moved", func(file FileResult) string { return file.Name + " to " + file.To }},
	} {
		if files := filesByOperation[clause.operation]; len(files) > 0 {
			clauses = append(clauses, clause.prefix+" "+r.formatFileList(files, clause.formatFile))
		}
	}
	if len(r.NoOpEditIndexes) > 0 {
		clauses = append(clauses, "edit "+joinWithLimit(r.NoOpEditIndexes, maxListedRanges)+" changed nothing")
	}
	summary := strings.Join(clauses, "; ") + "."
	if r.DryRun {
		return strings.Join(append([]string{"Dry run, nothing written: " + summary}, r.listWarnings()...), "\n")
	}
	return summary
}

// collapseDirectories replaces the moved files of each directory with one entry for it.
func collapseDirectories(files []FileResult) []FileResult {
	var entries []FileResult
	isListed := map[DirectoryMove]bool{}
	for _, file := range files {
		if file.Directory.From == "" {
			entries = append(entries, file)
		} else if !isListed[file.Directory] {
			isListed[file.Directory] = true
			entries = append(entries, FileResult{Name: file.Directory.From + "/", To: file.Directory.To + "/"})
		}
	}
	return entries
}

// formatFileList names up to maxListedFiles files, with their lines up to
// maxLocatedFiles. A dry run only counts them, since its diff names them.
func (r Result) formatFileList(files []FileResult, formatFile func(FileResult) string) string {
	if r.DryRun {
		return text.FormatCount(len(files), "file")
	}
	names := make([]string, len(files))
	for i, file := range files {
		file.Name = reply.QuotePath(file.Name)
		file.To = reply.QuotePath(file.To)
		if len(files) > maxLocatedFiles {
			file.Lines = nil
		}
		names[i] = formatFile(file)
	}
	if len(files) > maxLocatedFiles {
		return text.FormatCount(len(files), "file") + ": " + text.FormatList(names, maxListedFiles)
	}
	return strings.Join(names, ", ")
}

// formatLocation returns the file's final path and, up to maxListedRanges, its changed lines.
func (f FileResult) formatLocation() string {
	name := f.Name
	if f.To != "" {
		name = f.To
	}
	if len(f.Lines) == 0 || len(f.Lines) > maxListedRanges {
		return name
	}
	return name + ":" + joinWithLimit(f.Lines, maxListedRanges)
}

// joinWithLimit joins the first limit items with commas, and adds an ellipsis if there are more.
func joinWithLimit[T any](items []T, limit int) string {
	var parts []string
	for _, item := range items[:min(len(items), limit)] {
		parts = append(parts, fmt.Sprint(item))
	}
	if len(items) > limit {
		parts = append(parts, text.Ellipsis)
	}
	return strings.Join(parts, ",")
}
