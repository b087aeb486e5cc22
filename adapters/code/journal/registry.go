package journal

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Registry implements codeport.Transactions with one Journal per checkout, so
// that checkouts share no lock and no retention limit.
type Registry struct {
	files *fileSystem
	now   commonport.Clock
	// shared is the journal in the root directory, in which version 0.1 recorded
	// every workspace. Only undos of its entries are added to it.
	shared *Journal
	// journals and directoryLocks are keyed by directory. They make the goroutines
	// of a process wait on one semaphore instead of in one thread each.
	journals       syncMap[*Journal]
	directoryLocks syncMap[*lock]
}

// New returns the journals stored under the absolute dataDirectory. It performs
// no I/O. fsys and disk must both be backed by the OS filesystem, because afero
// has no file locks and no exclusive rename.
func New(fsys afero.Fs, disk Disk, dataDirectory string, now commonport.Clock) *Registry {
	files := &fileSystem{Fs: fsys, Disk: disk}
	files.renameNoReplace = func(from, to string) error { return renameNoReplace(disk, from, to) }
	return &Registry{files: files, now: now, shared: newJournal(files, filepath.Join(dataDirectory, "journal"), firstIDPrefix, now)}
}

// Commit implements codeport.Transactions.
func (r *Registry) Commit(ctx context.Context, workspace string, plan func() ([]change.Change, error)) (change.Record, error) {
	return r.runLocked(ctx, workspace, func(journal *Journal, scope *lockScope) (change.Record, error) {
		return journal.Commit(ctx, workspace, func() ([]change.Change, error) {
			changes, err := plan()
			if err != nil {
				return nil, err
			}
			var paths []string
			for _, fileChange := range changes {
				paths = append(paths, fileChange.Path, cmp.Or(fileChange.Destination, fileChange.Path))
			}
			return changes, scope.includePaths(paths...)
		})
	})
}

// Undo implements codeport.Transactions. It records the undo in the journal that
// contains id.
func (r *Registry) Undo(ctx context.Context, workspace, id string, checkAccess func(path string) error) (change.Record, error) {
	return r.runLocked(ctx, workspace, func(own *Journal, scope *lockScope) (change.Record, error) {
		return r.findUndoJournal(own, workspace, id).Undo(ctx, workspace, id, func(path string) error {
			if err := checkAccess(path); err != nil {
				return err
			}
			return scope.includePaths(path)
		})
	})
}

// findUndoJournal returns the journal that contains id. If none does, it returns
// the one that can best explain that.
func (r *Registry) findUndoJournal(own *Journal, workspace, id string) *Journal {
	id = change.NormalizeID(id)
	journals, _ := r.listJournals() // runLocked has reported any error.
	candidates := r.selectEnclosingJournals(journals, workspace)
	if id != change.LastID {
		candidates = slices.DeleteFunc(slices.Concat(candidates, journals), func(journal *Journal) bool {
			return journal.store.idPrefix != strings.TrimRight(id, "0123456789")
		})
	}
	fallback := own
	for _, journal := range slices.Backward(candidates) {
		if index, _ := journal.store.loadIndex(); index.nextNumber > 1 {
			fallback = journal
		}
	}
	if i := slices.IndexFunc(candidates, func(journal *Journal) bool { return journal.hasUndoTarget(workspace, id) }); i >= 0 {
		return candidates[i]
	}
	return fallback
}

// runLocked calls run with the journal of workspace, while it holds the locks of
// the checkouts in a lockScope. If run extends the scope, runLocked releases the
// locks and starts again, because locking in any but sorted order could deadlock.
func (r *Registry) runLocked(ctx context.Context, workspace string, run func(*Journal, *lockScope) (change.Record, error)) (change.Record, error) {
	scope := newLockScope(r.files, workspace)
	attempt := func() (change.Record, error) {
		release, err := r.lockCheckouts(ctx, scope)
		if err != nil {
			return change.Record{}, wrapNoChanges(err)
		}
		defer release()
		own, err := r.findOrCreateJournal(scope.checkouts[0].root)
		if err != nil {
			return change.Record{}, wrapNoChanges(err)
		}
		if err := r.recoverOtherJournals(ctx, workspace, own); err != nil {
			return change.Record{}, err
		}
		return run(own, scope)
	}
	for {
		if record, err := attempt(); !errors.Is(err, errScopeExtended) {
			return record, err
		}
	}
}

// recoverOtherJournals recovers the transactions that affect workspace but belong
// to a journal other than own.
func (r *Registry) recoverOtherJournals(ctx context.Context, workspace string, own *Journal) error {
	journals, err := r.listJournals()
	if err != nil {
		return wrapNoChanges(err)
	}
	for _, journal := range journals {
		if journal == own {
			continue
		}
		if !journal.hasWorkFor(workspace) {
			journal.recoverIfAbandoned(ctx, workspace)
			continue
		}
		release, err := journal.lockAndRecover(ctx, workspace)
		if err != nil {
			return err
		}
		release()
	}
	return nil
}

// ListHistory implements codeport.Transactions.
func (r *Registry) ListHistory(ctx context.Context, workspace string, maxCount int) ([]change.Record, error) {
	if err := r.Recover(ctx, workspace); err != nil {
		return nil, err
	}
	journals, err := r.listJournals()
	var records []change.Record
	for _, journal := range r.selectEnclosingJournals(journals, workspace) {
		journalRecords, listErr := change.History(journal.store.iterateHistory).ListRecords(workspace, maxCount-len(records))
		records = append(records, journalRecords...)
		err = cmp.Or(err, listErr)
		if len(records) >= maxCount {
			break
		}
	}
	return records, err
}

// Recover implements codeport.Recoverer. It waits only for a running transaction
// that affects workspace.
func (r *Registry) Recover(ctx context.Context, workspace string) error {
	journals, err := r.listJournals()
	for _, journal := range journals {
		if journal.hasWorkFor(workspace) {
			err = cmp.Or(err, r.recoverLocked(ctx, workspace, journal))
		} else {
			journal.recoverIfAbandoned(ctx, workspace)
		}
	}
	if workspace == "" {
		r.removeExpiredJournals()
	}
	return err
}

func (r *Registry) recoverLocked(ctx context.Context, workspace string, journal *Journal) error {
	release, err := r.lockCheckouts(ctx, newLockScope(r.files, workspace))
	if err != nil {
		return err
	}
	defer release()
	return journal.Recover(ctx, workspace)
}

// NeedsRecovery implements codeport.Recoverer.
func (r *Registry) NeedsRecovery(ctx context.Context) (bool, error) {
	journals, err := r.listJournals()
	for _, journal := range journals {
		if journal.store.hasPending() && journal.lock.isHeld() {
			continue // The transaction is running.
		}
		if needsRecovery, err := journal.NeedsRecovery(ctx); needsRecovery || err != nil {
			return needsRecovery, err
		}
	}
	return false, err
}

// hasUndoTarget reports whether j has a record for id, or may have one that is
// unreadable. It does not quarantine that record, which is left to Undo.
func (j *Journal) hasUndoTarget(workspace, id string) bool {
	history := j.store.readHistory(j.store.wrapReadError)
	_, err := history.FindUndoTarget(workspace, id)
	return !errors.Is(err, fault.NotFound)
}

// hasWorkFor reports, without locking, whether j has a running, interrupted or
// deferred transaction that a call in workspace must wait for.
func (j *Journal) hasWorkFor(workspace string) bool {
	if workspace == "" {
		return false
	}
	if j.store.hasPending() && j.isPendingRelevant(workspace) {
		return true
	}
	entries, _ := j.store.listDeferredEntries()
	return slices.ContainsFunc(entries, func(deferred deferredEntry) bool { return j.shouldRetry(deferred, workspace) })
}

// isPendingRelevant reports whether a call in workspace must recover or wait for
// the pending transaction of j.
func (j *Journal) isPendingRelevant(workspace string) bool {
	callerCheckout := findCheckout(j.files, workspace)
	isRunning := j.lock.isHeld()
	pending, err := j.store.readSummary(pendingFile)
	if err != nil {
		// The entry is still being written, or it is damaged and its paths are unknown.
		return !isRunning && (j.checkoutKey == "" || j.checkoutKey == hashCheckout(callerCheckout.root))
	}
	if owner := findCheckout(j.files, string(pending.Workspace)); isRunning && owner.isGit && owner != callerCheckout {
		return false // A worktree does not delay the checkout whose directory contains it.
	}
	return pending.affectsPath(workspace)
}

// recoverIfAbandoned recovers or defers the pending transaction of j if its
// process has exited. A call that the transaction affects reports any error.
func (j *Journal) recoverIfAbandoned(ctx context.Context, workspace string) {
	if j.store.hasPending() && !j.lock.isHeld() {
		_ = j.Recover(ctx, workspace)
	}
}

// syncMap is a map from strings that is safe for concurrent use.
type syncMap[Value any] struct{ values sync.Map }

// loadOrStore returns the value of key, which it first sets to value if it is unset.
func (m *syncMap[Value]) loadOrStore(key string, value Value) Value {
	actual, _ := m.values.LoadOrStore(key, value)
	return actual.(Value)
}
