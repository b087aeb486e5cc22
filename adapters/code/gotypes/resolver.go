// Package gotypes resolves Go identifiers and finds type errors with go/types,
// in process. It never runs the go command.
//
// A package is checked without its function bodies, and with only the imports
// that the remaining declarations use. An identifier is resolved by checking its
// top-level declaration again, with its body, against that package. The standard
// library and the dependencies are loaded only for what is unresolved without them.
package gotypes

import (
	"context"
	"go/token"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

const (
	// maxSnapshots covers a workspace before and after an edit.
	maxSnapshots = 2
	// maxParsedBytes bounds the source text from which the cache is derived.
	maxParsedBytes = 128 << 20
	idleTimeout    = 10 * time.Minute
)

// Resolver implements codeport.SymbolResolver and codeport.TypeChecker.
type Resolver struct {
	files        commonport.Files
	getToolchain func() Toolchain

	mutex     sync.Mutex
	cache     *cache
	idleTimer *time.Timer
}

// cache is the state that outlives a call. It is discarded as a whole.
type cache struct {
	fileSet *token.FileSet
	// snapshots has the most recently used one first.
	snapshots    []*snapshot
	dependencies map[dependencyKey]*dependency
	// missingDirectories are the dependencies that were not on disk.
	missingDirectories []string
}

// New returns a Resolver that reads dependencies from files. It calls
// findToolchain once, on first need.
func New(files commonport.Files, findToolchain func() Toolchain) *Resolver {
	return &Resolver{files: files, getToolchain: sync.OnceValue(findToolchain)}
}

// ResolveOccurrences implements codeport.SymbolResolver.
func (r *Resolver) ResolveOccurrences(ctx context.Context, sources codeport.Sources, occurrences []symbol.Occurrence) ([]symbol.Binding, error) {
	bindings := make([]symbol.Binding, len(occurrences))
	var locations []symbol.Location
	for _, occurrence := range occurrences {
		if isGoFile(occurrence.Path) && !token.IsKeyword(occurrence.Name) {
			locations = append(locations, occurrence.Location)
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var identifiers map[symbol.Location]identifier
	if len(locations) > 0 {
		identifiers = r.openLoader(ctx, sources).resolveIdentifiers(locations)
	}
	for i, occurrence := range occurrences {
		bindings[i] = identifiers[occurrence.Location].getBinding()
		if isGoFile(occurrence.Path) && token.IsKeyword(occurrence.Name) {
			bindings[i].Kind = symbol.External
		}
	}
	return bindings, r.finishCall(ctx)
}

// FindFamily implements codeport.SymbolResolver.
func (r *Resolver) FindFamily(ctx context.Context, sources codeport.Sources, declaration symbol.Occurrence, namesakes []symbol.Occurrence) (symbol.Family, error) {
	if !isGoFile(declaration.Path) {
		return symbol.Family{}, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	family := r.openLoader(ctx, sources).findFamily(declaration, namesakes)
	return family, r.finishCall(ctx)
}

// FindAliases implements codeport.SymbolResolver. Go imports rename only packages.
func (r *Resolver) FindAliases(context.Context, codeport.Sources, []symbol.Occurrence) ([]symbol.Alias, error) {
	return nil, nil
}

// openLoader returns a loader on a snapshot that matches sources.
func (r *Resolver) openLoader(ctx context.Context, sources codeport.Sources) *loader {
	if r.cache == nil || slices.ContainsFunc(r.cache.missingDirectories, r.isPresent) {
		r.cache = &cache{fileSet: token.NewFileSet(), dependencies: map[dependencyKey]*dependency{}}
	}
	l := &loader{ctx: ctx, sources: sources, files: r.files, toolchain: r.getToolchain(), cache: r.cache}
	l.selectSnapshot()
	return l
}

func (r *Resolver) isPresent(path string) bool {
	_, err := r.files.Stat(path)
	return err == nil
}

// finishCall bounds the size and the lifetime of the cache, and returns ctx's error.
func (r *Resolver) finishCall(ctx context.Context) error {
	if r.cache == nil {
		return ctx.Err()
	}
	// A cancelled call leaves incomplete packages.
	if ctx.Err() != nil || r.cache.fileSet.Base() > maxParsedBytes {
		r.cache = nil
	}
	if r.idleTimer == nil {
		r.idleTimer = time.AfterFunc(idleTimeout, r.discardCache)
	}
	r.idleTimer.Reset(idleTimeout)
	return ctx.Err()
}

func (r *Resolver) discardCache() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cache = nil
}

func isGoFile(path string) bool { return filepath.Ext(path) == ".go" }
