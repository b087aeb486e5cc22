package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/workspace"
)

// Subtotal counts the matches in one file, or in those files of a directory that
// no other Subtotal covers.
type Subtotal struct {
	// Path ends in "/" for a directory.
	Path       string `json:"path"`
	MatchCount int    `json:"matchCount"`
	FileCount  int    `json:"fileCount"`
	// Patterns lists those that match in a file, if the request has several.
	Patterns []string `json:"patterns,omitempty"`
	// IsRemainder reports that other subtotals cover some of the directory's files.
	IsRemainder bool `json:"rest,omitempty"`

	depth int
}

func buildFileSubtotals(files []*File) []Subtotal {
	counts := make([]Subtotal, len(files))
	for i, f := range files {
		counts[i] = Subtotal{Path: f.Name, MatchCount: f.MatchCount, FileCount: 1}
	}
	return counts
}

const rootDirectory = "./"

// subtotalTree lists every file and directory by descending match count. A
// directory always precedes its contents.
type subtotalTree []Subtotal

func newSubtotalTree(files []*File) subtotalTree {
	t := append(subtotalTree{{Path: rootDirectory}}, buildFileSubtotals(files)...)
	directoryIndexes := map[string]int{rootDirectory: 0}
	for _, f := range files {
		for name := f.Name; name != rootDirectory; {
			name = getParentDirectory(name)
			i, ok := directoryIndexes[name]
			if !ok {
				i = len(t)
				directoryIndexes[name] = len(t)
				t = append(t, Subtotal{Path: name})
			}
			t[i].MatchCount += f.MatchCount
			t[i].FileCount++
		}
	}
	for i := range t {
		t[i].depth = strings.Count(strings.TrimSuffix(t[i].Path, "/"), "/")
	}
	slices.SortFunc(t[1:], func(a, b Subtotal) int {
		if order := cmp.Or(b.MatchCount-a.MatchCount, a.depth-b.depth, b.FileCount-a.FileCount); order != 0 {
			return order
		}
		return strings.Compare(a.Path, b.Path)
	})
	return t
}

// selectLargest returns at most maxEntries subtotals, which sum to the totals.
func (t subtotalTree) selectLargest(maxEntries int) []Subtotal {
	counts := slices.Clone(t[:maxEntries])
	indexByPath := make(map[string]int, maxEntries)
	for i, subtotal := range t[:maxEntries] {
		indexByPath[subtotal.Path] = i
		if i > 0 {
			directory := &counts[indexByPath[getParentDirectory(subtotal.Path)]]
			directory.MatchCount -= subtotal.MatchCount
			directory.FileCount -= subtotal.FileCount
			directory.IsRemainder = true
		}
	}
	counts = slices.DeleteFunc(counts, func(subtotal Subtotal) bool { return subtotal.FileCount == 0 })
	slices.SortFunc(counts, func(a, b Subtotal) int {
		return cmp.Or(cmp.Compare(workspace.ClassifyPath(a.Path), workspace.ClassifyPath(b.Path)), strings.Compare(a.Path, b.Path))
	})
	return counts
}

func getParentDirectory(name string) string {
	if i := strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/'); i >= 0 {
		return name[:i+1]
	}
	return rootDirectory
}
