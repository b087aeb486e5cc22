package codeport

import "context"

// SourceReader lists, reads and searches the source files of a workspace for
// another use case, under the workspace's access rules.
type SourceReader interface {
	SearchService
	// ListFiles returns, sorted, the names of the files that a search would
	// cover and whose base name includeBaseName accepts. Ignored and denied
	// files are omitted.
	ListFiles(ctx context.Context, ws Workspace, includeBaseName func(baseName string) bool) ([]string, error)
	// ReadSourceFile returns the whole file name, decoded and without a byte
	// order mark. A denied file is fault.Denied, a binary file is fault.Invalid,
	// and a file over 8 MiB is fault.TooLarge.
	ReadSourceFile(ws Workspace, name string) ([]byte, error)
}
