package fakes

import (
	"slices"
	"strconv"

	"github.com/parecode/parecode/domain/tracker/fix"
)

// RunStore is a trackerport.Runs in memory, by checkout.
type RunStore map[string]fix.History

// EnsureDirectory implements trackerport.Runs.
func (RunStore) EnsureDirectory(string) error { return nil }

// AddRun implements trackerport.Runs.
func (r RunStore) AddRun(checkout string, run fix.Run) (string, error) {
	history := r[checkout]
	run.ID = strconv.Itoa(len(history.Runs) + 1)
	history.Runs = append(history.Runs, run)
	slices.SortStableFunc(history.Runs, func(a, b fix.Run) int { return a.Time.Compare(b.Time) })
	r[checkout] = history
	return run.ID, nil
}

// ReadHistory implements trackerport.Runs.
func (r RunStore) ReadHistory(checkout string) (fix.History, error) { return r[checkout], nil }
