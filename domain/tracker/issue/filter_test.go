package issue_test

import (
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

var noon = time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)

func TestParseSinceAcceptsAgesDatesAndTimes(t *testing.T) {
	for input, expected := range map[string]string{
		"30m": "2027-01-08T11:30:00Z", " 1w ": "2027-01-01T12:00:00Z", "2027-01-03": "2027-01-03T00:00:00Z",
		"2027-01-03 09:15": "2027-01-03T09:15:00Z", "2027-01-03T09:15:00+02:00": "2027-01-03T07:15:00Z", "4000000000w": "1970-01-02T12:00:00Z",
		"h": "", "-1h": "", "24": "", "yesterday": "", "9999-01-01": "",
	} {
		actual, err := issue.ParseSince(input, noon)
		if (err != nil) != (expected == "") || (err == nil && actual.Format(time.RFC3339) != expected) {
			t.Errorf("%q: got %v, %v, expected %q", input, actual, err, expected)
		}
	}
}

func TestIsRegressionComparesTimeAndRelease(t *testing.T) {
	resolution := issue.Resolution{Time: noon.Add(500 * time.Millisecond), KnownReleaseCount: 1}
	for _, row := range []struct {
		offset                     time.Duration
		releaseIndex, releaseCount int
		expected                   bool
	}{
		{time.Millisecond, 2, 2, false},
		{0, 2, 2, true}, // Whole seconds may be truncated.
		{time.Hour, 1, 1, true},
		{time.Hour, 1, 2, false},
		{time.Hour, 0, 2, true},
	} {
		if actual := resolution.IsRegression(noon.Add(row.offset), row.releaseIndex, row.releaseCount); actual != row.expected {
			t.Errorf("%+v: got %v", row, actual)
		}
	}
}

func FuzzParseSearchInvertsFormatSearch(f *testing.F) {
	f.Add(`is:open a\"b`, `v 1"\`, "24h")
	f.Fuzz(func(t *testing.T, words, release, since string) {
		_, _ = issue.ParseSearch(words)
		expected := issue.Filter{Status: issue.Ignored, Text: strings.Join(strings.Fields(words), " "), Release: release, SinceDeploy: true}
		if id, isID := event.ParseID(expected.Text); isID {
			expected.Text = id
		}
		expected.Since, _ = issue.ParseSince(since, noon)
		expected.Since = expected.Since.Truncate(time.Microsecond)
		if actual, err := issue.ParseSearch(expected.FormatSearch()); actual != expected || err != nil {
			t.Errorf("got %+v, %v, expected %+v", actual, err, expected)
		}
	})
}
