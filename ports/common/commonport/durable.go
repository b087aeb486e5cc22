package commonport

import (
	"errors"
	"io/fs"
)

const (
	// SetIDBits are the setuid and setgid bits of a file mode.
	SetIDBits = fs.ModeSetuid | fs.ModeSetgid
	// ChmodBits are the bits of a file mode that chmod sets.
	ChmodBits = fs.ModePerm | SetIDBits | fs.ModeSticky
)

// ErrMetadataNotPreserved means that the filesystem rejected part of a FileMetadata.
var ErrMetadataNotPreserved = errors.New("cannot preserve the file's owner, mode or extended attributes")

// FileMetadata is the part of an inode that replacing a file must preserve.
type FileMetadata struct {
	// Mode contains only ChmodBits.
	Mode  fs.FileMode
	Owner FileOwner
	// Attributes include the ACL on Linux.
	Attributes []ExtendedAttribute
}

// FileOwner is a file's Unix owner. It is zero on Windows.
type FileOwner struct {
	UserID, GroupID int
}

// ExtendedAttribute is one xattr of a file.
type ExtendedAttribute struct {
	Name  string
	Value []byte
}

// DurableWriter provides the steps of a crash-safe write. Files.WriteFile
// combines them for one file, and the journal for a transaction. Paths are absolute.
type DurableWriter interface {
	// ReadMetadata returns the metadata of path, whose stat result is info.
	// isReplaceable is false if renaming a new file over path would fail or
	// lose something, such as a hard link or an unreadable attribute.
	ReadMetadata(path string, info fs.FileInfo) (metadata FileMetadata, isReplaceable bool, err error)
	// CreateFile writes and syncs a new file, or returns fs.ErrExist. With nil
	// metadata its mode is 0666 minus the umask. After ErrMetadataNotPreserved
	// the file is complete and synced; after another error it may be partial.
	CreateFile(path string, data []byte, metadata *FileMetadata) error
	// OverwriteFile replaces a file's content in place and syncs it, which
	// preserves its hard links and metadata. It restores the SetIDBits of mode.
	// It is not atomic, so the caller must sync a backup first.
	OverwriteFile(path string, data []byte, mode fs.FileMode) error
	// SyncDirectory makes a directory's entries durable. It returns nil if the
	// directory is missing or unreadable, or the system cannot sync directories.
	SyncDirectory(path string) error
}
