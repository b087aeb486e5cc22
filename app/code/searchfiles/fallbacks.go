package searchfiles

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// scanWithBasicRegexFallback scans paths for terms. It replaces each term that has no
// match by its reading in grep's basic syntax, if that has one, and returns the terms
// that it used. It fails if an invalid regex has no match in any reading.
func (s Service) scanWithBasicRegexFallback(ctx context.Context, ws codeport.Workspace, paths []string, terms search.Terms) (search.Terms, search.Findings, error) {
	findings, err := s.scanPaths(ctx, ws, paths, terms.Union)
	if err != nil {
		return terms, findings, err
	}
	_, unmatched := s.partitionTerms(ctx, terms, findings.Files)
	basicTerms, err := search.CompileBasicTerms(unmatched)
	var basicFindings search.Findings
	if err == nil && len(basicTerms.List) > 0 {
		basicFindings, err = s.scanPaths(ctx, ws, paths, basicTerms.Union)
	}
	if err != nil {
		return terms, findings, err
	}
	replacements, _ := s.partitionTerms(ctx, basicTerms, basicFindings.Files)
	if ctx.Err() != nil {
		return terms, findings, ctx.Err()
	}
	terms, err = terms.ReplaceUnmatched(unmatched, replacements)
	switch {
	case err != nil || len(replacements) == 0:
	case len(findings.Files) == 0:
		findings = basicFindings
	default:
		findings, err = s.scanPaths(ctx, ws, paths, terms.Union)
	}
	return terms, findings, err
}

// partitionTerms splits the terms that depend on a match by whether they have one
// in files, which are those that match all.Union. The result is incomplete if ctx
// is done.
func (s Service) partitionTerms(ctx context.Context, all search.Terms, files []*search.File) (matched, unmatched []search.Term) {
	if len(all.List) == 1 && len(files) > 0 {
		return all.List, nil
	}
	terms := slices.DeleteFunc(slices.Clone(all.List), func(term search.Term) bool { return !term.DependsOnMatch() })
	hasMatch := make([]atomic.Bool, len(terms))
	_ = parallel.ForEachIndex(ctx, len(files), func(splitter *text.BlockSplitter, fileIndex int) {
		path := files[fileIndex].Path
		for i, term := range terms {
			if hasMatch[i].Load() {
				continue
			}
			p := term.Pattern.WithContext(ctx).ForFile(path)
			// Extraction reports a file that has become unreadable.
			_ = codeport.ReadSourceBlocks(commonport.NewBlockReader(s.Files, splitter), path, search.ChooseBlockSize(p, search.CountBlockSize), func(block text.Block) bool {
				if p.HasMatch(block.Body) {
					hasMatch[i].Store(true)
				}
				return !hasMatch[i].Load() && ctx.Err() == nil
			})
		}
	})
	for i, term := range terms {
		if hasMatch[i].Load() {
			matched = append(matched, term)
		} else {
			unmatched = append(unmatched, term)
		}
	}
	return matched, unmatched
}

// findCaseInsensitiveMatches sets findings.CaseInsensitive, for terms that have no match.
func (s Service) findCaseInsensitiveMatches(ctx context.Context, ws codeport.Workspace, paths []string, terms search.Terms, findings search.Findings) (search.Findings, error) {
	if findings.NoFilesSelected || terms.Union == nil {
		return findings, nil
	}
	folded, err := terms.Union.CompileCaseInsensitive()
	if err != nil {
		return findings, nil // too complex, and the note is optional
	}
	foldedFindings, err := s.scanPaths(ctx, ws, paths, folded)
	if err != nil || len(foldedFindings.Files) == 0 {
		return findings, err
	}
	findings.CaseInsensitive.Files = foldedFindings.Files
	first := foldedFindings.Files[0]
	// The example is optional too.
	_ = codeport.ReadSourceBlocks(commonport.NewBlockReader(s.Files, &text.BlockSplitter{}), first.Path, search.ChooseBlockSize(folded, search.CountBlockSize), func(block text.Block) bool {
		for span := range folded.WithContext(ctx).ForFile(first.Path).FindMatches(block.Body) {
			findings.CaseInsensitive.Example = string(block.Body[span.Start:span.End])
			return false
		}
		return ctx.Err() == nil
	})
	return findings, ctx.Err()
}
