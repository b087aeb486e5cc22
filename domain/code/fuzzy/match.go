// Package fuzzy finds the matches of an edit's oldString, and adapts the
// replacement to the file's line endings and indentation. It ignores differences
// in formatting, never in content: similarity is used only for error messages.
package fuzzy

import (
	"bytes"
	"iter"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/text"
)

// Tolerance is the set of differences that a match ignores. Each level includes
// the lower ones.
type Tolerance uint8

// The tolerance levels, in ascending order.
const (
	Exact Tolerance = iota
	// LineEndings treats CRLF as LF, and also CR in a text that has no LF.
	LineEndings
	// Whitespace ignores indentation and trailing whitespace, but not blank lines
	// or whitespace inside a line.
	Whitespace
	// Confusables treats visually similar characters as equal, and NFC as equal to NFD.
	Confusables
)

// Match is one occurrence of oldString, as a byte span.
type Match struct {
	text.Span
	// Tolerance is the level at which the match was found.
	Tolerance Tolerance
	// PastEOF is set if oldString has a final newline that the file lacks.
	PastEOF bool

	// needsReindent is set if the match ignored indentation.
	needsReindent bool
}

// Text is a file's content, with lazily computed views and indexes. It is not
// safe for concurrent use.
type Text struct {
	body []byte
	// A view for each tolerance, and one of the lines' fingerprints.
	exactView                                        *view
	lfView, trimmedView, foldedView, fingerprintView func() *view
	// foldedText returns foldedView as a Text, or this Text if no character is folded.
	foldedText func() *Text

	lines            func() text.Lines
	indentStep       func() string
	usesTabs         func() bool
	countLineEndings func() (newlineCount, crlfCount int)
	// normalizedText is body with LF for CR if its line endings are CR only, and otherwise nil.
	normalizedText *Text
}

// New returns a Text for any number of searches in body.
func New(body []byte) *Text {
	t := &Text{
		body:             body,
		exactView:        &view{text: body},
		lfView:           sync.OnceValue(func() *view { return newLFView(body) }),
		trimmedView:      sync.OnceValue(func() *view { return newTrimmedView(body) }),
		foldedView:       sync.OnceValue(func() *view { return newFoldedView(body) }),
		lines:            sync.OnceValue(func() text.Lines { return text.NewLines(body) }),
		indentStep:       sync.OnceValue(func() string { return findMostCommonStep(listIndents(splitLines(string(body)))) }),
		usesTabs:         sync.OnceValue(func() bool { return bytes.Contains(body, []byte("\n\t")) }),
		countLineEndings: sync.OnceValues(func() (int, int) { return bytes.Count(body, []byte{'\n'}), bytes.Count(body, []byte("\r\n")) }),
	}
	t.fingerprintView = sync.OnceValue(func() *view { return &view{text: fingerprintLines(t.lines())} })
	t.foldedText = sync.OnceValue(func() *Text {
		if len(t.foldedView().rewrites) == 0 {
			return t
		}
		return New(t.foldedView().text)
	})
	if bytes.IndexByte(body, '\n') < 0 && bytes.IndexByte(body, '\r') >= 0 {
		t.normalizedText = New(bytes.ReplaceAll(body, []byte{'\r'}, []byte{'\n'}))
	}
	return t
}

// Lines returns the line index of the text.
func (t *Text) Lines() text.Lines { return t.lines() }

// HasCRLineEndings reports whether the text contains CR but no LF. Lines then
// counts it as one line.
func (t *Text) HasCRLineEndings() bool { return t.normalizedText != nil }

// FindMatches yields, in order, the matches of oldString at the lowest tolerance
// up to maxTolerance that has any. Matches may overlap.
func (t *Text) FindMatches(oldString string, maxTolerance Tolerance) iter.Seq[Match] {
	return t.FindMatchesFrom(oldString, Exact, maxTolerance)
}

// FindMatchesFrom is like FindMatches, but skips the tolerances below minTolerance.
func (t *Text) FindMatchesFrom(oldString string, minTolerance, maxTolerance Tolerance) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		tolerance := minTolerance
		if tolerance < Confusables && t.excludesByFingerprint(oldString) {
			tolerance = Confusables
		}
		for found := oldString == ""; tolerance <= maxTolerance && !found; tolerance++ {
			for match := range t.findWithTolerance(tolerance, oldString) {
				// Callers treat a CR-only text as one unterminated line, so PastEOF does not apply.
				match.Tolerance = tolerance
				match.PastEOF = match.PastEOF && t.normalizedText == nil
				found = true
				if !yield(match) {
					return
				}
			}
		}
	}
}

func (t *Text) findWithTolerance(tolerance Tolerance, oldString string) iter.Seq[Match] {
	switch {
	case tolerance == Exact:
		return t.findExact(oldString)
	case t.normalizedText != nil && tolerance == LineEndings:
		return t.normalizedText.findExact(convertAllToLF(oldString))
	case t.normalizedText != nil:
		return t.normalizedText.findWithTolerance(tolerance, convertAllToLF(oldString))
	case tolerance == LineEndings:
		return t.findIgnoringLineEndings(oldString)
	case tolerance == Whitespace:
		return t.findIgnoringWhitespace(oldString)
	default:
		return t.findIgnoringConfusables(oldString)
	}
}

func (t *Text) findExact(oldString string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for span := range t.exactView.findSpans([]byte(oldString)) {
			if oldString[0] == '\n' && bytes.HasSuffix(t.body[:span.Start], []byte{'\r'}) {
				span.Start-- // never split a CRLF
			}
			if !yield(Match{Span: span}) {
				return
			}
		}
	}
}

func (t *Text) findIgnoringLineEndings(oldString string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if !strings.Contains(oldString, "\n") {
			return
		}
		if _, crlfCount := t.countLineEndings(); crlfCount == 0 && oldString == convertCRLFToLF(oldString) {
			return // this would repeat the exact search
		}
		for span := range t.lfView().findSpans([]byte(convertCRLFToLF(oldString))) {
			if !yield(Match{Span: span}) {
				return
			}
		}
	}
}

func (t *Text) findIgnoringWhitespace(oldString string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		leading, core, trailing := splitOuterWhitespace(oldString)
		if core == "" {
			return
		}
		for span := range t.trimmedView().findSpans(newTrimmedView([]byte(core)).text) {
			start, startMatches := t.extendMatchStart(span.Start, leading)
			end, pastEOF, endMatches := t.extendMatchEnd(span.End, trailing)
			match := Match{Start: start, End: end, PastEOF: pastEOF, needsReindent: true}
			if startMatches && endMatches && !yield(match) {
				return
			}
		}
	}
}

func (t *Text) findIgnoringConfusables(oldString string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		folded := string(newFoldedView([]byte(oldString)).text)
		if folded == oldString && t.foldedText() == t {
			return
		}
		for match := range t.foldedText().FindMatches(folded, Whitespace) {
			var isAligned bool
			match.Span, isAligned = t.foldedView().mapSpanToSource(match.Span)
			if isAligned && !yield(match) {
				return
			}
		}
	}
}

func convertCRLFToLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func convertAllToLF(s string) string { return strings.ReplaceAll(convertCRLFToLF(s), "\r", "\n") }
