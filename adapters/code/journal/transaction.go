package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/parecode/parecode/domain/code/change"
)

// transaction advances an entry through its phases. The caller holds the lock.
type transaction struct {
	*entry
	files *fileSystem
	store *store
	// isRecovery means that an earlier call started the transaction.
	isRecovery bool
}

// executeSteps runs a validated transaction. ctx can cancel it until phaseCommitted.
func (t *transaction) executeSteps(ctx context.Context) error {
	err := t.stageSteps(ctx)
	if err == nil {
		err = t.applySteps((*step).applyStep)
	}
	if err == nil {
		_ = t.cleanUpAndArchive() // The edit is durable; the next call retries the cleanup.
		return nil
	}
	mayHaveChangedFiles := t.phase != phaseStaging
	if rollbackErr := t.rollBack(); rollbackErr != nil && mayHaveChangedFiles {
		return fmt.Errorf("%w %w", err, newRecoveryError(rollbackErr, t.store.getPath(t.fileName)))
	}
	return wrapNoChanges(err)
}

// recoverSteps completes an interrupted transaction if it was committed and every
// remaining step succeeds. Otherwise it rolls the transaction back.
func (t *transaction) recoverSteps() error {
	t.isRecovery = true
	if t.phase == phaseStaging && t.isSingleRename() {
		s := t.Steps[0]
		state, err := s.readFileState(s.path)
		if err != nil {
			return wrapFileError("read", s.path, err)
		}
		if state.matchesAfter {
			t.phase = phaseCommitted
		}
	}
	if t.phase == phaseDone || (t.phase == phaseCommitted && t.applySteps((*step).resumeStep) == nil) {
		return t.cleanUpAndArchive()
	}
	return t.rollBack()
}

// isSingleRename reports whether one rename applies the whole transaction. The
// file's content then implies the phase, so the status line needs no sync.
func (t *transaction) isSingleRename() bool {
	return len(t.Steps) == 1 && t.Steps[0].usesStagedFile() && t.Steps[0].Operation != change.Move
}

// stageSteps writes the entry, the new directories and the staged files before
// any file changes, so that ENOSPC leaves the tree unchanged.
func (t *transaction) stageSteps(ctx context.Context) error {
	if err := t.store.createPending(t.entry); err != nil {
		return err
	}
	for _, directory := range t.CreatedDirectories {
		if err := t.files.Mkdir(string(directory), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return wrapFileError("create", string(directory), err)
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	_ = runConcurrently(t.Steps, func(s *step) error {
		if ctx.Err() == nil {
			if err := s.stageFile(); err != nil {
				cancel(wrapFileError("write", s.path, err))
			}
		}
		return nil
	})
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return t.store.writePhase(t.entry, phaseCommitted, !t.isSingleRename())
}

// applySteps calls apply on each step, syncs the changed directories and writes phaseDone.
func (t *transaction) applySteps(apply func(*step) error) error {
	for _, s := range t.Steps {
		if err := apply(s); err != nil && s.Operation == change.Move {
			return wrapFileError("move", s.path+" to "+s.destination, err)
		} else if err != nil {
			return wrapFileError(string(s.Operation), s.path, err)
		}
	}
	if err := t.syncDirectories(t.collectChangedDirectories()); err != nil {
		return err
	}
	return t.store.writePhase(t.entry, phaseDone, !t.isSingleRename())
}

func (t *transaction) cleanUpAndArchive() error {
	if err := t.removeTemporaryFiles(t.EmptiedDirectories); err != nil {
		return err
	}
	return t.store.archiveEntry(t.entry)
}

func (t *transaction) rollBack() error {
	allRestored := true
	if t.phase != phaseStaging {
		// Recovery handles a partial rollback in every phase but phaseDone, so
		// only that phase must be overwritten before the files are restored.
		wasDone := t.phase == phaseDone
		if err := t.store.writePhase(t.entry, phaseRollingBack, true); err != nil && wasDone {
			return err
		}
		for _, s := range slices.Backward(t.Steps) {
			restored, err := s.rollBackStep()
			if err != nil {
				return wrapFileError("restore", s.path, err)
			}
			allRestored = allRestored && restored
		}
		if err := t.syncDirectories(t.collectChangedDirectories()); err != nil {
			return err
		}
	}
	if err := t.removeTemporaryFiles(t.CreatedDirectories); err != nil {
		return err
	}
	if !allRestored {
		// The entry may contain the only copy of an unrestored file's old content.
		return t.store.archiveEntry(t.entry)
	}
	return t.store.removeFile(t.fileName)
}

// collectChangedDirectories returns the set of directories whose entries the transaction changes.
func (t *transaction) collectChangedDirectories() map[string]bool {
	directories := map[string]bool{}
	for _, s := range t.Steps {
		if s.Operation != change.Modify || !s.inPlace {
			directories[filepath.Dir(s.path)] = true
		}
		if s.Operation == change.Move {
			directories[filepath.Dir(s.destination)] = true
		}
	}
	for _, directory := range t.CreatedDirectories {
		directories[filepath.Dir(string(directory))] = true
	}
	return directories
}

func (t *transaction) syncDirectories(directories map[string]bool) error {
	return runConcurrently(slices.Collect(maps.Keys(directories)), func(directory string) error {
		return wrapFileError("sync", directory, t.files.SyncDirectory(directory))
	})
}

// removeTemporaryFiles durably removes every step's temporary files, and then
// each of removableDirectories that is empty.
func (t *transaction) removeTemporaryFiles(removableDirectories []encodedPath) error {
	changedDirectories := map[string]bool{}
	for _, s := range t.Steps {
		for _, path := range s.listTemporaryPaths() {
			removed, err := t.files.removeIfExists(path)
			if err != nil {
				return wrapFileError("remove", path, err)
			}
			if removed {
				changedDirectories[filepath.Dir(path)] = true
			}
		}
	}
	for _, directory := range slices.Backward(removableDirectories) {
		path := string(directory)
		info, err := t.files.lstatIfExists(path)
		if info != nil && info.IsDir() {
			err = t.files.Remove(path)
			changedDirectories[filepath.Dir(path)] = true
		}
		// Removing a non-empty directory returns fs.ErrExist. Recovery also keeps
		// a directory that it may not remove, instead of blocking every later call.
		isDenied := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY)
		if err != nil && !errors.Is(err, fs.ErrExist) && (!isDenied || !t.isRecovery) {
			return wrapFileError("remove", path, err)
		}
	}
	return t.syncDirectories(changedDirectories)
}
