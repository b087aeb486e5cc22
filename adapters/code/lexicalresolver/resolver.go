// Package lexicalresolver implements codeport.SymbolResolver without a compiler,
// for every outlined language but Go. It evaluates the expressions that package
// scopegraph finds in each file, and follows imports through the workspace.
//
// A wrong answer silently drops a reference, so whatever is uncertain is unresolved.
package lexicalresolver

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
)

// These locations are only identities. FindFamily lists one among the possible
// members of a declaration that the bindings which carry it may refer to.
var (
	externalLocation = symbol.Location{Path: "<external>"}
	keywordLocation  = symbol.Location{Path: "<keyword argument>"}
)

// Resolver implements codeport.SymbolResolver. The zero value is ready to use.
type Resolver struct {
	cache moduleCache
}

// New returns a Resolver with an empty cache.
func New() *Resolver { return &Resolver{} }

// ResolveOccurrences implements codeport.SymbolResolver.
func (r *Resolver) ResolveOccurrences(ctx context.Context, sources codeport.Sources, occurrences []symbol.Occurrence) ([]symbol.Binding, error) {
	w := r.newWalker(ctx, sources)
	var paths []string
	for _, occurrence := range occurrences {
		paths = append(paths, occurrence.Path)
	}
	w.loadModules(paths)
	bindings := make([]symbol.Binding, len(occurrences))
	for i, occurrence := range occurrences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if use := w.findUse(occurrence.Location); use != nil {
			bindings[i] = w.bindUse(use)
		}
	}
	return bindings, ctx.Err()
}

// walker holds what one call has read and evaluated. It is not safe for concurrent use.
type walker struct {
	ctx     context.Context
	sources codeport.Sources
	cache   *moduleCache
	locator *moduleLocator

	modules    map[string]*scopegraph.Module
	values     map[*scopegraph.Expr][]value
	referents  map[*scopegraph.Expr][]referent
	aliasTypes map[*scopegraph.Expr]*scopegraph.Expr
	globals    map[string][]*scopegraph.Module
	depth      int
}

func (r *Resolver) newWalker(ctx context.Context, sources codeport.Sources) *walker {
	return &walker{
		ctx:        ctx,
		sources:    sources,
		cache:      &r.cache,
		locator:    newModuleLocator(ctx, sources),
		modules:    map[string]*scopegraph.Module{},
		values:     map[*scopegraph.Expr][]value{},
		referents:  map[*scopegraph.Expr][]referent{},
		aliasTypes: map[*scopegraph.Expr]*scopegraph.Expr{},
		globals:    map[string][]*scopegraph.Module{},
	}
}

// loadModules analyzes paths in parallel, and returns the readable ones.
func (w *walker) loadModules(paths []string) []*scopegraph.Module {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	modules := make([]*scopegraph.Module, len(paths))
	// The port's methods report cancellation.
	_ = parallel.ForEachIndex(w.ctx, len(paths), func(_ *struct{}, i int) { modules[i] = w.readModule(paths[i]) })
	for i, path := range paths {
		w.modules[path] = modules[i]
	}
	return slices.DeleteFunc(modules, func(module *scopegraph.Module) bool { return module == nil })
}

// loadModule returns nil if the file cannot be read.
func (w *walker) loadModule(path string) *scopegraph.Module {
	w.modules[path] = w.readModule(path)
	return w.modules[path]
}

func (w *walker) readModule(path string) *scopegraph.Module {
	if module, isLoaded := w.modules[path]; isLoaded {
		return module
	}
	if symbol.DetectLanguage(path) == symbol.Go {
		return nil
	}
	file, err := w.sources.ReadFile(path)
	if err != nil {
		return nil
	}
	return w.cache.analyzeFile(file)
}

func (w *walker) findUse(location symbol.Location) *scopegraph.Expr {
	module := w.loadModule(location.Path)
	if module == nil {
		return nil
	}
	return module.Uses[location.Offset]
}

// bindUse returns the binding of the identifier that stands for use.
func (w *walker) bindUse(use *scopegraph.Expr) symbol.Binding {
	switch use.Kind {
	case scopegraph.KeywordExpr:
		if referents := w.findKeywordReferents(use); referents != nil {
			return newBinding(referents)
		}
		return symbol.Binding{Kind: symbol.Local, Declarations: []symbol.Location{keywordLocation}}
	case scopegraph.KeyExpr:
		return newBinding(w.findKeyReferents(use.Decl))
	case scopegraph.DeclExpr:
		referents := w.listSiblings(use.Decl)
		if use.Operand == nil {
			return newBinding(referents)
		}
		members := w.findReferents(use.Operand)
		if members == nil {
			return symbol.Binding{}
		}
		return newBinding(slices.Concat(referents, members))
	}
	return newBinding(w.findReferents(use))
}

// listSiblings returns decl with its overloads and other declarations in its scope.
func (w *walker) listSiblings(decl *scopegraph.Decl) []referent {
	siblings := decl.Scope.Names[decl.Name]
	if decl.Owner != nil {
		siblings = decl.Owner.Members[decl.Name]
	}
	referents := []referent{{decl: decl}}
	if !slices.Contains(siblings, decl) || isGlobalLanguage(decl.Scope.Module) {
		return referents
	}
	for _, sibling := range scopegraph.FilterByMeaning(siblings, decl.Meaning) {
		if sibling != decl && sibling.IsStatic == decl.IsStatic {
			referents = append(referents, w.followForward(sibling, decl.Meaning)...)
		}
	}
	return referents
}

func newBinding(referents []referent) symbol.Binding {
	if len(referents) == 0 {
		return symbol.Binding{}
	}
	binding := symbol.Binding{Kind: symbol.External}
	for _, r := range referents {
		if r.decl == nil || r.decl.Offset < 0 || slices.Contains(binding.Declarations, r.decl.Location()) {
			continue
		}
		binding.Declarations = append(binding.Declarations, r.decl.Location())
		if !r.decl.IsLocal() {
			binding.Kind = symbol.Workspace
		} else if binding.Kind == symbol.External {
			binding.Kind = symbol.Local
		}
	}
	if binding.Kind == symbol.External {
		binding.Declarations = []symbol.Location{externalLocation}
	}
	return binding
}
