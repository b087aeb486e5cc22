// Package shown records which lines of which version of a file a server has
// displayed, so that a line edit can detect stale line numbers.
package shown

import (
	"bytes"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/text"
)

var seed = maphash.MakeSeed()

func hashBytes(data []byte) uint64 { return maphash.Bytes(seed, data) }

// Version is one content of a file.
type Version struct {
	hash  uint64
	lines text.Lines
}

// NewVersion indexes body, the decoded text of a file.
func NewVersion(body []byte) Version {
	return Version{hash: hashBytes(body), lines: text.NewLines(body)}
}

func (v Version) getTrimmedLine(number int) []byte { return bytes.TrimSpace(v.lines.Text(number)) }

func (v Version) hashTrimmedLine(number int) uint64 { return hashBytes(v.getTrimmedLine(number)) }

// countOccurrences maps the trimmed hash of each line in numbers to the number
// of lines that have it.
func (v Version) countOccurrences(numbers []int) map[uint64]int {
	counts := make(map[uint64]int, len(numbers))
	// Comparing lengths, modulo 256, avoids hashing most lines.
	var hasLength [256]bool
	for _, number := range numbers {
		line := v.getTrimmedLine(number)
		counts[hashBytes(line)] = 0
		hasLength[uint8(len(line))] = true
	}
	for index := range v.lines.Count() {
		line := v.getTrimmedLine(index + 1)
		if !hasLength[uint8(len(line))] {
			continue
		}
		hash := hashBytes(line)
		if count, ok := counts[hash]; ok {
			counts[hash] = count + 1
		}
	}
	return counts
}

// lineRecord is one line as it was last displayed.
type lineRecord struct {
	versionHash, textHash, trimmedHash uint64
	// isUnique is set if no other line of that version had the same trimmed text.
	isUnique bool
}

// Record is the displayed lines of one file. It is immutable, and its zero
// value is a file of which nothing was displayed.
type Record struct {
	lines map[int]lineRecord
	// isEdited is set once the server has changed the file.
	isEdited bool
}

// LineCount returns the number of recorded lines.
func (r Record) LineCount() int { return len(r.lines) }

// AddLines returns r with displayed, which may be clipped. If version does not
// contain a line as displayed, the file has changed since, and the line is
// recorded as part of an unknown version.
func (r Record) AddLines(version Version, displayed []reply.Line) Record {
	var numbers []int
	var outdated []reply.Line
	for _, line := range displayed {
		if version.containsLine(line) {
			numbers = append(numbers, line.Number)
		} else {
			outdated = append(outdated, line)
		}
	}
	r = r.addNumbers(version, numbers)
	for _, line := range outdated {
		r.lines[line.Number] = lineRecord{textHash: hashBytes([]byte(line.Text)), trimmedHash: hashBytes([]byte(strings.TrimSpace(line.Text)))}
	}
	return r
}

func (v Version) containsLine(line reply.Line) bool {
	if line.Number < 1 || line.Number > v.lines.Count() {
		return false
	}
	actual := string(v.lines.Text(line.Number))
	unclipped := strings.TrimSuffix(strings.TrimPrefix(line.Text, text.Ellipsis), text.Ellipsis)
	return actual == line.Text || (unclipped != line.Text && strings.Contains(actual, unclipped))
}

// AddEdit returns r after the server changed the file from before. firstLines
// are the first line of each line edit. The caller quoted them, so they count as
// displayed in before, which detects a call that is sent twice.
func (r Record) AddEdit(before []byte, firstLines []int) Record {
	r.isEdited = true
	firstLines = slices.DeleteFunc(slices.Clone(firstLines), func(number int) bool {
		_, isRecorded := r.lines[number]
		return isRecorded
	})
	if len(firstLines) == 0 {
		return r
	}
	return r.addNumbers(NewVersion(before), firstLines)
}

func (r Record) addNumbers(version Version, numbers []int) Record {
	lines := make(map[int]lineRecord, len(r.lines)+len(numbers))
	maps.Copy(lines, r.lines)
	counts := version.countOccurrences(numbers)
	for _, number := range numbers {
		trimmedHash := version.hashTrimmedLine(number)
		lines[number] = lineRecord{
			versionHash: version.hash, textHash: hashBytes(version.lines.Text(number)), trimmedHash: trimmedHash, isUnique: counts[trimmedHash] == 1,
		}
	}
	r.lines = lines
	return r
}

// Status is what a Record proves about a line range.
type Status int

const (
	// Unverified means that the record neither confirms nor contradicts the range.
	Unverified Status = iota
	// Current means that its first and last lines were displayed in this version.
	Current
	// Ambiguous means that the file has changed, and no quoted line is unique.
	Ambiguous
	// Modified means that a line of the range has changed since it was displayed.
	Modified
)

// CheckRange returns the status of lines, a range within version. quotedLines
// are the numbers of the lines in it whose text the caller has quoted correctly.
func (r Record) CheckRange(version Version, lines window.Window, quotedLines []int) Status {
	first, hasFirst := r.lines[lines.Start]
	last, hasLast := r.lines[lines.End]
	isFirstCurrent := hasFirst && first.versionHash == version.hash
	isLastCurrent := hasLast && last.versionHash == version.hash
	if isFirstCurrent && isLastCurrent {
		return Current
	}
	if !r.hasChanged(version, lines) && (isFirstCurrent || !r.isEdited) {
		return Unverified
	}
	counts := version.countOccurrences(quotedLines)
	isUnique := func(number int) bool {
		hash := version.hashTrimmedLine(number)
		// A line is also unique after its duplicate was deleted and it took that line's number.
		recorded, ok := r.lines[number]
		return counts[hash] == 1 && (!ok || recorded.trimmedHash != hash || recorded.isUnique)
	}
	switch {
	case !slices.ContainsFunc(quotedLines, isUnique):
		return Ambiguous
	case r.isModified(version, lines):
		return Modified
	default:
		return Unverified
	}
}

// hasChanged reports whether a line in lines was last displayed in another version.
func (r Record) hasChanged(version Version, lines window.Window) bool {
	for number := lines.Start; number <= lines.End; number++ {
		if recorded, ok := r.lines[number]; ok && recorded.versionHash != version.hash {
			return true
		}
	}
	return false
}

// isModified reports whether lines differ from what was displayed. If other
// text was displayed at lines.Start, the caller has renumbered the range, so it
// is compared with the lines that followed its first line when that was displayed.
func (r Record) isModified(version Version, lines window.Window) bool {
	firstHash := version.hashTrimmedLine(lines.Start)
	if first, ok := r.lines[lines.Start]; ok && first.trimmedHash == firstHash {
		return r.differsAtShift(version, lines, 0, func(lineRecord) bool { return true })
	}
	for number, origin := range r.lines {
		isSameVersion := func(recorded lineRecord) bool { return recorded.versionHash == origin.versionHash }
		if origin.trimmedHash == firstHash && origin.isUnique && r.differsAtShift(version, lines, number-lines.Start, isSameVersion) {
			return true
		}
	}
	return false
}

// differsAtShift compares each line in lines with the record shift lines after
// it, if there is one for which isComparable is true.
func (r Record) differsAtShift(version Version, lines window.Window, shift int, isComparable func(lineRecord) bool) bool {
	for number := lines.Start; number <= lines.End; number++ {
		recorded, ok := r.lines[number+shift]
		if ok && isComparable(recorded) && recorded.textHash != hashBytes(version.lines.Text(number)) {
			return true
		}
	}
	return false
}
