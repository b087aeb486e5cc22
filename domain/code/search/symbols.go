package search

import (
	"cmp"
	"slices"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
)

// maxSymbols bounds the symbols of one search.
const maxSymbols = 100

// NeedsCallTree reports whether the request asks for callers or callees.
func (r Request) NeedsCallTree() bool { return r.Callers != 0 || r.Callees != 0 }

// NeedsSymbols reports whether the request asks for more than a text search.
func (r Request) NeedsSymbols() bool { return len(r.Symbols) > 0 || r.NeedsCallTree() }

// NeedsContext reports whether the request asks for the lines around each hit.
func (r Request) NeedsContext() bool { return r.ContextLines != nil && *r.ContextLines > 0 }

// ExtractTextRequest returns the text search within the request, with half of
// its budget.
func (r Request) ExtractTextRequest() Request {
	r.MaxTokens = max(cmp.Or(r.MaxTokens, reply.DefaultTokens)/2, reply.MinTokenLimit)
	// A call tree shows the declarations of the hits itself.
	r.Expand = r.Expand && !r.NeedsCallTree()
	r.Symbols = nil
	r.Callers = 0
	r.Callees = 0
	return r
}

// HasMatches reports whether a pattern matched or a symbol was found.
func (r Result) HasMatches() bool {
	return r.FileCount > 0 || slices.ContainsFunc(r.Symbols, func(report symbol.Report) bool { return report.Error == "" })
}

// AddSymbolReport appends report to the reply and to its totals.
func (r *Result) AddSymbolReport(report symbol.Report) {
	r.Symbols = append(r.Symbols, report)
	if report.Counts != nil {
		r.MatchCount += report.Counts.Declarations + report.Counts.References
		r.FileCount += report.Counts.Files
	}
	rendered, tokenCount := report.RenderText()
	if r.text != "" {
		r.text += "\n\n"
	}
	r.text += rendered
	r.EstimatedTokens += tokenCount
}

// ShowsLine reports whether the text search shows the given line of file.
func (r Result) ShowsLine(file string, number int) bool {
	return slices.ContainsFunc(r.Excerpts, func(e Excerpt) bool {
		return e.File == file && slices.ContainsFunc(e.Lines, func(line reply.Line) bool { return line.Number == number })
	})
}
