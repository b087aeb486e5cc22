package workspace

import (
	"path"
	"slices"
	"strings"
)

// FileClass ranks files by their likely relevance to a search.
type FileClass int

// The classes, in decreasing relevance.
const (
	Source FileClass = iota
	Test
	Generated
)

var (
	testDirectories      = []string{"test", "tests", "__tests__", "testdata", "spec", "fixtures"}
	testSuffixes         = []string{"_test", ".test", ".spec", "_spec", "Test", "Tests"}
	generatedDirectories = []string{"vendor", "node_modules", "third_party", "generated", "__generated__"}
	generatedSuffixes    = []string{".pb", "_pb2", ".min", "_gen", ".gen", "_generated", ".generated", "-lock"}
	generatedExtensions  = []string{".lock", ".sum", ".map", ".snap"}
)

// ClassifyPath classifies a file, or a directory ending in "/", by its name
// alone.
func ClassifyPath(name string) FileClass {
	directory, base := path.Split(name)
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	matchesAny := func(directories, suffixes []string) bool {
		for part := range strings.SplitSeq(directory, "/") {
			if slices.Contains(directories, part) {
				return true
			}
		}
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
	}
	switch {
	case matchesAny(generatedDirectories, generatedSuffixes) || slices.Contains(generatedExtensions, extension):
		return Generated
	case matchesAny(testDirectories, testSuffixes) || strings.HasPrefix(base, "test_"):
		return Test
	default:
		return Source
	}
}
