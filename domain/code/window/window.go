// Package window extends and merges line ranges.
package window

import (
	"slices"
	"strconv"
)

// Window is the lines from Start to End, 1-based and inclusive.
type Window struct {
	Start int `json:"startLine"`
	End   int `json:"endLine"`
}

// AddContext extends w by before and after lines. Start is at least 1; End may
// exceed the file's line count.
func (w Window) AddContext(before, after int) Window {
	return Window{Start: max(w.Start-before, 1), End: w.End + after}
}

// Contains reports whether line lies in w.
func (w Window) Contains(line int) bool { return w.Start <= line && line <= w.End }

// String returns "10-40", or "25" for one line.
func (w Window) String() string {
	if w.Start == w.End {
		return strconv.Itoa(w.Start)
	}
	return strconv.Itoa(w.Start) + "-" + strconv.Itoa(w.End)
}

// Merge joins windows that overlap or have at most maxGap lines between them.
// The result is sorted, covers every input line once, and does not alias
// windows.
func Merge(windows []Window, maxGap int) []Window {
	sorted := slices.SortedFunc(slices.Values(windows), func(a, b Window) int { return a.Start - b.Start })
	merged := sorted[:0]
	for _, w := range sorted {
		if last := len(merged) - 1; last >= 0 && w.Start-merged[last].End-1 <= maxGap {
			merged[last].End = max(merged[last].End, w.End)
		} else {
			merged = append(merged, w)
		}
	}
	return merged
}
