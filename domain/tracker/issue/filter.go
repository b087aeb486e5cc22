package issue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

// Filter selects and orders issues. A zero field other than Limit selects all.
type Filter struct {
	// Project is a slug, matched case-insensitively.
	Project string
	Status  Status
	// Text is either words that must all occur in the issue's search text, or the ID of an
	// event or a trace.
	Text string
	// Environment selects the issues with an event in it. Their counts and times are then
	// those of that environment.
	Environment string
	// Release selects the issues with an event from it.
	Release string
	// Since is the earliest FirstSeen.
	Since time.Time
	// SinceDeploy selects the issues that were first seen no earlier than their project's
	// newest release.
	SinceDeploy bool
	Sort        Sort
	// PeriodStart, unless it is zero, makes SortByFrequency count only the events from its
	// hour on. Only the embedded tracker supports it.
	PeriodStart time.Time
	// Limit must be positive.
	Limit int
}

// IsSearch reports whether f selects by anything but project and status.
func (f Filter) IsSearch() bool {
	return f.Text != "" || f.Environment != "" || f.Release != "" || !f.Since.IsZero() || f.SinceDeploy
}

// ListWords returns the words of f.Text in lower case.
func (f Filter) ListWords() []string { return strings.Fields(strings.ToLower(f.Text)) }

// Sort is an order of issues, always descending. The zero value is SortByRecency.
type Sort string

// The sort orders.
const (
	SortByRecency   Sort = ""
	SortByFirstSeen Sort = "new"
	SortByFrequency Sort = "frequency"
	SortByUsers     Sort = "users"
)

// ParseSort parses a sort order, case-insensitively.
func ParseSort(s string) (Sort, error) {
	switch order := Sort(strings.ToLower(strings.TrimSpace(s))); order {
	case "recent":
		return SortByRecency, nil
	case SortByRecency, SortByFirstSeen, SortByFrequency, SortByUsers:
		return order, nil
	}
	return "", fault.Invalid.Errorf("sort is %q. Use recent, new, frequency or users.", text.Clip(s, 60))
}

// Compare returns a negative number if a precedes b in the order s.
func (s Sort) Compare(a, b Issue) int {
	switch s {
	case SortByFirstSeen:
		return b.FirstSeen.Compare(a.FirstSeen)
	case SortByFrequency:
		return cmp.Compare(b.Count, a.Count)
	case SortByUsers:
		return cmp.Compare(b.UserCount, a.UserCount)
	}
	return b.LastSeen.Compare(a.LastSeen)
}

var durationUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}

// ParseSince parses an age such as 24h, a date or a time. A value without a zone is UTC.
// The result is not before 1970, and is zero if s is blank.
func ParseSince(s string, now time.Time) (time.Time, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return time.Time{}, nil
	}
	epoch := time.Unix(0, 0).UTC()
	count, err := strconv.ParseUint(s[:len(s)-1], 10, 32)
	if unit := durationUnits[s[len(s)-1]]; err == nil && unit > 0 {
		return now.Add(-min(time.Duration(count), now.Sub(epoch)/unit) * unit).UTC(), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		const maxYear = 2200 // Stored times are nanoseconds in an int64.
		parsed, err := time.Parse(layout, strings.Replace(s, " ", "T", 1))
		if err == nil && !parsed.Before(epoch) && parsed.Year() <= maxYear {
			return parsed.UTC(), nil
		}
	}
	return time.Time{}, fault.Invalid.Errorf("since is %q. Use an age (30m, 24h, 7d, 2w), a date (2027-01-31), a time (2027-01-31T14:00:00Z) or deploy.", text.Clip(s, 60))
}

// BuildSearchText returns the text in which Filter.Text is searched: the title of e,
// culprit and the files of the innermost frames, in lower case and with NUL as a space.
func BuildSearchText(e event.Event, culprit string) string {
	const maxFileCount, maxPathBytes = 5, 200
	frames := e.Frames()
	hasInAppFrame := slices.ContainsFunc(frames, func(frame event.Frame) bool { return frame.InApp })
	var files []string
	for _, frame := range frames {
		file := event.TrimPath(frame.Path)
		file = strings.ToValidUTF8(file[max(0, len(file)-maxPathBytes):], "")
		if frame.InApp == hasInAppFrame && len(files) < maxFileCount && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	joined := strings.Join(append([]string{e.Title(), culprit}, files...), "\n")
	return strings.ToLower(strings.ReplaceAll(joined, "\x00", " "))
}
