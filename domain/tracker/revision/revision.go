// Package revision relates the source of a release to the working tree.
package revision

import (
	"strconv"
	"strings"
	"time"
)

// ExtractCommitID returns the abbreviated or full commit ID that release is or ends in,
// as in "shop@2.1+3f9a1c7" and "v2.1-4-g3f9a1c7", or "".
func ExtractCommitID(release string) string {
	const minLength, maxLength = 7, 64
	release = strings.ToLower(strings.TrimSuffix(release, "-dirty"))
	prefix := strings.TrimRight(release, "0123456789abcdef")
	if id := release[len(prefix):]; len(id) >= minLength && len(id) <= maxLength {
		return id
	}
	return ""
}

// Release is a commit of the checkout from which an event's program was built.
type Release struct {
	CommitID string
	// CurrentPaths maps each file of the commit that no longer has its path to its
	// current path, or to "" if it was deleted.
	CurrentPaths map[string]string
}

// Commit is the summary of a commit.
type Commit struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
}

// Abbreviate returns the first characters of a commit ID.
func Abbreviate(commitID string) string { return commitID[:min(len(commitID), 8)] }

// Hunk replaces OldLines, of which the first is number OldStart, with NewCount lines.
// Without OldLines, it inserts before line OldStart. Numbers are 1-based.
type Hunk struct {
	OldStart int
	OldLines []string
	NewCount int
}

// Changes are the hunks of one file, sorted by OldStart.
type Changes []Hunk

// ParseChanges parses a unified diff of one file that has no context lines.
func ParseChanges(patch string) Changes {
	var changes Changes
	for line := range strings.Lines(patch) {
		if ranges, isHeader := strings.CutPrefix(line, "@@ -"); isHeader {
			oldRange, _, _ := strings.Cut(ranges, " ")
			start, count, _ := strings.Cut(oldRange, ",")
			number, _ := strconv.Atoi(start)
			if count == "0" { // An empty range is numbered by the line before it.
				number++
			}
			changes = append(changes, Hunk{OldStart: number})
		} else if len(changes) > 0 && line[0] == '+' {
			changes[len(changes)-1].NewCount++
		} else if len(changes) > 0 && line[0] == '-' {
			hunk := &changes[len(changes)-1]
			hunk.OldLines = append(hunk.OldLines, strings.TrimRight(line[1:], "\r\n"))
		}
	}
	return changes
}

// FollowLine returns the current number of the old line number. If a hunk replaced that
// line, it returns the corresponding position in the replacement, and the hunk.
func (c Changes) FollowLine(number int) (current int, replacedBy *Hunk) {
	current = number
	for i, hunk := range c {
		offset := number - hunk.OldStart
		if offset < 0 {
			break
		}
		if offset < len(hunk.OldLines) {
			return current - offset + min(offset, max(hunk.NewCount-1, 0)), &c[i]
		}
		current += hunk.NewCount - len(hunk.OldLines)
	}
	return current, nil
}
