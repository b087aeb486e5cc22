// Package reply defines what search and expand replies share: the token budget,
// and the format of paths, declarations and source lines.
package reply

import (
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/tokens"
)

// The default and the bounds of a request's maxTokens. MinTokenLimit is enough
// for the summary line.
const (
	DefaultTokens = 4000
	MinTokenLimit = 20
	maxTokenLimit = 1_000_000
)

// CheckMaxTokens returns fault.Invalid if maxTokens is below MinTokenLimit.
// Zero means that it is unset.
func CheckMaxTokens(maxTokens int) error {
	if maxTokens != 0 && maxTokens < MinTokenLimit {
		return fault.Invalid.Errorf("maxTokens must be %d or more", MinTokenLimit)
	}
	return nil
}

// Budget is the maximum estimated token count of a reply.
type Budget int

// NewBudget returns the budget for maxTokens, or for DefaultTokens if it is
// zero. It reserves 5%, since the estimate can be slightly low.
func NewBudget(maxTokens int) Budget {
	if maxTokens == 0 {
		maxTokens = DefaultTokens
	}
	return Budget(min(maxTokens, maxTokenLimit) * 95 / 100)
}

// AllowsReply reports whether text and estimate, as returned by
// Writer.RenderWithSummary, are within b.
func (b Budget) AllowsReply(text string, estimate int) bool {
	return len(text) <= b.MaxBytes() && estimate <= int(b)
}

// EstimateMaxLineCount returns an upper bound on the source lines in a reply,
// assuming at least 3 tokens per line.
func (b Budget) EstimateMaxLineCount() int { return int(b)/3 + 1 }

// MaxBytes returns the maximum size of a reply, regardless of its token count.
func (b Budget) MaxBytes() int { return int(b) * 10 }

// FindLargestFitting returns the largest n in [1, limit] for which fits(n) is
// true, or 0 if there is none. fits must be monotonic: true for n implies true
// below n. The search grows exponentially from 1, since fits costs more for a
// large n.
func FindLargestFitting(limit int, fits func(n int) bool) int {
	largest := 0
	next := 1
	for next <= limit && fits(next) {
		largest = next
		next = 4 * next
	}
	return largest + sort.Search(min(next-1, limit)-largest, func(i int) bool { return !fits(largest + i + 1) })
}

// Line is one line of a file.
type Line struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	// Patterns are the patterns that match the line. A context line has none.
	Patterns []string `json:"patterns,omitempty"`
	// Scope is the declaration whose displayed lines start here.
	Scope *Scope `json:"scope,omitempty"`
}

// Scope is a declaration's name and full line range.
type Scope struct {
	Name string `json:"name"`
	window.Window
}

// NewScope returns the name and line range of decl.
func NewScope(decl outline.Decl) Scope {
	return Scope{Name: decl.Name, Start: decl.Start, End: decl.End}
}

// Writer builds the body of a reply, which follows its summary line.
type Writer struct{ body strings.Builder }

// WriteText writes the concatenation of parts as one line.
func (w *Writer) WriteText(parts ...string) {
	w.body.WriteByte('\n')
	for _, part := range parts {
		w.body.WriteString(part)
	}
}

// WriteScope writes "@name start-end".
func (w *Writer) WriteScope(s Scope) { w.WriteText("@", s.Name, " ", s.String()) }

// WriteLines writes "number:text" for each line, below its scope if it has one.
func (w *Writer) WriteLines(lines []Line) {
	for _, line := range lines {
		if line.Scope != nil {
			w.WriteScope(*line.Scope)
		}
		w.WriteText(strconv.Itoa(line.Number), ":", line.Text)
	}
}

// EstimateTokens returns the estimated token count of the body.
func (w *Writer) EstimateTokens() int { return tokens.Estimate(w.body.String()) }

// RenderWithSummary returns summary, a "~Nt" suffix and the body. estimate is
// N, the estimated token count of the whole text.
func (w *Writer) RenderWithSummary(summary string) (text string, estimate int) {
	const suffixTokens = 3 // " ~", the number and "t"
	estimate = tokens.Estimate(summary) + w.EstimateTokens() + suffixTokens
	return summary + " ~" + strconv.Itoa(estimate) + "t" + w.body.String(), estimate
}

// QuotePath quotes name if it contains a control character, so that it cannot
// be mistaken for further lines of the reply.
func QuotePath(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
