package text

import (
	"fmt"
	"time"
)

// FormatDuration formats d with a precision that suits its magnitude: 0.4ms,
// 72ms, 1.2s, 3m4s.
func FormatDuration(d time.Duration) string {
	if tenths := d.Round(100 * time.Microsecond); 0 < tenths && tenths < time.Millisecond {
		return fmt.Sprintf("%.1fms", tenths.Seconds()*1000)
	}
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Round(time.Millisecond).Milliseconds())
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// FormatTimeOffset formats t minus from with a sign, or returns "" if either is
// zero.
func FormatTimeOffset(t, from time.Time) string {
	switch d := t.Sub(from).Round(time.Millisecond); {
	case t.IsZero() || from.IsZero():
		return ""
	case d > 0:
		return "+" + FormatDuration(d)
	case d < 0:
		return "-" + FormatDuration(d.Abs())
	}
	return FormatDuration(0)
}

// FormatAge formats the time from t to now in a single unit: "3m ago".
func FormatAge(t, now time.Time) string {
	const day = 24 * time.Hour
	switch d := now.Sub(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", d/day)
	}
}
