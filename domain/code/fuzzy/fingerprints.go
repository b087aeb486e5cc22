package fuzzy

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// largeTextBytes is the size from which comparing line fingerprints first is faster than a search.
const largeTextBytes = 64 << 10

// fingerprintLines returns a 2-byte hash of each line, ignoring leading and trailing whitespace.
func fingerprintLines(lines text.Lines) []byte {
	fingerprints := make([]byte, 2*lines.Count())
	for i := range lines.Count() {
		binary.LittleEndian.PutUint16(fingerprints[2*i:], fingerprintLine(lines.Text(i+1)))
	}
	return fingerprints
}

// fingerprintLine uses its own hash function, since for short lines the call
// overhead of the standard library's exceeds the hashing time.
func fingerprintLine(line []byte) uint16 {
	const multiplier = 0x9e3779b97f4a7c15
	start := skipSpaceForward(line, 0)
	line = line[start:max(start, skipSpaceBackward(line, len(line)))]
	hash := uint64(len(line))
	if len(line) < 8 {
		for _, c := range line {
			hash = hash<<8 | uint64(c)
		}
	} else {
		for rest := line; len(rest) > 8; rest = rest[8:] {
			hash = bits.RotateLeft64((hash^binary.LittleEndian.Uint64(rest))*multiplier, 32)
		}
		hash ^= binary.LittleEndian.Uint64(line[len(line)-8:])
	}
	return uint16(hash * multiplier >> 48)
}

// excludesByFingerprint reports whether fingerprints prove that oldString has
// no match in a large text, even ignoring whitespace. The first and last lines of
// oldString may be partial, so they are compared as substrings.
func (t *Text) excludesByFingerprint(oldString string) bool {
	const maxCandidates = 1000 // beyond this, a direct search is faster
	_, core, _ := splitOuterWhitespace(oldString)
	if len(t.body) < largeTextBytes || t.normalizedText != nil || strings.Count(core, "\n") < 2 {
		return false
	}
	oldLines := text.NewLines([]byte(core))
	lines := t.lines()
	fingerprints := fingerprintLines(oldLines)
	oldLineCount := oldLines.Count()
	lineContains := func(lineNumber, oldLineNumber int) bool {
		return 1 <= lineNumber && lineNumber <= lines.Count() && bytes.Contains(lines.Text(lineNumber), bytes.Trim(oldLines.Text(oldLineNumber), horizontalSpace))
	}
	candidateCount := 0
	for offset := range t.fingerprintView().findOffsets(fingerprints[2 : len(fingerprints)-2]) {
		firstLine := offset / 2 // the 1-based line before the fingerprinted lines
		candidateCount++
		if candidateCount > maxCandidates || (lineContains(firstLine, 1) && lineContains(firstLine+oldLineCount-1, oldLineCount)) {
			return false
		}
	}
	return true
}

// iterateLineGrams yields one gram per fingerprint. Its span is in 0-based lines.
func iterateLineGrams(fingerprints []byte) iter.Seq[gram] {
	return func(yield func(gram) bool) {
		for i := range len(fingerprints) / 2 {
			if !yield(gram{text.Span{Start: i, End: i + 1}, binary.LittleEndian.Uint16(fingerprints[2*i:])}) {
				return
			}
		}
	}
}
