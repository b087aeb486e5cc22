package panel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// period is the time range of a chart, ending now.
type period struct {
	Name, Label string

	barCount, hoursPerBar int
}

var (
	dayPeriod   = period{Name: "24h", Label: "24 hours", barCount: 24, hoursPerBar: 1}
	monthPeriod = period{Name: "30d", Label: "30 days", barCount: 30, hoursPerBar: 24}
	// unboundedPeriod counts all events, and charts those of monthPeriod.
	unboundedPeriod = period{Name: "all", Label: monthPeriod.Label, barCount: monthPeriod.barCount, hoursPerBar: monthPeriod.hoursPerBar}

	listPeriods = []period{dayPeriod, monthPeriod, unboundedPeriod}
)

func parsePeriod(name string) period {
	return listPeriods[max(0, slices.IndexFunc(listPeriods, func(candidate period) bool { return candidate.Name == name }))]
}

// computeStart returns a time in the period's first hour, or zero for unboundedPeriod.
func (p period) computeStart(now time.Time) time.Time {
	if p == unboundedPeriod {
		return time.Time{}
	}
	return now.Add(-time.Duration(p.barCount*p.hoursPerBar-1) * time.Hour)
}

// chart is a histogram of an issue's events over a period, in a 120 by 30 viewBox.
type chart struct {
	period
	Total int
	// Bars and Gaps are the SVG paths of the intervals with and without events.
	Bars, Gaps string
}

func (p *panel) loadChart(ctx context.Context, target issue.Issue, chartPeriod period) (chart, error) {
	hours, err := p.Tracker.CountEventsByHour(ctx, target, p.Now(), chartPeriod.barCount*chartPeriod.hoursPerBar)
	if err != nil {
		return chart{}, err
	}
	return newChart(hours, chartPeriod), nil
}

func newChart(hours []int, chartPeriod period) chart {
	const width, height, minBarHeight = 120, 30, 3
	c := chart{period: chartPeriod}
	counts := make([]int, chartPeriod.barCount)
	for hour, n := range hours {
		counts[hour/chartPeriod.hoursPerBar] += n
		c.Total += n
	}
	peak := slices.Max(counts)
	var bars, gaps strings.Builder
	step := width / chartPeriod.barCount
	for i, n := range counts {
		path := &gaps
		barHeight := 1
		if n > 0 {
			path = &bars
			barHeight = max(minBarHeight, n*height/peak)
		}
		fmt.Fprintf(path, "M%d %dv-%dh%dv%[3]dz", i*step, height, barHeight, step-1)
	}
	c.Bars = bars.String()
	c.Gaps = gaps.String()
	return c
}
