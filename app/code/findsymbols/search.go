package findsymbols

import (
	"context"
	"errors"
	"slices"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
)

// maxSymbolsPerName is the most symbols of one name that a search answers.
// For more, it lists their selectors.
const maxSymbolsPerName = 3

// Service implements codeport.SearchService. It answers the symbol and call
// tree arguments, and passes the patterns to TextSearch.
type Service struct {
	Indexer    Indexer
	TextSearch codeport.SearchService
}

// Search implements codeport.SearchService. It fails if no part of the request
// has an answer; otherwise the result reports each symbol that has none.
func (s Service) Search(ctx context.Context, ws codeport.Workspace, request search.Request) (search.Result, error) {
	if !request.NeedsSymbols() {
		result, err := s.TextSearch.Search(ctx, ws, request)
		if err == nil && request.Expand {
			err = s.Indexer.openIndex(ws).addCalledFunctions(ctx, &result, request)
		}
		return result, err
	}
	if err := request.ValidateLimits(); err != nil {
		return search.Result{}, err
	}
	x := s.Indexer.openIndex(ws)
	result, err := s.searchText(ctx, ws, request)
	if err != nil {
		return search.Result{}, err
	}
	includesFile, err := x.selectPaths(ctx, request.Paths)
	if err != nil {
		return search.Result{}, err
	}
	targets, failures, err := x.findTargets(ctx, request.Symbols, includesFile)
	if err != nil {
		return search.Result{}, err
	}
	if len(targets) == 0 && len(request.Patterns) == 0 && !slices.ContainsFunc(failures, isAmbiguous) {
		return search.Result{}, errors.Join(failures...)
	}
	for _, failure := range failures {
		result.AddSymbolReport(symbol.NewErrorReport(failure))
	}

	options := symbol.ReportOptions{Expand: request.Expand || request.NeedsContext(), IncludesFile: includesFile}
	if request.NeedsCallTree() {
		roots := slices.Concat(targets, x.findHitDeclarations(result.Excerpts))
		if len(roots) == 0 {
			return result, nil
		}
		options.Budget = reply.NewBudget(request.MaxTokens) - reply.Budget(result.EstimatedTokens)
		report, err := x.buildCallReport(ctx, roots, request, options)
		result.AddSymbolReport(report)
		return result, err
	}
	for i, target := range targets {
		references, err := x.findUses(ctx, target)
		if err != nil {
			return search.Result{}, err
		}
		// What one symbol leaves of its share goes to the following ones.
		options.Budget = (reply.NewBudget(request.MaxTokens) - reply.Budget(result.EstimatedTokens)) / reply.Budget(len(targets)-i)
		result.AddSymbolReport(symbol.NewReferenceReport(references, options))
	}
	return result, nil
}

// searchText answers the request's patterns, if any, within half of its budget.
func (s Service) searchText(ctx context.Context, ws codeport.Workspace, request search.Request) (search.Result, error) {
	if len(request.Patterns) == 0 {
		return search.Result{Patterns: []string{}}, nil
	}
	return s.TextSearch.Search(ctx, ws, request.ExtractTextRequest())
}

func isAmbiguous(err error) bool { return errors.Is(err, fault.Conflict) }

// findTargets returns the symbols that selectors name, and an error in failures
// for each selector that names none or too many. Of several symbols with one
// name, it prefers those that includesFile accepts.
func (x *index) findTargets(ctx context.Context, selectors []string, includesFile func(*symbol.File) bool) (targets []symbol.Declaration, failures []error, err error) {
	var words []string
	for _, input := range selectors {
		if selector, err := symbol.ParseSelector(input); err == nil && selector.Name != "" {
			words = append(words, selector.Word())
		}
	}
	if err := x.loadWords(ctx, words); err != nil {
		return nil, nil, err
	}
	for _, selector := range selectors {
		symbols, err := x.findSymbols(ctx, selector, includesFile)
		if errors.Is(err, fault.NotFound) {
			if aliased := x.findAliasedDeclarations(ctx, selector); len(aliased) > 0 {
				symbols = aliased
				err = nil
			}
		}
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if len(symbols) > maxSymbolsPerName {
			err = symbol.NewAmbiguityError(selector, symbols)
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		targets = append(targets, symbols...)
	}
	return targets, failures, nil
}

func (x *index) buildCallReport(ctx context.Context, roots []symbol.Declaration, request search.Request, options symbol.ReportOptions) (symbol.Report, error) {
	var callers, callees *symbol.CallGraph
	var err error
	if request.Callers > 0 {
		callers, err = x.findCallers(ctx, roots, min(request.Callers, symbol.MaxCallDepth))
	}
	if request.Callees > 0 && err == nil {
		callees, err = x.findCallees(ctx, roots, min(request.Callees, symbol.MaxCallDepth))
	}
	if err != nil {
		return symbol.Report{}, err
	}
	return symbol.NewCallReport(callers, callees, options), nil
}
