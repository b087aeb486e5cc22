package searchfiles

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/ports/code/codeport"
)

// LocateFiles implements codeport.FileLocator.
func (s Service) LocateFiles(ctx context.Context, ws codeport.Workspace, targets []string, p *pattern.Pattern) (paths, unreadableNames []string, err error) {
	selection, err := selectFiles(ws, targets)
	if err != nil {
		return nil, nil, err
	}
	findings, err := s.scanSelection(ctx, ws, selection, search.Query{Pattern: p, IncludesBinary: p != nil}, false)
	for _, file := range findings.Files {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return paths, findings.UnreadableNames, err
}

// HasDeniedSourceFiles implements codeport.FileLocator.
func (s Service) HasDeniedSourceFiles(ctx context.Context, ws codeport.Workspace) (bool, error) {
	if len(ws.ListDenials()) == 0 {
		return false, nil
	}
	selection, err := selectFiles(ws, nil)
	if err != nil {
		return false, err
	}
	findings, err := s.scanSelection(ctx, ws, selection, search.Query{IncludePath: func(string) bool { return false }}, true)
	return slices.ContainsFunc(findings.DeniedPaths, outline.SupportsLanguage), err
}
