package sqlite_test

import (
	"database/sql"
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

func execStatements(path, statements string) {
	db := must(sql.Open("sqlite", path))
	must(db.Exec(statements))
	must(0, db.Close())
}

func TestOpenGivesSharedKeyToMostRecentlySeenIssue(t *testing.T) {
	path := writeTempDatabase(t, must(os.ReadFile("testdata/v1.db")))
	execStatements(path, `UPDATE records SET body = json_object('message', 'no user "' || char(96 + issue) || '"') WHERE issue > 1;
		UPDATE issues SET last_seen = last_seen + 1 WHERE number = 3`)
	ctx := t.Context()
	tracker := openTracker(t, path, 0)
	must(0, tracker.StoreBatch(ctx, must(tracker.GetProject(ctx, "1")), grouping.GroupBatch(event.Batch{Events: []event.Event{{ID: "b", Time: noon, Message: `no user "z"`}}})))
	counts := map[string]int{}
	for _, i := range must(tracker.ListIssues(ctx, issue.Filter{Limit: 9})) {
		counts[i.ShortID] = i.Count
	}
	if diff := cmp.Diff(map[string]int{"shop-1": 1, "shop-2": 1, "shop-3": 2, "shop-4": 1}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestOpenRollsBackFailedMigration(t *testing.T) {
	path := writeTempDatabase(t, must(os.ReadFile("testdata/v1.db")))
	execStatements(path, `CREATE TRIGGER fail AFTER UPDATE ON issues WHEN new.number = 1 AND new.group_key NOT LIKE 'v1:%' BEGIN SELECT raise(ABORT, 'planted'); END`)
	if _, err := sqlite.Open(t.Context(), path, 0); err == nil || !strings.Contains(err.Error(), "planted") {
		t.Fatal(err)
	}
	execStatements(path, `DROP TRIGGER fail`)
	if issues := must(openTracker(t, path, 0).ListIssues(t.Context(), issue.Filter{Limit: 9})); len(issues) != len(sample.Events) {
		t.Error(issues)
	}
}

func TestStoreBatchFailsAfterDatabaseIsDeleted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("An open file cannot be deleted.")
	}
	path := writeTempDatabase(t, nil)
	tracker := openTracker(t, path, 0)
	shop := must(tracker.AddProject(t.Context(), "shop"))
	must(0, os.Remove(path))
	if err := tracker.StoreBatch(t.Context(), shop, grouping.GroupBatch(sample)); !errors.Is(err, fault.Unavailable) {
		t.Error(err)
	}
}

func TestMaskTraceSecretsErasesSecretFromFiles(t *testing.T) {
	const secret = "cb7x2a4f9d8e"
	path := writeTempDatabase(t, nil)
	tracker := openTracker(t, path, 0)
	shop := must(tracker.AddProject(t.Context(), "shop"))
	for _, paddingBytes := range []int{0, 20_000} {
		log := event.Log{TraceID: "f1", Time: noon, Body: strings.Repeat("x", paddingBytes) + secret}
		must(0, tracker.StoreBatch(t.Context(), shop, event.GroupedBatch{Logs: []event.Log{log}}))
	}
	must(0, tracker.MaskTraceSecrets(t.Context(), "f1", redact.Secrets{secret}))
	for _, name := range []string{path, path + "-wal"} {
		if strings.Contains(string(must(os.ReadFile(name))), secret) {
			t.Error(name, "contains the secret")
		}
	}
}

func TestSaveSourceMapEvictsLeastRecentUpload(t *testing.T) {
	ctx := t.Context()
	tracker := openTracker(t, writeTempDatabase(t, nil), 500) // The maps' share fits two.
	shop := must(tracker.AddProject(ctx, "shop"))
	for _, name := range []string{"a", "b", "a", "c"} {
		must(0, tracker.SaveSourceMap(ctx, shop, sourcemap.Upload{ScriptURL: "~/app.js", DebugID: name, Digest: name}, sourcemap.Content{Map: []byte(name)}))
	}
	uploads := must(tracker.ListSourceMaps(ctx, shop, "", "app.js"))
	if _, err := tracker.ReadSourceMap(ctx, "b"); len(uploads) != 2 || uploads[1].Digest != "a" || !errors.Is(err, fault.NotFound) {
		t.Error(uploads, err)
	}
}

func TestOpenCountsVersion1EventsByEnvironment(t *testing.T) {
	path := writeTempDatabase(t, must(os.ReadFile("testdata/v1.db")))
	// Issue 1 has lost 4 events to retention. Issue 2 has lost 1, and has two environments.
	execStatements(path, `UPDATE records SET body = json_set(body, '$.environment', iif(issue = 3, 'staging', 'production')) WHERE issue <= 3;
		UPDATE records SET issue = 2 WHERE issue = 3;
		UPDATE issues SET count = 7 - 2 * id WHERE id <= 2;
		UPDATE hourly_counts SET count = 7 - 2 * issue WHERE issue <= 2`)
	ctx := t.Context()
	tracker := openTracker(t, path, 0)
	var counts []int
	for _, environment := range []string{"", "production"} {
		for _, i := range must(tracker.ListIssues(ctx, issue.Filter{Environment: environment, Sort: issue.SortByFrequency, Limit: 2})) {
			counts = append(counts, i.Count, must(tracker.CountEventsByHour(ctx, i, noon, 1))[0])
		}
	}
	if diff := cmp.Diff([]int{5, 5, 3, 3, 5, 5, 1, 1}, counts); diff != "" {
		t.Error(diff)
	}
}
