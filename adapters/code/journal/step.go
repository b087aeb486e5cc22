package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

// step is a transaction's change to one file. A move that also modifies the
// content modifies it first, at Path.
type step struct {
	Operation   change.Operation `json:"op"`
	Path        encodedPath      `json:"path"`
	Destination encodedPath      `json:"to,omitempty"`
	// IsSymlink means that before and after are the target of a symlink.
	IsSymlink bool `json:"link,omitempty"`
	// Metadata is nil for a file that has never existed.
	Metadata *storedMetadata `json:"meta,omitempty"`

	before, after []byte
	// inPlace means that the file is overwritten, not replaced by a rename.
	inPlace bool
	// mayHaveMoved is false if any file at Destination is known to belong to
	// another program.
	mayHaveMoved bool

	// bindPaths sets the remaining fields.
	files             *fileSystem
	path, destination string
	// stagedPath has the new content until it is renamed to path. backupPath has
	// a deleted file, or the old content during a rollback. Both are siblings of path.
	stagedPath, backupPath string
	// crossDeviceName is the base name of the copy made by a cross-device move.
	crossDeviceName string
}

// newStep returns the step for fileChange. destinations are the moves of its transaction.
func newStep(files *fileSystem, fileChange change.Change, destinations map[string]string) (*step, error) {
	s := &step{
		Operation:   fileChange.Operation,
		Path:        encodedPath(fileChange.Path),
		Destination: encodedPath(fileChange.Destination),
		before:      fileChange.Before,
		after:       fileChange.After,
	}
	if s.Operation == change.Modify || s.Operation == change.Create || len(s.before) > 0 {
		return s, nil
	}
	info, err := files.lstatIfExists(fileChange.Path)
	if info != nil && info.Mode()&fs.ModeSymlink != 0 {
		s.IsSymlink = true
		s.before, err = files.readSymlink(fileChange.Path)
		s.after = []byte(change.RetargetSymlink(fileChange.Path, string(s.before), destinations))
	}
	return s, wrapFileError("read", fileChange.Path, err)
}

// newInverse returns the step that undoes s.
func (s *step) newInverse() *step {
	inverse := &step{Operation: s.Operation, Path: s.Path, IsSymlink: s.IsSymlink, Metadata: s.Metadata, before: s.after, after: s.before}
	switch s.Operation {
	case change.Create:
		inverse.Operation = change.Delete
	case change.Delete:
		inverse.Operation = change.Create
	case change.Move:
		inverse.Path = s.Destination
		inverse.Destination = s.Path
	}
	return inverse
}

// bindPaths sets the filesystem and paths of the step at index. Temporary names
// omit the file's own name, which may already have the maximum length.
func (s *step) bindPaths(files *fileSystem, temporaryPrefix string, index int) {
	stem := fmt.Sprintf("%s-%d", temporaryPrefix, index)
	s.files = files
	s.path = string(s.Path)
	s.destination = string(s.Destination)
	s.stagedPath = getSiblingPath(s.path, stem+".new")
	s.backupPath = getSiblingPath(s.path, stem+".old")
	s.crossDeviceName = stem + ".mov"
}

func getSiblingPath(path, baseName string) string { return filepath.Join(filepath.Dir(path), baseName) }

func (s *step) listTemporaryPaths() []string {
	paths := []string{s.stagedPath, s.backupPath}
	if s.Operation == change.Move {
		paths = append(paths, getSiblingPath(s.path, s.crossDeviceName), getSiblingPath(s.destination, s.crossDeviceName))
	}
	return paths
}

// modifiesContent reports whether s changes the content of an existing file.
func (s *step) modifiesContent() bool {
	return s.Operation == change.Modify || (s.Operation == change.Move && !bytes.Equal(s.before, s.after))
}

// usesStagedFile reports whether s renames stagedPath to path.
func (s *step) usesStagedFile() bool {
	return s.Operation == change.Create || (s.modifiesContent() && !s.inPlace)
}

// fileState is the result of comparing a file with a step's before and after.
type fileState struct {
	info                        fs.FileInfo // nil if the file does not exist
	matchesBefore, matchesAfter bool
	// matchesTransaction is true for before, after, or a partial overwrite in place.
	matchesTransaction bool
}

func (s *step) readFileState(path string) (fileState, error) {
	info, err := s.files.lstatIfExists(path)
	var content []byte
	switch {
	case info == nil:
		return fileState{}, err
	case s.IsSymlink && info.Mode()&fs.ModeSymlink != 0:
		content, err = s.files.readSymlink(path)
	case !s.IsSymlink && info.Mode().IsRegular() && info.Size() <= int64(max(len(s.before), len(s.after))):
		content, err = afero.ReadFile(s.files, path)
	default:
		return fileState{info: info}, nil
	}
	if err != nil {
		return fileState{}, err
	}
	state := fileState{info: info, matchesBefore: bytes.Equal(content, s.before), matchesAfter: bytes.Equal(content, s.after)}
	state.matchesTransaction = state.matchesBefore || state.matchesAfter || (s.inPlace && change.IsPartialOverwrite(content, s.before, s.after))
	return state, nil
}

// createTemporaryFile creates a file or symlink. It can return
// commonport.ErrMetadataNotPreserved.
func (s *step) createTemporaryFile(path string, content []byte, metadata *commonport.FileMetadata) error {
	if !s.IsSymlink {
		return s.files.CreateFile(path, content, metadata)
	}
	err := s.files.createSymlink(content, path)
	if err == nil && metadata != nil {
		_ = os.Lchown(path, metadata.Owner.UserID, metadata.Owner.GroupID) // Only root can change the owner.
	}
	return err
}

// writeBestEffortCopy recreates the temporary file at path and ignores rejected
// metadata. It is used where no original file can be overwritten instead.
func (s *step) writeBestEffortCopy(path string, content []byte, metadata *commonport.FileMetadata) error {
	if _, err := s.files.removeIfExists(path); err != nil {
		return err
	}
	if err := s.createTemporaryFile(path, content, metadata); !errors.Is(err, commonport.ErrMetadataNotPreserved) {
		return err
	}
	return nil
}

// stageFile writes the new content to stagedPath. It sets inPlace instead if the
// filesystem rejects that file or its metadata.
func (s *step) stageFile() error {
	if s.Operation == change.Create {
		return s.writeBestEffortCopy(s.stagedPath, s.after, s.Metadata.toFileMetadata())
	}
	if !s.usesStagedFile() {
		return nil
	}
	err := s.createTemporaryFile(s.stagedPath, s.after, s.Metadata.toFileMetadata())
	if !s.IsSymlink && (errors.Is(err, commonport.ErrMetadataNotPreserved) || s.files.IsDeniedOrUnsupported(err)) {
		s.inPlace = true
		_, err = s.files.removeIfExists(s.stagedPath)
	}
	return err
}

// applyStep applies a staged step, after checking again that the file is unmodified.
func (s *step) applyStep() error {
	if s.Operation == change.Create {
		return s.renameNoReplace(s.stagedPath, s.path)
	}
	state, err := s.readFileState(s.path)
	switch {
	case err != nil:
		return err
	case s.inPlace && state.matchesTransaction: // An earlier step may have written it through another hard link.
		err = s.files.OverwriteFile(s.path, s.after, s.Metadata.Mode)
	case !state.matchesBefore || state.info.Mode()&commonport.ChmodBits != s.Metadata.Mode:
		return newModifiedError(s.path)
	case s.Operation == change.Delete:
		err = s.files.Rename(s.path, s.backupPath)
	case s.modifiesContent():
		err = s.files.Rename(s.stagedPath, s.path)
	}
	if err != nil || s.Operation != change.Move {
		return err
	}
	return s.applyMove()
}

// renameNoReplace returns fault.Conflict if to exists.
func (s *step) renameNoReplace(from, to string) error {
	err := s.files.renameNoReplace(from, to)
	if errors.Is(err, fs.ErrExist) {
		return newExistsError(to)
	}
	return err
}

func (s *step) applyMove() error {
	err := s.moveFile(s.path, s.destination)
	s.mayHaveMoved = !errors.Is(err, fault.Conflict)
	return err
}

// moveFile moves a file whose content is s.after to a path that must not exist.
func (s *step) moveFile(from, to string) error {
	if err := s.renameNoReplace(from, to); !errors.Is(err, errCrossDevice) {
		return err
	}
	copyPath := getSiblingPath(to, s.crossDeviceName)
	if err := s.writeBestEffortCopy(copyPath, s.after, s.Metadata.toFileMetadata()); err != nil {
		return err
	}
	if err := s.renameNoReplace(copyPath, to); err != nil {
		return err
	}
	if err := s.files.SyncDirectory(filepath.Dir(to)); err != nil {
		return err
	}
	// The source may have been modified during the copy.
	state, err := s.readFileState(from)
	if err != nil {
		return err
	}
	if !state.matchesAfter {
		return errors.Join(newModifiedError(from), s.files.Remove(to))
	}
	return s.files.Remove(from)
}
