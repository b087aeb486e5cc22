package panel

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxDiffLines is the maximum number of diff lines on one page.
const maxDiffLines = 5000

// fileDiff is the view of one file's patch.
type fileDiff struct {
	Path string
	// Notes are the extended header lines, such as new file, rename and mode.
	Notes []string
	issue.DiffStat
	Lines []codeLine
	// OmittedLineCount counts the lines beyond the line budget.
	OmittedLineCount int
}

// The kinds of line in a diff.
const (
	hunkLine     = "hunk"
	metadataLine = "remark"
	addedLine    = "added"
	removedLine  = "removed"
)

// parseDiff parses a unified diff, and keeps its first lineBudget lines.
func parseDiff(d issue.FileDiff, lineBudget int) fileDiff {
	file := fileDiff{Path: d.Path, DiffStat: d.CountChangedLines()}
	var sources []string
	var oldNumber, newNumber int
	inHunk := false
	for raw := range strings.Lines(d.Patch) {
		raw = strings.TrimSuffix(raw, "\n")
		var line codeLine
		switch {
		case strings.HasPrefix(raw, "@@"):
			line.Kind = hunkLine
			inHunk = true
			oldNumber = parseHunkStart(raw, " -")
			newNumber = parseHunkStart(raw, " +")
		case !inHunk || strings.HasPrefix(raw, "diff "):
			inHunk = false
			if isExtendedHeader(raw) {
				file.Notes = append(file.Notes, raw)
			}
			continue
		case strings.HasPrefix(raw, `\`):
			line.Kind = metadataLine
		case strings.HasPrefix(raw, "+"):
			line.Kind = addedLine
			line.NewNumber = newNumber
			raw = raw[1:]
			newNumber++
		case strings.HasPrefix(raw, "-"):
			line.Kind = removedLine
			line.OldNumber = oldNumber
			raw = raw[1:]
			oldNumber++
		default:
			line.OldNumber = oldNumber
			line.NewNumber = newNumber
			raw = strings.TrimPrefix(raw, " ")
			oldNumber++
			newNumber++
		}
		if len(file.Lines) == lineBudget {
			file.OmittedLineCount++
			continue
		}
		file.Lines = append(file.Lines, line)
		sources = append(sources, raw)
	}
	file.highlightLines(sources)
	return file
}

// highlightLines sets the Code of each line from the corresponding element of sources.
func (f fileDiff) highlightLines(sources []string) {
	// Show carriage returns only if line endings are mixed, since they may be the
	// change.
	hasLFLine := false
	for i, l := range f.Lines {
		hasLFLine = hasLFLine || (l.isSource() && !strings.HasSuffix(sources[i], "\r"))
	}
	for i, source := range sources {
		if !hasLFLine {
			source = strings.TrimSuffix(source, "\r")
		}
		sources[i] = sanitizeSourceLine(source)
	}
	for i, marked := range findChangedRanges(f.Lines, sources) {
		language := ""
		if f.Lines[i].isSource() {
			language = f.Path
		}
		f.Lines[i].Code = highlightLine(language, sources[i], marked)
	}
}

func (l codeLine) isSource() bool { return l.Kind != hunkLine && l.Kind != metadataLine }

func parseHunkStart(header, side string) (n int) {
	_, rest, _ := strings.Cut(header, side)
	_, _ = fmt.Sscanf(rest, "%d", &n) // without a number, lines count from 0
	return n
}

func isExtendedHeader(header string) bool {
	word, _, _ := strings.Cut(header, " ")
	switch word {
	case "new", "deleted", "old", "rename", "copy", "Binary", "GIT":
		return true
	}
	return false
}

// findChangedRanges returns the changed byte range of each line. It pairs a run of
// removed lines with the following run of added lines if their lengths are equal.
func findChangedRanges(lines []codeLine, sources []string) []byteRange {
	parts := make([]byteRange, len(lines))
	countLinesOfKind := func(from int, kind string) (n int) {
		for from+n < len(lines) && lines[from+n].Kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(lines); i++ {
		n := countLinesOfKind(i, removedLine)
		if n > 0 && countLinesOfKind(i+n, addedLine) == n {
			for k := i; k < i+n; k++ {
				parts[k], parts[k+n] = diffWords(sources[k], sources[k+n])
			}
		}
		i += n
	}
	return parts
}

// diffWords returns the ranges of a and b between their common prefix and suffix,
// extended to word boundaries. Both are empty if less than a third of a is common.
func diffWords(a, b string) (inA, inB byteRange) {
	shorter := min(len(a), len(b))
	prefixLength := 0
	suffixLength := 0
	for prefixLength < shorter && a[prefixLength] == b[prefixLength] {
		prefixLength++
	}
	for prefixLength > 0 && isWordByte(a[prefixLength-1]) {
		prefixLength--
	}
	for prefixLength+suffixLength < shorter && a[len(a)-1-suffixLength] == b[len(b)-1-suffixLength] {
		suffixLength++
	}
	for suffixLength > 0 && isWordByte(a[len(a)-suffixLength]) {
		suffixLength--
	}
	if shared := len(strings.TrimSpace(a[:prefixLength])) + suffixLength; 3*shared < len(strings.TrimSpace(a)) {
		return byteRange{}, byteRange{}
	}
	return byteRange{prefixLength, len(a) - suffixLength}, byteRange{prefixLength, len(b) - suffixLength}
}

// isWordByte is also true for every non-ASCII byte, so no UTF-8 sequence is split.
func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'z')
}
