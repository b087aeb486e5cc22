package findsymbols

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// sources implements codeport.Sources on the filesystem.
type sources struct {
	workspace codeport.Workspace
	files     commonport.Files
	cache     *commonport.FileCache[*symbol.File]
	locator   codeport.FileLocator

	readers         sync.Map // path → func() (*symbol.File, error)
	realDirectories sync.Map // path → bool
	unreadableNames sync.Map // name → nil

	deniedOnce  sync.Once
	hasDenied   bool
	deniedError error

	listMutex sync.Mutex
	listing   []string
}

func (s *sources) Workspace() codeport.Workspace { return s.workspace }

func (s *sources) ReadFile(path string) (*symbol.File, error) {
	reader, ok := s.readers.Load(path)
	if !ok {
		reader, _ = s.readers.LoadOrStore(path, sync.OnceValues(func() (*symbol.File, error) { return s.loadFile(path) }))
	}
	return reader.(func() (*symbol.File, error))()
}

// loadFile uses the cache only for a path that the access rules allow without
// resolving it. The cache itself keeps no symlink.
func (s *sources) loadFile(path string) (*symbol.File, error) {
	if s.cache == nil || !s.isRealDirectory(filepath.Dir(path)) || !s.workspace.IsReadable(path) {
		return s.readUncachedFile(path)
	}
	file, err := s.cache.Load(path, func() (*symbol.File, error) { return s.readUncachedFile(path) })
	if name := s.workspace.FormatPath(path); err == nil && file.Name != name {
		return symbol.NewFile(name, path, file.Content), nil // cached under another base directory
	}
	return file, err
}

// isRealDirectory reports whether path is readable and free of symlinks.
func (s *sources) isRealDirectory(path string) bool {
	isReal, isCached := s.realDirectories.Load(path)
	if !isCached {
		resolved, err := s.workspace.ResolvePath(path, workspace.Read)
		isReal = err == nil && resolved.Real == path
		s.realDirectories.Store(path, isReal)
	}
	return isReal.(bool)
}

func (s *sources) readUncachedFile(path string) (*symbol.File, error) {
	resolved, err := s.workspace.ResolvePath(path, workspace.Read)
	if err != nil {
		return nil, err
	}
	raw, err := s.files.ReadFile(resolved.Real)
	if err != nil {
		return nil, err
	}
	name := s.workspace.FormatPath(path)
	content, _ := text.Decode(raw)
	if text.IsBinary(content) {
		return nil, fault.Invalid.Errorf("%s is binary", name)
	}
	return symbol.NewFile(name, path, notebook.ExtractSource(path, content)), nil
}

func (s *sources) ListFiles(ctx context.Context) ([]string, error) {
	s.listMutex.Lock()
	defer s.listMutex.Unlock()
	if s.listing != nil {
		return s.listing, nil
	}
	listing, err := s.findPaths(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	s.listing = listing
	return listing, nil
}

func (s *sources) FindFiles(ctx context.Context, words []string) ([]string, error) {
	if len(words) == 0 {
		return nil, nil
	}
	union, err := compileWords(words)
	if err != nil {
		return nil, err
	}
	return s.findPaths(ctx, nil, union)
}

// findPaths returns the sorted real paths of the files under targets that match p.
func (s *sources) findPaths(ctx context.Context, targets []string, p *pattern.Pattern) ([]string, error) {
	paths, unreadableNames, err := s.locator.LocateFiles(ctx, s.workspace, targets, p)
	for _, name := range unreadableNames {
		s.unreadableNames.Store(name, nil)
	}
	return paths, err
}

// listUnreadableNames returns what the searches so far could not read.
func (s *sources) listUnreadableNames() []string {
	var names []string
	for name := range s.unreadableNames.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

// hasDeniedSourceFiles scans for them once in a call.
func (s *sources) hasDeniedSourceFiles(ctx context.Context) (bool, error) {
	s.deniedOnce.Do(func() { s.hasDenied, s.deniedError = s.locator.HasDeniedSourceFiles(ctx, s.workspace) })
	return s.hasDenied, s.deniedError
}

func compileWords(words []string) (*pattern.Pattern, error) {
	patterns := make([]*pattern.Pattern, len(words))
	for i, word := range words {
		compiled, err := pattern.Compile(word, pattern.Word)
		if err != nil {
			return nil, err
		}
		patterns[i] = compiled
	}
	return pattern.CompileUnion(patterns)
}

// overlaySources replaces some files of other sources. A nil file is deleted.
type overlaySources struct {
	codeport.Sources
	files map[string]*symbol.File
}

func newOverlaySources(base codeport.Sources, contents map[string][]byte) *overlaySources {
	overlay := &overlaySources{Sources: base, files: map[string]*symbol.File{}}
	for path, content := range contents {
		overlay.files[path] = nil
		if content != nil {
			overlay.files[path] = symbol.NewFile(base.Workspace().FormatPath(path), path, content)
		}
	}
	return overlay
}

func (o overlaySources) ReadFile(path string) (*symbol.File, error) {
	file, isReplaced := o.files[path]
	if !isReplaced {
		return o.Sources.ReadFile(path)
	}
	if file == nil {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return file, nil
}

func (o overlaySources) ListFiles(ctx context.Context) ([]string, error) {
	paths, err := o.Sources.ListFiles(ctx)
	return o.mergePaths(paths, isAnyFile), err
}

func (o overlaySources) FindFiles(ctx context.Context, words []string) ([]string, error) {
	paths, err := o.Sources.FindFiles(ctx, words)
	return o.mergePaths(paths, func(file *symbol.File) bool { return len(words) > 0 && len(file.FindWords(words)) > 0 }), err
}

// mergePaths replaces the overlaid paths among basePaths by those that isSelected accepts.
func (o overlaySources) mergePaths(basePaths []string, isSelected func(*symbol.File) bool) []string {
	selected := map[string]bool{}
	for _, path := range basePaths {
		selected[path] = true
	}
	for path, file := range o.files {
		delete(selected, path)
		if file != nil && isSelected(file) {
			selected[path] = true
		}
	}
	return slices.Sorted(maps.Keys(selected))
}
