// Package journal changes sets of files atomically, using a write-ahead log
// that also serves as the undo history.
//
// A transaction is a list of steps, one per file. Its entry, which includes the
// old content, is synced before any file changes, so after a crash the next lock
// holder can complete it or roll it back.
package journal

import (
	"context"
	"path/filepath"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Journal is the transactions recorded in one directory. Its methods are those
// of codeport.Transactions, which Registry routes to it.
type Journal struct {
	files *fileSystem
	store *store
	lock  *lock
	now   commonport.Clock
	// checkoutKey is empty for the journal that all checkouts shared.
	checkoutKey string
}

func newJournal(files *fileSystem, directory, idPrefix string, now commonport.Clock) *Journal {
	return &Journal{
		files: files,
		store: &store{files: files, directory: directory, idPrefix: idPrefix, limits: defaultLimits},
		lock:  newLock(filepath.Join(directory, "lock"), exclusiveLock),
		now:   now,
	}
}

// Commit implements codeport.Transactions.
func (j *Journal) Commit(ctx context.Context, workspace string, plan func() ([]change.Change, error)) (change.Record, error) {
	release, err := j.lockAndRecover(ctx, workspace)
	if err != nil {
		return change.Record{}, err
	}
	defer release()
	changes, err := plan()
	if err != nil || len(changes) == 0 {
		return change.Record{}, err
	}
	e := &entry{Workspace: encodedPath(workspace)}
	destinations := change.MapDestinations(changes)
	for _, fileChange := range changes {
		s, err := newStep(j.files, fileChange, destinations)
		if err != nil {
			return change.Record{}, wrapNoChanges(err)
		}
		e.Steps = append(e.Steps, s)
	}
	return j.runTransaction(ctx, e)
}

// Undo implements codeport.Transactions.
func (j *Journal) Undo(ctx context.Context, workspace, id string, checkAccess func(path string) error) (change.Record, error) {
	release, err := j.lockAndRecover(ctx, workspace)
	if err != nil {
		return change.Record{}, err
	}
	defer release()
	e, err := j.planUndo(workspace, id, checkAccess)
	if err != nil {
		return change.Record{}, wrapNoChanges(err)
	}
	return j.runTransaction(ctx, e)
}

func (j *Journal) planUndo(workspace, id string, checkAccess func(path string) error) (*entry, error) {
	target, err := change.History(j.store.iterateHistory).FindUndoTarget(workspace, id)
	if err != nil {
		return nil, err
	}
	for _, path := range target.Paths {
		if err := checkAccess(path); err != nil {
			return nil, err
		}
	}
	original, err := j.store.loadEntry(target.ID)
	if err != nil {
		return nil, err
	}
	e := &entry{
		Workspace: encodedPath(workspace), Undoes: target.ID,
		EmptiedDirectories: original.CreatedDirectories,
	}
	for _, s := range original.Steps {
		e.Steps = append(e.Steps, s.newInverse())
	}
	return e, nil
}

// ListHistory implements codeport.Transactions.
func (j *Journal) ListHistory(ctx context.Context, workspace string, maxCount int) ([]change.Record, error) {
	if err := j.Recover(ctx, workspace); err != nil {
		return nil, err
	}
	return change.History(j.store.iterateHistory).ListRecords(workspace, maxCount)
}

// lockAndRecover acquires the lock and recovers interrupted transactions.
func (j *Journal) lockAndRecover(ctx context.Context, workspace string) (release func(), err error) {
	if err := j.store.createDirectory(); err != nil {
		return nil, wrapNoChanges(err)
	}
	if release, err = j.lock.acquire(ctx); err != nil {
		return nil, wrapNoChanges(err)
	}
	// Recover does not quarantine a damaged pending entry, because a search only
	// logs the error. The next edit must report it.
	err = j.recoverPending(workspace)
	err = j.store.quarantineIfDamaged(pendingFile, err)
	if err == nil {
		err = j.recoverDeferred(workspace)
	}
	if err != nil {
		release()
		return nil, wrapBlockedCall(err)
	}
	return release, nil
}

// runTransaction fills in the summary of e, then validates and executes it.
func (j *Journal) runTransaction(ctx context.Context, e *entry) (change.Record, error) {
	for _, s := range e.Steps {
		e.Paths = append(e.Paths, s.Path)
		if s.Operation == change.Move {
			e.Paths = append(e.Paths, s.Destination)
		}
	}
	// A path outside the workspace may belong to another workspace's deferred entry.
	if err := j.recoverDeferred(e.toRecord().Paths...); err != nil {
		return change.Record{}, wrapBlockedCall(err)
	}
	id, err := j.store.getNextID()
	if err != nil {
		return change.Record{}, wrapNoChanges(err)
	}
	e.ID = id
	e.Time = j.now()
	e.TemporaryPrefix = newTemporaryPrefix()
	e.WorkspaceInode = j.readInode(string(e.Workspace))
	t := j.newTransaction(e)
	if err := t.validateSteps(); err != nil {
		return change.Record{}, wrapNoChanges(err)
	}
	if err := t.executeSteps(ctx); err != nil {
		return change.Record{}, err
	}
	return e.toRecord(), nil
}

func (j *Journal) newTransaction(e *entry) *transaction {
	for i, s := range e.Steps {
		s.bindPaths(j.files, e.TemporaryPrefix, i)
	}
	return &transaction{entry: e, files: j.files, store: j.store}
}
