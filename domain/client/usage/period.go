package usage

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Period is the time that a report covers, up to now.
type Period struct {
	// Start is zero for all time.
	Start time.Time
	Label string
}

// ParsePeriod parses a duration ("30d", "12h", "2w", "90m", or a bare number of
// days) or a date in now's time zone. An empty since selects all time.
func ParsePeriod(since string, now time.Time) (Period, error) {
	age := strings.ToLower(strings.TrimSpace(since))
	if age == "" {
		return Period{Label: "all time"}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, age, now.Location()); err == nil {
		return Period{Start: day, Label: "since " + age}, nil
	}
	number := strings.TrimRight(age, "mhdw")
	suffix := cmp.Or(age[len(number):], "d")
	unit := map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": Day, "w": 7 * Day}[suffix]
	count, err := strconv.Atoi(number)
	if err != nil || count < 0 || unit == 0 {
		return Period{}, fault.Invalid.Errorf("--since %q is neither an age nor a date. Write it like 90m, 12h, 30d, 2w or 2027-01-31.", since)
	}
	label := number + suffix
	if unit == time.Minute {
		label = text.FormatCount(count, "minute") // "m" could be misread as months
	}
	return Period{Start: SubtractUnits(now, count, unit), Label: "last " + label}, nil
}

// Day is 24 hours.
const Day = 24 * time.Hour

// SubtractUnits returns now minus count units, or the zero time if that is over
// 100 years ago.
func SubtractUnits(now time.Time, count int, unit time.Duration) time.Time {
	if time.Duration(count) > 100*365*Day/unit {
		return time.Time{}
	}
	return now.Add(-time.Duration(count) * unit)
}
