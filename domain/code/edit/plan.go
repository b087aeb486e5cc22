package edit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Target is the resolved paths of one edit.
type Target struct {
	// Err is set if the edit is malformed, or a path cannot be resolved or loaded.
	Err error
	// Sources are the existing files that the edit applies to.
	Sources []Source
	// IsBulk is set if Edit.File is a directory or a glob.
	IsBulk bool
	// IgnoresWhitespace is set if a bulk edit has no exact match, so Sources are
	// the files that match when whitespace is ignored.
	IgnoresWhitespace bool
	// Coverage is what a bulk edit leaves unchanged.
	Coverage Coverage
	// NewPath is the path that a Create or a Move creates.
	NewPath workspace.Path
}

// Source is one path of an existing file. Document is nil for a symlink that is
// itself deleted or moved.
type Source struct {
	workspace.Path
	*Document
}

// Plan is the edits of a request, grouped by the files that they target.
type Plan struct {
	edits     []Edit
	targets   []Target
	documents []*Document
	// fileEdits[i][j] is the state of edits[i] in targets[i].Sources[j].
	fileEdits [][]*fileEdit
	failures  []failure
	// uncheckedNames are the source files whose syntax was not checked.
	uncheckedNames []string
}

// NewPlan returns the plan for edits, where targets[i] belongs to edits[i]. Call
// ApplyEdits on each of its Documents before BuildOutcome.
func NewPlan(edits []Edit, targets []Target) *Plan {
	p := &Plan{edits: edits, targets: targets, fileEdits: make([][]*fileEdit, len(edits))}
	matchCount := new(atomic.Int64)
	for i, target := range targets {
		if target.Err != nil {
			p.addFailure(i, target.Err, nil)
			continue
		}
		switch edits[i].Operation.(type) {
		case Replace, ReplaceLines, Insert, Patch:
			p.attachEdit(i, matchCount)
		}
	}
	p.checkRemovals()
	p.checkNewPaths()
	return p
}

// attachEdit adds the text edit at index to the document of each of its sources.
func (p *Plan) attachEdit(index int, requestMatchCount *atomic.Int64) {
	target := p.targets[index]
	for sourceIndex, source := range target.Sources {
		d := source.Document
		if len(d.edits) == 0 {
			d.requestMatchCount = requestMatchCount
			p.documents = append(p.documents, d)
		}
		// Two hard links in one bulk edit are counted twice, as by a search, but edited once.
		if len(d.edits) == 0 || d.edits[len(d.edits)-1].index != index {
			d.edits = append(d.edits, &fileEdit{
				index:             index,
				sourceIndex:       sourceIndex,
				operation:         p.edits[index].Operation,
				fileName:          source.Name,
				isBulk:            target.IsBulk,
				ignoresWhitespace: target.IgnoresWhitespace,
			})
		}
		p.fileEdits[index] = append(p.fileEdits[index], d.edits[len(d.edits)-1])
	}
}

// Documents returns the files whose text is edited.
func (p *Plan) Documents() []*Document { return p.documents }

func (p *Plan) addFailure(index int, err error, formatDetail func() []string) {
	p.failures = append(p.failures, failure{editNumber: cmp.Or(p.edits[index].ParentNumber, index+1), fileName: p.edits[index].File, err: err, formatDetail: formatDetail})
}

// checkRemovals rejects a Delete or Move of a path that is already removed, or
// that would discard a text edit. It sets the destination of edited files that move.
func (p *Plan) checkRemovals() {
	removedBy := map[string]int{}
	for i, target := range p.targets {
		if target.Err != nil || !RemovesPath(p.edits[i].Operation) {
			continue
		}
		source := target.Sources[0]
		if otherIndex, removed := removedBy[source.Entry]; removed {
			p.addFailure(i, fault.Invalid.Errorf("edit %d deletes or moves it too. Drop one", otherIndex+1), nil)
			continue
		}
		removedBy[source.Entry] = i
		switch d := source.Document; {
		case d == nil || len(d.edits) == 0:
		case target.NewPath.Entry != "" && len(d.names) == 1:
			d.destination = target.NewPath.Entry
		default:
			p.addFailure(i, fault.Invalid.Errorf("edit %d changes the same file. Drop one, or send two calls", d.edits[0].index+1), nil)
		}
	}
}

// checkNewPaths rejects a path that is created twice, or as both a file and a directory.
func (p *Plan) checkNewPaths() {
	createdBy := map[string]int{}
	for i, target := range p.targets {
		if _, created := createdBy[target.NewPath.Entry]; !created && target.Err == nil && target.NewPath.Entry != "" {
			createdBy[target.NewPath.Entry] = i
		}
	}
	for i, target := range p.targets {
		for path := target.NewPath.Entry; path != "" && path != filepath.Dir(path); path = filepath.Dir(path) {
			if otherIndex, created := createdBy[path]; created && otherIndex != i {
				p.addFailure(i, fault.Invalid.Errorf("edit %d creates the file %s too. Use another path", otherIndex+1, p.targets[otherIndex].NewPath.Name), nil)
			}
		}
	}
}

// checkMatchCount rejects the edit at index if its matches in all files total 0
// or differ from operation.Count.
func (p *Plan) checkMatchCount(index int, operation Replace) {
	coverage := p.targets[index].Coverage
	total := coverage.SkippedMatchCount
	for _, edit := range p.fileEdits[index] {
		if edit.failed && edit.matchCount == 0 {
			return
		}
		total += edit.matchCount
	}
	switch {
	case total == coverage.SkippedMatchCount && coverage.HasSkippedFiles():
		p.addFailure(index, fault.NotFound.Errorf("oldString matches only in files that a bulk edit skips"), coverage.formatNotes)
	case total == 0:
		p.addFailure(index, fault.NotFound.Errorf("oldString has 0 matches in the files searched. To see the nearest text, name one file"), coverage.formatNotes)
	case operation.Count != 0 && operation.Count != total:
		err := fault.Invalid.Errorf("count is %d, but it has %s. Send count: %d, or narrow the edit", operation.Count, text.FormatCount(total, "match"), total)
		p.addFailure(index, err, func() []string { return append(coverage.formatNotes(), p.formatMatchCounts(index)...) })
	}
}

// formatMatchCounts returns a line for each file in which the bulk edit at index matches.
func (p *Plan) formatMatchCounts(index int) []string {
	var lines []string
	for i, edit := range p.fileEdits[index] {
		if edit.isBulk && edit.matchCount > 0 {
			lines = append(lines, fmt.Sprintf("%s: %d", reply.QuotePath(p.targets[index].Sources[i].Name), edit.matchCount))
		}
	}
	return lines
}

// BuildOutcome returns the plan's changes, or a *ValidationError that lists
// every failure. A plan that changes nothing is fault.Invalid.
func (p *Plan) BuildOutcome() (Outcome, error) {
	for i, edit := range p.edits {
		if replace, ok := edit.Operation.(Replace); ok && replace.All && p.targets[i].Err == nil {
			p.checkMatchCount(i, replace)
		}
	}
	for _, d := range p.documents {
		p.failures = append(p.failures, d.failures...)
	}
	if len(p.failures) > 0 {
		return Outcome{}, newValidationError(p.failures)
	}
	outcome := p.collectChanges()
	if len(outcome.files) == 0 {
		return Outcome{}, fault.Invalid.Errorf("No files changed: the new text is the same as the old.")
	}
	outcome.warnings = p.listWarnings()
	return outcome, nil
}
