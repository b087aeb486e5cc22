package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

// buildNotes returns the warnings without which the totals could mislead.
func buildNotes(request Request, terms Terms, findings Findings) (notes []string) {
	for _, term := range terms.List {
		switch {
		case term.BasicReading != "":
			notes = append(notes, "Read in grep's basic syntax, as the regex "+text.Clip(reply.QuotePath(term.BasicReading), 80))
		case term.CompileError != nil:
			notes = append(notes, fmt.Sprintf("`%s` is not a valid regex; searched as literal text.", abbreviatePattern(term.Expression)))
		}
	}
	switch unmatchedPatterns := listUnmatchedPatterns(terms, findings.Files); {
	case findings.NoFilesSelected && len(request.Paths) > 0:
		notes = append(notes, "The paths select no file. Check the globs; an ignored path must be named explicitly.")
	case len(findings.CaseInsensitive.Files) > 0:
		notes = append(notes, fmt.Sprintf("In another letter case: %s, such as %s in %s. Start a regex with (?i) to see them.",
			text.FormatCount(sumMatchCounts(findings.CaseInsensitive.Files), "match"), abbreviatePattern(findings.CaseInsensitive.Example), reply.QuotePath(findings.CaseInsensitive.Files[0].Name)))
	case len(findings.Files) == 0 && hasLiteralPipe(request):
		notes = append(notes, "The | was taken literally; for alternatives send a list of patterns.")
	case len(unmatchedPatterns) > 0:
		notes = append(notes, "No match for: "+text.Clip(joinFormatted(unmatchedPatterns, abbreviatePattern), 400))
	}
	if names := slices.Compact(slices.Sorted(slices.Values(findings.UnreadableNames))); len(names) > 0 {
		notes = append(notes, "Not searched, as binary or unreadable: "+formatNameList(names))
	}
	return notes
}

// listUnmatchedPatterns returns the patterns that match in none of files. It
// returns nil if no lines were extracted, since that is then unknown.
func listUnmatchedPatterns(terms Terms, files []*File) (expressions []string) {
	if len(files) == 0 || files[0].hits == nil {
		return nil
	}
	for _, term := range terms.List {
		if !slices.ContainsFunc(files, func(f *File) bool { return slices.Contains(f.patterns, term.Expression) }) {
			expressions = append(expressions, term.Expression)
		}
	}
	return expressions
}

func hasLiteralPipe(request Request) bool {
	isLiteral := request.Match == pattern.Literal || request.Match == pattern.Word
	return isLiteral && slices.ContainsFunc(request.Patterns, func(expression string) bool { return strings.Contains(expression, "|") })
}

func formatNameList(names []string) string {
	const maxNames = 3
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = reply.QuotePath(name)
	}
	return text.FormatList(shown, maxNames)
}
