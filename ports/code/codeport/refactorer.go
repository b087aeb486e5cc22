package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/edit"
)

// Refactorer gives an Editor the operations that need symbols.
type Refactorer interface {
	// BeginRefactoring does no I/O.
	BeginRefactoring(ws Workspace, request edit.Request) Refactoring
}

// Refactoring is the state of one request. Its methods are called once each, in
// order, before any file is written.
type Refactoring interface {
	// ExpandEdits returns the request's edits, index for index, in operations that
	// a plan can apply; a rejected one is edit.Malformed. Further edits may follow
	// them, each with an Origin. It fails only when ctx ends.
	ExpandEdits(ctx context.Context) ([]edit.Edit, error)
	// AmendRevisions returns the further edits that the planned files need, such as
	// their imports. Each is an amendment with an Origin.
	AmendRevisions(ctx context.Context, revisions []edit.Revision) ([]edit.Edit, error)
	// ReviewRevisions returns the lines that the receipt adds about the planned
	// files, or an error if they must not be written.
	ReviewRevisions(ctx context.Context, revisions []edit.Revision) (report []string, err error)
}
