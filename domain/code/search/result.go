package search

import (
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// Result is a search's reply.
type Result struct {
	// Patterns is empty for a listing.
	Patterns []string `json:"patterns"`
	// MatchCount and FileCount are the totals, including what is not shown.
	MatchCount      int             `json:"matchCount"`
	FileCount       int             `json:"fileCount"`
	EstimatedTokens int             `json:"estimatedTokens"`
	Excerpts        []Excerpt       `json:"matches,omitempty"`
	Counts          []Subtotal      `json:"counts,omitempty"`
	Notes           []string        `json:"notes,omitempty"`
	Symbols         []symbol.Report `json:"symbols,omitempty"`
	// GrepTokens is a low estimate of what grep -rn would have printed.
	GrepTokens int `json:"-"`

	text string
	// attributesPatterns shows each file with the patterns that match in it.
	attributesPatterns bool
}

// RenderText returns the reply as plain text.
func (r Result) RenderText() string { return r.text }

func (r *Result) cacheText() {
	var w reply.Writer
	for _, e := range r.Excerpts {
		e.writeExcerpt(&w, r.attributesPatterns)
	}
	for _, c := range r.Counts {
		c.writeSubtotal(&w)
	}
	for _, note := range r.Notes {
		w.WriteText(note)
	}
	summary := text.FormatCount(r.FileCount, "file")
	if r.FileCount == 0 && len(r.Patterns) > 0 {
		summary = "0 matches"
	} else if len(r.Patterns) > 0 {
		summary = text.FormatCount(r.MatchCount, "match") + " in " + summary
	}
	r.text, r.EstimatedTokens = w.RenderWithSummary(summary)
}

func (e Excerpt) estimateTokens(showPatterns bool) int {
	var w reply.Writer
	e.writeExcerpt(&w, showPatterns)
	return w.EstimateTokens()
}

func (e Excerpt) writeExcerpt(w *reply.Writer, showPatterns bool) {
	if !showPatterns {
		e.Patterns = nil
	}
	w.WriteText(reply.QuotePath(e.File), formatPatternList(e.Patterns))
	w.WriteLines(e.Lines)
	if ranges := joinFormatted(e.OmittedRanges, window.Window.String); e.OmittedMatches > 0 {
		w.WriteText("+", strconv.Itoa(e.OmittedMatches), " omitted, lines ", ranges)
	} else if ranges != "" {
		w.WriteText("+rest of the match, lines ", ranges)
	}
	if len(e.RelatedSymbols) > 0 {
		w.WriteText("related: ", strings.Join(e.RelatedSymbols, ", "))
	}
}

func (c Subtotal) writeSubtotal(w *reply.Writer) {
	line := reply.QuotePath(c.Path)
	if c.IsRemainder {
		line += " (rest)"
	}
	if c.MatchCount > 0 {
		line += " " + strconv.Itoa(c.MatchCount)
	}
	if strings.HasSuffix(c.Path, "/") {
		if c.MatchCount > 0 {
			line += " in"
		}
		line += " " + text.FormatCount(c.FileCount, "file")
	}
	w.WriteText(line, formatPatternList(c.Patterns))
}

func formatPatternList(patterns []string) string {
	if len(patterns) == 0 {
		return ""
	}
	return " [" + text.Clip(joinFormatted(patterns, abbreviatePattern), 200) + "]"
}

// abbreviatePattern clips and quotes expression for display in the reply.
func abbreviatePattern(expression string) string { return reply.QuotePath(text.Clip(expression, 40)) }

func joinFormatted[T any](items []T, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, ", ")
}

// AddNote appends a line to the reply.
func (r *Result) AddNote(note string) {
	r.Notes = append(r.Notes, note)
	r.text += "\n" + note
	r.EstimatedTokens += tokens.Estimate(note)
}
