package symbol

import (
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

// Report is the part of a search's reply about one symbol or one call tree.
type Report struct {
	// Symbol is a selector that can be sent back. It is empty for a call tree.
	Symbol string `json:"symbol,omitempty"`
	// Error says why the symbol has no answer.
	Error string `json:"error,omitempty"`
	// Counts are the totals, however much is shown. A call tree has none.
	Counts   *Counts    `json:"counts,omitempty"`
	Callers  []CallNode `json:"callers,omitempty"`
	Callees  []CallNode `json:"callees,omitempty"`
	Excerpts []Excerpt  `json:"matches,omitempty"`
	// Indirect are the references through Interfaces, which are external.
	Interfaces       []string        `json:"interfaces,omitempty"`
	Indirect         []Excerpt       `json:"indirect,omitempty"`
	IndirectGroups   []ReceiverGroup `json:"indirectGroups,omitempty"`
	Unresolved       []Excerpt       `json:"unresolved,omitempty"`
	UnresolvedGroups []ReceiverGroup `json:"unresolvedGroups,omitempty"`
	Notes            []string        `json:"notes,omitempty"`

	summary string
}

// Counts are the appearances of a symbol's name, by class.
type Counts struct {
	Files        int `json:"files"`
	Declarations int `json:"declarations"`
	References   int `json:"references"`
	Indirect     int `json:"indirect,omitzero"`
	Unresolved   int `json:"unresolved"`
	OtherSymbols int `json:"otherSymbols"`
	Mentions     int `json:"commentsAndStrings"`
}

// NewErrorReport returns the report for a symbol that could not be answered.
func NewErrorReport(err error) Report { return Report{Error: err.Error()} }

// RenderText returns the report as a model or a person reads it, with its
// estimated token count.
func (r Report) RenderText() (rendered string, tokenCount int) {
	var w reply.Writer
	summary := r.summary
	if r.Error != "" {
		firstLine, rest, hasRest := strings.Cut(r.Error, "\n")
		summary = firstLine
		if hasRest {
			w.WriteText(rest)
		}
	}
	writeCallTree(&w, "callers:", r.Callers)
	writeCallTree(&w, "callees:", r.Callees)
	writeExcerpts(&w, r.Excerpts)
	writeCandidates(&w, "through "+text.FormatList(r.Interfaces, maxListedNames)+":", r.Indirect, r.IndirectGroups)
	writeCandidates(&w, "unresolved:", r.Unresolved, r.UnresolvedGroups)
	for _, note := range r.Notes {
		w.WriteText(note)
	}
	if r.Counts != nil {
		w.WriteText(r.Counts.formatExcluded())
	}
	return w.RenderWithSummary(summary)
}

func writeCandidates(w *reply.Writer, heading string, excerpts []Excerpt, groups []ReceiverGroup) {
	if len(excerpts)+len(groups) > 0 {
		w.WriteText(heading)
	}
	writeExcerpts(w, excerpts)
	for _, group := range groups {
		w.WriteText(group.String())
	}
}

func (r Report) fitsBudget(budget reply.Budget) bool { return budget.AllowsReply(r.RenderText()) }

// formatExcluded counts what is not listed as a reference.
func (c Counts) formatExcluded() string {
	parts := []string{fmt.Sprintf("%d unresolved", c.Unresolved)}
	if c.OtherSymbols > 0 {
		parts = append(parts, text.FormatCount(c.OtherSymbols, "use")+" of other symbols")
	}
	if c.Mentions > 0 {
		parts = append(parts, fmt.Sprintf("%d in comments, strings or docs", c.Mentions))
	}
	return strings.Join(parts, ", ")
}

// ListCoverageNotes says which files a result could not take into account.
func (r References) ListCoverageNotes() []string {
	var notes []string
	if len(r.Unexamined) > 0 {
		notes = append(notes, "Not examined, unreadable, binary or too large: "+text.FormatList(r.Unexamined, 5))
	}
	if r.HasHiddenFiles {
		notes = append(notes, "Some source files were not examined: a Read rule hides them.")
	}
	return notes
}
