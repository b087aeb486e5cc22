// Package sessionundo limits "undo: last" to the edits of one session, so that an
// agent does not revert another's work.
package sessionundo

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
)

const (
	// maxEditCount is the number of transactions that a journal retains.
	maxEditCount = 10_000
	// initialRecordCount is how much of the history is read first.
	initialRecordCount = 8
)

// Editor is a codeport.Editor for which change.LastID is its own newest edit in
// the workspace that is not undone.
type Editor struct {
	codeport.Editor
	// editIDs are the IDs of its newest transactions, oldest first.
	editIDs  []string
	idsMutex sync.Mutex
	// undoMutex keeps two concurrent undos from selecting the same edit.
	undoMutex sync.Mutex
}

// New returns an Editor that has made no edit.
func New(editor codeport.Editor) *Editor { return &Editor{Editor: editor} }

// EditFiles implements codeport.Editor.
func (e *Editor) EditFiles(ctx context.Context, ws codeport.Workspace, request edit.Request) (edit.Result, error) {
	if change.NormalizeID(request.Undo) == change.LastID {
		e.undoMutex.Lock()
		defer e.undoMutex.Unlock()
		id, err := e.findLastEdit(ctx, ws)
		if err != nil {
			return edit.Result{}, err
		}
		request.Undo = id
	}
	result, err := e.Editor.EditFiles(ctx, ws, request)
	if err == nil && result.UndoID != "" {
		e.addEditID(result.UndoID)
	}
	return result, err
}

func (e *Editor) addEditID(id string) {
	e.idsMutex.Lock()
	defer e.idsMutex.Unlock()
	e.editIDs = append(e.editIDs, id)
	e.editIDs = e.editIDs[max(len(e.editIDs)-maxEditCount, 0):]
}

func (e *Editor) hasEditID(id string) bool {
	e.idsMutex.Lock()
	defer e.idsMutex.Unlock()
	return slices.Contains(e.editIDs, id)
}

// findLastEdit reads the history, because another process may have undone an edit.
func (e *Editor) findLastEdit(ctx context.Context, ws codeport.Workspace) (string, error) {
	for maxCount := initialRecordCount; ; maxCount *= 8 {
		records, err := e.ListHistory(ctx, ws, maxCount)
		if err != nil {
			return "", fmt.Errorf("No files changed. %w", err)
		}
		if id, found := e.selectLastEdit(records); found {
			return id, nil
		}
		if len(records) < maxCount {
			return "", fault.NotFound.Errorf("No files changed. This session has no edit left to undo in %s. For an earlier session's edit, set undo to the id in its reply.", ws.BaseDirectory())
		}
	}
}

// selectLastEdit takes records newest first.
func (e *Editor) selectLastEdit(records []change.Record) (id string, found bool) {
	// An undo that is in effect adopts the transaction that it reverted, and so a
	// redo adopts the original edit.
	adoptedIDs := map[string]bool{}
	for _, record := range records {
		if !adoptedIDs[record.ID] && (record.Undone || !e.hasEditID(record.ID)) {
			continue
		}
		if record.Undoes == "" && !record.Undone {
			return record.ID, true
		}
		adoptedIDs[record.Undoes] = true
	}
	return "", false
}
