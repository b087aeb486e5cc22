package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/code/workspace"
)

// File is a file with matches: its match count and, after an Extractor has
// processed it, its matching lines.
type File struct {
	FileMatchCount
	// Name is the path as displayed in the reply.
	Name string

	hits []hit
	// contextLines maps line numbers to the lines within contextRadius of a hit,
	// and those of expansions.
	contextLines  map[int]string
	contextRadius int
	// unreadMatchCount counts the matches after the last element of hits.
	lineCount, unreadMatchCount int
	// patterns lists all that match in the file, including after the last hit.
	patterns       []string
	relatedSymbols []string
	// reachedHitLimit reports that the Extractor stopped collecting hits.
	reachedHitLimit bool
	isGenerated     bool
	// hasLabels reports that a hit has a scope label, or may have had one if the
	// Extractor had outlined the file.
	hasLabels bool

	// expansions are the candidates for Request.Expand. expandedWindows are the
	// lines of those selected, and expandedBytes their size.
	expansions      []*expansion
	expandedWindows []window.Window
	expandedBytes   int
}

// hit is the line range of a match, merged with every other match on those
// lines.
type hit struct {
	window.Window
	lines        []string
	matchCount   int
	patterns     []string
	isDefinition bool
	scope        *reply.Scope
	// form is from extractForm, and formRank from rankHitsByForm.
	form     string
	formRank int
}

// isTruncated reports whether the Extractor omitted matching lines that exceed
// the budget.
func (f *File) isTruncated() bool {
	return f.unreadMatchCount > 0 || slices.ContainsFunc(f.hits, func(h hit) bool { return h.Start+len(h.lines) <= h.End })
}

func (f *File) hasDefinition() bool {
	return slices.ContainsFunc(f.hits, func(h hit) bool { return h.isDefinition })
}

func (f *File) classify() workspace.FileClass {
	if f.isGenerated {
		return workspace.Generated
	}
	return workspace.ClassifyPath(f.Name)
}

// sortByRelevance orders files by class (source, test, generated), then those
// with a definition first, then by name.
func sortByRelevance(files []*File) {
	order := make(map[*File]int, len(files))
	for _, f := range files {
		order[f] = 2 * int(f.classify())
		if !f.hasDefinition() {
			order[f]++
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return cmp.Or(order[a]-order[b], strings.Compare(a.Name, b.Name)) })
}
