package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/text"
)

// maxListedMatches limits the lines that an ambiguity error lists.
const maxListedMatches = 12

// rejectAmbiguous fails edit, whose oldString has several matches, and lists them.
func (d *Document) rejectAmbiguous(edit *fileEdit, matches []fuzzy.Match) {
	matchCount := fmt.Sprint(len(matches))
	if len(matches) > maxCountedMatches {
		matchCount = fmt.Sprint("over ", maxCountedMatches)
	}
	lines := d.matcher.Lines()
	matches = slices.CompactFunc(matches, func(a, b fuzzy.Match) bool {
		return lines.FindLineNumber(a.Start) == lines.FindLineNumber(b.Start)
	})
	var lineNumbers []int
	for _, match := range matches {
		lineNumbers = append(lineNumbers, lines.FindLineNumber(match.Start))
	}
	reason := fmt.Sprintf("oldString occurs %s times (%s). Add neighbouring text to pick one, or send count or replaceAll", matchCount, formatLineNumbers(lineNumbers))
	listed := slices.Clone(matches[:min(len(matches), maxListedMatches)])
	d.rejectEdit(edit, reason, func() []string { return quoteMatches(lines, listed) })
}

// quoteMatches quotes the line of each match, after the closest non-blank line
// above it, which distinguishes the matches.
func quoteMatches(lines text.Lines, matches []fuzzy.Match) []string {
	var quoted []string
	lastQuotedLine := 0
	for _, match := range matches {
		matchLine := lines.FindLineNumber(match.Start)
		contextLine := matchLine - 1
		for contextLine > lastQuotedLine && len(bytes.TrimSpace(lines.Text(contextLine))) == 0 {
			contextLine--
		}
		if contextLine > lastQuotedLine {
			quoted = append(quoted, quoteLine(lines, contextLine, text.Span{})...)
		}
		quoted = append(quoted, quoteLine(lines, matchLine, match.Span)...)
		lastQuotedLine = matchLine
	}
	return quoted
}

func formatLineNumbers(lineNumbers []int) string {
	if len(lineNumbers) == 1 {
		return fmt.Sprint("line ", lineNumbers[0])
	}
	return "lines " + joinWithLimit(lineNumbers, maxListedMatches)
}

// rejectNoMatch fails edit, whose oldString has no match, with the likely cause
// and the most similar text.
func (d *Document) rejectNoMatch(edit *fileEdit, operation Replace) {
	if d.isBinary {
		d.rejectEdit(edit, "oldString was not found, and must match exactly: "+nulBytesMessage, nil)
		return
	}
	reason := "oldString was not found"
	if operation.isScoped() {
		lines := d.matcher.Lines()
		reason += fmt.Sprintf(" in the declaration (lines %d-%d)", lines.FindLineNumber(operation.Within.Start), lines.FindLineNumber(operation.Within.End-1))
	}
	d.rejectEdit(edit, reason, func() []string {
		query := operation.OldString
		if operation.Mode == pattern.Regex {
			query = strings.ReplaceAll(query, `\`, "")
		}
		var nearest []string
		span, ok := d.matcher.FindNearest(query)
		if ok {
			nearest = d.quoteNearest(query, span)
		}
		if hint := cmp.Or(d.diagnoseNoMatch(edit, operation), d.diagnoseQuotingError(operation, span)); hint != "" {
			return append([]string{hint}, nearest...)
		}
		if nearest == nil {
			return []string{"No similar text was found; read the file again."}
		}
		return nearest
	})
}

// diagnoseNoMatch returns a cause that the most similar text would not reveal, or "".
func (d *Document) diagnoseNoMatch(edit *fileEdit, operation Replace) string {
	for _, s := range d.splices {
		if s.owner.index < edit.index && strings.Contains(s.Text, operation.OldString) {
			return fmt.Sprintf("Edit %d writes it, but every edit is located in the file as it was before the call. Merge the two.", s.owner.index+1)
		}
	}
	firstUntried := fuzzy.Exact
	if operation.Mode == pattern.Literal {
		firstUntried = operation.Tolerance + 1
	}
	for match := range d.matcher.FindMatchesFrom(operation.OldString, firstUntried, fuzzy.Confusables) {
		switch {
		case operation.Mode == pattern.Word:
			return "It does not match as a whole word."
		case operation.Mode == pattern.Regex:
			return "It matches as literal text; drop match: regex."
		case match.Tolerance == fuzzy.Confusables:
			return `Only look-alike characters differ; fuzzy: "aggressive" accepts them.`
		default:
			return "Only whitespace differs, which fuzzy: false does not accept."
		}
	}
	switch {
	case operation.OldString == byteOrderMark && d.encoding != text.NoBOM:
		return "An edit always keeps the byte order mark."
	case !isASCII(operation.OldString) && !d.isUTF8():
		return "The file is not UTF-8, so quote only ASCII text, or use replaceLines."
	default:
		return ""
	}
}

// lineNumberPrefix matches the line numbers that search and other tools print.
var lineNumberPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^ *\d+[:\t→|]`) })

// diagnoseQuotingError returns the common mistake in oldString that explains
// why it has no match, or "". nearest is the most similar text, or the zero Span.
func (d *Document) diagnoseQuotingError(operation Replace, nearest text.Span) string {
	if operation.Mode == pattern.Regex {
		return ""
	}
	oldString := operation.OldString
	newString := operation.NewString
	hasMatch := func(matcher *fuzzy.Text, variant string) bool {
		if variant != oldString && strings.TrimSpace(variant) != "" {
			for range matcher.FindMatches(variant, fuzzy.Whitespace) {
				return true
			}
		}
		return false
	}
	if hasMatch(d.matcher, lineNumberPrefix().ReplaceAllString(oldString, "")) {
		return "It has line numbers; remove them."
	}
	if hasMatch(d.matcher, strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`).Replace(oldString)) {
		return "It is double-escaped; check newString too."
	}
	if nearest.End == 0 {
		return ""
	}
	if removeWhitespace(string(d.body[nearest.Start:nearest.End])) == removeWhitespace(oldString) {
		return "Only blank lines, line breaks or spaces inside a line differ; those must match."
	}
	surrounding := d.body[max(nearest.Start-len(newString), 0):min(nearest.End+len(newString), len(d.body))]
	if !strings.Contains(oldString, newString) && len(newString) > len(oldString)/2 && hasMatch(fuzzy.New(surrounding), newString) {
		return "newString is already present, so the edit may have been made."
	}
	return ""
}

// quoteNearest quotes the lines of span, the text most similar to oldString.
// From a long span it quotes only the lines that oldString lacks, or has after
// a different line.
func (d *Document) quoteNearest(oldString string, span text.Span) []string {
	const maxFullQuoteLines = 8
	lines := d.matcher.Lines()
	region := LineRange{lines.FindLineNumber(span.Start), lines.FindLineNumber(span.End - 1)}
	// span excludes a first or last line that is entirely different, so extend the region.
	oldLines := strings.Split(strings.TrimSpace(oldString), "\n")
	if missingCount := min(len(oldLines)-(region.End-region.Start+1), maxFullQuoteLines/2); missingCount > 0 {
		if !lineEquals(lines, region.Start, strings.TrimSpace(oldLines[0])) {
			region.Start = max(region.Start-missingCount, 1)
		}
		if !lineEquals(lines, region.End, strings.TrimSpace(oldLines[len(oldLines)-1])) {
			region.End = min(region.End+missingCount, lines.Count())
		}
	}
	oldLinePairs := map[[2]string]bool{}
	previousLine := ""
	for _, line := range oldLines {
		line = strings.TrimSpace(line)
		oldLinePairs[[2]string{previousLine, line}] = true
		previousLine = line
	}
	var allLines, differingLines []string
	previousLine = ""
	for lineNumber := region.Start; lineNumber <= region.End; lineNumber++ {
		line := strings.TrimSpace(string(lines.Text(lineNumber)))
		quoted := quoteLine(lines, lineNumber, span)
		allLines = append(allLines, quoted...)
		if !oldLinePairs[[2]string{previousLine, line}] {
			differingLines = append(differingLines, quoted...)
		}
		previousLine = line
	}
	switch {
	case len(allLines) == 0:
		return nil
	case len(allLines) > maxFullQuoteLines && len(differingLines) > 0:
		return append([]string{fmt.Sprintf("Nearest is lines %s, which differ at:", region)}, differingLines...)
	default:
		return append([]string{"Nearest:"}, allLines...)
	}
}

func removeWhitespace(s string) string { return strings.Join(strings.Fields(s), "") }
