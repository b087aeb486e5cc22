package findsymbols

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/symbol"
)

// maxFunctionsPerLevel bounds the work of one level. It is more than a reply
// within the default budget can show.
const maxFunctionsPerLevel = 60

// findCallers explores the callers of roots, with one search for each level.
func (x *index) findCallers(ctx context.Context, roots []symbol.Declaration, depth int) (*symbol.CallGraph, error) {
	graph := symbol.NewCallGraph(roots)
	for range depth {
		functions := graph.TakeFrontier(maxFunctionsPerLevel)
		var names []string
		for _, function := range functions {
			names = append(names, function.Text())
		}
		if err := x.loadWords(ctx, names); err != nil {
			return nil, err
		}
		for _, function := range functions {
			references, err := x.findUses(ctx, function.Declaration)
			if err != nil {
				return nil, err
			}
			graph.AddCallers(function, references)
		}
	}
	return graph, nil
}

// findCallees explores the workspace's functions that roots call.
func (x *index) findCallees(ctx context.Context, roots []symbol.Declaration, depth int) (*symbol.CallGraph, error) {
	graph := symbol.NewCallGraph(roots)
	for range depth {
		functions := graph.TakeFrontier(maxFunctionsPerLevel)
		uses, err := x.bindUses(ctx, functions)
		if err != nil {
			return nil, err
		}
		for i, function := range functions {
			callees, err := x.listCallees(ctx, function.Declaration, uses[i])
			if err != nil {
				return nil, err
			}
			unresolvedNames, err := x.listUnresolvedNames(ctx, function.Declaration, uses[i])
			if err != nil {
				return nil, err
			}
			graph.AddCallees(function, callees, unresolvedNames)
		}
	}
	return graph, nil
}

// bindUses returns the uses in each function, bound in one batch. It also loads
// the names that the level will search for.
func (x *index) bindUses(ctx context.Context, functions []*symbol.Function) ([][]symbol.Reference, error) {
	uses := make([][]symbol.Reference, len(functions))
	var names []string
	for i, function := range functions {
		uses[i] = function.ListUses()
		if function.IsAbstract() {
			names = append(names, function.Text())
		}
	}
	batch := slices.Concat(uses...)
	if err := x.bindWords(ctx, batch, isAnyFile); err != nil {
		return nil, err
	}
	for _, use := range batch {
		if use.IsCall && use.Binding.Kind == symbol.Unresolved {
			names = append(names, use.Text())
		}
	}
	for i := range uses {
		batch = batch[copy(uses[i], batch):]
	}
	return uses, x.loadWords(ctx, names)
}

func isAnyFile(*symbol.File) bool { return true }

// listCallees returns the declarations that uses call or pass on, or the
// implementations of an abstract caller.
func (x *index) listCallees(ctx context.Context, caller symbol.Declaration, uses []symbol.Reference) ([]symbol.Declaration, error) {
	if caller.IsAbstract() {
		references, err := x.FindReferences(ctx, caller)
		return slices.DeleteFunc(references.Declarations, symbol.Declaration.IsAbstract), err
	}
	return x.findCalledDeclarations(uses), nil
}

// findCalledDeclarations returns the workspace's functions that uses are bound to.
func (x *index) findCalledDeclarations(uses []symbol.Reference) []symbol.Declaration {
	var callees []symbol.Declaration
	for _, use := range uses {
		if use.Binding.Kind != symbol.Workspace || use.IsSelfBound() {
			continue
		}
		// The last of several overload signatures is the implementation.
		for _, location := range slices.Backward(use.Binding.Declarations) {
			name, ok := x.findWordAt(location)
			if !ok {
				continue
			}
			// A name that is only passed on is a callee if it is a function.
			callee := symbol.NewDeclaration(name)
			if constructor, ok := callee.FindConstructor(); ok && use.IsCall {
				callee = constructor
			}
			if use.IsCall || name.IsCall {
				callees = append(callees, callee)
			}
			break
		}
	}
	return callees
}

func (x *index) findWordAt(location symbol.Location) (symbol.Reference, bool) {
	file, err := x.ReadFile(location.Path)
	if err != nil {
		return symbol.Reference{}, false
	}
	return file.FindWordAt(location.Offset)
}

// listUnresolvedNames returns the unbound calls among uses whose name the
// workspace declares. Any other is a call into a dependency.
func (x *index) listUnresolvedNames(ctx context.Context, caller symbol.Declaration, uses []symbol.Reference) ([]string, error) {
	var names []string
	for _, use := range uses {
		if !use.IsCall || use.Binding.Kind != symbol.Unresolved || slices.Contains(names, use.Text()) {
			continue
		}
		list, err := x.findWords(ctx, use.Text())
		if err != nil {
			return nil, err
		}
		declarations := selectOutlined(symbol.Selector{Name: use.Text()}, splitByFile(list.words))
		if slices.ContainsFunc(declarations, func(d symbol.Declaration) bool { return d.IsVisibleIn(caller.File) }) {
			names = append(names, use.Text())
		}
	}
	return names, nil
}
