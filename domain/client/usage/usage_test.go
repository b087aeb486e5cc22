package usage_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/common/fault"
)

var now = time.Date(2026, 3, 10, 1, 0, 0, 0, time.FixedZone("east", 2*60*60))

func TestReportRendersNegativeSavings(t *testing.T) {
	aggregator := usage.NewAggregator(now.Location())
	aggregator.AddCall(usage.Call{Time: now.UTC(), Tool: "ParecodeSearch", Tokens: 1500, Baseline: usage.EstimateSearchBaseline(250, 10, 1500)})
	aggregator.AddCall(usage.Call{Time: now.Add(-usage.Day), Session: "a", Tool: "ParecodeSearch", Tokens: 2500, Baseline: usage.EstimateSearchBaseline(7500, 400, 2500)})
	aggregator.AddCall(usage.Call{Time: now.Add(-usage.Day), Session: "a", Tool: "ParecodeEdit", Tokens: 60, Baseline: usage.EstimateEditBaseline(3)})
	aggregator.AddCall(usage.Call{Time: now.Add(-2 * usage.Day), Session: "b", Tool: "ParecodeExpand", Tokens: 900, Baseline: usage.EstimateReadBaseline(900)})
	aggregator.AddCall(usage.Call{Time: now, Session: "b", Tool: "ParecodeEdit", Tokens: 125, Failed: true})
	expected := `Parecode — last 7d
───────────────────────────────────
Sessions:                         2
Tool calls:                       5
Calls batched (est):              2
Tokens saved (est):           3,625

Tool              Calls  Failed     Returned     Baseline  Saved (est)
ParecodeEdit          2       1          185           60         -125
ParecodeExpand        1       0          900          900            0
ParecodeSearch        2       0        4,000        7,750        3,750

Tokens saved by day (est)
2026-03-08            0
2026-03-09        5,000 ████████████████████████████████████████
2026-03-10       -1,375 ░░░░░░░░░░░

* Savings are estimated, not measured: the tokens that the native tools would
  have returned, less those that Parecode returned.
`
	if diff := cmp.Diff(expected, aggregator.BuildReport().RenderText(usage.Period{Label: "last 7d"})); diff != "" {
		t.Error(diff)
	}
}

func TestSearchBaselineClaimsNoSavingAboveShellLimit(t *testing.T) {
	for _, actual := range []usage.Baseline{usage.EstimateSearchBaseline(7501, 400, 3900), usage.EstimateSearchBaseline(900, 50_000, 3900)} {
		if actual.Tokens != 3900 {
			t.Errorf("got %+v", actual)
		}
	}
}

func TestParsePeriod(t *testing.T) {
	for since, expected := range map[string]time.Time{
		"":           {},
		"90m":        now.Add(-90 * time.Minute),
		"12H":        now.Add(-12 * time.Hour),
		"7":          now.AddDate(0, 0, -7),
		"30d":        now.AddDate(0, 0, -30),
		"2w":         now.AddDate(0, 0, -14),
		"2026-03-10": now.Add(-time.Hour),
		"999999999d": {},
	} {
		if actual, err := usage.ParsePeriod(since, now); err != nil || !actual.Start.Equal(expected) {
			t.Errorf("%q: got %v, %v; expected %v", since, actual.Start, err, expected)
		}
	}
	for _, since := range []string{"d", "-3d", "1.5d", "3y", "3dd", "yesterday", "2026-13-01"} {
		if _, err := usage.ParsePeriod(since, now); !errors.Is(err, fault.Invalid) {
			t.Errorf("%q: got %v", since, err)
		}
	}
}
