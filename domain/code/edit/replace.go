package edit

import (
	"iter"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// MaxMatches limits the matches that one request replaces.
const MaxMatches = 2_000_000

// maxCountedMatches is where counting the matches of an ambiguous edit stops.
const maxCountedMatches = 1000

func (d *Document) replaceText(edit *fileEdit, operation Replace) {
	if operation.All {
		d.replaceAll(edit, operation)
	} else {
		d.replaceOne(edit, operation)
	}
	switch {
	case edit.matchCount > 0 || edit.isBulk || edit.failed:
	case d.encoding != text.NoBOM && len(operation.OldString) > len(byteOrderMark) && strings.HasPrefix(operation.OldString, byteOrderMark):
		// The decoded body has no byte order mark, so retry without it.
		operation.OldString = strings.TrimPrefix(operation.OldString, byteOrderMark)
		operation.NewString = strings.TrimPrefix(operation.NewString, byteOrderMark)
		d.replaceText(edit, operation)
	default:
		d.rejectNoMatch(edit, operation)
	}
}

func (d *Document) replaceOne(edit *fileEdit, operation Replace) {
	var matches []fuzzy.Match
	var lastReplacement string
	for match, replacement := range d.findMatches(edit, operation) {
		matches = append(matches, match)
		lastReplacement = replacement
		if len(matches) > maxCountedMatches {
			break
		}
	}
	edit.matchCount = len(matches)
	if edit.matchCount > 1 {
		d.rejectAmbiguous(edit, matches)
	} else if edit.matchCount == 1 && d.validateEncoding(edit, operation.NewString) {
		d.addMatchSplice(edit, matches[0], operation.unescapeLineEndings(), lastReplacement)
	}
}

func (d *Document) replaceAll(edit *fileEdit, operation Replace) {
	oldString := operation.unescapeLineEndings()
	previousEnd := 0
	for match, replacement := range d.findMatches(edit, operation) {
		if match.Start < previousEnd {
			continue
		}
		if d.requestMatchCount.Add(1) > MaxMatches {
			edit.matchCount = 0 // unknown
			d.addFailure(edit, fault.TooLarge.Errorf("the call exceeds the limit of %d matches. Split it", MaxMatches), nil)
			return
		}
		edit.matchCount++
		previousEnd = match.End
		// After a failure, the remaining matches are only counted.
		if !edit.failed && d.validateEncoding(edit, operation.NewString) {
			d.addMatchSplice(edit, match, oldString, replacement)
		}
	}
}

// unescapeLineEndings returns OldString, with the \r and \n escapes of a regex decoded.
func (r Replace) unescapeLineEndings() string {
	if r.Mode == pattern.Regex {
		return strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(r.OldString)
	}
	return r.OldString
}

func (d *Document) addMatchSplice(edit *fileEdit, match fuzzy.Match, oldString, replacement string) {
	e := diff.Edit{Span: match.Span, Text: d.matcher.AdaptReplacement(match, oldString, replacement)}
	if d.misalignsUTF16(e) {
		d.rejectEdit(edit, nulBytesMessage+", and the match may be half a character. Convert the file first", nil)
		return
	}
	d.addSplice(splice{Edit: e, owner: edit, tolerance: match.Tolerance, wholeLines: match.PastEOF})
}

// findMatches yields each match of operation with its replacement text. If
// operation.All is set, they are the matches that a search counts, and whitespace
// is ignored only if there are none. Literal matches may overlap.
func (d *Document) findMatches(edit *fileEdit, operation Replace) iter.Seq2[fuzzy.Match, string] {
	maxTolerance := d.getMaxTolerance(edit, operation)
	// Unlike the fuzzy matcher, a search pattern matches both LF and CRLF within one file.
	usesPattern := operation.Mode == pattern.Regex || (operation.All && maxTolerance > fuzzy.Exact && operation.Pattern.IsMultiline())
	return func(yield func(fuzzy.Match, string) bool) {
		if usesPattern {
			found := false
			for span, replacement := range operation.Template.FindReplacements(d.body) {
				if !operation.coversSpan(span) {
					continue
				}
				found = true
				if !yield(fuzzy.Match{Span: span}, replacement) {
					return
				}
			}
			if found || operation.Mode == pattern.Regex {
				return
			}
		}
		for match := range d.findFuzzyMatches(operation, maxTolerance) {
			if operation.Mode == pattern.Word && pattern.SplitsWord(d.path, d.body, match.Span) {
				continue
			}
			if operation.Tolerance >= fuzzy.Whitespace && !d.isBinary {
				match = d.matcher.IncludeIndentation(match, operation.OldString, operation.NewString)
			}
			if !yield(match, operation.NewString) {
				return
			}
		}
	}
}

// findFuzzyMatches yields the matches that operation covers, at the lowest
// tolerance that has any.
func (d *Document) findFuzzyMatches(operation Replace, maxTolerance fuzzy.Tolerance) iter.Seq[fuzzy.Match] {
	if !operation.isScoped() {
		return d.matcher.FindMatches(operation.OldString, maxTolerance)
	}
	var matches []fuzzy.Match
	for tolerance := fuzzy.Exact; tolerance <= maxTolerance && len(matches) == 0; tolerance++ {
		for match := range d.matcher.FindMatchesFrom(operation.OldString, tolerance, tolerance) {
			if operation.coversSpan(match.Span) {
				matches = append(matches, match)
			}
		}
	}
	return slices.Values(matches)
}

// getMaxTolerance returns operation.Tolerance, capped at what is safe for edit in this document.
func (d *Document) getMaxTolerance(edit *fileEdit, operation Replace) fuzzy.Tolerance {
	switch {
	case d.isBinary, operation.Mode == pattern.Word, edit.isBulk && !edit.ignoresWhitespace:
		return min(operation.Tolerance, fuzzy.LineEndings)
	case edit.isBulk:
		return min(operation.Tolerance, fuzzy.Whitespace) // the search for files cannot match confusables
	default:
		return operation.Tolerance
	}
}
