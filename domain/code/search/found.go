package search

import "github.com/parecode/parecode/domain/code/workspace"

// FoundFiles is the files that match a pattern, and what the scan could not
// cover. Every list is sorted.
type FoundFiles struct {
	// Files are the text files with a match.
	Files []FoundFile
	// UnreadableNames are the files and directories that could not be read.
	UnreadableNames []string
	// BinaryNames are the files that have a match and contain a NUL byte. A
	// search does not count their matches.
	BinaryNames []string
	// HasDeniedFiles reports that a Read rule excluded files from the scan, and
	// HasDeniedSourceFiles that one of them is in an outlined language. Neither
	// depends on whether those files match.
	HasDeniedFiles, HasDeniedSourceFiles bool
}

// FoundFile is a text file with a match.
type FoundFile struct {
	workspace.Path
	// MatchCount is the file's share of a search's total.
	MatchCount int
	// NestedRepository is the name of the outermost git repository or submodule
	// that contains the file and is below the scanned directory, or empty.
	NestedRepository string
}

// ListPaths returns the path of each element of Files.
func (f FoundFiles) ListPaths() []workspace.Path {
	paths := make([]workspace.Path, len(f.Files))
	for i, file := range f.Files {
		paths[i] = file.Path
	}
	return paths
}
