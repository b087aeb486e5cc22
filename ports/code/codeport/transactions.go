package codeport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/code/change"
)

// Transactions changes sets of files atomically and records how to undo each
// change. The transactions of one checkout are serialized across goroutines,
// processes and home directories.
type Transactions interface {
	// Commit acquires the lock, runs recovery and then calls plan, so plan
	// reads the result of every earlier transaction. It returns plan's error
	// unwrapped, and a zero Record if plan returns no changes. It returns
	// fault.Conflict if a file differs from its Before or a new path exists.
	// After any error the files are unchanged, unless the rollback also failed:
	// the error then says so, and the next call runs recovery. If a change is in
	// another checkout, Commit locks that too and calls plan again. A moved
	// relative symlink is rewritten to keep its target.
	Commit(ctx context.Context, workspace string, plan func() ([]change.Change, error)) (change.Record, error)
	// Undo reverts transaction id, which may be change.LastID, as a new
	// transaction. It returns checkAccess's error if that rejects a path,
	// fault.NotFound for an unknown id, and fault.Conflict with the paths of
	// any files modified after the transaction.
	Undo(ctx context.Context, workspace, id string, checkAccess func(path string) error) (change.Record, error)
	// ListHistory returns at most maxCount of a workspace's transactions, newest first.
	// If some are unreadable, it returns the others together with an error.
	ListHistory(ctx context.Context, workspace string, maxCount int) ([]change.Record, error)
	Recoverer
}

// Recoverer handles the transactions that a crash interrupted.
type Recoverer interface {
	// Recover completes or rolls back an interrupted transaction. A deferred
	// recovery fails only the calls, here and in Transactions, whose workspace
	// contains its files. Recover runs before every tool call, so with nothing
	// to recover it is cheap and writes nothing.
	Recover(ctx context.Context, workspace string) error
	// NeedsRecovery reports whether Recover has work to do in any workspace.
	// It modifies no file.
	NeedsRecovery(ctx context.Context) (bool, error)
}

// HistoryExpirer deletes undo history.
type HistoryExpirer interface {
	// ExpireHistory deletes the records and file copies of every workspace's
	// finished transactions before cutoff, and returns their count. Their IDs are
	// not used again.
	ExpireHistory(ctx context.Context, cutoff time.Time) (removedCount int, err error)
}
