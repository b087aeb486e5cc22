package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/search"
)

// Searcher counts matches in a tree of files.
type Searcher interface {
	// Search returns, in any order, the match count of each included text file that
	// has a match. It enters hidden directories, follows no symlink, and skips
	// ignored, binary and special files. It lists unreadable files in the result,
	// and fails only when ctx is done. It counts as pattern.Pattern.ForFile does.
	Search(ctx context.Context, query search.Query) (search.ScanResult, error)
}
