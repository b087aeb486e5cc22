package workspace

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// HasWildcard reports whether name contains a glob metacharacter.
func HasWildcard(name string) bool { return strings.ContainsAny(name, "*?[{") }

func isLiteralName(name string) bool {
	return strings.Trim(name, ".") != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
}

func isUnanchored(glob string) bool {
	return strings.HasPrefix(glob, "**/") || !strings.Contains(strings.TrimSuffix(glob, "/"), "/")
}

func prefixAnyDepth(glob string) string { return "**/" + strings.TrimPrefix(glob, "**/") }

// expandIncludeGlob returns the globs that implement an inclusion. A glob that
// ends in a slash or a literal name, such as */src, can match directories.
func expandIncludeGlob(glob string) []string {
	if strings.HasSuffix(glob, "/") {
		return listGlobVariants(glob + "*/**")
	}
	if strings.ContainsAny(path.Base(glob), "*?") {
		return listGlobVariants(glob)
	}
	return addDirectoryContents(glob)
}

// addDirectoryContents returns globs for glob and for the contents of the
// directories that it matches.
func addDirectoryContents(glob string) []string {
	glob = strings.TrimSuffix(glob, "/")
	return append(listGlobVariants(glob), listGlobVariants(glob+"/**")...)
}

// listGlobVariants interprets brackets both as a class and as part of a name,
// such as [id].
func listGlobVariants(glob string) []string {
	return slices.Compact([]string{glob, strings.ReplaceAll(glob, "[", `\[`)})
}

// ExpandBraces expands *.{js,ts} to *.js and *.ts. It returns glob unchanged if
// the braces are escaped or nested, or have more than 64 expansions.
func ExpandBraces(glob string) []string {
	const maxAlternatives = 64
	expansions := []string{""}
	rest := glob
	for {
		before, after, _ := strings.Cut(rest, "{")
		group, after, closed := strings.Cut(after, "}")
		choices := strings.Split(group, ",")
		switch {
		case !closed:
			return joinCombinations(expansions, rest, []string{""})
		case strings.HasSuffix(before, `\`) || strings.ContainsAny(group, `{\`) || len(expansions)*len(choices) > maxAlternatives:
			return []string{glob}
		}
		expansions = joinCombinations(expansions, before, choices)
		rest = after
	}
}

func joinCombinations(starts []string, middle string, ends []string) (all []string) {
	for _, start := range starts {
		for _, end := range ends {
			all = append(all, start+middle+end)
		}
	}
	return all
}
