// Package ripgrep is the searcher that runs the system's rg, version 13 or later.
//
// It requests only a match count per file. That output is small for any pattern,
// and does not depend on the encoding or length of a line.
package ripgrep

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// Searcher implements codeport.Searcher.
type Searcher struct {
	// Program is rg's path, or a name to look up on PATH at each search.
	Program string
	// Fallback runs the query if rg is missing, fails, or does not support it.
	Fallback codeport.Searcher
	Log      zerolog.Logger
}

// Search implements codeport.Searcher.
func (s Searcher) Search(ctx context.Context, query search.Query) (search.ScanResult, error) {
	isPatternSupported := query.Pattern == nil || supportsPattern(query.Pattern)
	if query.Paths != nil || !isPatternSupported || !supportsIgnoreRules(query.IgnoreRules) {
		return s.Fallback.Search(ctx, query)
	}
	scan, err := s.runRipgrep(ctx, query)
	if ctx.Err() != nil {
		return search.ScanResult{}, ctx.Err()
	}
	if err == nil {
		return s.recountMatches(ctx, query, scan)
	}
	if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, errIncompleteScan) {
		s.Log.Warn().Err(err).Msg("ripgrep failed; using the built-in searcher")
	}
	return s.Fallback.Search(ctx, query)
}

// recountMatches has the fallback count the matches in those files of scan whose
// language defines a word differently from rg, and in the cells of every notebook.
func (s Searcher) recountMatches(ctx context.Context, query search.Query, scan search.ScanResult) (search.ScanResult, error) {
	if query.Pattern == nil {
		return scan, nil
	}
	for _, path := range scan.VisitedPaths {
		if notebook.HasExtension(path) {
			query.Paths = append(query.Paths, path)
		}
	}
	var finalCounts []search.FileMatchCount
	for _, count := range scan.MatchCounts {
		if notebook.HasExtension(count.Path) {
			continue
		}
		if query.Pattern.ForFile(count.Path) == query.Pattern {
			finalCounts = append(finalCounts, count)
		} else {
			query.Paths = append(query.Paths, count.Path)
		}
	}
	if query.Paths == nil {
		return scan, nil
	}
	recount, err := s.Fallback.Search(ctx, query)
	scan.MatchCounts = slices.Concat(finalCounts, recount.MatchCounts)
	scan.UnreadablePaths = recount.UnreadablePaths
	return scan, err
}

func (s Searcher) runRipgrep(ctx context.Context, query search.Query) (search.ScanResult, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.Program, buildArguments(query)...)
	cmd.Dir = query.Directory
	cmd.Stderr = &stderr
	if query.Pattern != nil {
		// Unlike an argument, standard input has no length limit.
		cmd.Stdin = strings.NewReader(query.Pattern.Translate(rustDialect{}))
	}
	output, err := captureOutput(cmd)

	const exitNoMatch, exitError = 1, 2
	switch status := cmd.ProcessState.ExitCode(); {
	case status == exitError && (strings.Contains(stderr.String(), "(os error ") || strings.Contains(stderr.String(), "error parsing glob")):
		return search.ScanResult{}, errIncompleteScan
	case err != nil && (status != exitNoMatch || !errors.As(err, new(*exec.ExitError))):
		return search.ScanResult{}, errors.Join(err, errors.New(text.Clip(stderr.String(), 300)))
	}
	counts, err := parseOutput(output, query.Directory, query.Pattern != nil)
	if err != nil {
		return search.ScanResult{}, err
	}
	scan := search.ScanResult{VisitedPaths: make([]string, 0, len(counts))}
	for _, count := range counts {
		scan.VisitedPaths = append(scan.VisitedPaths, count.Path)
		if (query.Pattern == nil || count.MatchCount > 0) && query.IncludePath(count.Path) {
			scan.MatchCounts = append(scan.MatchCounts, count)
		}
	}
	scan.GitRoots = findGitRoots(ctx, workspace.ListSubdirectories(query.Directory, scan.VisitedPaths))
	if mayIgnoreAcrossRepositories(query, scan) {
		return search.ScanResult{}, errIncompleteScan
	}
	return scan, nil
}

// findGitRoots returns those of directories that have a .git entry. The result is
// incomplete if ctx is done.
func findGitRoots(ctx context.Context, directories []string) []string {
	roots := make([]string, len(directories))
	_ = parallel.ForEachIndex(ctx, len(directories), func(_ *struct{}, i int) {
		if _, err := os.Stat(directories[i] + string(filepath.Separator) + ".git"); err == nil {
			roots[i] = directories[i]
		}
	})
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}

func buildArguments(query search.Query) []string {
	// With a memory map, rg would check for a NUL only at the start of a file.
	args := []string{"--no-config", "--hidden", "--null", "--no-mmap", "--no-ignore-global", "--no-ignore-messages"}
	for _, name := range slices.Concat(ignore.AlwaysIgnored, query.Hints.ExcludedNames) {
		args = append(args, "--glob=!**/"+name)
	}
	if query.IncludesBinary {
		args = append(args, "--binary")
	}
	if !query.IgnoreRules.InRepository {
		// In a repository, this flag would also apply the .gitignore files above its root.
		args = append(args, "--no-require-git")
	}
	if !query.IgnoreRules.InheritsAncestors {
		args = append(args, "--no-ignore-parent")
	}
	if query.IgnoreRules.GlobalPath != "" {
		args = append(args, "--ignore-file="+query.IgnoreRules.GlobalPath)
	}
	for _, extension := range query.Hints.Extensions {
		// Unlike a glob, a type does not override the ignore files.
		args = append(args, "--type-add=included:*"+extension, "--type=included")
	}
	if query.Pattern == nil {
		return append(args, "--files", ".")
	}
	return append(args, "--count-matches", "--include-zero", "--with-filename", "--file=-", ".")
}

var (
	errUnexpectedOutput = errors.New("unexpected output")
	// errIncompleteScan is expected, and not logged. Only the fallback can report
	// which paths were skipped.
	errIncompleteScan = errors.New("a path or an ignore rule could not be read")
)

// parseOutput parses records that consist of a path relative to directory and a
// NUL, followed by a count and a newline if hasCounts.
func parseOutput(output []byte, directory string, hasCounts bool) ([]search.FileMatchCount, error) {
	const separator = string(filepath.Separator)
	prefix := strings.TrimSuffix(directory, separator) + separator
	counts := make([]search.FileMatchCount, 0, bytes.Count(output, []byte{0}))
	for rest := string(output); rest != ""; {
		name, after, ok := strings.Cut(rest, "\x00")
		name = strings.TrimPrefix(name, "."+separator)
		if !ok || !isCleanLocal(name) {
			return nil, errUnexpectedOutput
		}
		count := search.FileMatchCount{Path: prefix + name}
		rest = after
		if hasCounts {
			digits, remainder, isTerminated := strings.Cut(rest, "\n")
			matchCount, err := strconv.Atoi(digits)
			if err != nil || !isTerminated || matchCount < 0 {
				return nil, errUnexpectedOutput
			}
			count.MatchCount = matchCount
			rest = remainder
		}
		counts = append(counts, count)
	}
	return counts, nil
}

// isCleanLocal reports whether name is a relative path without empty, "." or ".." elements.
func isCleanLocal(name string) bool {
	for element := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if element == "" || element == "." || element == ".." {
			return false
		}
	}
	return true
}
