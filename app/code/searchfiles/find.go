package searchfiles

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// FindFiles implements codeport.FileFinder.
func (s Service) FindFiles(ctx context.Context, ws codeport.Workspace, target string, p *pattern.Pattern) (search.FoundFiles, error) {
	selection, err := selectFiles(ws, []string{target})
	if err != nil {
		return search.FoundFiles{}, err
	}
	findings, err := s.scanSelection(ctx, ws, selection, search.Query{Pattern: p, IncludesBinary: true}, true)
	if err != nil {
		return search.FoundFiles{}, err
	}
	readErrors := make([]error, len(findings.Files))
	err = parallel.ForEachIndex(ctx, len(findings.Files), func(splitter *text.BlockSplitter, i int) {
		readErrors[i] = commonport.ReadBlocks(s.Files, findings.Files[i].Path, search.CountBlockSize, splitter, func(text.Block) bool { return ctx.Err() == nil })
	})
	if err != nil {
		return search.FoundFiles{}, err
	}
	found := search.FoundFiles{UnreadableNames: findings.UnreadableNames}
	repositories := map[string]string{}
	for i, file := range findings.Files {
		if errors.Is(readErrors[i], text.ErrBinary) {
			found.BinaryNames = append(found.BinaryNames, file.Name)
			continue
		}
		directory := filepath.Dir(file.Path)
		if _, isKnown := repositories[directory]; !isKnown {
			repositories[directory] = s.findNestedRepository(ws, selection, directory)
		}
		found.Files = append(found.Files, search.FoundFile{
			Name: file.Name, Entry: file.Path, Real: file.Path, Kind: workspace.File,
			MatchCount: file.MatchCount, NestedRepository: repositories[directory],
		})
	}
	slices.Sort(found.UnreadableNames)
	found.HasDeniedFiles = len(findings.DeniedPaths) > 0
	found.HasDeniedSourceFiles = slices.ContainsFunc(findings.DeniedPaths, outline.SupportsLanguage)
	return found, nil
}

// findNestedRepository returns search.FoundFile.NestedRepository for the files
// in directory. selection has at most one tree.
func (s Service) findNestedRepository(ws codeport.Workspace, selection workspace.Selection, directory string) (name string) {
	for _, tree := range selection.Trees {
		for ancestor := range workspace.WalkAncestors(directory) {
			if ancestor == tree.Directory() {
				break
			}
			if codeport.IsGitRoot(s.Files, ancestor) {
				name = ws.FormatPath(ancestor)
			}
		}
	}
	return name
}
