package searchfiles

import (
	"context"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// scanPaths counts the matches of p in the files that paths select, or lists
// those files if p is nil.
func (s Service) scanPaths(ctx context.Context, ws codeport.Workspace, paths []string, p *pattern.Pattern) (search.Findings, error) {
	selection, err := selectFiles(ws, paths)
	if err != nil {
		return search.Findings{}, err
	}
	return s.scanSelection(ctx, ws, selection, search.Query{Pattern: p}, false)
}

// scanSelection runs query on the readable files of selection. query.IncludePath may be
// nil. The result is sorted by path and has no duplicates. It has DeniedPaths only if
// includesDeniedPaths, which matches every path against the access rules.
func (s Service) scanSelection(ctx context.Context, ws codeport.Workspace, selection workspace.Selection, query search.Query, includesDeniedPaths bool) (search.Findings, error) {
	findings, err := s.scanNamedFiles(ctx, selection.Files, query.Pattern)
	if err != nil {
		return search.Findings{}, err
	}
	hasReadableFile := len(selection.Files) > 0
	includePath := query.IncludePath
	query.IncludePath = func(path string) bool { return (includePath == nil || includePath(path)) && ws.IsReadable(path) }
	for _, tree := range selection.Trees {
		scan, err := s.scanTree(ctx, ws, tree, query)
		if err != nil {
			return search.Findings{}, err
		}
		for _, path := range scan.VisitedPaths {
			if hasReadableFile && !includesDeniedPaths {
				break
			}
			if !tree.Contains(path) {
				continue
			}
			if ws.IsReadable(path) {
				hasReadableFile = true
			} else if includesDeniedPaths {
				findings.DeniedPaths = append(findings.DeniedPaths, path)
			}
		}
		for _, count := range scan.MatchCounts {
			findings.Files = append(findings.Files, &search.File{FileMatchCount: count, Name: ws.FormatPath(count.Path)})
		}
		for _, path := range scan.UnreadablePaths {
			if !tree.IsExcluded(path) && ws.IsReadable(path) {
				findings.UnreadableNames = append(findings.UnreadableNames, ws.FormatPath(path))
			}
		}
	}
	findings.NoFilesSelected = !hasReadableFile
	slices.SortStableFunc(findings.Files, func(a, b *search.File) int { return strings.Compare(a.Path, b.Path) })
	findings.Files = slices.CompactFunc(findings.Files, func(a, b *search.File) bool { return a.Path == b.Path })
	return findings, nil
}

// scanTree restricts query to tree, adds its ignore rules, and runs it.
func (s Service) scanTree(ctx context.Context, ws codeport.Workspace, tree workspace.Tree, query search.Query) (search.ScanResult, error) {
	globalIgnorePath := codeport.ReadGlobalIgnorePath(s.Files, s.Home, s.ConfigHome)
	isExplicit := tree.Directory() != ws.BaseDirectory()
	includePath := query.IncludePath
	query.Directory = tree.Directory()
	query.Hints = tree.Hints()
	query.IgnoreRules = codeport.ReadIgnoreRules(s.Files, tree.Directory(), globalIgnorePath, isExplicit)
	query.IncludePath = func(path string) bool { return tree.Contains(path) && includePath(path) }
	return s.runQuery(ctx, query)
}

// scanNamedFiles counts the matches of p in individually named files, to which
// ignore rules do not apply.
func (s Service) scanNamedFiles(ctx context.Context, named []workspace.Path, p *pattern.Pattern) (findings search.Findings, err error) {
	for _, path := range named {
		findings.Files = append(findings.Files, &search.File{Path: path.Real, Name: path.Name})
	}
	if p == nil {
		return findings, nil
	}
	blockSize := search.ChooseBlockSize(p, search.CountBlockSize)
	return s.readMatchingFiles(ctx, findings, func(file *search.File, splitter *text.BlockSplitter) error {
		filePattern := p.WithContext(ctx).ForFile(file.Path)
		return codeport.ReadSourceBlocks(commonport.NewBlockReader(s.Files, splitter), file.Path, blockSize, func(block text.Block) bool {
			file.MatchCount += filePattern.CountMatches(block.Body)
			return ctx.Err() == nil
		})
	})
}

// extractHits reads the matching lines of each file in findings.
func (s Service) extractHits(ctx context.Context, findings search.Findings, extractor search.Extractor, blockSize int) (search.Findings, error) {
	return s.readMatchingFiles(ctx, findings, func(file *search.File, splitter *text.BlockSplitter) error {
		err := codeport.ReadSourceBlocks(commonport.NewBlockReader(s.Files, splitter), file.Path, blockSize, func(block text.Block) bool {
			extractor.AddBlock(file, block)
			return ctx.Err() == nil
		})
		extractor.FinishFile(file)
		return err
	})
}

// readMatchingFiles calls readFile for each file in parallel, and keeps the
// files that have matches afterwards. A file that fails moves to UnreadableNames.
func (s Service) readMatchingFiles(ctx context.Context, findings search.Findings, readFile func(*search.File, *text.BlockSplitter) error) (search.Findings, error) {
	failures := make([]error, len(findings.Files))
	err := parallel.ForEachIndex(ctx, len(findings.Files), func(splitter *text.BlockSplitter, i int) {
		failures[i] = readFile(findings.Files[i], splitter)
	})
	var kept []*search.File
	for i, f := range findings.Files {
		if failures[i] != nil {
			findings.UnreadableNames = append(findings.UnreadableNames, f.Name)
		} else if f.MatchCount > 0 {
			kept = append(kept, f)
		}
	}
	findings.Files = kept
	return findings, err
}

// selectFiles resolves paths, which may contain globs and "!" exclusions, in ws.
func selectFiles(ws codeport.Workspace, paths []string) (workspace.Selection, error) {
	resolutions := workspace.Resolutions{}
	for {
		names := workspace.ListUnresolvedNames(paths, resolutions)
		if len(names) == 0 {
			return workspace.SelectFiles(paths, resolutions)
		}
		for _, name := range names {
			path, err := ws.ResolvePath(name, workspace.Read)
			resolutions[name] = workspace.Resolution{Path: path, Err: err}
		}
	}
}
