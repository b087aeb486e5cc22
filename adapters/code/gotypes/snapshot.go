package gotypes

import (
	"context"
	"go/types"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// snapshot is what has been derived from one version of a workspace.
type snapshot struct {
	// listing, hashes and diskEntries are its inputs. An unreadable file has hash 0.
	listing     []string
	hashes      map[string]uint64
	diskEntries map[string][]string
	// validatedSources is the last view that matched the inputs.
	validatedSources codeport.Sources

	listedPaths       map[string][]string
	modules           *moduleSet
	directories       map[string][]*sourceFile
	packages          map[packageKey]*types.Package
	analyses          map[analysisKey]*analysis
	transitiveImports map[packageKey]map[string]bool
	// externalMethods are the methods of external interfaces that checked code
	// refers to, by name.
	externalMethods map[string][]*types.Func
}

// loader fills a snapshot during one call.
type loader struct {
	ctx       context.Context
	sources   codeport.Sources
	files     commonport.Files
	toolchain Toolchain
	*cache
	*snapshot
}

// selectSnapshot sets l.snapshot to a cached one that is valid, or to a new one.
func (l *loader) selectSnapshot() {
	isComparable := reflect.ValueOf(l.sources).Comparable()
	for _, candidate := range l.snapshots {
		if isComparable && candidate.validatedSources == l.sources {
			l.snapshot = candidate
			return
		}
	}
	// Without a listing, packages are still found through their directories.
	listing, _ := l.sources.ListFiles(l.ctx)
	listing = slices.DeleteFunc(slices.Clone(listing), func(path string) bool {
		return !isGoFile(path) && filepath.Base(path) != "go.mod"
	})
	index := slices.IndexFunc(l.snapshots, func(s *snapshot) bool { return slices.Equal(s.listing, listing) && l.isCurrent(s) })
	if index >= 0 {
		l.snapshot = l.snapshots[index]
		l.snapshots = slices.Delete(l.snapshots, index, index+1)
	} else {
		l.snapshot = newSnapshot(listing)
		l.modules = l.readModules()
	}
	l.snapshots = append([]*snapshot{l.snapshot}, l.snapshots[:min(len(l.snapshots), maxSnapshots-1)]...)
	l.validatedSources = l.sources
}

func newSnapshot(listing []string) *snapshot {
	s := &snapshot{
		listing:           listing,
		hashes:            map[string]uint64{},
		diskEntries:       map[string][]string{},
		listedPaths:       map[string][]string{},
		directories:       map[string][]*sourceFile{},
		packages:          map[packageKey]*types.Package{},
		analyses:          map[analysisKey]*analysis{},
		transitiveImports: map[packageKey]map[string]bool{},
		externalMethods:   map[string][]*types.Func{},
	}
	for _, path := range listing {
		if isGoFile(path) {
			s.listedPaths[filepath.Dir(path)] = append(s.listedPaths[filepath.Dir(path)], path)
		}
	}
	return s
}

func (l *loader) isCurrent(s *snapshot) bool {
	for directory, entries := range s.diskEntries {
		if !slices.Equal(entries, l.listGoFilesOnDisk(directory)) {
			return false
		}
	}
	paths := slices.Collect(maps.Keys(s.hashes))
	var isStale atomic.Bool
	err := parallel.ForEachIndex(l.ctx, len(paths), func(_ *struct{}, i int) {
		if !isStale.Load() && getHash(l.readUntracked(paths[i])) != s.hashes[paths[i]] {
			isStale.Store(true)
		}
	})
	return err == nil && !isStale.Load()
}

func (l *loader) listGoFilesOnDisk(directory string) []string {
	names, _ := l.files.ListDirectory(directory) // A missing directory has no files.
	var paths []string
	for _, name := range names {
		if isGoFile(name) {
			paths = append(paths, filepath.Join(directory, name))
		}
	}
	return paths
}

// readFile returns nil if path is unreadable, and makes it an input of the snapshot.
func (l *loader) readFile(path string) *symbol.File {
	file := l.readUntracked(path)
	l.hashes[path] = getHash(file)
	return file
}

func (l *loader) readUntracked(path string) *symbol.File {
	file, err := l.sources.ReadFile(path)
	if err != nil {
		return nil
	}
	return file
}

func getHash(file *symbol.File) uint64 {
	if file == nil {
		return 0
	}
	return file.Hash
}

// listPackagePaths returns the Go files of a workspace directory. It includes
// ignored ones, since generated code often is.
func (l *loader) listPackagePaths(directory string) []string {
	entries, isListed := l.diskEntries[directory]
	if !isListed {
		entries = l.listGoFilesOnDisk(directory)
		l.diskEntries[directory] = entries
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(entries, l.listedPaths[directory]))))
}

// readDirectory returns the readable Go files of a workspace directory.
func (l *loader) readDirectory(directory string) []*sourceFile {
	if files, isCached := l.directories[directory]; isCached {
		return files
	}
	paths := l.listPackagePaths(directory)
	files := make([]*sourceFile, len(paths))
	hashes := make([]uint64, len(paths))
	// finishCall reports cancellation.
	_ = parallel.ForEachIndex(l.ctx, len(paths), func(_ *struct{}, i int) {
		if file := l.readUntracked(paths[i]); file != nil {
			hashes[i] = file.Hash
			files[i] = newSourceFile(paths[i], file.Content)
		}
	})
	for i, path := range paths {
		l.hashes[path] = hashes[i]
	}
	files = slices.DeleteFunc(files, func(file *sourceFile) bool { return file == nil })
	l.directories[directory] = files
	return files
}

// findSourceFile returns nil if path is not a readable Go file.
func (l *loader) findSourceFile(path string) *sourceFile {
	for _, file := range l.readDirectory(filepath.Dir(path)) {
		if file.path == path {
			return file
		}
	}
	return nil
}
