package text_test

import (
	"testing"
	"time"

	"github.com/parecode/parecode/domain/common/text"
)

func TestTimeFormattersAreCompact(t *testing.T) {
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for d, expected := range map[time.Duration][3]string{
		0:                       {"0ms", "0ms", "just now"},
		420 * time.Microsecond:  {"0.4ms", "0ms", "just now"},
		980 * time.Microsecond:  {"1ms", "-1ms", "just now"},
		1234 * time.Millisecond: {"1.2s", "-1.2s", "just now"},
		184 * time.Second:       {"3m4s", "-3m4s", "3m ago"},
		47 * time.Hour:          {"47h0m0s", "-47h0m0s", "47h ago"},
		72 * time.Hour:          {"72h0m0s", "-72h0m0s", "3d ago"},
	} {
		if actual := [3]string{text.FormatDuration(d), text.FormatTimeOffset(now.Add(-d), now), text.FormatAge(now.Add(-d), now)}; actual != expected {
			t.Errorf("%v: got %q, expected %q", d, actual, expected)
		}
	}
	later := text.FormatTimeOffset(now.Add(time.Second), now)
	unknown := text.FormatTimeOffset(time.Time{}, now)
	if later != "+1s" || unknown != "" {
		t.Error(later, unknown)
	}
}
