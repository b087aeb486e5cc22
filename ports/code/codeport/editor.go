package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/edit"
)

// Editor edits the files of a workspace, and undoes edits.
type Editor interface {
	// EditFiles applies the edits or the undo of request atomically. If any edit
	// is invalid, it returns an *edit.ValidationError that lists each failure.
	EditFiles(ctx context.Context, ws Workspace, request edit.Request) (edit.Result, error)
	// ListHistory returns at most maxCount transactions of ws, newest first.
	ListHistory(ctx context.Context, ws Workspace, maxCount int) ([]change.Record, error)
}
