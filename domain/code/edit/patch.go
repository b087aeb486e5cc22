package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Patch replaces byte ranges that are already located. An edit of a declaration
// expands to one; no request contains it.
type Patch struct {
	Files []FilePatch
	// IsMove is set if the declarations that it removes go to another file.
	IsMove bool
	// IsAmendment is set if each Base is the result of the call's other edits.
	IsAmendment bool
}

func (Patch) isOperation() {}

// FilePatch is the part of a Patch in one file.
type FilePatch struct {
	// Path is real and absolute.
	Path string
	// Base is the decoded text that Hunks refer to. The edit fails if the file differs.
	Base  []byte
	Hunks []Hunk
}

// Hunk is one replacement. Its text takes the file's line endings.
type Hunk struct {
	diff.Edit
	Precedence Precedence
}

// Precedence decides between two replacements of the same text.
type Precedence int

const (
	// Explicit is text that the caller wrote. An overlap of two is an error.
	Explicit Precedence = iota
	// Derived yields to an explicit edit that contains it and changes it. A
	// partial overlap is an error.
	Derived
	// Fallback yields to an explicit edit that changes any part of it.
	Fallback
)

// applyPatch adds the hunks of patch to the document.
func (d *Document) applyPatch(edit *fileEdit, patch FilePatch) {
	if !d.checkBase(edit, patch, d.body) {
		return
	}
	for _, hunk := range patch.Hunks {
		if d.validateEncoding(edit, hunk.Text) {
			hunk.Text = d.matcher.AdaptLineEndings(hunk.Span, hunk.Text)
			d.addSplice(splice{Edit: hunk.Edit, owner: edit, precedence: hunk.Precedence})
		}
	}
}

// checkBase reports whether patch refers to body, and fails edit otherwise.
func (d *Document) checkBase(edit *fileEdit, patch FilePatch, body []byte) bool {
	isCurrent := bytes.Equal(body, patch.Base)
	if !isCurrent {
		d.addFailure(edit, fault.Conflict.Errorf("the file changed during the call. Send it again"), nil)
	}
	return isCurrent
}

// applyAmendments changes editedBody by each amendment, whose hunks are sorted.
func (d *Document) applyAmendments() {
	for _, edit := range d.edits {
		patch, _ := edit.operation.(Patch)
		if !patch.IsAmendment || !d.checkBase(edit, patch.Files[edit.sourceIndex], d.editedBody) {
			continue
		}
		var edits []diff.Edit
		var amended []byte
		offset := 0
		matcher := fuzzy.New(d.editedBody)
		for _, hunk := range patch.Files[edit.sourceIndex].Hunks {
			hunk.Text = matcher.AdaptLineEndings(hunk.Span, hunk.Text)
			edits = append(edits, hunk.Edit)
			amended = append(amended, d.editedBody[offset:hunk.Start]...)
			amended = append(amended, hunk.Text...)
			offset = hunk.End
		}
		d.editedBody = append(amended, d.editedBody[offset:]...)
		d.splices = composeSplices(d.splices, edits, d.editedBody)
		d.preserveGoFormat()
	}
}

// resolvePrecedence removes the duplicates among the sorted splices that are not
// Explicit, and those that yield. One in a part that an explicit edit only
// quotes still applies.
func (d *Document) resolvePrecedence() {
	var explicit, derived []splice
	for _, s := range d.splices {
		switch {
		case s.precedence == Explicit:
			explicit = append(explicit, s)
		case len(derived) > 0 && derived[len(derived)-1].Edit == s.Edit:
			d.uncountSplice(s)
		default:
			derived = append(derived, s)
		}
	}
	if len(derived) == 0 {
		return
	}
	hasYielded := make([]bool, len(derived))
	for i, quoted := range explicit {
		first := sort.Search(len(derived), func(j int) bool { return derived[j].End > quoted.Start })
		if first == len(derived) || derived[first].Start >= quoted.End {
			continue
		}
		changed := TrimUnchangedWords(d.body, quoted.Edit)
		explicit[i].Edit = changed
		for j := first; j < len(derived) && derived[j].Start < quoted.End; j++ {
			if hasYielded[j] || !derived[j].yieldsTo(quoted.Span, changed.Span) {
				continue
			}
			hasYielded[j] = true
			d.uncountSplice(derived[j])
			if oldText := string(d.body[derived[j].Start:derived[j].End]); oldText != "" && strings.Contains(changed.Text, oldText) {
				d.overrideNotes = append(d.overrideNotes, fmt.Sprintf("Edit %d is written as sent: edit %d did not change the %q in it.",
					quoted.owner.index+1, derived[j].owner.index+1, text.Clip(oldText, maxSummaryBytes/10)))
			}
		}
	}
	d.splices = explicit
	for j, s := range derived {
		if !hasYielded[j] {
			d.splices = append(d.splices, s)
		}
	}
	d.sortSplices()
}

func (d *Document) uncountSplice(s splice) {
	if !d.isNoOp(s.Edit) {
		d.replacementCount--
	}
}

// yieldsTo reports whether s gives way to an explicit edit that replaces quoted
// and differs from it in changed.
func (s splice) yieldsTo(quoted, changed text.Span) bool {
	if s.precedence == Fallback {
		return s.Start <= changed.End && changed.Start <= s.End
	}
	isContained := quoted.Start <= s.Start && s.End <= quoted.End
	return isContained && s.Start < changed.End && changed.Start < s.End
}

// TrimUnchangedWords returns e, an edit of body, without the prefix and suffix
// that it leaves as they are. It does not split a word.
func TrimUnchangedWords(body []byte, e diff.Edit) diff.Edit {
	oldText := string(body[e.Start:e.End])
	newText := e.Text
	prefix := 0
	for prefix < min(len(oldText), len(newText)) && oldText[prefix] == newText[prefix] {
		prefix++
	}
	for splitsWord(oldText, prefix) || splitsWord(newText, prefix) {
		prefix--
	}
	oldText = oldText[prefix:]
	newText = newText[prefix:]
	suffix := 0
	for suffix < min(len(oldText), len(newText)) && oldText[len(oldText)-1-suffix] == newText[len(newText)-1-suffix] {
		suffix++
	}
	for splitsWord(oldText, len(oldText)-suffix) || splitsWord(newText, len(newText)-suffix) {
		suffix--
	}
	return diff.Edit{Start: e.Start + prefix, End: e.End - suffix, Text: newText[:len(newText)-suffix]}
}

func splitsWord(s string, offset int) bool {
	return 0 < offset && offset < len(s) && outline.IsIdentifierByte(s[offset-1]) && outline.IsIdentifierByte(s[offset])
}

// Revision is the decoded text of one file after a call.
type Revision struct {
	// Path is empty for a new file, and NewPath for a deleted one.
	Path, NewPath string
	Content       []byte
	// Edits are sorted, and turn the file's previous text into Content.
	Edits []diff.Edit
}

// ListRevisions returns the outcome's changes to regular files.
func (o Outcome) ListRevisions() []Revision {
	var revisions []Revision
	for _, file := range o.files {
		if file.linkTarget != "" {
			continue
		}
		revision := Revision{Path: file.Path, NewPath: cmp.Or(file.Destination, file.Path)}
		revision.Content, _ = text.Decode(file.After)
		switch file.Operation {
		case change.Create:
			revision.Path = ""
		case change.Delete:
			revision.NewPath = ""
		default:
			revision.Edits = file.document.listDiffEdits()
		}
		revisions = append(revisions, revision)
	}
	return revisions
}

// WithReport returns the outcome with lines for the end of its receipt.
func (o Outcome) WithReport(lines []string) Outcome {
	for _, file := range o.files {
		if file.document != nil {
			lines = append(lines, slices.Compact(file.document.overrideNotes)...)
		}
	}
	o.report = lines
	return o
}

// formatReport returns each line of Report, preceded by a newline.
func (r Result) formatReport() string { return strings.Join(append([]string{""}, r.Report...), "\n") }
