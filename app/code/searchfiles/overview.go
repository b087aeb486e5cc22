package searchfiles

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/ports/code/codeport"
)

// DescribeWorkspace returns the overview of the readable files that git tracks in
// ws, or "" if there are none. It reads git's index instead of walking the tree,
// because a server's start waits for it.
func (s Service) DescribeWorkspace(ctx context.Context, ws codeport.Workspace) string {
	root, isInCheckout := codeport.FindGitRoot(s.Files, ws.BaseDirectory())
	if !isInCheckout {
		return ""
	}
	entries, _ := s.loadGitIndex(root) // A search reports an unreadable index.
	prefix := getIndexPrefix(root, ws.BaseDirectory())
	entries = filterInParallel(ctx, entries, func() func(gitindex.Entry) bool {
		return func(entry gitindex.Entry) bool {
			return entry.IsFile && strings.HasPrefix(entry.Name, prefix) && ws.IsReadable(filepath.Join(root, entry.Name))
		}
	})
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name[len(prefix):]
	}
	contents := map[string][]byte{}
	for _, name := range repomap.OverviewFileNames {
		if slices.Contains(names, name) {
			contents[name], _ = s.ReadSourceFile(ws, name) // Each is optional.
		}
	}
	return repomap.FormatOverview(names, contents)
}
