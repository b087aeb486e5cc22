package trackerport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/tracker/revision"
)

// RevisionReader reads the version history of a checkout, without using the network.
// directory is absolute, and other paths are slash-separated and relative to it. Every
// method fails if directory is not in a repository.
type RevisionReader interface {
	// ListTrackedFiles returns the tracked files.
	ListTrackedFiles(ctx context.Context, directory string) ([]string, error)
	// FindRelease returns the commit with the abbreviated or full commitID. If there is
	// none, it fails with fault.NotFound, and says if the clone is shallow.
	FindRelease(ctx context.Context, directory, commitID string) (revision.Release, error)
	// ReadFileAtCommit returns the content of path in a commit.
	ReadFileAtCommit(ctx context.Context, directory, commitID, path string) ([]byte, error)
	// ReadChanges compares oldPath in a commit with currentPath in the working tree,
	// ignoring whitespace. It fails if the commit lacks oldPath.
	ReadChanges(ctx context.Context, directory, commitID, oldPath, currentPath string) (revision.Changes, error)
	// BlameLine returns the last commit, up to commitID, that changed a 1-based line. It
	// fails with fault.NotFound if a shallow clone may lack that commit.
	BlameLine(ctx context.Context, directory, commitID, path string, line int) (revision.Commit, error)
	// IsModifiedSince reports whether a commit, or an uncommitted edit, modified path after
	// since.
	IsModifiedSince(ctx context.Context, directory, path string, since time.Time) (bool, error)
}
