package search

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// extractForm returns the match at span in line with the syntax that shows how it
// is used: the rest of its words, a receiver, and a following bracket or
// operator. In "x := c.Text(200)", the form of "Text" is "c.Text(".
func extractForm(line []byte, span text.Span) string {
	const maxMarginBytes, maxFormBytes = 40, 120
	trimWordBefore := func(b []byte) []byte { return bytes.TrimRightFunc(b, pattern.IsWordRune) }
	windowStart := max(span.Start-maxMarginBytes, 0)
	before := trimWordBefore(line[windowStart:span.Start])
	for _, selector := range []string{".", "->", "::"} {
		if receiver, ok := bytes.CutSuffix(before, []byte(selector)); ok {
			before = trimWordBefore(receiver)
			break
		}
	}
	windowEnd := min(span.End+maxMarginBytes, len(line))
	after := bytes.TrimLeftFunc(line[span.End:windowEnd], pattern.IsWordRune)
	if bytes.IndexAny(after, "([{<.:=") == 0 {
		after = after[1:]
	}
	start := windowStart + len(before)
	return string(line[start:min(windowEnd-len(after), start+maxFormBytes)])
}

// rankHitsByForm numbers the hits of each form from 1, taking one from each file
// in turn and source before tests. It returns the number of hits per form.
// A definition has rank 0.
func rankHitsByForm(files []*File) map[string]int {
	type occurrence struct {
		hit         *hit
		class       workspace.FileClass
		indexInFile int
	}
	var occurrences []occurrence
	for _, file := range files {
		class := file.classify()
		countsInFile := map[string]int{}
		for i := range file.hits {
			if h := &file.hits[i]; !h.isDefinition {
				occurrences = append(occurrences, occurrence{h, class, countsInFile[h.form]})
				countsInFile[h.form]++
			}
		}
	}
	slices.SortStableFunc(occurrences, func(a, b occurrence) int { return cmp.Or(cmp.Compare(a.class, b.class), a.indexInFile-b.indexInFile) })
	counts := map[string]int{}
	for _, o := range occurrences {
		counts[o.hit.form]++
		o.hit.formRank = counts[o.hit.form]
	}
	return counts
}

// renderRareForms shows the same number of hits of each form, as many as fit, so
// that a rare form is complete and a repeated one is counted.
func (f budgetFitter) renderRareForms() (Result, bool) {
	const maxNamedForms, maxSubtotals = 8, 20
	if slices.ContainsFunc(f.files, (*File).isTruncated) {
		return Result{}, false
	}
	counts := rankHitsByForm(f.files)
	forms := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	if len(forms) < 2 {
		return Result{}, false
	}
	render := func(hitsPerForm int) (Result, bool) {
		var repeated []string
		for _, form := range forms {
			if counts[form] > hitsPerForm {
				repeated = append(repeated, fmt.Sprintf("`%s` %d", abbreviatePattern(form), counts[form]))
			}
		}
		var excerpts []Excerpt
		var omittedFiles []*File
		for _, file := range f.files {
			excerpt := file.buildExcerpt(excerptOptions{maxFormRank: hitsPerForm, maxBytes: f.request.MaxBytesPerFile})
			if len(excerpt.Lines) == 0 {
				omittedFiles = append(omittedFiles, file)
			} else {
				excerpts = append(excerpts, excerpt)
			}
		}
		subtotals := buildFileSubtotals(omittedFiles)
		if len(subtotals) > maxSubtotals {
			subtotals = newSubtotalTree(omittedFiles).selectLargest(maxSubtotals)
		}
		return f.renderCandidate(excerpts, subtotals, fmt.Sprintf("Over budget: %s%s shown of each repeated form (%s), and all others. Narrow the search or raise maxTokens.",
			f.describeDroppedLabels(), text.FormatCount(hitsPerForm, "line"), text.FormatList(repeated, maxNamedForms)))
	}
	hitsPerForm := reply.FindLargestFitting(counts[forms[0]]-1, func(n int) bool { _, ok := render(n); return ok })
	// Without a rare form, lines per file are the better sample.
	if hitsPerForm < counts[forms[len(forms)-1]] {
		return Result{}, false
	}
	return render(hitsPerForm)
}
