// Package findsymbols is the use case that finds declarations, references and
// call trees, with a word search and a chain of resolvers.
package findsymbols

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Indexer implements codeport.SymbolIndexer.
type Indexer struct {
	Files   commonport.Files
	Locator codeport.FileLocator
	// Cache keeps the files between calls. It may be nil.
	Cache *commonport.FileCache[*symbol.File]
	// Resolvers are asked in order, the most precise first. Each gets the
	// occurrences that the earlier ones left unresolved.
	Resolvers []codeport.SymbolResolver
}

// OpenIndex implements codeport.SymbolIndexer.
func (i Indexer) OpenIndex(ws codeport.Workspace) codeport.SymbolIndex { return i.openIndex(ws) }

func (i Indexer) openIndex(ws codeport.Workspace) *index {
	disk := &sources{workspace: ws, files: i.Files, cache: i.Cache, locator: i.Locator}
	return &index{Sources: disk, disk: disk, resolvers: i.Resolvers}
}

// index implements codeport.SymbolIndex. It caches words and bindings for one call.
type index struct {
	codeport.Sources
	disk      *sources
	resolvers []codeport.SymbolResolver

	mutex    sync.Mutex
	words    map[string]wordList
	bindings map[symbol.Location]symbol.Binding
}

// wordList is every appearance of one name in the workspace.
type wordList struct {
	words []symbol.Reference
	// unexamined names the files that matched the search but could not be read.
	unexamined []string
}

func (x *index) WithOverlay(contents map[string][]byte) codeport.SymbolIndex {
	return &index{Sources: newOverlaySources(x.Sources, contents), disk: x.disk, resolvers: x.resolvers}
}

// loadWords searches once for those of names that are not cached yet.
func (x *index) loadWords(ctx context.Context, names []string) error {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		_, isCached := x.words[name]
		return isCached
	})
	paths, err := x.FindFiles(ctx, names)
	if err != nil {
		return err
	}
	wordsByFile := make([][]symbol.Reference, len(paths))
	readErrors := make([]error, len(paths))
	err = parallel.ForEachIndex(ctx, len(paths), func(_ *struct{}, i int) {
		file, err := x.ReadFile(paths[i])
		readErrors[i] = err
		if err == nil {
			wordsByFile[i] = file.FindWords(names)
		}
	})
	if err != nil {
		return err
	}
	var unexamined []string
	for i, err := range readErrors {
		// A source file with a NUL byte looks binary, and may still have a reference.
		isBinary := errors.Is(err, fault.Invalid) && !outline.SupportsDeclarations(paths[i])
		if err != nil && !isBinary && !errors.Is(err, fs.ErrNotExist) {
			unexamined = append(unexamined, x.Workspace().FormatPath(paths[i]))
		}
	}
	if x.words == nil {
		x.words = map[string]wordList{}
	}
	for _, name := range names {
		x.words[name] = wordList{unexamined: unexamined}
	}
	for _, word := range slices.Concat(wordsByFile...) {
		list := x.words[word.Text()]
		list.words = append(list.words, word)
		x.words[word.Text()] = list
	}
	return nil
}

// findWords returns a copy of the appearances of name, sorted by path and offset.
func (x *index) findWords(ctx context.Context, name string) (wordList, error) {
	if err := x.loadWords(ctx, []string{name}); err != nil {
		return wordList{}, err
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	list := x.words[name]
	list.words = slices.Clone(list.words)
	return list, nil
}

// bindWords sets the Binding of each of words that is code and that isSelected accepts.
func (x *index) bindWords(ctx context.Context, words []symbol.Reference, isSelected func(*symbol.File) bool) error {
	var indexes []int
	var occurrences []symbol.Occurrence
	for i, word := range words {
		if word.Class == outline.Code && isSelected(word.File) {
			indexes = append(indexes, i)
			occurrences = append(occurrences, word.Occurrence())
		}
	}
	bindings, err := x.ResolveOccurrences(ctx, occurrences)
	for i, binding := range bindings {
		words[indexes[i]].Binding = binding
	}
	return err
}

func (x *index) ResolveOccurrences(ctx context.Context, occurrences []symbol.Occurrence) ([]symbol.Binding, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.bindings == nil {
		x.bindings = map[symbol.Location]symbol.Binding{}
	}
	var pending []symbol.Occurrence
	for _, occurrence := range occurrences {
		if _, isCached := x.bindings[occurrence.Location]; !isCached {
			x.bindings[occurrence.Location] = symbol.Binding{}
			pending = append(pending, occurrence)
		}
	}
	for _, resolver := range x.resolvers {
		if len(pending) == 0 {
			break
		}
		bindings, err := resolver.ResolveOccurrences(ctx, x.Sources, pending)
		if err != nil {
			return nil, err
		}
		var unresolved []symbol.Occurrence
		for i, binding := range bindings {
			x.bindings[pending[i].Location] = binding
			if binding.Kind == symbol.Unresolved {
				unresolved = append(unresolved, pending[i])
			}
		}
		pending = unresolved
	}
	bindings := make([]symbol.Binding, len(occurrences))
	for i, occurrence := range occurrences {
		bindings[i] = x.bindings[occurrence.Location]
	}
	return bindings, nil
}
