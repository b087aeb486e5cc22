// Package workspace defines file paths as the tools see them: what a path refers
// to, and which files a list of paths and globs selects.
package workspace

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
)

// Kind is the file type at a path, after following symlinks.
type Kind int

// The kinds of path. Special is a FIFO, socket or device.
const (
	Missing Kind = iota
	File
	Directory
	Special
)

// Intent is the type of access that a caller requests for a path.
type Intent int

// The intents. Edit covers creating, changing, moving and deleting.
const (
	Read Intent = iota
	Edit
)

// Path is a path that has passed a workspace's access checks.
type Path struct {
	// Name is what replies show: relative to the workspace's base, with
	// forward slashes, or absolute for a path outside the base.
	Name string
	// Entry is the absolute path of the directory entry. Its parent directories are
	// free of symlinks, but it may be a symlink itself.
	Entry string
	// Real is Entry with a final symlink followed.
	Real string
	Kind Kind
}

// RequireFile returns an error unless p is a regular file.
func (p Path) RequireFile() error {
	switch p.Kind {
	case Missing:
		return fault.NotFound.Errorf("%s does not exist. Check the path, or list files to find it", p.Name)
	case Directory:
		return fault.Invalid.Errorf("%s is a directory. Name a file in it", p.Name)
	case Special:
		return fault.Invalid.Errorf("%s is a FIFO, socket or device. Name a regular file", p.Name)
	default:
		return nil
	}
}

// MakeRelative returns path relative to directory, with forward slashes, or "."
// for directory itself. Both must be clean and absolute. ok is false if path is
// outside directory.
func MakeRelative(directory, path string) (name string, ok bool) {
	const separator = string(filepath.Separator)
	if path == directory {
		return ".", true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(directory, separator))
	if !ok || directory == "" {
		return "", false
	}
	rest, ok = strings.CutPrefix(rest, separator)
	return filepath.ToSlash(rest), ok
}

// IsUnderAny reports whether path is one of directories or inside one.
func IsUnderAny(directories []string, path string) bool {
	return slices.ContainsFunc(directories, func(directory string) bool {
		_, ok := MakeRelative(directory, path)
		return ok
	})
}

// ListSubdirectories returns, sorted, the ancestors of paths that are below
// directory, which must contain all of paths.
func ListSubdirectories(directory string, paths []string) []string {
	seen := map[string]bool{directory: true}
	previousParent := ""
	for _, path := range paths {
		// Siblings are usually adjacent, and Split is much cheaper than Dir.
		parent, _ := filepath.Split(path)
		if parent == previousParent {
			continue
		}
		previousParent = parent
		for ancestor := filepath.Dir(path); !seen[ancestor]; ancestor = filepath.Dir(ancestor) {
			seen[ancestor] = true
		}
	}
	delete(seen, directory)
	return slices.Sorted(maps.Keys(seen))
}

// WalkAncestors yields directory, which must be clean, then each ancestor up to
// the filesystem root.
func WalkAncestors(directory string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for current := directory; yield(current) && current != filepath.Dir(current); {
			current = filepath.Dir(current)
		}
	}
}

// MakeAbsolute returns path cleaned, and joined to directory if it is relative.
func MakeAbsolute(directory, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(directory, path)
}

// ParseGitLink returns the absolute path in content, which was read from file: a
// git file that contains a single path, such as a worktree's .git.
func ParseGitLink(file string, content []byte) string {
	return MakeAbsolute(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:")))
}
