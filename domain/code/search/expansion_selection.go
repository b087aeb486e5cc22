package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// computeRank orders the declarations of source files first, then their other
// lines, then likewise tests and generated code.
func (e *expansion) computeRank(class workspace.FileClass) int {
	if e.hasDeclaration {
		return 2 * int(class)
	}
	return 2*int(class) + 1
}

// measureLines returns the tokens and bytes that windows add to the reply.
func (e *expansion) measureLines(windows []window.Window) (tokenCount, byteCount int) {
	const labelTokens = 10
	tokenCount = labelTokens
	if e.file.expandedWindows == nil {
		tokenCount += tokens.Estimate(e.file.Name)
	}
	for _, w := range windows {
		for n := w.Start; n <= w.End; n++ {
			if !e.file.isLineExpanded(n) {
				tokenCount += tokens.Estimate("\n" + strconv.Itoa(n) + ":" + e.file.contextLines[n])
				byteCount += len(e.file.contextLines[n]) + 1
			}
		}
	}
	return tokenCount, byteCount
}

func (f *File) isLineExpanded(line int) bool {
	return slices.ContainsFunc(f.expandedWindows, func(w window.Window) bool { return w.Contains(line) })
}

// sortExpansions returns the expansions of files by rank, and within a rank by relevance.
func sortExpansions(files []*File) []*expansion {
	var expansions []*expansion
	frequencies := map[string]float64{}
	for _, file := range files {
		class := file.classify()
		for _, current := range file.expansions {
			current.rank = current.computeRank(class)
			expansions = append(expansions, current)
			for expression := range current.hitCounts {
				frequencies[expression] += 1 / float64(1+3*class)
			}
		}
	}
	for _, current := range expansions {
		current.relevance = current.computeRelevance(frequencies)
	}
	slices.SortStableFunc(expansions, func(a, b *expansion) int { return cmp.Or(a.rank-b.rank, cmp.Compare(b.relevance, a.relevance)) })
	return expansions
}

// computeRelevance is higher for more patterns, for rarer ones, and in a file that
// matches more. frequencies has the number of expansions of each pattern.
func (e *expansion) computeRelevance(frequencies map[string]float64) float64 {
	const fileShare, definitionFactor = 0.3, 2
	relevance := 0.0
	for _, expression := range e.file.patterns {
		weight := fileShare
		if hitCount := e.hitCounts[expression]; hitCount > 0 {
			weight += 1 + math.Log(float64(hitCount))/2
		}
		relevance += weight / math.Sqrt(max(frequencies[expression], 1))
	}
	if e.isDefinition {
		return definitionFactor * relevance
	}
	return relevance
}

// selectExpansions marks in f.files the expansions that fit in maxTokens, best
// first. It returns their size, and the number of declarations that are not shown whole.
func (f budgetFitter) selectExpansions(maxTokens int) (usedTokens, incompleteCount int) {
	// Among many, a declaration that only mentions a pattern is seldom worth reading whole.
	const maxWholeMentionTokens, maxMentionTokens, minRelevanceShare = 300, 700, 0.25
	// Past this size, a reply adds only definitions: a model reads the rest more selectively.
	const maxUnnamedTokens = 1100
	expansions := sortExpansions(f.files)
	for _, current := range expansions {
		availableTokens := maxTokens - usedTokens
		// What is not a relevant declaration in a source file is worth only a short reply.
		isPrimary := current.rank == expansions[0].rank && current.relevance >= minRelevanceShare*expansions[0].relevance
		if !isPrimary {
			availableTokens = min(maxTokens/2, symbol.ShortReplyTokens) - usedTokens
		} else if !current.isDefinition && f.request.MaxTokens == 0 && len(expansions) > 1 {
			availableTokens = maxUnnamedTokens - usedTokens
		}
		wholeTokens := availableTokens
		if !current.isDefinition {
			share := maxTokens / len(expansions)
			wholeTokens = min(availableTokens, max(maxWholeMentionTokens, share))
			availableTokens = min(availableTokens, max(maxMentionTokens, share))
		}
		tokenCount, isWhole := current.expandWithin(current.whole, wholeTokens, f.request.MaxBytesPerFile)
		if !isWhole {
			tokenCount, _ = current.expandWithin(current.blocks, availableTokens, f.request.MaxBytesPerFile)
		}
		if !isWhole && current.hasDeclaration {
			incompleteCount++
		}
		usedTokens += tokenCount
	}
	return usedTokens, incompleteCount
}

// expandWithin adds windows to the lines shown of e.file, unless they exceed
// maxTokens, or the file would exceed a non-zero maxFileBytes.
func (e *expansion) expandWithin(windows []window.Window, maxTokens, maxFileBytes int) (tokenCount int, ok bool) {
	if windows == nil || maxTokens <= 0 {
		return 0, false
	}
	tokenCount, byteCount := e.measureLines(windows)
	if tokenCount > maxTokens || (maxFileBytes > 0 && e.file.expandedBytes+byteCount > maxFileBytes) {
		return 0, false
	}
	e.file.expandedBytes += byteCount
	e.file.expandedWindows = window.Merge(append(e.file.expandedWindows, windows...), 0)
	return tokenCount, true
}

// renderExpanded shows the declarations that fit beside the other hits, which
// keep up to a third of the budget. plain is the result without expansions.
func (f budgetFitter) renderExpanded(plain Result) Result {
	const noteTokens = 50
	reservedTokens := min(plain.EstimatedTokens, int(f.budget)/3) + noteTokens
	usedTokens, incompleteCount := f.selectExpansions(int(f.budget) - reservedTokens)
	if incompleteCount > 0 {
		note := fmt.Sprintf("%s not shown whole; expand by @range or line.", text.FormatCount(incompleteCount, "declaration"))
		f.base.Notes = append(slices.Clip(f.base.Notes), note)
	}
	if result, ok := renderFirstFitting(f.renderAllHits); ok {
		return result
	}
	// A sample of the other hits only guides a narrower search, so it need not fill the budget.
	if f.request.MaxTokens == 0 && usedTokens > 0 {
		f.budget = reply.Budget(usedTokens + reservedTokens)
	}
	if result, ok := f.renderSample(); ok {
		return result
	}
	return plain
}
