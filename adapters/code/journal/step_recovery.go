package journal

import (
	"errors"
	"os"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

// This file completes or rolls back a step that was interrupted at any point.
// Both operations are idempotent, and both read the current state of the files,
// because another program may have modified them after the interruption.

// resumeStep completes a step. It fails if the step was not applied and its file
// has been modified. A file modified after the step was applied is left unchanged.
func (s *step) resumeStep() error {
	if moved, err := s.reconcileMove(); moved || err != nil {
		return err
	}
	state, err := s.readFileState(s.path)
	if err != nil {
		return err
	}
	switch {
	case s.Operation == change.Delete:
		if backup, err := s.files.lstatIfExists(s.backupPath); backup != nil || state.info == nil || err != nil {
			return err
		}
	case s.Operation == change.Move && state.matchesAfter && !s.inPlace:
		return s.applyMove()
	case s.usesStagedFile() && !state.matchesAfter:
		staged, err := s.readFileState(s.stagedPath)
		if err != nil {
			return err
		}
		isInitialState := state.matchesBefore
		if s.Operation == change.Create {
			isInitialState = state.info == nil
		}
		if staged.info == nil && !isInitialState && s.Operation != change.Move {
			return nil // The step was applied, and the file was modified afterwards.
		}
		if !staged.matchesAfter {
			return newModifiedError(s.stagedPath)
		}
	case s.Operation != change.Move && (!s.inPlace || !state.matchesTransaction):
		return nil
	}
	return s.applyStep()
}

// reconcileMove reports whether the file has moved to s.destination. If it exists
// at both paths, reconcileMove removes s.destination and returns false.
func (s *step) reconcileMove() (moved bool, err error) {
	if !s.mayHaveMoved {
		return false, nil
	}
	source, err := s.readFileState(s.path)
	if err != nil {
		return false, err
	}
	destination, err := s.readFileState(s.destination)
	if err != nil {
		return false, err
	}
	if source.matchesAfter && destination.matchesAfter {
		return false, s.files.Remove(s.destination)
	}
	return destination.matchesAfter || (destination.info != nil && source.info == nil), nil
}

// rollBackStep reverts the applied part of a step. restored is false if s.path is
// not in its initial state because another program modified it.
func (s *step) rollBackStep() (restored bool, err error) {
	switch s.Operation {
	case change.Delete:
		err = s.rollBackDelete()
	case change.Move:
		err = s.rollBackMove()
	}
	if err != nil && !errors.Is(err, fault.Conflict) {
		return false, err
	}
	state, err := s.readFileState(s.path)
	if err != nil {
		return false, err
	}
	if s.inPlace && state.matchesTransaction {
		if state.matchesBefore && state.info.Mode()&commonport.SetIDBits == s.Metadata.Mode&commonport.SetIDBits {
			return true, nil
		}
		return true, s.files.OverwriteFile(s.path, s.before, s.Metadata.Mode)
	}
	if s.usesStagedFile() && state.matchesAfter {
		return s.rollBackStagedFile(state)
	}
	if s.Operation == change.Create {
		return state.info == nil, nil
	}
	return state.matchesBefore, nil
}

func (s *step) rollBackDelete() error {
	if backup, err := s.files.lstatIfExists(s.backupPath); backup == nil {
		return err
	}
	return s.renameNoReplace(s.backupPath, s.path)
}

func (s *step) rollBackMove() error {
	if moved, err := s.reconcileMove(); !moved {
		return err
	}
	if state, err := s.readFileState(s.destination); !state.matchesAfter {
		return err
	}
	return s.moveFile(s.destination, s.path)
}

// rollBackStagedFile reverts the rename of the staged file. state describes
// s.path, whose content must equal s.after.
func (s *step) rollBackStagedFile(state fileState) (restored bool, err error) {
	staged, err := s.files.lstatIfExists(s.stagedPath)
	if err != nil {
		return false, err
	}
	if staged != nil && !os.SameFile(staged, state.info) {
		return false, nil // The rename did not happen: another program made the same change.
	}
	if s.Operation == change.Create {
		return true, s.files.Remove(s.path)
	}
	metadata, _, err := s.files.ReadMetadata(s.path, state.info)
	if err != nil {
		return false, err
	}
	if err := s.writeBestEffortCopy(s.backupPath, s.before, &metadata); err != nil {
		return false, err
	}
	if state, err := s.readFileState(s.path); !state.matchesAfter {
		return false, err
	}
	return true, s.files.Rename(s.backupPath, s.path)
}
