package bundle

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
)

// ErrorMessage is the text of an error whose stack does not show where it was created:
// a message event has no stack, and a Go error has the stack of the call that reported
// it.
type ErrorMessage string

const (
	maxPhraseCount      = 12
	maxMessageLocations = 3
	// minLiteralBytes is the minimum number of message bytes that a string literal
	// must match.
	minLiteralBytes = 12
)

var (
	wordRunPattern       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL+(?: \pL+)+`) })
	stringLiteralPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'[^']*'|`[^`]*`") })
	placeholderPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+#\d.\[\]]*[a-zA-Z]|[$#]?\{[^}]*\}|\\.`) })
)

// ExtractErrorMessage returns the message to search for in the checkout, or "" if the
// stack of e already locates the error.
func ExtractErrorMessage(e event.Event) ErrorMessage {
	message := e.Message
	if len(e.Exceptions) > 0 {
		message = e.Exceptions[0].Value
	}
	if (len(e.Frames()) > 0 && e.Platform != "go") || strings.HasPrefix(message, "runtime error:") {
		return ""
	}
	return ErrorMessage(text.Clip(message, 500))
}

// ListSearchPhrases returns up to maxPhraseCount pairs of adjacent words. Longer
// phrases would miss, since any word may be a format argument.
func (m ErrorMessage) ListSearchPhrases() []string {
	var phrases []string
	for _, run := range wordRunPattern().FindAllString(string(m), -1) {
		words := strings.Fields(run)
		for i := range words[1:] {
			if phrase := words[i] + " " + words[i+1]; len(phrase) >= 8 && !slices.Contains(phrases, phrase) {
				phrases = append(phrases, phrase)
			}
		}
	}
	return phrases[:min(len(phrases), maxPhraseCount)]
}

// scoreSourceLine returns the number of message bytes matched by the best string
// literal in line, treating placeholders as wildcards. It returns 0 below
// minLiteralBytes.
func (m ErrorMessage) scoreSourceLine(line string) int {
	best := 0
	for _, literal := range stringLiteralPattern().FindAllString(line, -1) {
		rest := string(m)
		score := 0
		found := true
		for _, part := range placeholderPattern().Split(literal[1:len(literal)-1], -1) {
			if _, rest, found = strings.Cut(rest, part); !found {
				break
			}
			score += len(part)
		}
		if found && score >= minLiteralBytes {
			best = max(best, score)
		}
	}
	return best
}

// findMessageLocations returns up to maxMessageLocations of the highest-scoring
// candidates that are not frames of chain, with source. It skips a score shared by
// more lines than that, as too unspecific.
func (s sourceResolver) findMessageLocations(errorMessage ErrorMessage, candidates []SourceLine, chain []Exception) []Frame {
	scores := map[SourceLine]int{}
	countByScore := map[int]int{}
	var matches []SourceLine
	for _, match := range candidates {
		if score := errorMessage.scoreSourceLine(match.Text); score > 0 && codemap.IsEligible(match.File) && outline.SupportsLanguage(match.File) {
			matches = append(matches, match)
			scores[match] = score
			countByScore[score]++
		}
	}
	slices.SortStableFunc(matches, func(a, b SourceLine) int { return scores[b] - scores[a] })
	frames := listFramesByPriority(chain)
	var found []Frame
	for _, match := range matches {
		isFrame := func(f *Frame) bool { return f.Match.File == match.File && f.Source.FocusLine == match.Line }
		if len(found) == maxMessageLocations || countByScore[scores[match]] > maxMessageLocations || slices.ContainsFunc(frames, isFrame) {
			continue
		}
		if f := s.getFile(match.File); match.Line <= len(f.lines) {
			source := f.extractContext(match.Line)
			found = append(found, Frame{
				Line: match.Line, Function: source.Declaration.Name, InApp: true,
				Match: codemap.Match{File: match.File}, Source: source,
			})
		}
	}
	return found
}
