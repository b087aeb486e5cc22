package journal

import (
	"path/filepath"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

// validateSteps checks every step against the filesystem without modifying it.
// It sets each step's metadata and write method, and t.CreatedDirectories.
func (t *transaction) validateSteps() error {
	var modifiedPaths, existingPaths []string
	visitedDirectories := map[string]bool{}
	for _, s := range t.Steps {
		newPath := s.destination
		if s.Operation == change.Create {
			newPath = s.path
		} else if isUnmodified, err := s.inspectFile(); err != nil {
			return wrapFileError("read", s.path, err)
		} else if !isUnmodified {
			modifiedPaths = append(modifiedPaths, s.path)
		}
		if newPath == "" {
			continue
		}
		info, err := t.files.lstatIfExists(newPath)
		if err == nil {
			err = t.planDirectory(filepath.Dir(newPath), visitedDirectories)
		}
		if err != nil {
			return wrapFileError("create", newPath, err)
		}
		if info != nil {
			existingPaths = append(existingPaths, newPath)
		}
	}
	switch {
	case t.Undoes != "" && len(modifiedPaths)+len(existingPaths) > 0:
		return fault.Conflict.Errorf("Cannot undo %s; changed since: %s. Revert those changes first, or edit the files instead.", t.Undoes, formatPaths(append(modifiedPaths, existingPaths...)))
	case len(modifiedPaths) > 0:
		return newModifiedError(modifiedPaths...)
	case len(existingPaths) > 0:
		return newExistsError(existingPaths...)
	}
	return nil
}

// inspectFile reports whether the file's content equals s.before. If so, it sets
// s.Metadata and s.inPlace.
func (s *step) inspectFile() (isUnmodified bool, err error) {
	state, err := s.readFileState(s.path)
	if !state.matchesBefore {
		return false, err
	}
	if err := change.CheckWritable(s.path, state.info.Mode()); err != nil && !s.IsSymlink {
		return false, err
	}
	metadata, isReplaceable, err := s.files.ReadMetadata(s.path, state.info)
	s.Metadata = newStoredMetadata(metadata)
	s.inPlace = s.modifiesContent() && !isReplaceable && !s.IsSymlink
	return true, err
}

// planDirectory adds directory and its ancestors to t.CreatedDirectories if they are missing.
func (t *transaction) planDirectory(directory string, visited map[string]bool) error {
	if visited[directory] {
		return nil
	}
	visited[directory] = true
	info, err := t.files.Stat(directory)
	if t.files.IsNotExist(err) {
		err = t.planDirectory(filepath.Dir(directory), visited)
		t.CreatedDirectories = append(t.CreatedDirectories, encodedPath(directory))
	} else if err == nil && !info.IsDir() {
		return fault.Conflict.Errorf("%s is a file, not a directory. Choose another path.", directory)
	}
	return err
}
