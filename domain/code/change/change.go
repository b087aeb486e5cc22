// Package change defines the file changes that a transaction applies, and the history
// records used to undo them.
package change

import (
	"io/fs"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
)

// Operation is the kind of change to one file.
type Operation string

// The operations on a file.
const (
	Modify Operation = "modify"
	Create Operation = "create"
	Delete Operation = "delete"
	Move   Operation = "move"
)

// Change is a transaction's complete change to one file. No path appears in two
// changes of a transaction.
type Change struct {
	Operation Operation
	// Path is absolute and its parent directories contain no symlinks. Only Delete and
	// Move may name a symlink; they then act on the link itself.
	Path string
	// Destination is the target path of Move. Like Create's Path, it must not exist.
	Destination string
	// Before is the content that was read. It is nil for Create and for a symlink.
	Before []byte
	// After is the content that Modify, Create or Move writes.
	After []byte
}

// CheckWritable returns fault.Denied if mode lacks the owner write bit. The kernel
// does not enforce this: a rename ignores the mode, and so does root.
func CheckWritable(name string, mode fs.FileMode) error {
	if mode&0o200 == 0 {
		return fault.Denied.Errorf("%s is read-only. Make it writable first if it is meant to change.", name)
	}
	return nil
}

// Record describes a committed transaction.
type Record struct {
	// ID is short because every edit reply includes it.
	ID   string
	Time time.Time
	// Workspace is the base directory of the call that made the transaction.
	Workspace string
	// Paths are the absolute paths of the changed files.
	Paths []string
	// Undoes is the ID of the transaction that this one reverted, if any.
	Undoes string
	// Undone is true if a later transaction reverted this one.
	Undone bool
}

// LastID is an alias for a workspace's newest edit that is not undone.
const LastID = "last"
