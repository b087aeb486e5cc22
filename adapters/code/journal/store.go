package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

const (
	// pendingFile is the entry of the running transaction. When that ends, the
	// file is removed or renamed to the transaction's ID.
	pendingFile = "pending"

	privateMode = fs.FileMode(0o600)
)

// store reads and writes the files of the journal directory.
type store struct {
	files     *fileSystem
	directory string
	// idPrefix is the letters that start each ID.
	idPrefix string
	limits   retentionLimits
}

func (s *store) getPath(fileName string) string { return filepath.Join(s.directory, fileName) }

func (s *store) createDirectory() error {
	if !filepath.IsAbs(s.directory) {
		return fault.Unavailable.Errorf("The undo journal needs a home directory. Set HOME, then retry.")
	}
	if info, err := s.files.Stat(s.directory); err == nil && info.IsDir() {
		return nil
	}
	err := s.files.MkdirAll(s.directory, 0o700)
	if err == nil {
		err = s.files.SyncDirectory(filepath.Dir(s.directory))
	}
	return s.wrapWriteError(err)
}

func (s *store) wrapWriteError(err error) error {
	return wrapFileError("write the undo journal in", s.directory, err)
}

// hasPending makes one stat call. It returns false for an inaccessible journal,
// in which no transaction could have started.
func (s *store) hasPending() bool {
	if !filepath.IsAbs(s.directory) {
		return false
	}
	_, err := s.files.Stat(s.getPath(pendingFile))
	return !s.files.IsNotExist(err) && !errors.Is(err, fs.ErrPermission)
}

// createPending durably writes e to pendingFile, in phaseStaging.
func (s *store) createPending(e *entry) error {
	e.fileName = pendingFile
	e.phase = phaseStaging
	return s.wrapWriteError(s.files.withOpenFile(s.getPath(e.fileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateMode, func(file afero.File) error {
		if err := e.encode(file); err != nil {
			return err
		}
		return runConcurrently([]func() error{file.Sync, s.syncDirectory}, func(sync func() error) error { return sync() })
	}))
}

func (s *store) syncDirectory() error { return s.files.SyncDirectory(s.directory) }

// writePhase sets the phase of e and overwrites its status line.
func (s *store) writePhase(e *entry, newPhase phase, shouldSync bool) error {
	e.phase = newPhase
	return s.wrapWriteError(s.files.withOpenFile(s.getPath(e.fileName), os.O_WRONLY, 0, func(file afero.File) error {
		if _, err := file.WriteAt(e.encodeStatus(), int64(len(header))); err != nil || !shouldSync {
			return err
		}
		return file.Sync()
	}))
}

// removeFile durably removes fileName if it exists.
func (s *store) removeFile(fileName string) error {
	removed, err := s.files.removeIfExists(s.getPath(fileName))
	if removed {
		err = s.files.SyncDirectory(filepath.Dir(s.getPath(fileName)))
	}
	return s.wrapWriteError(err)
}

// loadPending returns a nil entry if there is nothing to recover.
func (s *store) loadPending() (*entry, error) {
	e := &entry{fileName: pendingFile}
	err := s.decodeFile(pendingFile, e.decode)
	switch {
	case err == nil:
		return e, nil
	case s.files.IsNotExist(err):
		return nil, nil
	case errors.Is(err, errDamaged) && (e.phase == phaseStaging || s.isPendingTruncated()):
		// The process crashed before it changed any file.
		return nil, s.removeFile(pendingFile)
	}
	return nil, s.wrapReadError(pendingFile, err)
}

// isPendingTruncated reports whether pendingFile ends before its status line.
func (s *store) isPendingTruncated() bool {
	info, err := s.files.Stat(s.getPath(pendingFile))
	return err == nil && info.Size() <= int64(len(header))
}

func (s *store) loadEntry(fileName string) (*entry, error) {
	e := &entry{fileName: fileName}
	err := s.decodeFile(fileName, e.decode)
	return e, s.quarantineIfDamaged(fileName, s.wrapReadError(fileName, err))
}

func (s *store) readSummary(fileName string) (*entry, error) {
	e := &entry{fileName: fileName}
	return e, s.decodeFile(fileName, func(reader *bufio.Reader) error {
		_, err := e.decodeSummary(reader)
		return err
	})
}

// iterateHistory is a change.History that quarantines damaged entries.
func (s *store) iterateHistory(yield func(change.Record, error) bool) {
	s.readHistory(func(id string, err error) error { return s.quarantineIfDamaged(id, s.wrapReadError(id, err)) })(yield)
}

// readHistory returns the archived entries. It passes the error from reading each,
// which may be nil, through handleError.
func (s *store) readHistory(handleError func(id string, err error) error) change.History {
	return func(yield func(change.Record, error) bool) {
		index, err := s.loadIndex()
		if err != nil {
			yield(change.Record{}, err)
			return
		}
		for number := index.nextNumber - 1; number >= index.firstNumber; number-- {
			e, err := s.readSummary(s.formatID(number))
			if s.files.IsNotExist(err) || (err == nil && e.phase == phaseRollingBack) {
				continue
			}
			e.ID = s.formatID(number)
			if !yield(e.toRecord(), handleError(e.ID, err)) {
				return
			}
		}
	}
}

func (s *store) decodeFile(fileName string, decode func(*bufio.Reader) error) error {
	return s.files.withOpenFile(s.getPath(fileName), os.O_RDONLY, 0, func(file afero.File) error { return decode(bufio.NewReader(file)) })
}

// wrapReadError converts an error from reading fileName to a fault. It returns nil for nil.
func (s *store) wrapReadError(fileName string, err error) error {
	switch {
	case errors.Is(err, errNewerFormat):
		return fault.Unavailable.Errorf("%s was written by a newer parecode. Upgrade this one.", s.getPath(fileName))
	case errors.Is(err, errDamaged) && (fileName == pendingFile || filepath.Dir(fileName) == deferredDirectory):
		return fault.Unavailable.Errorf("The journal entry of an interrupted edit is %w, so that edit may have changed only some of its files. Check them, and remove any named %s*.", err, temporaryNamePrefix)
	case errors.Is(err, errDamaged):
		return fault.Unavailable.Errorf("The journal entry %s is %w, so that edit cannot be undone.", fileName, err)
	}
	return wrapFileError("read", s.getPath(fileName), err)
}

// quarantineIfDamaged renames fileName if err is errDamaged, so that the entry is
// reported once, blocks no later call and keeps its content. It returns or wraps err.
func (s *store) quarantineIfDamaged(fileName string, err error) error {
	if !errors.Is(err, errDamaged) {
		return err
	}
	quarantinePath := s.getPath(filepath.Base(fileName) + newTemporaryPrefix() + ".damaged")
	if err := s.files.Rename(s.getPath(fileName), quarantinePath); err != nil {
		return wrapFileError("quarantine the damaged journal entry", s.getPath(fileName), err)
	}
	return fmt.Errorf("%w It was renamed to %s, and later calls skip it.", err, quarantinePath)
}
