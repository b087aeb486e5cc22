package search

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/text"
)

const maxRelatedSymbols, maxStems, maxNameBytes = 10, 32, 100

// Affixes of the names of handlers for an event X: HandleX, XListener and so on.
var (
	eventPrefixes = []string{"handle", "on"}
	eventSuffixes = []string{"handler", "listener", "closed", "completed", "started"}
)

func isNonWordRune(r rune) bool { return !pattern.IsWordRune(r) }

// normalizeName maps onUpload, OnUpload and on_upload to the same string.
func normalizeName(name []byte) string {
	return strings.ToLower(strings.ReplaceAll(string(name), "_", ""))
}

// extractEventNames returns each event that the normalized name could handle.
func extractEventNames(name string) (events []string) {
	for _, prefix := range eventPrefixes {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			events = append(append(events, rest), extractEventNames(rest)...)
		}
	}
	for _, suffix := range eventSuffixes {
		if rest, ok := strings.CutSuffix(name, suffix); ok {
			events = append(events, rest)
		}
	}
	return events
}

// addStems appends the normalized event names that the words of match may refer
// to.
func addStems(stems []string, body []byte, match text.Span) []string {
	for word := range bytes.FieldsFuncSeq(body[match.Start:min(match.End, match.Start+maxNameBytes)], isNonWordRune) {
		name := normalizeName(word)
		for _, stem := range append(extractEventNames(name), name) {
			if len(stem) > 2 && len(stems) < maxStems && !slices.Contains(stems, stem) {
				stems = append(stems, stem)
			}
		}
	}
	return stems
}

// addRelatedSymbols appends the names in body that handle one of the events in
// stems.
func addRelatedSymbols(related []string, body []byte, stems []string) []string {
	if len(stems) == 0 {
		return related
	}
	isStem := func(event string) bool { return slices.Contains(stems, event) }
	for word := range bytes.FieldsFuncSeq(body, isNonWordRune) {
		if len(related) == maxRelatedSymbols {
			break
		}
		if len(word) <= maxNameBytes && slices.ContainsFunc(extractEventNames(normalizeName(word)), isStem) && !slices.Contains(related, string(word)) {
			related = append(related, string(word))
		}
	}
	return related
}
