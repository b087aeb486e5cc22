package findsymbols

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

// hitLine is a line on which a pattern matches.
type hitLine struct {
	file   *symbol.File
	number int
}

// readHitLines returns the matching lines that a text search shows. Those in
// tests count only if there is no other.
func (x *index) readHitLines(excerpts []search.Excerpt) []hitLine {
	var inSource, inTests []hitLine
	for _, excerpt := range excerpts {
		path, err := x.Workspace().ResolvePath(excerpt.File, workspace.Read)
		if err != nil {
			continue
		}
		file, err := x.ReadFile(path.Real)
		if err != nil {
			continue
		}
		for _, line := range excerpt.Lines {
			switch {
			case len(line.Patterns) == 0 || line.Number > file.Lines().Count():
			case workspace.ClassifyPath(file.Name) == workspace.Test:
				inTests = append(inTests, hitLine{file, line.Number})
			default:
				inSource = append(inSource, hitLine{file, line.Number})
			}
		}
	}
	if len(inSource) == 0 {
		return inTests
	}
	return inSource
}

// findHitDeclarations returns the declarations that contain the matches of a text search.
func (x *index) findHitDeclarations(excerpts []search.Excerpt) []symbol.Declaration {
	var declarations []symbol.Declaration
	for _, hit := range x.readHitLines(excerpts) {
		if declaration, ok := symbol.FindEnclosingDeclaration(hit.file, hit.number); ok {
			declarations = append(declarations, declaration)
		}
	}
	return declarations
}

// addCalledFunctions appends to a short result the functions that its matching
// lines call, which are what a model most often reads next.
func (x *index) addCalledFunctions(ctx context.Context, result *search.Result, request search.Request) error {
	budget := min(reply.NewBudget(request.MaxTokens), symbol.ShortReplyTokens) - reply.Budget(result.EstimatedTokens)
	if budget <= 0 {
		return nil
	}
	var calls []symbol.Reference
	for _, hit := range x.readHitLines(result.Excerpts) {
		calls = append(calls, hit.file.FindCalls(hit.number)...)
	}
	if err := x.bindWords(ctx, calls, isAnyFile); err != nil {
		return err
	}
	callees := slices.DeleteFunc(x.findCalledDeclarations(calls), func(d symbol.Declaration) bool {
		return result.ShowsLine(d.File.Name, d.Decl.NameLine)
	})
	if report, ok := symbol.NewCalledFunctionsReport(callees, budget); ok {
		result.AddSymbolReport(report)
	}
	return nil
}
