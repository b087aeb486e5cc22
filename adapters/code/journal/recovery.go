package journal

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/parecode/parecode/domain/code/workspace"
)

// This file recovers interrupted transactions. If recovery fails or the workspace
// is missing, the entry is deferred, and then blocks only the calls that it affects.

// Recover implements codeport.Recoverer. It waits for a running transaction, so
// that the caller never reads a partially changed tree.
func (j *Journal) Recover(ctx context.Context, workspace string) error {
	if !j.store.hasPending() {
		entries, err := j.store.listDeferredEntries()
		if !slices.ContainsFunc(entries, func(deferred deferredEntry) bool { return j.shouldRetry(deferred, workspace) }) {
			return err
		}
	}
	release, err := j.lock.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := j.recoverPending(workspace); err != nil {
		return err
	}
	return j.recoverDeferred(workspace)
}

// NeedsRecovery implements codeport.Recoverer.
func (j *Journal) NeedsRecovery(ctx context.Context) (bool, error) {
	if j.store.hasPending() { // The transaction may still be running.
		release, err := j.lock.acquire(ctx)
		if err != nil {
			return false, err
		}
		defer release()
	}
	entries, err := j.store.listDeferredEntries()
	hasWorkspace := func(deferred deferredEntry) bool { return !j.isWorkspaceMissing(deferred.summary) }
	return j.store.hasPending() || slices.ContainsFunc(entries, hasWorkspace), err
}

// recoverPending recovers or defers the pending entry, so that the next
// transaction can create pendingFile.
func (j *Journal) recoverPending(callerWorkspace string) error {
	e, err := j.store.loadPending()
	if e == nil {
		return err
	}
	if j.isWorkspaceMissing(e.summary) {
		return j.store.deferRecovery(e, workspaceMissing, j.now())
	}
	if err = j.newTransaction(e).recoverSteps(); err == nil {
		return nil
	}
	if e.affectsPath(callerWorkspace) || j.store.deferRecovery(e, recoveryFailed, j.now()) != nil {
		return newRecoveryError(err, j.store.getPath(e.fileName))
	}
	return nil
}

// recoverDeferred retries the deferred entries that affect any of paths, which
// are directories or files. It also removes expired entries.
func (j *Journal) recoverDeferred(paths ...string) error {
	entries, err := j.store.listDeferredEntries()
	for _, deferred := range entries {
		if deferred.reason == recoveryFailed && j.isWorkspaceMissing(deferred.summary) {
			err = errors.Join(err, j.store.deferRecovery(deferred.entry, workspaceMissing, j.now()))
		}
		pathIndex := slices.IndexFunc(paths, func(path string) bool { return j.shouldRetry(deferred, path) })
		if deferred.reason == workspaceMissing && j.now().Sub(deferred.deferredAt) > j.store.limits.maxAge {
			err = errors.Join(err, j.store.removeFile(deferred.fileName))
		} else if pathIndex >= 0 {
			err = errors.Join(err, j.retryRecovery(deferred, paths[pathIndex]))
		}
	}
	return err
}

// shouldRetry reports whether a call on path must retry deferred. A moved workspace
// keeps its inode, but a new directory may reuse it, which retryRecovery rules out.
func (j *Journal) shouldRetry(deferred deferredEntry, path string) bool {
	if deferred.affectsPath(path) {
		return true
	}
	return deferred.WorkspaceInode == j.readInode(path) && j.isWorkspaceMissing(deferred.summary)
}

func (j *Journal) retryRecovery(deferred deferredEntry, callerPath string) error {
	e, err := j.store.loadEntry(deferred.fileName)
	if err != nil {
		return err
	}
	switch {
	case j.isWorkspaceMissing(e.summary):
		e.relocatePaths(callerPath)
		// Only the temporary files distinguish the moved workspace from another clone.
		if !j.newTransaction(e).hasTemporaryFiles() {
			return nil
		}
	case deferred.reason == workspaceMissing && !j.newTransaction(e).hasFileOlderThan(deferred.deferredAt):
		return j.store.removeFile(e.fileName) // A different tree now has the workspace's path.
	}
	if err := j.newTransaction(e).recoverSteps(); err != nil {
		return newRecoveryError(err, j.store.getPath(e.fileName))
	}
	// A power failure must not restore the entry after later edits of its files.
	return j.store.syncDeferredDirectory()
}

// isWorkspaceMissing reports whether the workspace was deleted, moved or
// unmounted, and contained all of the transaction's files.
func (j *Journal) isWorkspaceMissing(s summary) bool {
	if _, err := j.files.Stat(string(s.Workspace)); !j.files.IsNotExist(err) {
		return false
	}
	return !slices.ContainsFunc(s.Paths, func(path encodedPath) bool { return !path.isUnder(string(s.Workspace)) })
}

// readInode returns 0 if stat fails.
func (j *Journal) readInode(path string) uint64 {
	info, err := j.files.Stat(path)
	if err != nil {
		return 0
	}
	return getInode(info)
}

// isUnder reports whether p is root or a descendant of root.
func (p encodedPath) isUnder(root string) bool {
	_, ok := workspace.MakeRelative(root, string(p))
	return ok
}

// affectsPath reports whether root is the transaction's workspace, one of its
// files, or an ancestor of one.
func (s summary) affectsPath(root string) bool {
	return string(s.Workspace) == root || slices.ContainsFunc(s.Paths, func(path encodedPath) bool { return path.isUnder(root) })
}

// relocatePaths rebases the paths of e's intent from e.Workspace to newWorkspace.
func (e *entry) relocatePaths(newWorkspace string) {
	relocatePath := func(path *encodedPath) {
		if relativePath, ok := workspace.MakeRelative(string(e.Workspace), string(*path)); ok {
			*path = encodedPath(filepath.Join(newWorkspace, relativePath))
		}
	}
	for _, s := range e.Steps {
		relocatePath(&s.Path)
		relocatePath(&s.Destination)
	}
	for _, directories := range [][]encodedPath{e.CreatedDirectories, e.EmptiedDirectories} {
		for i := range directories {
			relocatePath(&directories[i])
		}
	}
}

func (t *transaction) hasTemporaryFiles() bool {
	return slices.ContainsFunc(t.Steps, func(s *step) bool {
		return t.hasMatchingFile(s.listTemporaryPaths(), func(fs.FileInfo) bool { return true })
	})
}

// hasFileOlderThan reports whether any of the transaction's files was last modified before cutoff.
func (t *transaction) hasFileOlderThan(cutoff time.Time) bool {
	return slices.ContainsFunc(t.Steps, func(s *step) bool {
		paths := append(s.listTemporaryPaths(), s.path, s.destination)
		return t.hasMatchingFile(paths, func(info fs.FileInfo) bool { return info.ModTime().Before(cutoff) })
	})
}

func (t *transaction) hasMatchingFile(paths []string, matches func(fs.FileInfo) bool) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		info, _ := t.files.lstatIfExists(path)
		return info != nil && matches(info)
	})
}
