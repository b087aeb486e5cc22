package fix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/diff"
)

// Checkout is a directory in a git repository's working tree.
type Checkout struct {
	// Root is the absolute, symlink-free root of the working tree.
	Root string
	// Prefix is the directory's path relative to Root, with a trailing slash. It is
	// empty if the directory is Root.
	Prefix string
}

// NewScope returns the Scope of the files under c.Prefix for whose absolute paths
// readable returns true.
func (c Checkout) NewScope(readable func(realPath string) bool) Scope {
	return Scope{Prefix: c.Prefix, IsReadable: func(path string) bool { return readable(filepath.Join(c.Root, path)) }}
}

// PreRunSnapshot describes a checkout just before an executor runs.
type PreRunSnapshot struct {
	// Tracked and Unwatched are paths in the format of Changes. A change to or under
	// an Unwatched path can be neither detected nor recovered.
	Tracked, Unwatched []string
	// ObjectDirectory stores the content of committed files, and SnapshotDirectory
	// that of uncommitted files. Both paths are absolute.
	ObjectDirectory, SnapshotDirectory string
}

// Changes is a set of working tree changes. Paths are relative to the repository
// root, with forward slashes.
type Changes struct {
	Files []Change
	// Untracked and Ignored files have no diff.
	Untracked, Ignored []string
	// OverwrittenFiles are backups of the files in which the run modified earlier
	// uncommitted changes.
	OverwrittenFiles []FileBackup
}

// FileBackup is a file's content before a run. Its JSON keys are a stored format.
type FileBackup struct {
	Path    string `json:"path"`
	Content string `json:"-"`
}

// Change is the diff of one file.
type Change struct {
	Path string
	// OldPath is the previous path of a renamed file, and otherwise empty.
	OldPath string
	Deleted bool
	// Patch is git's unified diff, with its headers.
	Patch string
	// IsTooLarge means that Patch lacks a binary content of over MaxPatchBytes.
	IsTooLarge bool
}

// HasSameChangedLines reports whether c and other add and remove the same lines,
// ignoring position, order and surrounding whitespace.
func (c Change) HasSameChangedLines(other Change) bool {
	same := func(mark byte) bool {
		return slices.Equal(listChangedLines(c.Patch, mark), listChangedLines(other.Patch, mark))
	}
	return same('+') && same('-')
}

// listChangedLines returns the lines of patch that start with marker ('+' or '-'),
// trimmed and sorted.
func listChangedLines(patch string, marker byte) (lines []string) {
	for lineMarker, line := range diff.ParseChangedLines(patch) {
		if lineMarker == marker {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	slices.Sort(lines)
	return lines
}
