package ripgrep

import (
	"bytes"
	"path/filepath"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// rustDialect implements pattern.Dialect for ripgrep's regex engine.
type rustDialect struct{}

// FormatCaptureOpening opens a non-capturing group, since rg only counts matches.
func (rustDialect) FormatCaptureOpening(string) string { return "(?:" }

// FormatRepeatedClass disables Unicode mode, so that the class matches single bytes.
func (rustDialect) FormatRepeatedClass(ranges []rune) string {
	asciiRanges := pattern.SubtractRange(ranges, utf8.RuneSelf, unicode.MaxRune)
	return "(?-u:[" + pattern.FormatRanges(asciiRanges) + `\x80-\xff])`
}

// supportsPattern is false if ripgrep counts the matches of p differently or
// slowly. Their number differs if they can span lines or be empty, and in version
// 13 if a word boundary follows a match that ends in a non-ASCII letter. Its time
// is quadratic in a line's length if p has unbounded lookahead.
func supportsPattern(p *pattern.Pattern) bool {
	return !p.IsMultiline() && !p.CanMatchEmpty() && !p.HasUnboundedLookahead() && (!p.HasWordBoundary() || p.IsASCIILiteral())
}

// mayIgnoreAcrossRepositories reports whether scan visited a .gitignore outside
// any repository, and a repository below it. See supportsIgnoreRules.
func mayIgnoreAcrossRepositories(query search.Query, scan search.ScanResult) bool {
	if query.IgnoreRules.InRepository || len(scan.GitRoots) == 0 {
		return false
	}
	var ignoringDirectories []string
	for _, path := range scan.VisitedPaths {
		if filepath.Base(path) == ".gitignore" && !workspace.IsUnderAny(scan.GitRoots, path) {
			ignoringDirectories = append(ignoringDirectories, filepath.Dir(path))
		}
	}
	return slices.ContainsFunc(scan.GitRoots, func(root string) bool { return workspace.IsUnderAny(ignoringDirectories, root) })
}

// supportsIgnoreRules reports whether ripgrep derives the same rules from the
// ignore files. It can misread a byte order mark, stops at a line that is not
// UTF-8, and has no named classes such as [[:digit:]]. Version 15 applies a
// .gitignore outside any repository to the repositories below it.
func supportsIgnoreRules(rules *ignore.Rules) bool {
	return !rules.OverridesRootFiles && !slices.ContainsFunc(rules.LoadedFiles, func(file ignore.File) bool {
		if file.Kind == ignore.GitIgnore && !rules.InRepository {
			return true
		}
		return text.DetectEncoding(file.Content) != text.NoBOM || !utf8.Valid(file.Content) || bytes.Contains(file.Content, []byte("[:"))
	})
}
