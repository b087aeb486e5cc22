// Package searchfiles is the use case that finds text and lists files.
package searchfiles

import (
	"context"

	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Service implements codeport.SearchService and codeport.FileFinder, so that
// both cover the same files.
type Service struct {
	Files    commonport.Files
	Searcher codeport.Searcher
	// GitIndexes may be nil.
	GitIndexes *commonport.FileCache[[]gitindex.Entry]
	// Home and ConfigHome are the directories of git's global configuration.
	Home, ConfigHome string
}

// Search implements codeport.SearchService.
func (s Service) Search(ctx context.Context, ws codeport.Workspace, request search.Request) (search.Result, error) {
	terms, err := request.CompileTerms()
	if err != nil {
		return search.Result{}, err
	}
	terms, findings, err := s.scanWithBasicRegexFallback(ctx, ws, request.Paths, terms)
	if err != nil {
		return search.Result{}, err
	}
	terms = terms.WithContext(ctx)
	if extractor, ok := search.NewExtractor(request, terms, findings.Files); ok {
		findings, err = s.extractHits(ctx, findings, extractor, search.ChooseBlockSize(terms.Union, text.SourceBlockSize))
	} else if len(findings.Files) == 0 {
		findings, err = s.findCaseInsensitiveMatches(ctx, ws, request.Paths, terms, findings)
	}
	if err != nil {
		return search.Result{}, err
	}
	return search.FitToBudget(request, terms, findings), nil
}
