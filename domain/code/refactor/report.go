package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	maxSampleLines      = 3
	maxListedMentions   = 6
	maxListedTypeErrors = 10
	maxTypeErrorBytes   = 240
	maxReportLines      = 60
)

// GetSampleCount returns the lines that a receipt quotes for each of editCount edits.
func GetSampleCount(editCount int) int {
	return max(min(maxSampleLines, 2*maxSampleLines/editCount), 1)
}

// FormatReport describes an edit of the symbol: action and the counts, samples of
// rewrites as they are in preview, and each appearance of the name that is left.
// Comments, strings and documentation are listed only if listsMentions is set.
func (u *Usage) FormatReport(action string, rewrites []Rewrite, preview Preview, sampleCount int, listsMentions bool) []string {
	counts := []string{text.FormatCount(len(u.Resolved), "reference")}
	if len(u.Declarations) > 1 {
		counts = slices.Insert(counts, 0, text.FormatCount(len(u.Declarations), "declaration"))
	}
	if u.includedCount > 0 {
		counts = append(counts, fmt.Sprintf("%d unresolved included", u.includedCount))
	} else if len(u.Skipped) == 0 {
		counts = append(counts, "0 unresolved")
	}
	lines := []string{fmt.Sprintf("%s %s: %s.", reply.QuotePath(u.Target.Selector()), action, strings.Join(counts, ", "))}
	lines = append(lines, formatSamples(rewrites, preview, sampleCount)...)
	remaining := slices.Concat(formatRemaining("unresolved", u.Skipped, preview), formatRemaining("naming a removed parameter", u.staleParameterUses, preview))
	if listsMentions {
		remaining = append(remaining, u.formatMentions(preview)...)
	}
	if len(remaining) > 0 {
		lines = append(lines, "Not changed: "+strings.Join(remaining, "; ")+".")
	} else if listsMentions {
		lines = append(lines, "No other mention.")
	}
	if u.hasOnlyShapeChecks {
		lines = append(lines, quoteRemainingMentions(u.Skipped, preview)...)
	}
	if listsMentions {
		lines = append(lines, quoteRemainingMentions(u.Mentions, preview)...)
	}
	return append(lines, u.ListCoverageNotes()...)
}

// quoteRemainingMentions quotes the mentions that are left, if they are few, so that they
// can be judged and edited without a read.
func quoteRemainingMentions(mentions []symbol.Reference, preview Preview) []string {
	findLine := preview.newLineFinder()
	var quotes []string
	for _, mention := range mentions {
		if _, ok := preview.FindNewLocation(mention); ok {
			lineNumber, line := findLine(mention.File, mention.Start)
			quotes = append(quotes, quoteLine(mention.File.Name, lineNumber, line))
		}
		if len(quotes) > maxListedMentions {
			return nil
		}
	}
	return slices.Compact(quotes)
}

// formatSamples quotes the first rewritten line, and then prefers other files.
func formatSamples(rewrites []Rewrite, preview Preview, sampleCount int) []string {
	firstInFile := slices.CompactFunc(slices.Clone(rewrites), func(a, b Rewrite) bool { return a.File == b.File })
	findLine := preview.newLineFinder()
	var samples []string
	for _, rewrite := range slices.Concat(firstInFile, rewrites) {
		if len(samples) == sampleCount {
			break
		}
		lineNumber, line := findLine(rewrite.File, rewrite.Start)
		if sample := quoteLine(rewrite.File.Name, lineNumber, line); lineNumber > 0 && !slices.Contains(samples, sample) {
			samples = append(samples, sample)
		}
	}
	return samples
}

func (u *Usage) formatMentions(preview Preview) []string {
	var inComments, inStrings, inOtherFiles []symbol.Reference
	for _, mention := range u.Mentions {
		switch {
		case symbol.DetectLanguage(mention.File.Name) != symbol.DetectLanguage(u.Target.File.Name):
			inOtherFiles = append(inOtherFiles, mention)
		case mention.Class == outline.Comment:
			inComments = append(inComments, mention)
		default:
			inStrings = append(inStrings, mention)
		}
	}
	parts := slices.Concat(
		formatRemaining("in strings", inStrings, preview),
		formatRemaining("in comments", inComments, preview),
		formatRemaining("in docs or other languages", inOtherFiles, preview),
	)
	if u.OtherSymbolCount > 0 {
		parts = append(parts, text.FormatCount(u.OtherSymbolCount, "use")+" of other symbols")
	}
	return parts
}

// formatRemaining counts and locates the references that preview leaves as they
// are. It returns nil if there are none.
func formatRemaining(class string, references []symbol.Reference, preview Preview) []string {
	findLine := preview.newLineFinder()
	var locations []string
	for _, reference := range references {
		if _, ok := preview.FindNewLocation(reference); ok {
			lineNumber, _ := findLine(reference.File, reference.Start)
			locations = append(locations, fmt.Sprintf("%s:%d", reply.QuotePath(reference.File.Name), lineNumber))
		}
	}
	count := len(locations)
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d %s (%s)", count, class, text.FormatList(slices.Compact(locations), maxListedMentions))}
}

// FormatDeletionReport describes the deletion of the symbol's declaration, with
// the references that were left behind.
func (u *Usage) FormatDeletionReport(leftBehind []symbol.Reference, preview Preview) []string {
	remaining := slices.Concat(
		formatRemaining("references", leftBehind, preview),
		formatRemaining("unresolved", u.Unresolved, preview),
		u.formatMentions(preview),
	)
	line := reply.QuotePath(u.Target.Selector()) + " deleted"
	if len(leftBehind) == 0 {
		line += ": 0 references left"
	}
	if len(remaining) > 0 {
		line += ". Not changed: " + strings.Join(remaining, "; ")
	}
	return append([]string{line + "."}, u.ListCoverageNotes()...)
}

// LimitReport truncates the lines about the declarations of a call.
func LimitReport(lines []string) []string {
	if len(lines) <= maxReportLines {
		return lines
	}
	return append(lines[:maxReportLines], "+"+text.FormatCount(len(lines)-maxReportLines, "more line"))
}

// FormatTypeErrors lists the type errors that a call introduces.
func FormatTypeErrors(typeErrors []symbol.TypeError) []string {
	if len(typeErrors) == 0 {
		return []string{"No new type errors."}
	}
	lines := []string{text.FormatCount(len(typeErrors), "new type error") + ":"}
	for _, e := range typeErrors[:min(len(typeErrors), maxListedTypeErrors)] {
		message := text.Clip(strings.Join(strings.Fields(e.Message), " "), maxTypeErrorBytes)
		lines = append(lines, fmt.Sprintf("%s:%d: %s", reply.QuotePath(e.File), e.Line, message))
	}
	if omittedCount := len(typeErrors) - maxListedTypeErrors; omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("+%d more", omittedCount))
	}
	return lines
}
