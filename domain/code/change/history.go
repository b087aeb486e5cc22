package change

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
)

// History yields the records of all workspaces, newest first. It yields an error for
// an unreadable record, and may continue with older ones.
type History iter.Seq2[Record, error]

// markUndone sets Record.Undone, ignoring any undo that was itself undone. One pass
// suffices because records are ordered newest first.
func (h History) markUndone() History {
	return func(yield func(Record, error) bool) {
		undone := map[string]bool{}
		for record, err := range h {
			record.Undone = undone[record.ID]
			if record.Undoes != "" && !record.Undone {
				undone[record.Undoes] = true
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// ListRecords returns the newest maxCount records of workspace, and reads no older one.
// If some are unreadable, it returns the others together with the first error.
func (h History) ListRecords(workspace string, maxCount int) (records []Record, firstErr error) {
	for record, err := range h.markUndone() {
		switch {
		case err == nil && record.Workspace == workspace:
			records = append(records, record)
		case firstErr == nil:
			firstErr = err
		}
		if len(records) >= maxCount {
			break
		}
	}
	return records, firstErr
}

// NormalizeID returns id, as a user or model wrote it, in its stored form.
func NormalizeID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// FindUndoTarget returns the record for id, which may be LastID. It fails on a newer
// unreadable record, which could be the target or an undo of it.
func (h History) FindUndoTarget(workspace, id string) (Record, error) {
	id = NormalizeID(id)
	hint := ""
	for record, err := range h.markUndone() {
		switch mayBeLast := id == LastID && record.Undoes == "" && !record.Undone; {
		case err != nil:
			return Record{}, err
		case mayBeLast && record.Workspace == workspace:
			return record, nil
		case mayBeLast && hint == "" && strings.HasPrefix(workspace, record.Workspace+string(filepath.Separator)):
			hint = fmt.Sprintf(" %s was made in %s: undo it from there.", record.ID, record.Workspace)
		case id == record.ID && record.Undone:
			return Record{}, fault.Conflict.Errorf("%s is already undone.", id)
		case id == record.ID:
			return record, nil
		}
	}
	if id == LastID {
		return Record{}, fault.NotFound.Errorf("There is no edit left to undo in %s.%s", workspace, hint)
	}
	return Record{}, fault.NotFound.Errorf("The journal has no edit %q; old ones expire. Use the id from an edit's reply, or %q.", id, LastID)
}
