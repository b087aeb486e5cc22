package bundle

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// contradictsFrame reports whether the file name lacks the source line of frame or, in
// Go, its function. It returns false for a new file once maxCandidateFiles have been
// accessed.
func (s sourceResolver) contradictsFrame(name string, frame event.Frame) bool {
	if !s.accessedFiles[name] && len(s.accessedFiles) >= maxCandidateFiles {
		return false
	}
	switch {
	case hasCode(frame):
		return s.getFile(name).findFrameLine(frame) == 0
	case hasGoFunctionName(name, frame):
		return !slices.ContainsFunc(s.getFile(name).outline, func(d outline.Decl) bool { return matchesFunctionName(d, frame.Function) })
	}
	return false
}

func hasCode(frame event.Frame) bool {
	return strings.TrimSpace(frame.Code) != "" && frame.Code != redact.Mask
}

// relocateFrame returns the current line number of frame, and a description of any
// difference from the event.
func (f SourceFile) relocateFrame(frame Frame) (focus int, drift string) {
	focus = min(frame.Line, len(f.lines))
	switch {
	case hasCode(frame.Frame):
		switch currentLine := f.findFrameLine(frame.Frame); currentLine {
		case 0:
			drift = fmt.Sprintf("line %d was: %s", frame.Line, strings.TrimSpace(frame.Code))
		case frame.Line:
			if changed := f.listChangedNeighbors(currentLine, frame.Frame); len(changed) > 0 {
				drift = fmt.Sprintf("line %d was: %s", changed[0].Line, strings.TrimSpace(changed[0].Text))
			}
			return currentLine, drift
		default:
			return currentLine, describeMove(frame.Line, currentLine)
		}
	case frame.Line > len(f.lines):
		drift = fmt.Sprintf("the file no longer has a line %d", frame.Line)
	case !f.isFrameInFunction(frame):
		drift = fmt.Sprintf("line %d is no longer in %s", frame.Line, frame.Function)
	case isBlankOrComment(f.lines[focus-1]):
		return focus, fmt.Sprintf("line %d no longer holds code", frame.Line)
	default:
		return focus, ""
	}
	// The line was not found, so fall back to the declaration of its function.
	if decls := f.outline.FindByName(frame.Function); len(decls) == 1 && (focus < decls[0].Start || decls[0].End < focus) {
		focus = decls[0].NameLine
	}
	return focus, drift
}

// findFrameLine returns the number of the line that equals frame.Code, or 0. Among
// several, it prefers the fewest changed neighbors, then the nearest to frame.Line.
func (f SourceFile) findFrameLine(frame event.Frame) int {
	bestLine := 0
	minChangedCount := math.MaxInt
	for n := 1; n <= len(f.lines); n++ {
		if !f.lineEquals(n, frame.Code) {
			continue
		}
		if changed := len(f.listChangedNeighbors(n, frame)); changed < minChangedCount || (changed == minChangedCount && computeDistance(n, frame.Line) < computeDistance(bestLine, frame.Line)) {
			bestLine = n
			minChangedCount = changed
		}
	}
	// Reject a moved match whose neighbors mostly differ: lines such as "}" occur in
	// every file.
	if neighborCount := min(len(frame.Before), neighborLineCount) + min(len(frame.After), neighborLineCount); bestLine != frame.Line && neighborCount > 0 && minChangedCount > neighborCount*3/4 {
		return 0
	}
	return bestLine
}

// listChangedNeighbors returns the context lines of frame that differ from those
// around line n, nearest first.
func (f SourceFile) listChangedNeighbors(n int, frame event.Frame) []SourceLine {
	var changed []SourceLine
	compare := func(n int, eventLine string) {
		if eventLine != redact.Mask && !f.lineEquals(n, eventLine) {
			changed = append(changed, SourceLine{Line: n, Text: eventLine})
		}
	}
	for i := 1; i <= neighborLineCount; i++ {
		if i <= len(frame.Before) {
			compare(n-i, frame.Before[len(frame.Before)-i])
		}
		if i <= len(frame.After) {
			compare(n+i, frame.After[i-1])
		}
	}
	return changed
}

// lineEquals compares line n with eventLine, which may have been truncated by the SDK
// and redacted.
func (f SourceFile) lineEquals(n int, eventLine string) bool {
	if n < 1 || n > len(f.lines) {
		return strings.TrimSpace(eventLine) == ""
	}
	const minTruncatedBytes = 100
	line := strings.TrimSpace(f.lines[n-1])
	eventLine = strings.TrimSpace(strings.TrimPrefix(eventLine, "\ufeff"))
	if strings.Contains(eventLine, redact.Mask) {
		if redact.MatchesRedacted(line, eventLine) {
			return true
		}
		line = redact.RedactSourceLine(line)
	}
	if !utf8.ValidString(line) {
		line = stripNonASCII(line)
		eventLine = stripNonASCII(eventLine) // the file's encoding is unknown here
	}
	if line == eventLine || len(line) < minTruncatedBytes {
		return line == eventLine
	}
	part := eventLine
	for _, marker := range []string{"'{snip} ", "{snip}", "...", "…"} {
		part = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(part, marker), marker))
	}
	return part != eventLine && part != "" && strings.Contains(line, part)
}

// isFrameInFunction reports whether frame.Line is still inside frame.Function. It
// returns true if that cannot be determined.
func (f SourceFile) isFrameInFunction(frame Frame) bool {
	if len(f.outline) == 0 || !hasGoFunctionName(frame.Match.File, frame.Frame) {
		return true
	}
	decl, ok := f.outline.FindEnclosing(frame.Line)
	return ok && matchesFunctionName(decl, frame.Function)
}

// hasGoFunctionName reports whether frame.Function identifies a declaration in the
// file name. Only Go's names are regular enough, and init and glob can run the
// initializer of any variable.
func hasGoFunctionName(name string, frame event.Frame) bool {
	words := slices.DeleteFunc(splitIdentifiers(frame.Function), isClosureName)
	return strings.HasSuffix(name, ".go") && len(words) > 0 && !slices.Contains(words, "init") && !slices.Contains(words, "glob")
}

// isClosureName reports whether word is a generated Go closure name, such as func2 or
// 1. Such names appear alone if the SDK dropped the enclosing function's name.
func isClosureName(word string) bool {
	stem := strings.TrimRight(word, "0123456789")
	return stem != word && slices.Contains([]string{"", "func", "range", "gowrap", "deferwrap"}, stem)
}

// matchesFunctionName reports whether function names decl or a closure inside it.
func matchesFunctionName(decl outline.Decl, function string) bool {
	return slices.Contains(splitIdentifiers(function), decl.Name[strings.LastIndexByte(decl.Name, '.')+1:])
}

func splitIdentifiers(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func stripNonASCII(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }), "")
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "//")
}

func computeDistance(a, b int) int { return max(a-b, b-a) }
