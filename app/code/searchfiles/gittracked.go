package searchfiles

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
)

// runQuery runs query on the searcher, and corrects the result by git's
// metadata: it removes nested worktrees, and adds the tracked files that only
// git's ignore rules excluded.
func (s Service) runQuery(ctx context.Context, query search.Query) (search.ScanResult, error) {
	scan, err := s.Searcher.Search(ctx, query)
	if err != nil {
		return search.ScanResult{}, err
	}
	roots, worktrees := s.findCheckouts(query.Directory, scan)
	if len(worktrees) > 0 {
		scan.RemoveDirectories(worktrees)
	}
	unvisitedPaths, unreadableIndexes := s.listUnvisitedFiles(ctx, query, roots, scan.VisitedPaths)
	scan.UnreadablePaths = append(scan.UnreadablePaths, unreadableIndexes...)

	rootStatus := ignore.NewStatus(query.IgnoreRules)
	query.Paths = filterInParallel(ctx, unvisitedPaths, func() func(string) bool {
		statuses := map[string]ignore.Status{query.Directory: rootStatus}
		return func(path string) bool {
			return s.readIgnoreStatus(statuses, filepath.Dir(path)).IsIgnoredOnlyByGit(path) && s.isRegularFile(path)
		}
	})
	if query.Paths == nil {
		return scan, ctx.Err()
	}
	trackedScan, err := s.Searcher.Search(ctx, query)
	scan.Append(trackedScan)
	return scan, err
}

// findCheckouts returns the roots of the checkouts that contain directory or one
// of the files that its scan visited. A linked worktree that is nested in another
// checkout is returned in worktrees instead.
func (s Service) findCheckouts(directory string, scan search.ScanResult) (roots, worktrees []string) {
	if root, found := codeport.FindGitRoot(s.Files, directory); found {
		roots = append(roots, root)
	}
	if len(scan.GitRoots) == 0 {
		return roots, nil
	}
	slices.Sort(scan.GitRoots)
	for _, subdirectory := range workspace.ListSubdirectories(directory, scan.VisitedPaths) {
		switch _, isGitRoot := slices.BinarySearch(scan.GitRoots, subdirectory); {
		case !isGitRoot || workspace.IsUnderAny(worktrees, subdirectory):
		case codeport.IsNestedWorktree(s.Files, subdirectory):
			worktrees = append(worktrees, subdirectory)
		default:
			roots = append(roots, subdirectory)
		}
	}
	return roots, worktrees
}

// listUnvisitedFiles returns the files in the directory and hints of query that
// are not in visitedPaths, and that the checkouts at roots or their submodules track.
func (s Service) listUnvisitedFiles(ctx context.Context, query search.Query, roots, visitedPaths []string) (paths, unreadableIndexes []string) {
	if len(roots) == 0 {
		return nil, nil
	}
	isKnown := make(map[string]bool, len(visitedPaths)+len(roots))
	for _, path := range visitedPaths {
		isKnown[path] = true
	}
	for _, root := range roots {
		isKnown[root] = true
	}
	for i := 0; i < len(roots); i++ {
		root := roots[i]
		entries, err := s.loadGitIndex(root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unreadableIndexes = append(unreadableIndexes, filepath.Join(root, ".git", "index"))
		}
		for _, entry := range selectUnknownEntries(ctx, query, root, entries, isKnown) {
			path := filepath.Join(root, entry.Name)
			if isKnown[path] || path == query.Directory || !filepath.IsLocal(entry.Name) || !workspace.IsUnderAny([]string{query.Directory}, path) {
				continue
			}
			isKnown[path] = true
			if entry.IsFile {
				paths = append(paths, path)
			} else if entry.IsSubmodule && s.isSymlinkFree(path) {
				roots = append(roots, path)
			}
		}
	}
	return paths, unreadableIndexes
}

func (s Service) loadGitIndex(root string) ([]gitindex.Entry, error) {
	return s.GitIndexes.Load(codeport.FindGitIndexPath(s.Files, root), func() ([]gitindex.Entry, error) { return codeport.ReadGitIndex(s.Files, root) })
}

// getIndexPrefix returns the prefix of the entries that are in directory, in the
// index of the checkout at root.
func getIndexPrefix(root, directory string) string {
	name, isBelowRoot := workspace.MakeRelative(root, directory)
	if !isBelowRoot || name == "." {
		return ""
	}
	return name + "/"
}

// selectUnknownEntries drops the entries of the checkout at root that are outside
// query or whose path is in isKnown, without allocating a path for each.
func selectUnknownEntries(ctx context.Context, query search.Query, root string, entries []gitindex.Entry, isKnown map[string]bool) []gitindex.Entry {
	namePrefix := getIndexPrefix(root, query.Directory)
	return filterInParallel(ctx, entries, func() func(gitindex.Entry) bool {
		path := []byte(root + string(filepath.Separator))
		return func(entry gitindex.Entry) bool {
			if !strings.HasPrefix(entry.Name, namePrefix) || (entry.IsFile && !query.Hints.Allows(entry.Name)) {
				return false
			}
			path = append(path[:len(root)+1], filepath.FromSlash(entry.Name)...)
			return !isKnown[string(path)]
		}
	})
}

// filterInParallel returns, in order, the items that a predicate accepts, or nil if
// there are none. Each chunk of adjacent items has its own predicate. The result
// is incomplete if ctx is done.
func filterInParallel[T any](ctx context.Context, items []T, newPredicate func() func(T) bool) []T {
	const maxChunkCount, minChunkSize = 8, 64
	chunks := slices.Collect(slices.Chunk(items, len(items)/maxChunkCount+minChunkSize))
	accepted := make([][]T, len(chunks))
	_ = parallel.ForEachIndex(ctx, len(chunks), func(_ *struct{}, i int) {
		isAccepted := newPredicate()
		for _, item := range chunks[i] {
			if isAccepted(item) {
				accepted[i] = append(accepted[i], item)
			}
		}
	})
	return slices.Concat(accepted...)
}

// readIgnoreStatus returns the status of directory, and caches it in statuses,
// which must contain directory or one of its ancestors.
func (s Service) readIgnoreStatus(statuses map[string]ignore.Status, directory string) ignore.Status {
	status, isCached := statuses[directory]
	if !isCached {
		ignoreFiles := codeport.ReadIgnoreFiles(s.Files, directory, func(string) bool { return true })
		status = s.readIgnoreStatus(statuses, filepath.Dir(directory)).EnterDirectory(ignoreFiles)
		statuses[directory] = status
	}
	return status
}

// isRegularFile is false for a path through a symlink, which an index can name
// but a search must not follow.
func (s Service) isRegularFile(path string) bool {
	info, err := s.Files.Stat(path)
	return err == nil && info.Mode().IsRegular() && s.isSymlinkFree(path)
}

func (s Service) isSymlinkFree(path string) bool {
	realPath, err := s.Files.ResolveSymlinks(path)
	return err == nil && realPath == path
}
