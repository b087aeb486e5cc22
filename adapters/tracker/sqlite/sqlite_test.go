package sqlite_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openTracker(t *testing.T, path string, maxBytes int64) *sqlite.Tracker {
	t.Helper()
	tracker := must(sqlite.Open(t.Context(), path, maxBytes))
	t.Cleanup(func() { _ = tracker.Close() })
	return tracker
}

func writeTempDatabase(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tracker.db")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var (
	noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	// The content of testdata/v1.db: an event for each grouping rule, a span and a log
	// line.
	sample = event.Batch{
		Events: []event.Event{
			{
				ID: "a1", Time: noon, Level: "error", Platform: "python", Release: "shop@2", TraceID: "f1", SpanID: "b1",
				Exceptions: []event.Exception{{Type: "KeyError", Value: "'CHF'", Unhandled: true, Frames: []event.Frame{{
					Path: "/app/rates.py", Module: "rates", Function: "rate_for", Line: 7, InApp: true,
					Code: "return RATES[c]", Before: []string{"def rate_for(c):"}, Vars: []event.Pair{{Key: "c", Value: "'CHF'"}},
				}}}},
				Breadcrumbs: []event.Breadcrumb{{Time: noon, Category: "job", Message: "started"}},
				Request:     event.Request{Method: "GET", URL: "https://shop.example/", Query: "c=CHF"},
				Tags:        []event.Pair{{Key: "plan", Value: "free"}},
			},
			{ID: "a2", Time: noon, Message: "cart 88: inventory answered 500"},
			{ID: "a3", Time: noon, Message: "timed out", Fingerprint: []string{"supplier"}},
			{ID: "a4", Time: noon, Platform: "go", Exceptions: []event.Exception{{Value: "load: EOF", Frames: []event.Frame{{Path: "main.go"}}}}},
		},
		Spans: []event.Span{{TraceID: "f1", ID: "b1", Project: "shop", Op: "db", Name: "SELECT 1", Start: noon, End: noon.Add(time.Second)}},
		Logs:  []event.Log{{TraceID: "f1", Project: "shop", Time: noon, Level: "warn", Body: "no rate"}},
	}
	sampleMapping = issue.Mapping{StackRoot: "/app/", SourceRoot: "src/"}
	sampleRun     = issue.FixRun{
		ID: "r1", Issue: "shop-1", Time: noon, Summary: "Add CHF", Executor: "claude",
		Analysis: &issue.Analysis{Model: "m", RootCause: "No rate", Plan: "Add one"}, Diffs: []issue.FileDiff{{Path: "rates.py", Patch: "+CHF\n"}},
	}
)

func TestOpenMigratesVersion1AndKeepsIssues(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, must(os.ReadFile("testdata/v1.db"))), 0)
	first := must(tracker.GetIssue(ctx, "shop-1"))
	if diff := cmp.Diff(
		[]any{issue.Resolved, sample.Events[:1], sample.Spans, sample.Logs, []issue.Mapping{sampleMapping}, []issue.FixRunSummary{sampleRun.Summarize()}, sampleRun, []int{1}},
		[]any{
			first.Status, must(tracker.ListEvents(ctx, first, 9)), must(tracker.GetTrace(ctx, "f1", noon)).Spans, must(tracker.ListLogs(ctx, "f1", noon)),
			must(tracker.ListMappings(ctx, "shop")), must(tracker.ListFixRuns(ctx, "", 9)), must(tracker.GetFixRun(ctx, "shop-1", "r1")), must(tracker.CountEventsByHour(ctx, first, noon, 1)),
		},
	); diff != "" {
		t.Error(diff)
	}
	if found := must(tracker.ListIssues(ctx, issue.Filter{Text: "rates.py keyerror", Release: "shop@2", SinceDeploy: true, Limit: 9})); len(found) != 1 {
		t.Error(found)
	}
	if first.FirstRelease != "shop@2" || first.LastRelease != "shop@2" {
		t.Errorf("%+v", first)
	}
	for _, e := range sample.Events {
		e.ID += "0"
		must(0, tracker.StoreBatch(ctx, must(tracker.GetProject(ctx, "1")), grouping.GroupBatch(event.Batch{Events: []event.Event{e}})))
	}
	for _, i := range must(tracker.ListIssues(ctx, issue.Filter{Limit: 9})) {
		if i.Count != 2 || i.Status != issue.Unresolved {
			t.Errorf("%+v", i)
		}
	}
}

func TestOpenRejectsNewerOrCorruptDatabaseWithoutModifyingIt(t *testing.T) {
	newer := writeTempDatabase(t, must(os.ReadFile("testdata/v1.db")))
	db := must(sql.Open("sqlite", newer))
	must(db.Exec("PRAGMA user_version = 99"))
	must(0, db.Close())
	for path, expectedMessage := range map[string]string{
		newer: "it has format version 99, and this parsemend reads up to ",
		writeTempDatabase(t, []byte(strings.Repeat("not a database\n", 99))): "move it away",
	} {
		before := must(os.ReadFile(path))
		if _, err := sqlite.Open(t.Context(), path, 0); err == nil || !strings.Contains(err.Error(), expectedMessage) || !strings.Contains(err.Error(), path) {
			t.Error(err)
		}
		if !cmp.Equal(before, must(os.ReadFile(path))) {
			t.Error(path, "was changed")
		}
	}
}

func TestOpenConcurrentlyCreatesOnePrivateDatabase(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "parsemend")
	path := filepath.Join(directory, "tracker.db")
	var starts errgroup.Group
	for n := range 8 {
		starts.Go(func() error {
			_, err := openTracker(t, path, 0).AddProject(t.Context(), fmt.Sprint("p", n))
			return err
		})
	}
	must(0, starts.Wait())
	if projects := must(openTracker(t, path, 0).ListProjects(t.Context())); len(projects) != 8 {
		t.Error(projects)
	}
	for _, name := range append(must(filepath.Glob(path+"*")), directory) {
		if mode := must(os.Stat(name)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Error(name, mode)
		}
	}
}

// newLargeBatch returns the events numbered start to end-1, of about 2 KB each.
// getFingerprint selects each event's issue.
func newLargeBatch(start, end int, getFingerprint func(n int) string) (batch event.Batch) {
	for n := start; n < end; n++ {
		batch.Events = append(batch.Events, event.Event{
			ID: fmt.Sprint(n), Time: noon.Add(time.Duration(n) * time.Millisecond), Fingerprint: []string{getFingerprint(n)}, Message: getFingerprint(n) + "\n" + strings.Repeat("x", 1800),
		})
	}
	return batch
}

func TestRetentionKeepsCountsAndEachIssuesNewestEvents(t *testing.T) {
	const maxBytes, total = 1 << 20, 4000
	path := writeTempDatabase(t, nil)
	ctx := t.Context()
	tracker := openTracker(t, path, maxBytes)
	shop := must(tracker.AddProject(ctx, "shop"))
	must(0, tracker.StoreBatch(ctx, shop, grouping.GroupBatch(event.Batch{Logs: sample.Logs})))
	must(0, tracker.StoreBatch(ctx, shop, grouping.GroupBatch(newLargeBatch(0, 50, func(int) string { return "rare" }))))
	for n := 50; n < total; n += 50 {
		must(0, tracker.StoreBatch(ctx, shop, grouping.GroupBatch(newLargeBatch(n, n+50, func(int) string { return "storm" }))))
	}

	rare := must(tracker.GetIssue(ctx, "shop-1"))
	frequent := must(tracker.GetIssue(ctx, "shop-2"))
	retained := must(tracker.ListEvents(ctx, rare, total))
	recent := must(tracker.ListEvents(ctx, frequent, total))
	if diff := cmp.Diff(
		[]any{50, total - 50, []int{total - 50}, noon, sqlite.RetainedEventsPerIssue, "49", "3999", 0},
		[]any{rare.Count, frequent.Count, must(tracker.CountEventsByHour(ctx, frequent, noon, 1)), rare.FirstSeen, len(retained), retained[0].ID, recent[0].ID, len(must(tracker.ListLogs(ctx, "f1", noon)))},
	); diff != "" {
		t.Error(diff)
	}
	must(0, tracker.Close())
	if size := must(os.Stat(path)).Size(); size > maxBytes*5/4 || len(recent) < 200 {
		t.Errorf("%d bytes hold %d events", size, len(recent))
	}
}

func TestRetentionAcceptsEventsAfterLimitIsLowered(t *testing.T) {
	path := writeTempDatabase(t, nil)
	ctx := t.Context()
	unlimited := openTracker(t, path, 0)
	shop := must(unlimited.AddProject(ctx, "shop"))
	var batch event.Batch
	for n := range 30_000 { // More records than one commit's retention deletes.
		batch.Logs = append(batch.Logs, event.Log{TraceID: fmt.Sprint(n), Time: noon})
	}
	must(0, unlimited.StoreBatch(ctx, shop, grouping.GroupBatch(batch)))
	if err := openTracker(t, path, 1<<19).StoreBatch(ctx, shop, grouping.GroupBatch(sample)); err != nil {
		t.Error(err)
	}
}

func TestRetentionDeletesOnlyLargestProjectsUnprotectedIssues(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, nil), 1<<20)
	quiet := must(tracker.AddProject(ctx, "quiet"))
	noisy := must(tracker.AddProject(ctx, "noisy"))
	must(0, tracker.StoreBatch(ctx, quiet, grouping.GroupBatch(newLargeBatch(0, 60, func(int) string { return "rare" }))))
	must(0, tracker.StoreBatch(ctx, noisy, grouping.GroupBatch(newLargeBatch(0, 4, strconv.Itoa))))
	must(0, tracker.SetStatus(ctx, must(tracker.GetIssue(ctx, "noisy-1")), issue.Ignored, noon))
	must(0, tracker.SetStatus(ctx, must(tracker.GetIssue(ctx, "noisy-2")), issue.Unresolved, noon))
	must(tracker.PublishFixRun(ctx, must(tracker.GetIssue(ctx, "noisy-3")), sampleRun))
	for n := 4; n < 1004; n += 50 {
		must(0, tracker.StoreBatch(ctx, noisy, grouping.GroupBatch(newLargeBatch(n, n+50, strconv.Itoa))))
	}
	for shortID, expectedCount := range map[string]int{"quiet-1": 60, "noisy-1": 1, "noisy-2": 1, "noisy-3": 1, "noisy-1004": 1} {
		if events := must(tracker.ListEvents(ctx, must(tracker.GetIssue(ctx, shortID)), 99)); len(events) != expectedCount {
			t.Errorf("%s has %d events, expected %d", shortID, len(events), expectedCount)
		}
	}
	if _, err := tracker.GetIssue(ctx, "noisy-4"); !errors.Is(err, fault.NotFound) {
		t.Error(err)
	}
}

func TestRetentionRejectsOnlyProjectWithNothingToDelete(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, nil), 1<<19)
	shop := must(tracker.AddProject(ctx, "shop"))
	quiet := must(tracker.AddProject(ctx, "quiet"))
	must(0, tracker.StoreBatch(ctx, shop, grouping.GroupBatch(newLargeBatch(0, 600, func(n int) string { return strconv.Itoa(n / 10) }))))
	for _, target := range must(tracker.ListIssues(ctx, issue.Filter{Limit: 99})) {
		must(0, tracker.SetStatus(ctx, target, issue.Ignored, noon))
	}
	if err := tracker.StoreBatch(ctx, shop, grouping.GroupBatch(sample)); !errors.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "--max-size") {
		t.Error(err)
	}
	must(0, tracker.StoreBatch(ctx, quiet, grouping.GroupBatch(sample)))
}

func TestListIssuesRanksOldIssuesByCountInPeriod(t *testing.T) {
	path := writeTempDatabase(t, nil)
	ctx := t.Context()
	tracker := openTracker(t, path, 0)
	shop := must(tracker.AddProject(ctx, "shop"))
	storeEvents := func(name string, hours ...int) {
		for n, hour := range hours {
			e := event.Event{ID: fmt.Sprint(name, n), Time: noon.Add(time.Duration(hour) * time.Hour), Message: name}
			must(0, tracker.StoreBatch(ctx, shop, grouping.GroupBatch(event.Batch{Events: []event.Event{e}})))
		}
	}
	storeEvents("faded", -1, -1, -1, -1, -1, 0)
	storeEvents("steady", -1, 0, 1, 2)
	execStatements(path, `UPDATE sqlite_sequence SET seq = 100000 WHERE name = 'issues'`)
	storeEvents("recent", 0, 1)
	storeEvents("rare", 0)
	for limit := 1; limit <= 4; limit++ {
		var titles []string
		for _, i := range must(tracker.ListIssues(ctx, issue.Filter{Sort: issue.SortByFrequency, PeriodStart: noon, Limit: limit})) {
			titles = append(titles, i.Title)
		}
		if diff := cmp.Diff([]string{"steady", "recent", "faded", "rare"}[:limit], titles); diff != "" {
			t.Error(diff)
		}
	}
}

func TestStoreBatchIsolatesRejectedWriteInGroupCommit(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, nil), 0)
	shop := must(tracker.AddProject(ctx, "shop"))
	removed := must(tracker.AddProject(ctx, "gone"))
	must(0, tracker.RemoveProject(ctx, "gone"))
	var senders errgroup.Group
	for n := range 50 {
		senders.Go(func() error {
			return tracker.StoreBatch(ctx, shop, grouping.GroupBatch(newLargeBatch(n, n+1, strconv.Itoa)))
		})
		senders.Go(func() error {
			if err := tracker.StoreBatch(ctx, removed, grouping.GroupBatch(sample)); !errors.Is(err, fault.NotFound) {
				t.Error(err)
			}
			return nil
		})
	}
	must(0, senders.Wait())
}

func TestRemoveProjectDeletesMultipleRecordRanges(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, nil), 0)
	var batch event.Batch
	for n := range 10_001 { // More records than one transaction deletes.
		batch.Logs = append(batch.Logs, event.Log{TraceID: strconv.Itoa(n), Time: noon})
	}
	must(0, tracker.StoreBatch(ctx, must(tracker.AddProject(ctx, "shop")), grouping.GroupBatch(batch)))
	must(0, tracker.RemoveProject(ctx, "shop"))
	if remaining := must(tracker.ListProjects(ctx)); len(remaining) > 0 {
		t.Error(remaining)
	}
}
