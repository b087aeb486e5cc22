package panel

import (
	"fmt"
	"time"

	"github.com/parecode/parecode/domain/tracker/bundle"
)

// maxIndent is the deepest level that the style sheet indents.
const maxIndent = 8

type waterfall struct {
	Duration time.Duration
	Rows     []spanRow
}

// spanRow is a span, or the repeats of one, such as the queries of a loop.
type spanRow struct {
	bundle.Span
	Indent   int
	Duration time.Duration
	Bars     []bar
}

// bar is a span's offset and width, as percentages of the trace's duration.
type bar struct{ X, Width string }

func newWaterfall(spans []bundle.Span) waterfall {
	var start, end time.Time
	for i, s := range spans {
		if i == 0 || s.Start.Before(start) {
			start = s.Start
		}
		if stop := s.Start.Add(getSpanDuration(s)); i == 0 || stop.After(end) {
			end = stop
		}
	}
	w := waterfall{Duration: end.Sub(start)}
	toPercent := func(d time.Duration) float64 { return 100 * float64(d) / float64(max(w.Duration, 1)) }
	for len(spans) > 0 {
		const minWidthPercent = 0.5
		repeatCount := bundle.CountRepeatedSpans(spans)
		row := spanRow{Span: spans[0], Indent: min(spans[0].Depth, maxIndent)}
		for _, s := range spans[:repeatCount] {
			width := max(toPercent(getSpanDuration(s)), minWidthPercent)
			x := min(toPercent(s.Start.Sub(start)), 100-width)
			row.Duration += getSpanDuration(s)
			row.Bars = append(row.Bars, bar{X: fmt.Sprintf("%.2f%%", x), Width: fmt.Sprintf("%.2f%%", width)})
		}
		w.Rows = append(w.Rows, row)
		spans = spans[repeatCount:]
	}
	return w
}

// getSpanDuration returns 0 for a span whose End precedes its Start.
func getSpanDuration(s bundle.Span) time.Duration { return max(s.End.Sub(s.Start), 0) }
