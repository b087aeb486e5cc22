package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/domain/tracker/event"
)

// sectionBuffer collects the rows of one section. addRow escapes all text, and
// trimToBudget keeps the rows of the lowest rank.
type sectionBuffer struct {
	section Section
	// isFull is true if the section was requested by name.
	isFull bool
	// maxRowBytes is the length at which a row is truncated.
	maxRowBytes int
	rows        []row
	// hasMore is true if the full section would contain more.
	hasMore bool
	// droppedCount counts the rows that did not fit.
	droppedCount int
}

type row struct {
	text       string
	rank       int
	tokenCount int
}

// maxSectionRows limits the work on a section. No token budget fits this many rows.
const maxSectionRows = 4000

// addRow appends an escaped row. format must start with fixed text or indentation, so
// that event text cannot form a heading.
func (s *sectionBuffer) addRow(rank int, format string, args ...any) {
	s.addRowOfWidth(s.maxRowBytes, rank, format, args...)
}

// addRowOfWidth is addRow for a row that is truncated at maxBytes.
func (s *sectionBuffer) addRowOfWidth(maxBytes, rank int, format string, args ...any) {
	if len(s.rows) == maxSectionRows {
		s.droppedCount++
		return
	}
	line := s.clipValue(EscapeControlCharacters(fmt.Sprintf(format, args...)), maxBytes)
	s.rows = append(s.rows, row{text: line, rank: rank, tokenCount: tokens.Estimate(line + "\n")})
}

// includeIfFull reports whether to add content that only a full section includes. In a
// brief section it sets hasMore if present is true.
func (s *sectionBuffer) includeIfFull(present bool) bool {
	s.hasMore = s.hasMore || (present && !s.isFull)
	return present && s.isFull
}

func (s *sectionBuffer) clipValue(value string, width int) string {
	s.hasMore = s.hasMore || len(value) > width
	return text.Clip(value, width)
}

// formatPairs truncates each value, so one long value does not displace the others.
func (s *sectionBuffer) formatPairs(pairs []event.Pair) string {
	parts := make([]string, len(pairs))
	for i, p := range pairs {
		parts[i] = p.Key + "=" + s.clipValue(p.Value, s.maxRowBytes/min(len(pairs), 4))
	}
	return strings.Join(parts, ", ")
}

func (s *sectionBuffer) countTokens() int {
	total := 0
	for _, r := range s.rows {
		total += r.tokenCount
	}
	return total
}

// trimToBudget drops the rows of the highest rank until at most maxRowCount rows and
// budget tokens remain.
func (s *sectionBuffer) trimToBudget(maxRowCount, budget int) {
	order := make([]int, len(s.rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.rows[a].rank, s.rows[b].rank) })
	var kept []row
	n := 0
	for ; n < min(maxRowCount, len(order)); n++ {
		r := &s.rows[order[n]]
		// Truncate a row of rank 0 instead of dropping it.
		for r.rank == 0 && r.tokenCount > budget && budget > 20 {
			r.text = s.clipValue(r.text, len(r.text)*3/4)
			r.tokenCount = tokens.Estimate(r.text + "\n")
		}
		if r.tokenCount > budget {
			break
		}
		budget -= r.tokenCount
	}
	for _, i := range slices.Sorted(slices.Values(order[:n])) {
		kept = append(kept, s.rows[i])
	}
	s.droppedCount += len(s.rows) - n
	s.rows = kept
}

// joinNonEmpty joins the parts that are not empty.
func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// wrapNonEmpty returns before + value + after, or "" if value is empty.
func wrapNonEmpty(before, value, after string) string {
	if value == "" {
		return ""
	}
	return before + value + after
}
