package editfiles

import (
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/shown"
	"github.com/parecode/parecode/ports/code/codeport"
)

// SetShownLines makes s verify line edits against store, and record its own
// edits there. Call it before the first edit.
func (s *Service) SetShownLines(store codeport.ShownLines) { s.shownLines = store }

func (s *Service) getShownRecord(path string) shown.Record {
	if s.shownLines == nil {
		return shown.Record{}
	}
	return s.shownLines.GetRecord(path)
}

// recordEdits marks the line numbers of each file in the committed outcome as outdated.
func (s *Service) recordEdits(outcome edit.Outcome) {
	if s.shownLines == nil {
		return
	}
	for _, file := range outcome.ListEditedFiles() {
		s.shownLines.UpdateRecord(file.Path, func(record shown.Record) shown.Record { return record.AddEdit(file.Before, file.FirstLines) })
	}
}
