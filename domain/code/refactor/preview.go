package refactor

import (
	"sort"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/text"
)

// Preview is the workspace after a set of revisions. It maps positions from
// before them.
type Preview struct {
	// Contents is the argument of SymbolIndex.WithOverlay.
	Contents map[string][]byte
	byPath   map[string]mappedRevision
}

type mappedRevision struct {
	edit.Revision
	// shifts[i] is the number of bytes that Edits[:i] add.
	shifts []int
}

// NewPreview indexes revisions.
func NewPreview(revisions []edit.Revision) Preview {
	preview := Preview{Contents: map[string][]byte{}, byPath: map[string]mappedRevision{}}
	for _, revision := range revisions {
		if revision.Path == "" {
			continue
		}
		shifts := []int{0}
		for i, e := range revision.Edits {
			shifts = append(shifts, shifts[i]+len(e.Text)-(e.End-e.Start))
		}
		preview.byPath[revision.Path] = mappedRevision{revision, shifts}
		preview.Contents[revision.Path] = nil
	}
	for _, revision := range revisions {
		if revision.NewPath != "" {
			preview.Contents[revision.NewPath] = append([]byte{}, revision.Content...)
		}
	}
	return preview
}

// mapOffset returns the new location of offset in file, and the edit that
// replaces the byte there, if any. The location is then the start of its text.
// Its path is empty if the file is deleted.
func (p Preview) mapOffset(file *symbol.File, offset int) (symbol.Location, *diff.Edit) {
	revision, isRevised := p.byPath[file.Path]
	if !isRevised {
		return symbol.Location{Path: file.Path, Offset: offset}, nil
	}
	i := sort.Search(len(revision.Edits), func(i int) bool { return revision.Edits[i].End > offset })
	if i < len(revision.Edits) && revision.Edits[i].Start <= offset {
		return symbol.Location{Path: revision.NewPath, Offset: revision.Edits[i].Start + revision.shifts[i]}, &revision.Edits[i]
	}
	return symbol.Location{Path: revision.NewPath, Offset: offset + revision.shifts[i]}, nil
}

// FindNewLocation returns the new location of reference. ok is false if the
// revisions change or remove it.
func (p Preview) FindNewLocation(reference symbol.Reference) (_ symbol.Location, ok bool) {
	location, replacement := p.mapOffset(reference.File, reference.Start)
	if replacement == nil {
		return location, location.Path != ""
	}
	changed := edit.TrimUnchangedWords(reference.File.Content, *replacement)
	location.Offset += reference.Start - replacement.Start
	if reference.Start >= changed.End {
		location.Offset += len(changed.Text) - (changed.End - changed.Start)
	}
	return location, reference.End <= changed.Start || reference.Start >= changed.End
}

// newLineFinder returns a function that gives the number and the text, after the
// revisions, of the line that had offset. The number is 0 in a deleted file.
func (p Preview) newLineFinder() func(file *symbol.File, offset int) (int, []byte) {
	linesByPath := map[string]text.Lines{}
	return func(file *symbol.File, offset int) (int, []byte) {
		location, _ := p.mapOffset(file, offset)
		lines := file.Lines()
		if revision, isRevised := p.byPath[file.Path]; isRevised {
			if _, isIndexed := linesByPath[file.Path]; !isIndexed {
				linesByPath[file.Path] = text.NewLines(revision.Content)
			}
			lines = linesByPath[file.Path]
		}
		if lines.Count() == 0 {
			return 0, nil
		}
		lineNumber := lines.FindLineNumber(location.Offset)
		return lineNumber, lines.Text(lineNumber)
	}
}
