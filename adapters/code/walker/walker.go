// Package walker is the built-in searcher. It runs when ripgrep is absent, and
// for queries that ripgrep would answer differently or slowly.
package walker

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Searcher implements codeport.Searcher.
type Searcher struct {
	opener      nonBlockingOpener
	ignoreFiles codeport.FileReader
}

// New returns a searcher of fsys. ignoreFiles must read the same filesystem.
func New(fsys afero.Fs, ignoreFiles codeport.FileReader) Searcher {
	return Searcher{opener: nonBlockingOpener{fsys}, ignoreFiles: ignoreFiles}
}

// Search implements codeport.Searcher.
func (s Searcher) Search(ctx context.Context, query search.Query) (search.ScanResult, error) {
	var unreadable unreadablePaths
	visitedPaths := query.Paths
	var gitRoots []string
	if visitedPaths == nil {
		visitedPaths, gitRoots = s.listFiles(ctx, query, &unreadable)
	}
	var counts []search.FileMatchCount
	for _, path := range visitedPaths {
		if query.IncludePath(path) {
			counts = append(counts, search.FileMatchCount{Path: path})
		}
	}
	if query.Pattern != nil {
		_ = parallel.ForEachIndex(ctx, len(counts), func(splitter *text.BlockSplitter, i int) {
			matchCount, err := countMatches(ctx, s.opener, counts[i].Path, query.Pattern, splitter)
			if query.IncludesBinary && errors.Is(err, text.ErrBinary) {
				matchCount, err = countMatches(ctx, commonport.BinaryOpener{Opener: s.opener}, counts[i].Path, query.Pattern, splitter)
			}
			counts[i].MatchCount = matchCount
			unreadable.recordError(counts[i].Path, err)
		})
		counts = slices.DeleteFunc(counts, func(count search.FileMatchCount) bool { return count.MatchCount == 0 })
	}
	return search.ScanResult{MatchCounts: counts, UnreadablePaths: unreadable.paths, VisitedPaths: visitedPaths, GitRoots: gitRoots}, ctx.Err()
}

func countMatches(ctx context.Context, opener commonport.FileOpener, path string, p *pattern.Pattern, splitter *text.BlockSplitter) (int, error) {
	p = p.WithContext(ctx).ForFile(path)
	matchCount := 0
	blockSize := search.ChooseBlockSize(p, search.CountBlockSize)
	err := codeport.ReadSourceBlocks(commonport.NewBlockReader(opener, splitter), path, blockSize, func(block text.Block) bool {
		matchCount += p.CountMatches(block.Body)
		return ctx.Err() == nil
	})
	if err != nil {
		return 0, err
	}
	return matchCount, nil
}

// unreadablePaths collects paths from concurrent workers.
type unreadablePaths struct {
	mutex sync.Mutex
	paths []string
}

// recordError adds path, unless err is nil or reports a binary or deleted file.
func (u *unreadablePaths) recordError(path string, err error) {
	if err == nil || errors.Is(err, text.ErrBinary) || errors.Is(err, fs.ErrNotExist) {
		return
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.paths = append(u.paths, path)
}

// pendingDirectory is a directory to list. parentRules is nil for the search root.
type pendingDirectory struct {
	path        string
	parentRules *ignore.Rules
}

// listFiles returns the files and nested checkouts that are not ignored,
// traversing breadth-first until ctx is done.
func (s Searcher) listFiles(ctx context.Context, query search.Query, unreadable *unreadablePaths) (files, gitRoots []string) {
	for level := []pendingDirectory{{path: query.Directory}}; len(level) > 0; {
		levelFiles := make([][]string, len(level))
		subdirectories := make([][]pendingDirectory, len(level))
		isGitRoot := make([]bool, len(level))
		err := parallel.ForEachIndex(ctx, len(level), func(_ *struct{}, i int) {
			entries, err := s.readDirectory(level[i].path)
			unreadable.recordError(level[i].path, err)
			levelFiles[i], subdirectories[i], isGitRoot[i] = s.filterEntries(query, level[i], entries)
		})
		if err != nil {
			return nil, nil
		}
		for i, directory := range level {
			if isGitRoot[i] {
				gitRoots = append(gitRoots, directory.path)
			}
		}
		files = append(files, slices.Concat(levelFiles...)...)
		level = slices.Concat(subdirectories...)
	}
	return files, gitRoots
}

// filterEntries returns the entries of directory that are neither ignored nor excluded.
func (s Searcher) filterEntries(query search.Query, directory pendingDirectory, entries []fs.DirEntry) (files []string, subdirectories []pendingDirectory, isGitRoot bool) {
	rules := query.IgnoreRules
	if directory.parentRules != nil {
		hasEntry := func(name string) bool {
			return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
		}
		ignoreFiles := codeport.ReadIgnoreFiles(s.ignoreFiles, directory.path, hasEntry)
		isGitRoot = ignoreFiles.IsGitRoot
		rules = directory.parentRules.EnterDirectory(ignoreFiles)
	}
	prefix := strings.TrimSuffix(directory.path, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		switch path := prefix + entry.Name(); {
		case rules.IsIgnored(path, entry.IsDir()) || slices.Contains(query.Hints.ExcludedNames, entry.Name()):
		case entry.IsDir():
			subdirectories = append(subdirectories, pendingDirectory{path, rules})
		case entry.Type().IsRegular():
			files = append(files, path)
		}
	}
	return files, subdirectories, isGitRoot
}

func (s Searcher) readDirectory(path string) ([]fs.DirEntry, error) {
	directory, err := s.opener.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	// Unlike afero's Readdir, ReadDir does not stat every entry.
	if reader, ok := directory.(fs.ReadDirFile); ok {
		return reader.ReadDir(-1)
	}
	return nil, errors.ErrUnsupported
}

// nonBlockingOpener passes O_NONBLOCK, which saves the system calls with which
// the runtime would set it.
type nonBlockingOpener struct{ fs afero.Fs }

// OpenFile implements commonport.FileOpener.
func (o nonBlockingOpener) OpenFile(path string) (io.ReadCloser, error) {
	return o.fs.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
