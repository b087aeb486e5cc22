//go:build unix

package bench

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkIssueFilters reports the mean CPU time of the slowest sort order for each
// filter, with a million events in 50,000 issues. The database is in the page cache, so
// that is the latency on an idle machine. It runs only with PARSEMEND_MILLION=1.
func BenchmarkIssueFilters(b *testing.B) {
	if os.Getenv("PARSEMEND_MILLION") == "" {
		b.Skip("PARSEMEND_MILLION is not set")
	}
	tracker, err := sqlite.Open(b.Context(), harness.NewUser(b, nil).DatabasePath(), 1<<40)
	if err != nil {
		b.Fatal(err)
	}
	defer tracker.Close()
	now := time.Now()
	storeMillionEvents(b, tracker, now)
	for name, filter := range map[string]issue.Filter{
		"none":                  {},
		"common-words":          {Text: "handler failed"},
		"absent-word":           {Text: "nowhere"},
		"event-id":              {Text: fmt.Sprintf("%032x", 777)},
		"trace-id":              {Text: fmt.Sprintf("f%031x", 777)},
		"environment":           {Environment: "production"},
		"release":               {Release: "v19"},
		"old-release":           {Release: "v0"},
		"rare-word-environment": {Text: "item777", Environment: "production"},
		"since":                 {Since: now.AddDate(0, 0, -30)},
		"since-deploy":          {SinceDeploy: true},
		"combined":              {Project: "shop", Text: "handler failed", Environment: "production", Release: "v19", Since: now.AddDate(0, 0, -30)},
		"panel-24h":             {PeriodStart: now.AddDate(0, 0, -1)},
		"panel-30d":             {PeriodStart: now.AddDate(0, 0, -30)},
		"panel-30d-environment": {PeriodStart: now.AddDate(0, 0, -30), Environment: "production"},
	} {
		filter.Status = issue.Unresolved
		filter.Limit = 51
		var slowest time.Duration
		for _, filter.Sort = range []issue.Sort{issue.SortByRecency, issue.SortByFirstSeen, issue.SortByFrequency, issue.SortByUsers} {
			const roundCount = 3
			start := readCPUTime()
			for range roundCount {
				if found, err := tracker.ListIssues(b.Context(), filter); err != nil || (len(found) == 0) != (name == "absent-word") {
					b.Fatal(name, len(found), err)
				}
			}
			slowest = max(slowest, (readCPUTime()-start)/roundCount)
		}
		b.ReportMetric(float64(slowest)/float64(time.Millisecond), name+"-cpu-ms")
	}
	b.ReportMetric(0, "ns/op")
}

func readCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for an invalid argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// storeMillionEvents stores 50,000 issues that begin over 60 days and recur until now, in
// 20 releases and 2 environments. Every 100th has 1,010 events, and the others 10. The
// events are small, because a list never reads their bodies.
func storeMillionEvents(b *testing.B, tracker *sqlite.Tracker, now time.Time) {
	const issueCount, timeRange, releaseInterval = 50_000, 60 * 24 * time.Hour, 3 * 24 * time.Hour
	shop, err := tracker.AddProject(b.Context(), "shop")
	start := now.Add(-timeRange)
	var batch event.GroupedBatch
	eventNumber := 0
	for n := 0; err == nil && n < issueCount; n++ {
		eventCount := 10
		if n%100 == 0 {
			eventCount = 1010
		}
		firstSeen := start.Add(timeRange / issueCount * time.Duration(n))
		for i := range eventCount {
			eventNumber++
			e := event.Event{
				ID: fmt.Sprintf("%032x", eventNumber), TraceID: fmt.Sprintf("f%031x", eventNumber), Level: "error",
				Time:        firstSeen.Add(now.Sub(firstSeen) / time.Duration(eventCount) * time.Duration(i)),
				Message:     fmt.Sprintf("TypeError: failed to read property item%d of undefined in the cart", n),
				Environment: []string{"production", "production", "staging"}[i%3],
				Stack:       []event.Frame{{Path: fmt.Sprintf("/srv/app/src/routes/checkout/handler%d.ts", n%500), InApp: true}},
			}
			e.Release = fmt.Sprint("v", int(e.Time.Sub(start)/releaseInterval))
			if eventNumber%4 == 0 {
				e.User = fmt.Sprint(eventNumber % 997)
			}
			batch.Events = append(batch.Events, event.GroupedEvent{Event: e, GroupKey: fmt.Sprintf("%064x", n), Culprit: "POST /checkout"})
		}
		if n%1000 == 999 {
			err = tracker.StoreBatch(b.Context(), shop, batch)
			batch.Events = nil
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}
