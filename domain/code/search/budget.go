package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// If contextLines is not set, only a result with few hits gets context.
const maxAutoContextLines, maxHitsWithContext = 2, 4

// Findings is the files that a search found.
type Findings struct {
	Files []*File
	// UnreadableNames lists the files and directories that could not be searched.
	UnreadableNames []string
	// NoFilesSelected reports that the request's paths match no file.
	NoFilesSelected bool
	// DeniedPaths are the selected files that the access rules hide. A reply must
	// not name them.
	DeniedPaths []string
	// CaseInsensitive is the matches in another letter case, if Files is empty.
	CaseInsensitive struct {
		Files []*File
		// Example is the text of one match.
		Example string
	}
}

// FitToBudget returns the most detailed result within the request's token
// budget. It tries, in order: matching lines with context, matching lines only,
// some lines of each form of hit, some lines of each file,
// counts per file, and counts per directory. The totals
// are always exact.
func FitToBudget(request Request, terms Terms, findings Findings) Result {
	files := findings.Files
	sortByRelevance(files)
	f := budgetFitter{request: request, budget: reply.NewBudget(request.MaxTokens), files: files}
	f.base = Result{MatchCount: sumMatchCounts(files), FileCount: len(files), GrepTokens: estimateGrepTokens(files), Patterns: []string{}}
	for _, term := range terms.List {
		f.base.Patterns = append(f.base.Patterns, term.Expression)
	}
	f.base.attributesPatterns = len(terms.List) > 1 && !request.Expand
	f.base.Notes = buildNotes(request, terms, findings)

	if result, ok := f.renderMostDetailed(); ok {
		if request.Expand && f.hasExtractedHits() {
			return f.renderExpanded(result)
		}
		return result
	}
	f.base.Notes = nil
	if result, ok := f.renderCandidate(nil, nil, "Raise maxTokens to see them."); ok {
		return result
	}
	result, _ := f.renderCandidate(nil, nil, "")
	return result
}

type budgetFitter struct {
	request Request
	budget  reply.Budget
	files   []*File
	base    Result
}

func (f budgetFitter) hasExtractedHits() bool { return len(f.files) > 0 && f.files[0].hits != nil }

// renderMostDetailed returns the first level of detail that fits.
func (f budgetFitter) renderMostDetailed() (Result, bool) {
	if f.hasExtractedHits() {
		if result, ok := renderFirstFitting(f.renderAllHits); ok {
			return result, true
		}
	}
	return f.renderSample()
}

// renderSample returns the first level of detail that fits, of those that omit hits.
func (f budgetFitter) renderSample() (Result, bool) {
	if f.hasExtractedHits() {
		return renderFirstFitting(f.renderRareForms, f.renderLimitedHits, f.renderFileCounts, f.renderDirectoryCounts)
	}
	return renderFirstFitting(f.renderFileCounts, f.renderDirectoryCounts)
}

// renderFirstFitting returns the result of the first step that fits, with each
// excerpt's estimate.
func renderFirstFitting(steps ...func() (Result, bool)) (Result, bool) {
	for _, step := range steps {
		if result, ok := step(); ok {
			for i, excerpt := range result.Excerpts {
				result.Excerpts[i].EstimatedTokens = excerpt.estimateTokens(result.attributesPatterns)
			}
			return result, true
		}
	}
	return Result{}, false
}

// describeDroppedLabels returns the clause for the note of a reply without scope
// labels, or "" if it would have none anyway.
func (f budgetFitter) describeDroppedLabels() string {
	if slices.ContainsFunc(f.files, func(file *File) bool { return file.hasLabels }) {
		return "@labels dropped; "
	}
	return ""
}

func (f budgetFitter) renderCandidate(excerpts []Excerpt, counts []Subtotal, note string) (Result, bool) {
	result := f.base
	result.Excerpts = excerpts
	result.Counts = counts
	if note != "" {
		result.Notes = append(slices.Clip(result.Notes), note)
	}
	result.cacheText()
	return result, f.budget.AllowsReply(result.text, result.EstimatedTokens)
}

func (f budgetFitter) renderExcerpts(options excerptOptions, note string) (Result, bool) {
	options.maxBytes = f.request.MaxBytesPerFile
	excerpts := make([]Excerpt, len(f.files))
	lineCount := 0
	for i, file := range f.files {
		excerpts[i] = file.buildExcerpt(options)
		lineCount += len(excerpts[i].Lines)
		if lineCount > f.budget.EstimateMaxLineCount() {
			return Result{}, false
		}
	}
	return f.renderCandidate(excerpts, nil, note)
}

// renderAllHits shows all matching lines, with as much context as fits.
func (f budgetFitter) renderAllHits() (Result, bool) {
	hitCount := 0
	hasScopes := false
	contextRadius := f.budget.EstimateMaxLineCount()
	for _, file := range f.files {
		if file.isTruncated() && f.request.MaxBytesPerFile == 0 {
			return Result{}, false
		}
		hitCount += len(file.hits)
		hasScopes = hasScopes || slices.ContainsFunc(file.hits, func(h hit) bool { return h.scope != nil })
		contextRadius = min(contextRadius, file.contextRadius)
	}
	requestedLines := 0
	if f.request.ContextLines != nil {
		requestedLines = min(*f.request.ContextLines, f.budget.EstimateMaxLineCount())
	} else if hitCount <= maxHitsWithContext && !f.request.Expand {
		requestedLines = min(maxAutoContextLines, maxHitsWithContext/hitCount)
	}
	render := func(contextLines int, showScopes bool) (Result, bool) {
		var losses, note string
		if !showScopes || !hasScopes {
			losses = f.describeDroppedLabels()
		}
		if f.request.ContextLines != nil && contextLines < requestedLines {
			losses += "context cut to " + text.FormatCount(contextLines, "line")
		}
		if losses != "" {
			note = fmt.Sprintf("Over budget: %s. Narrow the search or raise maxTokens.", strings.TrimSuffix(losses, "; "))
		}
		return f.renderExcerpts(excerptOptions{contextLines: contextLines, showScopes: showScopes}, note)
	}
	contextLines := min(requestedLines, contextRadius)
	if result, ok := render(contextLines, true); ok {
		return result, true
	}
	if contextLines > 0 {
		contextLines = reply.FindLargestFitting(contextLines-1, func(n int) bool { _, ok := render(n, true); return ok })
		if result, ok := render(contextLines, true); ok {
			return result, true
		}
	}
	return render(0, false)
}

// renderLimitedHits shows the same number of lines of each file, as many as fit.
func (f budgetFitter) renderLimitedHits() (Result, bool) {
	render := func(n int) (Result, bool) {
		return f.renderExcerpts(excerptOptions{maxLines: n}, "Over budget: "+f.describeDroppedLabels()+"some lines left out. Expand them, narrow the search or raise maxTokens.")
	}
	if n := reply.FindLargestFitting(f.budget.EstimateMaxLineCount(), func(n int) bool { _, ok := render(n); return ok }); n > 0 {
		return render(n)
	}
	return Result{}, false
}

func (f budgetFitter) renderFileCounts() (Result, bool) {
	if len(f.files) > f.budget.EstimateMaxLineCount() {
		return Result{}, false
	}
	counts := buildFileSubtotals(f.files)
	if f.base.MatchCount == 0 {
		return f.renderCandidate(nil, counts, "")
	}
	const note = "Over budget: matches per file. For lines, narrow paths or pattern, or raise maxTokens."
	definitions := f.buildDefinitionExcerpts()
	if len(f.base.Patterns) > 1 {
		attributed := slices.Clone(counts)
		for i, file := range f.files {
			attributed[i].Patterns = file.patterns
		}
		if result, ok := f.renderCandidate(definitions, attributed, note); ok {
			return result, true
		}
	}
	return f.renderCandidate(definitions, counts, note)
}

// renderDirectoryCounts uses only half of the default budget, since its result
// only guides a narrower search.
func (f budgetFitter) renderDirectoryCounts() (Result, bool) {
	note := "Over budget: matches per directory. For lines, narrow paths or pattern."
	if f.base.MatchCount == 0 {
		note = "Over budget: files per directory. List one for its names."
	}
	if f.request.MaxTokens == 0 && !f.request.Expand {
		f.budget /= 2
	}
	definitions := f.buildDefinitionExcerpts()
	tree := newSubtotalTree(f.files)
	render := func(n int) (Result, bool) { return f.renderCandidate(definitions, tree.selectLargest(n), note) }
	if n := reply.FindLargestFitting(min(len(tree), f.budget.EstimateMaxLineCount()), func(n int) bool { _, ok := render(n); return ok }); n > 0 {
		return render(n)
	}
	return Result{}, false
}

// buildDefinitionExcerpts returns the expanded lines or, if there are none, the
// defining lines that fit in a quarter of the budget.
func (f budgetFitter) buildDefinitionExcerpts() []Excerpt {
	var excerpts []Excerpt
	remainingTokens := int(f.budget) / 4
	hasExpansions := slices.ContainsFunc(f.files, func(file *File) bool { return file.expandedWindows != nil })
	for _, file := range f.files {
		selected := *file
		selected.unreadMatchCount = 0
		selected.hits = slices.DeleteFunc(slices.Clone(file.hits), func(h hit) bool {
			return !file.isLineExpanded(h.Start) && (hasExpansions || !h.isDefinition)
		})
		if len(selected.hits) == 0 {
			continue
		}
		excerpt := selected.buildExcerpt(excerptOptions{showScopes: true, maxBytes: f.request.MaxBytesPerFile})
		remainingTokens -= excerpt.estimateTokens(false)
		if remainingTokens < 0 && !hasExpansions {
			break
		}
		excerpts = append(excerpts, excerpt)
	}
	return excerpts
}

// estimateGrepTokens returns a low estimate of the output of grep -rn. A file
// whose lines were not extracted counts as one short line.
func estimateGrepTokens(files []*File) (total int) {
	const shortLineTokens = 8
	for _, f := range files {
		nameTokens := tokens.Estimate(f.Name)
		if f.hits == nil {
			total += nameTokens + min(f.MatchCount, 1)*shortLineTokens
		}
		for _, h := range f.hits {
			total += nameTokens + tokens.Estimate(":"+strconv.Itoa(h.Start)+":"+h.lines[0]+"\n")
		}
	}
	return total
}
