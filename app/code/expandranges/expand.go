// Package expandranges is the use case that reads parts of files.
package expandranges

import (
	"context"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Service implements codeport.Expand.
type Service struct {
	Files  commonport.Files
	Finder codeport.FileFinder
}

// Expand implements codeport.Expand.
func (s Service) Expand(ctx context.Context, ws codeport.Workspace, req expand.Request) (expand.Result, error) {
	exists := map[string]bool{}
	for _, name := range req.ListPathCandidates() {
		path, err := ws.ResolvePath(name, workspace.Read)
		exists[name] = err == nil && path.Kind != workspace.Missing
	}
	targets, err := req.ParseTargets(exists)
	if err != nil {
		return expand.Result{}, err
	}
	targets, pathErrors := s.completePaths(ctx, ws, targets)
	targets, ambiguities, nameErrors := s.resolveNames(ctx, ws, req, targets)
	rangeErrors := slices.Concat(pathErrors, nameErrors)

	var sources []*expand.Source
	var trees []*repomap.Tree
	for _, target := range targets {
		path, err := ws.ResolvePath(target.Path, workspace.Read)
		isGlob := path.Kind == workspace.Missing && workspace.HasWildcard(target.Path)
		if target.IsWholePath() && (isGlob || (err == nil && path.Kind == workspace.Directory)) {
			if tree, err := s.readTree(ctx, ws, target.Path); err != nil {
				rangeErrors = append(rangeErrors, err)
			} else {
				trees = append(trees, tree)
			}
			continue
		}
		if err == nil {
			err = path.RequireFile()
		}
		if err != nil {
			rangeErrors = append(rangeErrors, err)
		} else if i := slices.IndexFunc(sources, func(s *expand.Source) bool { return s.Real == path.Real }); i >= 0 {
			sources[i].Targets = append(sources[i].Targets, target)
		} else {
			sources = append(sources, &expand.Source{Path: path, Targets: []expand.Target{target}})
		}
	}
	readErrors := make([][]error, len(sources))
	if err := parallel.ForEachIndex(ctx, len(sources), func(splitter *text.BlockSplitter, i int) {
		readErrors[i] = s.readSource(sources[i], req, splitter)
	}); err != nil {
		return expand.Result{}, err
	}
	rangeErrors = append(rangeErrors, slices.Concat(readErrors...)...)
	sources = slices.DeleteFunc(sources, func(s *expand.Source) bool { return len(s.Targets) == 0 })
	return expand.FitToBudget(req, sources, trees, ambiguities, rangeErrors)
}

// completePaths replaces each missing path that is the suffix of one file's
// path, or that ends in an existing path. It removes a target that several files match, and returns an error for it.
func (s Service) completePaths(ctx context.Context, ws codeport.Workspace, targets []expand.Target) (completed []expand.Target, rangeErrors []error) {
	matchesByGlob := map[string][]workspace.Path{}
	for _, target := range targets {
		glob, isSuffix := target.BuildSuffixGlob()
		if workspace.HasWildcard(target.Path) || !codeport.IsMissing(ws, target.Path) {
			completed = append(completed, target)
			continue
		}
		if _, isKnown := matchesByGlob[glob]; isSuffix && !isKnown {
			found, _ := s.Finder.FindFiles(ctx, ws, glob, nil) // after a failure, the path is reported as missing
			matchesByGlob[glob] = found.ListPaths()
		}
		// A base name alone, such as package.json, is too likely to be another file.
		if suffix, _ := codeport.FindExistingSuffix(ws, target.Path); strings.Contains(suffix, "/") && len(matchesByGlob[glob]) == 0 {
			target.Path = suffix
			completed = append(completed, target)
		} else if target, err := target.ChoosePath(matchesByGlob[glob]); err != nil {
			rangeErrors = append(rangeErrors, err)
		} else {
			completed = append(completed, target)
		}
	}
	return completed, rangeErrors
}

// readSource adds the file to source. It returns an error for each target that is
// out of range. If the file cannot be read, it removes every target and returns
// one error.
func (s Service) readSource(source *expand.Source, req expand.Request, splitter *text.BlockSplitter) []error {
	err := s.readBlocks(source.Real, splitter, func(block text.Block, n *notebook.Notebook) bool {
		source.Notebook = n
		source.AddBlock(req, block)
		return true
	})
	if err != nil {
		source.Targets = nil
		return []error{fault.Invalid.Errorf("cannot read %s: %w", source.Name, err)}
	}
	return source.ClampToLineCount()
}

// readBlocks is codeport.ReadSourceBlocks, but also passes the notebook, if the
// file is one.
func (s Service) readBlocks(path string, splitter *text.BlockSplitter, visit func(text.Block, *notebook.Notebook) bool) error {
	if n, ok := codeport.ReadNotebook(commonport.NewBlockReader(s.Files, splitter), path); ok {
		visit(text.Block{Body: n.Source, IsLast: true}, n)
		return nil
	}
	return commonport.ReadBlocks(s.Files, path, text.SourceBlockSize, splitter, func(block text.Block) bool { return visit(block, nil) })
}
