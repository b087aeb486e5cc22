package edit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Size limits of a ValidationError, and of one failure's summary and detail.
// Claude Code truncates an error at 10,000 characters.
const (
	maxErrorBytes   = 9000
	maxSummaryBytes = 700
	maxDetailBytes  = 4000
)

// failure is one reason to reject a request.
type failure struct {
	// editNumber is 1-based, or 0 for a failure of a whole file.
	editNumber int
	fileName   string
	// bulkNumber is the 1-based number of the bulk edit that covers the file, or 0.
	bulkNumber int
	err        error
	// formatDetail may be nil. It is called only if the message has space for the detail.
	formatDetail func() []string
}

func (f failure) formatSummary() string {
	var subjects []string
	if f.editNumber > 0 {
		subjects = append(subjects, fmt.Sprint("Edit ", f.editNumber))
	}
	reason, _, _ := strings.Cut(f.err.Error(), "\n")
	reason = strings.TrimSuffix(reason, ".")
	if f.fileName != "" && !strings.HasPrefix(reason, f.fileName+" ") {
		subjects = append(subjects, text.Clip(reply.QuotePath(f.fileName), maxSummaryBytes/3))
	}
	if !strings.HasSuffix(reason, ":") {
		reason += "."
	}
	return text.Clip(strings.Join(subjects, ", ")+": "+reason, maxSummaryBytes)
}

// listDetailLines returns the lines of err after the first, and those of formatDetail.
func (f failure) listDetailLines() []string {
	lines := strings.Split(f.err.Error(), "\n")[1:]
	if f.formatDetail != nil {
		lines = append(lines, f.formatDetail()...)
	}
	return lines
}

// getSortKey orders failures by edit, and those of whole files last.
func (f failure) getSortKey() int { return cmp.Or(f.editNumber, f.bulkNumber, math.MaxInt) }

// limitBulkFailures keeps the first few failures of each bulk edit, and replaces
// the rest with a total.
func limitBulkFailures(failures []failure) []failure {
	const maxFilesPerEdit = 5
	fileCounts := map[int]int{}
	failures = slices.DeleteFunc(failures, func(f failure) bool {
		fileCounts[f.bulkNumber]++
		return f.bulkNumber > 0 && fileCounts[f.bulkNumber] > maxFilesPerEdit
	})
	for bulkNumber, fileCount := range fileCounts {
		if bulkNumber > 0 && fileCount > maxFilesPerEdit {
			failures = append(failures, failure{editNumber: bulkNumber, err: fault.Invalid.Errorf("it fails in %d files in total", fileCount)})
		}
	}
	return failures
}

// ValidationError lists the failures of a rejected request. It wraps the error
// of each listed failure, so errors.Is finds their fault.Kind.
type ValidationError struct {
	message string
	causes  []error
}

func (e *ValidationError) Error() string   { return e.message }
func (e *ValidationError) Unwrap() []error { return e.causes }

// newValidationError formats a summary line for each failure, and divides the
// rest of maxErrorBytes among their details.
func newValidationError(failures []failure) error {
	// A shorter detail is useless, so the first failures may exceed an equal share.
	const minDetailBytes = 300
	failures = limitBulkFailures(failures)
	slices.SortStableFunc(failures, func(a, b failure) int { return cmp.Compare(a.getSortKey(), b.getSortKey()) })
	remainingBytes := maxErrorBytes - maxSummaryBytes
	var summaries []string
	var causes []error
	for _, f := range failures {
		summary := f.formatSummary()
		remainingBytes -= len(summary) + 1
		if remainingBytes < 0 {
			break
		}
		summaries = append(summaries, summary)
		causes = append(causes, f.err)
	}
	lines := []string{"No files changed."}
	for i, summary := range summaries {
		lines = append(lines, summary)
		detailBytes := min(max(remainingBytes/(len(summaries)-i), minDetailBytes), maxDetailBytes)
		if detailBytes > remainingBytes {
			continue
		}
		for _, line := range truncateLines(failures[i].listDetailLines(), detailBytes) {
			lines = append(lines, line)
			remainingBytes -= len(line) + 1
		}
	}
	if omitted := failures[len(summaries):]; len(omitted) > 0 {
		lines = append(lines, formatOmittedFailures(omitted))
	}
	return &ValidationError{message: strings.Join(lines, "\n"), causes: causes}
}

// formatOmittedFailures returns a line with the count and edit numbers of sorted failures.
func formatOmittedFailures(failures []failure) string {
	const maxListedEdits = 80
	var editNumbers []int
	for _, f := range failures {
		editNumbers = append(editNumbers, f.editNumber)
	}
	editNumbers = slices.DeleteFunc(slices.Compact(editNumbers), func(number int) bool { return number == 0 })
	line := fmt.Sprintf("%d more failures", len(failures))
	if len(editNumbers) > 0 {
		line += ", in edits " + joinWithLimit(editNumbers, maxListedEdits)
	}
	return line + "."
}

// truncateLines keeps the first lines that fit in maxBytes, and replaces the rest with a count.
func truncateLines(lines []string, maxBytes int) []string {
	remainingBytes := maxBytes - len("… 1000000 more lines\n")
	for i, line := range lines {
		remainingBytes -= len(line) + 1
		if remainingBytes < 0 {
			return append(lines[:i], fmt.Sprintf("%s %d more lines", text.Ellipsis, len(lines)-i))
		}
	}
	return lines
}

// quoteLine returns line lineNumber in the format of a search result, or nil if
// it is binary. A long line is clipped around focus, a span of the whole text.
func quoteLine(lines text.Lines, lineNumber int, focus text.Span) []string {
	const (
		longLineBytes   = 200
		contextBytes    = 60
		maxExcerptBytes = 1000
	)
	lineStart := lines.Span(lineNumber).Start
	line := lines.Text(lineNumber)
	quoted := string(line)
	if len(line) > longLineBytes {
		options := text.ClipOptions{MarginBefore: contextBytes, MarginAfter: contextBytes, MinBytes: longLineBytes, MaxBytes: maxExcerptBytes}
		quoted = text.ClipAround(line, text.Span{Start: focus.Start - lineStart, End: focus.End - lineStart}, options)
	}
	if text.IsBinary([]byte(quoted)) {
		return nil
	}
	return []string{fmt.Sprintf("%d:%s", lineNumber, quoted)}
}
