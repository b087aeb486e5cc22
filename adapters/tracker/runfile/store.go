// Package runfile stores each run as a JSON file in the checkout's .parsemend
// directory.
package runfile

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/common/commonport"
)

const formatVersion = 1

type record struct {
	Version int `json:"version"`
	fix.Run
}

// Store is a trackerport.Runs.
type Store struct{ Files commonport.Files }

// EnsureDirectory implements trackerport.RunStore. It writes a .gitignore into the
// directory, which hides it from `git status` without changing the user's ignore
// rules.
func (s Store) EnsureDirectory(checkout string) error {
	directory, err := s.resolvePath(checkout, fix.RunDirectory)
	if err != nil {
		return err
	}
	if names, _ := s.Files.ListDirectory(directory); slices.Contains(names, ".gitignore") {
		return nil
	}
	return s.writeFile(filepath.Join(directory, ".gitignore"), []byte("*\n"))
}

// AddRun implements trackerport.Runs.
func (s Store) AddRun(checkout string, run fix.Run) (string, error) {
	// The timestamp orders the file names. The random suffix avoids collisions
	// between processes.
	run.ID = strings.Replace(run.Time.UTC().Format("20060102-150405.000-"), ".", "", 1) + strings.ToLower(rand.Text()[:4])
	data, err := json.MarshalIndent(record{formatVersion, run}, "", "  ")
	if err != nil {
		return "", err
	}
	if len(data) >= text.MaxBytes {
		return "", fault.TooLarge.Errorf("The run exceeds %d MiB, so it was not recorded. Commit or stash what is not part of the fix.", text.MaxBytes>>20)
	}
	if err := s.EnsureDirectory(checkout); err != nil {
		return "", err
	}
	for _, file := range run.OverwrittenFiles {
		if err := s.createFile(checkout, run.BackupPath(file), []byte(file.Content)); err != nil {
			return "", err
		}
	}
	if err := s.createFile(checkout, run.FilePath(), append(data, '\n')); err != nil {
		return "", err
	}
	return run.ID, nil
}

func (s Store) createFile(checkout, name string, data []byte) error {
	path, err := s.resolvePath(checkout, name)
	if err != nil {
		return err
	}
	if _, err := s.Files.Stat(path); err == nil {
		return fault.Conflict.Errorf("%s exists already. Try again.", path)
	}
	return s.writeFile(path, data)
}

func (s Store) writeFile(path string, data []byte) error {
	if err := s.Files.WriteFile(path, data, 0o600); err != nil {
		return fault.Unavailable.Errorf("The run cannot be recorded: %w. Make %s a writable directory with free space.", err, filepath.Dir(path))
	}
	return nil
}

// resolvePath joins checkout and name. It returns fault.Denied if the path
// contains a symlink, which a cloned repository could point anywhere.
func (s Store) resolvePath(checkout, name string) (string, error) {
	path := filepath.Join(checkout, name)
	target, err := s.Files.ResolveSymlinks(path)
	if err == nil && target != path {
		err = fault.Denied.Errorf("%s is a symlink to %s, and runs are kept only in the checkout itself. Remove the link.", path, target)
	}
	return path, err
}

// ReadHistory implements trackerport.Runs.
func (s Store) ReadHistory(checkout string) (fix.History, error) {
	var history fix.History
	directory, err := s.resolvePath(checkout, fix.RunDirectory)
	if err != nil {
		return history, err
	}
	names, err := s.Files.ListDirectory(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return history, fault.Unavailable.Errorf("The recorded runs cannot be listed: %w. Make %s a readable directory, or remove it.", err, directory)
	}
	for _, name := range names {
		id, isRun := strings.CutPrefix(name, "run-")
		id, isJSON := strings.CutSuffix(id, ".json")
		if !isRun || !isJSON {
			continue
		}
		file := fix.Run{ID: id}.FilePath()
		if run, problem := s.readRun(checkout, file); problem != "" {
			history.UnreadableFiles = append(history.UnreadableFiles, fix.UnreadableFile{Path: file, Problem: problem})
		} else {
			run.ID = id
			history.Runs = append(history.Runs, run)
		}
	}
	return history, nil
}

func (s Store) readRun(checkout, name string) (run fix.Run, problem string) {
	path, err := s.resolvePath(checkout, name)
	if err != nil {
		return run, "is a symlink, and was not followed. Remove it."
	}
	data, err := s.Files.ReadFile(path)
	if err != nil {
		return run, fmt.Sprintf("cannot be read (%v). Make it readable, or delete it.", err)
	}
	return decodeRun(data)
}

func decodeRun(data []byte) (run fix.Run, problem string) {
	data, _ = text.Decode(data)
	// Unmarshal continues after a type mismatch, so Version is set even for a newer
	// format.
	var stored record
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Version > formatVersion:
		return run, fmt.Sprintf("has format %d, and this release reads up to %d. Upgrade parsemend.", stored.Version, formatVersion)
	case err == nil && (stored.Version < 1 || stored.Issue == "" || (stored.Analysis == nil && !stored.HasChanges())):
		err = errors.New("it holds no run")
	case err == nil:
		return stored.Run, ""
	}
	return run, fmt.Sprintf("is damaged (%v). Restore or delete it; the other runs are intact.", err)
}
