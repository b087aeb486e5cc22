package search

import (
	"slices"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
)

// Excerpt is what a reply shows of one file.
type Excerpt struct {
	File            string       `json:"file"`
	MatchCount      int          `json:"matchCount"`
	Patterns        []string     `json:"patterns"`
	EstimatedTokens int          `json:"estimatedTokens"`
	Lines           []reply.Line `json:"lines"`
	// OmittedRanges are the line ranges that contain the OmittedMatches.
	OmittedRanges  []window.Window `json:"omittedLineRanges,omitempty"`
	OmittedMatches int             `json:"omittedMatches,omitempty"`
	RelatedSymbols []string        `json:"relatedSymbols,omitempty"`
}

// excerptOptions limits how much of each file is shown.
type excerptOptions struct {
	contextLines int
	showScopes   bool
	// maxLines and maxBytes bound the matching lines of a file; zero is no limit.
	maxLines, maxBytes int
	// maxFormRank bounds hit.formRank; zero is no limit.
	maxFormRank int
}

func (f *File) buildExcerpt(options excerptOptions) Excerpt {
	shown, omitted := f.partitionHits(options)
	excerpt := Excerpt{File: f.Name, MatchCount: f.MatchCount, Patterns: f.patterns, RelatedSymbols: f.relatedSymbols, OmittedMatches: f.unreadMatchCount}
	for contextLines := min(options.contextLines, f.contextRadius); ; contextLines /= 2 {
		// To satisfy maxBytes, context is dropped before any hit.
		excerpt.Lines = f.buildLines(shown, omitted, contextLines, options.showScopes)
		if contextLines == 0 || options.maxBytes == 0 || countLineBytes(excerpt.Lines) <= options.maxBytes {
			break
		}
	}
	for _, h := range omitted {
		excerpt.OmittedRanges = append(excerpt.OmittedRanges, h.Window)
		excerpt.OmittedMatches += h.matchCount
	}
	if f.unreadMatchCount > 0 {
		excerpt.OmittedRanges = append(excerpt.OmittedRanges, window.Window{Start: f.hits[len(f.hits)-1].End + 1, End: f.lineCount})
	}
	excerpt.OmittedRanges = condenseRanges(excerpt.OmittedRanges)
	return excerpt
}

// partitionHits splits the hits into those within the limits of options and the
// rest. It always shows at least one line, and truncates a multiline match if
// necessary.
func (f *File) partitionHits(options excerptOptions) (shown, omitted []hit) {
	lineCount := 0
	byteCount := f.expandedBytes
	for _, h := range f.sortHitsByPriority() {
		if f.isLineExpanded(h.Start) && h.End < h.Start+len(h.lines) {
			shown = append(shown, h)
			continue
		}
		if options.maxFormRank > 0 && h.formRank > options.maxFormRank {
			omitted = append(omitted, h)
			continue
		}
		fittingLineCount := 0
		for _, line := range h.lines {
			lineCount++
			byteCount += len(line) + 1
			fitsMaxLines := options.maxLines == 0 || lineCount <= options.maxLines
			fitsMaxBytes := options.maxBytes == 0 || byteCount <= options.maxBytes
			if lineCount == 1 || (fitsMaxLines && fitsMaxBytes) {
				fittingLineCount++
			}
		}
		if fittingLineCount == 0 {
			omitted = append(omitted, h)
			continue
		}
		if next := h.Start + fittingLineCount; next <= h.End {
			omitted = append(omitted, hit{Start: next, End: h.End})
			h.End = next - 1
		}
		shown = append(shown, h)
	}
	slices.SortFunc(shown, func(a, b hit) int { return a.Start - b.Start })
	return shown, omitted
}

// sortHitsByPriority returns the first hit of each pattern, so that a frequent
// pattern cannot displace a rare one, then the definitions, then the other hits.
func (f *File) sortHitsByPriority() []hit {
	var definitions, others []hit
	for _, h := range f.hits {
		if h.isDefinition {
			definitions = append(definitions, h)
		} else {
			others = append(others, h)
		}
	}
	var firstHits, rest []hit
	seen := map[string]bool{}
	for _, h := range append(definitions, others...) {
		seenCount := len(seen)
		for _, expression := range h.patterns {
			seen[expression] = true
		}
		if len(seen) > seenCount {
			firstHits = append(firstHits, h)
		} else {
			rest = append(rest, h)
		}
	}
	return append(firstHits, rest...)
}

func (f *File) buildLines(shown, omitted []hit, contextLines int, showScopes bool) []reply.Line {
	if len(omitted) > 0 {
		contextLines = 0 // context could include a hit that is reported as omitted
	}
	var lines []reply.Line
	var current *reply.Scope
	for _, w := range window.Merge(append(buildWindows(shown, contextLines), f.expandedWindows...), 0) {
		for n := w.Start; n <= min(w.End, f.lineCount); n++ {
			if len(shown) > 0 && shown[0].End < n {
				shown = shown[1:]
			}
			line := reply.Line{Number: n}
			if len(shown) > 0 && shown[0].Contains(n) {
				line.Text = shown[0].lines[n-shown[0].Start]
				line.Patterns = shown[0].patterns
			} else if contextLine, isCollected := f.contextLines[n]; isCollected {
				line.Text = contextLine
			} else {
				continue
			}
			// A scope label precedes the first line of the window within that scope.
			if len(shown) > 0 && (f.isLineExpanded(n) || (showScopes && w.Contains(shown[0].Start))) {
				if next := findNextScope(shown, w); next != nil && next.Contains(n) && !isWithinScope(current, next, n) {
					line.Scope = next
					current = next
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// findNextScope returns the scope of the first of hits that has one. Beyond the
// first hit, it considers only those within w.
func findNextScope(hits []hit, w window.Window) *reply.Scope {
	for i, h := range hits {
		if i > 0 && !w.Contains(h.Start) {
			break
		}
		if h.scope != nil {
			return h.scope
		}
	}
	return nil
}

// isWithinScope reports whether current, the last label, covers line and is next
// or nested in it.
func isWithinScope(current, next *reply.Scope, line int) bool {
	return current != nil && current.Contains(line) && next.Contains(current.Start) && next.Contains(current.End)
}

func countLineBytes(lines []reply.Line) (bytes int) {
	for _, line := range lines {
		bytes += len(line.Text) + 1
	}
	return bytes
}

// condenseRanges merges ranges and returns at most 5, extending the last one to
// cover the rest.
func condenseRanges(ranges []window.Window) []window.Window {
	const maxRanges = 5
	ranges = window.Merge(ranges, 0)
	if len(ranges) > maxRanges {
		ranges[maxRanges-1].End = ranges[len(ranges)-1].End
		return ranges[:maxRanges]
	}
	return ranges
}
