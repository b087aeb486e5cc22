package change

import (
	"strings"
	"testing"
)

func TestIsPartialOverwriteDistinguishesExternalChanges(t *testing.T) {
	repeatA := func(n int) string { return strings.Repeat("a", n) }
	repeatB := func(n int) string { return strings.Repeat("b", n) }
	short := repeatA(1100)
	long := repeatB(2100)
	for name, test := range map[string]struct {
		content  string
		expected bool
	}{
		"not begun":             {short, true},
		"complete":              {long, true},
		"first sector":          {repeatB(512) + repeatA(588), true},
		"sectors out of order":  {repeatA(512) + repeatB(512) + repeatA(76), true},
		"stopped growing":       {repeatB(1536), true},
		"not yet truncated":     {short + repeatB(1000), true},
		"grown, but not filled": {short + strings.Repeat("\x00", 1000), true},
		"mixed within a sector": {repeatB(10) + repeatA(1090), false},
		"last line deleted":     {repeatB(2000), false},
		"appended to":           {long + "\n", false},
		"emptied":               {"", false},
		"one byte changed":      {repeatB(2099) + "c", false},
	} {
		for _, pair := range [][2]string{{short, long}, {long, short}} {
			if actual := IsPartialOverwrite([]byte(test.content), []byte(pair[0]), []byte(pair[1])); actual != test.expected {
				t.Errorf("%s: IsPartialOverwrite = %v", name, actual)
			}
		}
	}
}
