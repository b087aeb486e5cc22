package expandranges

import (
	"cmp"
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// resolveNames sets the file and lines of each target that has a Name. A name
// with too many declarations becomes an ambiguity, and a name with none an
// error.
func (s Service) resolveNames(ctx context.Context, ws codeport.Workspace, req expand.Request, targets []expand.Target) (resolved []expand.Target, ambiguities []expand.Ambiguity, rangeErrors []error) {
	// Names with the same Path share one search.
	names := map[string][]string{}
	for _, t := range targets {
		if t.Name != "" {
			names[t.Path] = append(names[t.Path], t.Name)
		}
	}
	found := map[string]map[string][]expand.Declaration{}
	searchErrors := map[string]error{}
	for searchPath := range names {
		found[searchPath], searchErrors[searchPath] = s.findDeclarations(ctx, ws, cmp.Or(searchPath, "."), names[searchPath])
	}
	for _, t := range targets {
		switch declarations := expand.SortByRelevance(found[t.Path][t.Name]); {
		case t.Name == "":
			resolved = append(resolved, t)
		case len(declarations) == 0:
			rangeErrors = append(rangeErrors, cmp.Or(searchErrors[t.Path], t.NewUndeclaredError()))
		case expand.AreAllReturned(req, declarations):
			for _, declaration := range declarations {
				resolved = append(resolved, declaration.ToTarget())
			}
		default:
			ambiguities = append(ambiguities, expand.Ambiguity{Name: t.Name, Count: len(declarations), Declarations: declarations})
		}
	}
	return resolved, ambiguities, rangeErrors
}

// findDeclarations returns the declarations under searchPath, keyed by name. It
// may return partial results with an error that explains the missing names.
func (s Service) findDeclarations(ctx context.Context, ws codeport.Workspace, searchPath string, names []string) (map[string][]expand.Declaration, error) {
	query, err := expand.NewSymbolQuery(names)
	if err != nil {
		return nil, err
	}
	if path, err := ws.ResolvePath(searchPath, workspace.Read); err == nil && path.Kind == workspace.File {
		if !outline.SupportsStructure(path.Name) {
			return nil, expand.NewUnsupportedFormatError(path.Name)
		}
		return s.collectDeclarations(ctx, []workspace.Path{path}, query.FindParts)
	}
	found, err := s.Finder.FindFiles(ctx, ws, searchPath, query.Pattern)
	if err != nil {
		return nil, err
	}
	sourcePaths := slices.DeleteFunc(found.ListPaths(), func(p workspace.Path) bool { return !outline.SupportsDeclarations(p.Name) })
	declarations, err := s.collectDeclarations(ctx, sourcePaths, func(file string, body []byte, _ *notebook.Notebook) map[string][]expand.Declaration {
		return query.FindDeclarations(file, body)
	})
	if !slices.ContainsFunc(names, func(name string) bool { return len(declarations[name]) == 0 }) {
		return declarations, err
	}
	// A heading, a key or a test is returned only if no declaration has its name.
	outlinedPaths := slices.DeleteFunc(found.ListPaths(), func(p workspace.Path) bool { return !outline.SupportsStructure(p.Name) })
	parts, partsErr := s.collectDeclarations(ctx, outlinedPaths, query.FindParts)
	for _, name := range names {
		if len(declarations[name]) == 0 {
			declarations[name] = parts[name]
		}
	}
	return declarations, cmp.Or(err, partsErr)
}

// collectDeclarations calls find on each file, and merges the results in the
// order of paths.
func (s Service) collectDeclarations(
	ctx context.Context,
	paths []workspace.Path,
	find func(file string, body []byte, n *notebook.Notebook) map[string][]expand.Declaration,
) (map[string][]expand.Declaration, error) {
	declarationsByFile := make([]map[string][]expand.Declaration, len(paths))
	readErrors := make([]error, len(paths))
	err := parallel.ForEachIndex(ctx, len(paths), func(splitter *text.BlockSplitter, i int) {
		// An unreadable or binary file has no declarations.
		_ = s.readBlocks(paths[i].Real, splitter, func(block text.Block, n *notebook.Notebook) bool {
			if block.IsLast {
				declarationsByFile[i] = find(paths[i].Name, block.Body, n)
			} else {
				readErrors[i] = expand.NewOutlineLimitError(paths[i].Name)
			}
			return false
		})
	})
	all := map[string][]expand.Declaration{}
	for _, byName := range declarationsByFile {
		for name, declarations := range byName {
			all[name] = append(all[name], declarations...)
		}
	}
	return all, cmp.Or(err, cmp.Or(readErrors...))
}
