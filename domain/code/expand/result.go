package expand

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Result is the reply to an expand request.
type Result struct {
	EstimatedTokens int           `json:"estimatedTokens"`
	Sections        []Section     `json:"files"`
	Ambiguities     []Ambiguity   `json:"ambiguous,omitempty"`
	Maps            []repomap.Map `json:"maps,omitempty"`
	// FailedCount is the number of ranges that failed while others succeeded.
	// Errors has the messages of the first 10.
	FailedCount int      `json:"failedRanges,omitempty"`
	Errors      []string `json:"errors,omitempty"`

	text string
}

// RenderText returns the reply as plain text.
func (r Result) RenderText() string { return r.text }

// FitToBudget returns the largest result within req.MaxTokens. Every excerpt
// has the same token limit, so short excerpts are complete and long ones share
// the remainder. If there is nothing to show, it returns rangeErrors
// joined.
func FitToBudget(req Request, sources []*Source, trees []*repomap.Tree, ambiguities []Ambiguity, rangeErrors []error) (Result, error) {
	if len(sources)+len(trees)+len(ambiguities) == 0 {
		return Result{}, errors.Join(truncateErrors(rangeErrors)...)
	}
	budget := reply.NewBudget(req.MaxTokens)
	buildResult := func(tokenLimit int) Result {
		r := Result{Sections: []Section{}, FailedCount: len(rangeErrors)}
		for _, s := range sources {
			r.Sections = append(r.Sections, s.buildSection(tokenLimit))
		}
		for _, tree := range trees {
			r.Maps = append(r.Maps, tree.BuildMap(tokenLimit))
		}
		for _, ambiguity := range ambiguities {
			const tokensPerDeclaration = 25
			const maxDeclarations = 40
			ambiguity.Declarations = ambiguity.Declarations[:min(ambiguity.Count, tokenLimit/tokensPerDeclaration, maxDeclarations)]
			r.Ambiguities = append(r.Ambiguities, ambiguity)
		}
		for _, rangeError := range truncateErrors(rangeErrors) {
			r.Errors = append(r.Errors, rangeError.Error())
		}
		r.renderText()
		return r
	}
	// The sum of per-line estimates can exceed the estimate of the whole text, so
	// try twice the budget first.
	if whole := buildResult(2 * int(budget)); budget.AllowsReply(whole.text, whole.EstimatedTokens) {
		return whole, nil
	}
	tokenLimit := reply.FindLargestFitting(int(budget), func(n int) bool {
		r := buildResult(n)
		return budget.AllowsReply(r.text, r.EstimatedTokens)
	})
	if tokenLimit > 0 {
		return buildResult(tokenLimit), nil
	}
	return Result{}, fault.TooLarge.Errorf("no reply fits in maxTokens (%d). Raise maxTokens or send fewer ranges", cmp.Or(req.MaxTokens, reply.DefaultTokens))
}

func truncateErrors(rangeErrors []error) []error {
	const maxErrors = 10
	if len(rangeErrors) <= maxErrors {
		return rangeErrors
	}
	return append(rangeErrors[:maxErrors:maxErrors], fmt.Errorf("%d more ranges failed", len(rangeErrors)-maxErrors))
}

func (r *Result) renderText() {
	var w reply.Writer
	lineCount := 0
	for _, s := range r.Sections {
		s.writeText(&w)
		lineCount += len(s.Lines)
	}
	for _, m := range r.Maps {
		m.WriteText(&w)
	}
	for _, ambiguity := range r.Ambiguities {
		w.WriteText(ambiguity.Name, " has ", text.FormatCount(ambiguity.Count, "declaration"), "; ask for one by its range:")
		for _, d := range ambiguity.Declarations {
			label := ""
			if d.Name != ambiguity.Name {
				label = d.Name + ": "
			}
			w.WriteText(reply.QuotePath(d.File), ":", d.String(), " ", label, d.Header)
		}
		if omittedCount := ambiguity.Count - len(ambiguity.Declarations); omittedCount > 0 {
			w.WriteText("+", strconv.Itoa(omittedCount), " more; add a directory or a type to the name")
		}
	}
	for _, rangeError := range r.Errors {
		w.WriteText("Error: ", rangeError)
	}
	r.text, r.EstimatedTokens = w.RenderWithSummary(text.FormatCount(lineCount, "line"))
}
