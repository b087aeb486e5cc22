// Package search defines a search, from its arguments to its reply. Searchers
// only count matches per file; this package extracts the lines of the few files
// that a reply can show, and fits them to the token budget.
package search

import (
	"encoding/json"
	"slices"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/toolargs"
)

// MaxPatterns bounds the patterns, and the paths, of one search.
const MaxPatterns = 1000

// Request is a search, from MCP or the CLI. The zero value lists the workspace's
// files.
type Request struct {
	Patterns []string
	// Symbols are selectors, in the forms of symbol.ParseSelector.
	Symbols []string
	// Callers and Callees are the depths of the call trees, or zero for none.
	Callers, Callees int
	// Expand shows the whole declaration of each hit.
	Expand bool
	// Paths are directories, files, globs and "!" exclusions.
	Paths []string
	// Match is pattern.Regex if empty.
	Match pattern.Mode
	// ContextLines is derived from the number of hits if nil.
	ContextLines *int
	// MaxBytesPerFile caps the source text shown of each file, unless zero.
	MaxBytesPerFile int
	RelatedSymbols  bool
	// MaxTokens is reply.DefaultTokens if zero.
	MaxTokens int
}

// ParseRequest reads the tool's arguments.
func ParseRequest(raw []byte) (Request, error) {
	arguments := toolargs.SearchDialect.Parse(raw)
	arguments.DropEmpty("contextLines", "caseSensitive", "pattern")
	request := Request{Patterns: arguments.GetStrings("pattern"), Paths: arguments.GetStrings("paths")}
	mode, err := pattern.ParseMode(arguments.GetString("match"), pattern.Regex)
	if err != nil {
		arguments.AddErrorf("%v", err)
	}
	request.Match = mode
	var verbatim string
	if mode != pattern.Regex && len(request.Patterns) == 1 && json.Unmarshal(arguments.GetRaw("pattern"), &verbatim) == nil {
		request.Patterns[0] = verbatim // ["key"] is a literal, not a one-element list
	}
	if slices.Equal(request.Patterns, []string{""}) {
		request.Patterns = nil
	}
	if arguments.HasArgument("contextLines") {
		request.ContextLines = new(arguments.GetInt("contextLines"))
	}
	request.Symbols = arguments.GetStrings("symbol")
	request.Callers = arguments.GetInt("callers")
	request.Callees = arguments.GetInt("callees")
	request.Expand = arguments.GetBool("expand")
	request.MaxBytesPerFile = arguments.GetInt("maxBytesPerFile")
	request.RelatedSymbols = arguments.GetBool("relatedSymbols")
	request.MaxTokens = arguments.GetInt("maxTokens")
	request.applyGrepArguments(arguments)
	return request, arguments.Err()
}

// ValidateLimits rejects values that are out of range.
func (r Request) ValidateLimits() error {
	switch {
	case len(r.Patterns) > MaxPatterns || len(r.Paths) > MaxPatterns:
		return fault.TooLarge.Errorf("a search takes at most %d patterns and as many paths. Split it", MaxPatterns)
	case len(r.Symbols) > maxSymbols:
		return fault.TooLarge.Errorf("a search takes at most %d symbols. Split it", maxSymbols)
	case r.Callers < 0 || r.Callees < 0:
		return fault.Invalid.Errorf("callers and callees are depths, and must be 0 or more")
	case r.NeedsCallTree() && len(r.Symbols)+len(r.Patterns) == 0:
		return fault.Invalid.Errorf("callers and callees need a symbol or a pattern to start from")
	case r.ContextLines != nil && *r.ContextLines < 0:
		return fault.Invalid.Errorf("contextLines must be 0 or more")
	case r.MaxBytesPerFile < 0:
		return fault.Invalid.Errorf("maxBytesPerFile must be more than 0")
	default:
		return reply.CheckMaxTokens(r.MaxTokens)
	}
}

// Query asks a searcher to count matches in the files below one directory.
type Query struct {
	// Directory is absolute and free of symlinks.
	Directory string
	// Paths, unless nil, are the regular files to search instead of traversing
	// Directory. No ignore rule applies to them.
	Paths []string
	// Pattern is nil to list every file, binary ones too.
	Pattern *pattern.Pattern
	// IncludesBinary also searches binary files, reading each NUL as a line end.
	IncludesBinary bool
	// IgnoreRules are the rules that apply in Directory.
	IgnoreRules *ignore.Rules
	Hints       workspace.Hints
	// IncludePath filters the files by absolute path.
	IncludePath func(path string) bool
}

// FileMatchCount is the number of matches in one file.
type FileMatchCount struct {
	Path       string
	MatchCount int
}

// ScanResult is the result of a Query.
type ScanResult struct {
	MatchCounts []FileMatchCount
	// UnreadablePaths lists the included files, and any directories, that could not
	// be searched.
	UnreadablePaths []string
	// VisitedPaths lists the files that no ignore rule excludes, whether or not they
	// match or are included. It may omit those that Hints exclude and, unless the
	// query includes them, binary files.
	VisitedPaths []string
	// GitRoots lists the subdirectories that have a .git entry. It may omit those
	// that contain none of VisitedPaths.
	GitRoots []string
}

// Append adds the result of a query of other files to r.
func (r *ScanResult) Append(other ScanResult) {
	r.MatchCounts = append(r.MatchCounts, other.MatchCounts...)
	r.UnreadablePaths = append(r.UnreadablePaths, other.UnreadablePaths...)
	r.VisitedPaths = append(r.VisitedPaths, other.VisitedPaths...)
}

// RemoveDirectories removes from r every path under one of directories.
func (r *ScanResult) RemoveDirectories(directories []string) {
	isRemoved := func(path string) bool { return workspace.IsUnderAny(directories, path) }
	r.MatchCounts = slices.DeleteFunc(r.MatchCounts, func(count FileMatchCount) bool { return isRemoved(count.Path) })
	r.UnreadablePaths = slices.DeleteFunc(r.UnreadablePaths, isRemoved)
	r.VisitedPaths = slices.DeleteFunc(r.VisitedPaths, isRemoved)
}
