package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// scratchRepository runs git on a copy of the index and a temporary object store,
// which has the repository's store as an alternate.
type scratchRepository struct {
	command
	tempDirectory string
	// objectDirectory is the repository's object store.
	objectDirectory string
}

func newScratchRepository(ctx context.Context, checkout fix.Checkout) (*scratchRepository, error) {
	output, err := command{directory: checkout.Root}.runGit(ctx, "", "rev-parse", "--git-path", "index", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	index, objects, _ := strings.Cut(strings.TrimSuffix(output, "\n"), "\n")
	directory, err := os.MkdirTemp("", "parsemend-git-")
	if err != nil {
		return nil, err
	}
	scratchIndex := filepath.Join(directory, "index")
	scratchObjects := filepath.Join(directory, "objects")
	s := &scratchRepository{
		directory: checkout.Root, env: []string{"GIT_INDEX_FILE=" + scratchIndex, "GIT_OBJECT_DIRECTORY=" + scratchObjects},
		tempDirectory: directory,
	}
	s.objectDirectory = s.makeAbsolute(objects)
	err = errors.Join(
		os.MkdirAll(filepath.Join(scratchObjects, "info"), 0o700),
		os.WriteFile(filepath.Join(scratchObjects, "info", "alternates"), []byte(s.objectDirectory+"\n"), 0o600),
		copyIndex(s.makeAbsolute(index), scratchIndex),
	)
	if err != nil {
		s.removeTempDirectory()
		return nil, err
	}
	return s, nil
}

func (s *scratchRepository) removeTempDirectory() { _ = os.RemoveAll(s.tempDirectory) }

func (s *scratchRepository) makeAbsolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.directory, name)
}

// copyIndex copies the index with its modification time, which git uses to detect
// racily clean entries. A missing index is not an error.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// resolveHead returns the commit ID of HEAD, or "" if there is no commit.
func (s *scratchRepository) resolveHead(ctx context.Context) (string, error) {
	output, err := s.runGit(ctx, "", "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
	return strings.TrimSpace(output), err
}

// readDiff runs command (diff-tree or diff-index) on the whole tree, so that
// renames into the prefix are detected too.
func (s *scratchRepository) readDiff(ctx context.Context, command string, args ...string) ([]fix.Change, error) {
	options := []string{command, "-r", "-z", "--raw", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color"}
	if !slices.Contains(args, "--") { // disambiguates revisions from file names
		args = append(args, "--")
	}
	output, err := s.runGit(ctx, "", slices.Concat(options, args)...)
	if err != nil {
		return nil, err
	}
	changes, err := parseDiff(output)
	// A binary patch contains the whole previous file, which this option must withhold.
	if slices.Contains(args, "--irreversible-delete") {
		return changes, err
	}
	binaryArgs := slices.Concat(options, []string{"--binary"}, args[:slices.Index(args, "--")+1])
	for i := 0; err == nil && i < len(changes); i++ {
		if (issue.FileDiff{Patch: changes[i].Patch}).LacksBinaryContent() {
			changes[i], err = s.addBinaryContent(ctx, binaryArgs, changes[i])
		}
	}
	return changes, err
}

// addBinaryContent repeats the diff command args for one file, so that a large file does
// not fail the diff of the others.
func (s *scratchRepository) addBinaryContent(ctx context.Context, args []string, change fix.Change) (fix.Change, error) {
	limited := s.command
	limited.maxOutputBytes = 2 * fix.MaxPatchBytes
	output, err := limited.runGit(ctx, "", slices.Concat(args, []string{getOriginalPath(change), change.Path})...)
	if errors.Is(err, fault.TooLarge) {
		change.IsTooLarge = true
		return change, nil
	} else if err != nil {
		return change, err
	}
	complete, err := parseDiff(output)
	// A path also selects the files of a directory that has replaced it.
	if index := slices.IndexFunc(complete, func(other fix.Change) bool { return other.Path == change.Path }); index >= 0 {
		change = complete[index]
	}
	return change, err
}
