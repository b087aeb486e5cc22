package commonport

import (
	"io"
	"io/fs"
)

// FileID identifies a file independently of its path. Path is set instead of
// Device and Inode on a filesystem without inodes.
type FileID struct {
	Device, Inode uint64
	Path          string
}

// Files is the filesystem. Paths are absolute. It applies no access rules, so
// a path from a model or an event must be checked by a Workspace first. Every
// method reports a missing path as fs.ErrNotExist.
type Files interface {
	// Stat returns the file info of path, following symlinks.
	Stat(path string) (fs.FileInfo, error)
	// GetFileID takes a symlink-free path and its Stat result. All paths of one
	// file, such as its hard links, have the same ID.
	GetFileID(path string, info fs.FileInfo) (FileID, error)
	// ResolveSymlinks follows every symlink in path. Trailing components that
	// do not exist are kept, so it also resolves the path of a new file.
	ResolveSymlinks(path string) (string, error)
	// ListDirectory returns the sorted names of a directory's entries.
	ListDirectory(directory string) ([]string, error)
	// OpenFile opens a regular file for reading. It returns fault.Invalid for
	// any other file type, and does not block on a FIFO.
	OpenFile(path string) (io.ReadCloser, error)
	// ReadFile returns the content of a regular file, or fault.TooLarge if it
	// exceeds text.MaxBytes.
	ReadFile(path string) ([]byte, error)
	// WriteFile replaces a file atomically and durably, following symlinks. An
	// existing file keeps its mode and, where the system permits, its owner and
	// extended attributes. A new file gets perm, and its missing parents get
	// perm plus the matching search bits (0700 for 0600). A hard-linked file or
	// a mount point is overwritten in place, after a copy of data is synced.
	WriteFile(path string, data []byte, perm fs.FileMode) error
	// Remove deletes a file or an empty directory.
	Remove(path string) error
}
