package contract_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/parecode/parecode/adapters/tracker/sentry"
	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/tests/harness"
)

// serverTrackers reaches the real `parsemend serve` over HTTP. The backend is its database.
var serverTrackers = map[string]func(*testing.T) trackerFixture{
	"serve": func(t *testing.T) trackerFixture {
		user := harness.NewUser(t, nil)
		server := user.StartTrackerServer(t)
		backend, err := sqlite.Open(t.Context(), user.DatabasePath(), 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = backend.Close() })
		const token = secret.TokenPrefix + "made-up"
		tracker, err := sentry.Connect(secret.Secret{URL: server.URL(), Token: token})
		if err := errors.Join(err, backend.SaveToken(t.Context(), secret.APIToken{Name: "test", Hash: secret.HashToken(token)})); err != nil {
			t.Fatal(err)
		}
		return trackerFixture{tracker: tracker, backend: backend}
	},
}

func (c trackerFixture) storeOccurrence(name string, second int, environment, release, user string) event.Event {
	e := newEvent(name, second)
	e.Environment = environment
	e.Release = release
	e.User = user
	e.TraceID = strings.Replace(e.ID, "0", "f", 1)
	e.Stack = []event.Frame{{Path: "/app/" + strings.Fields(name)[0] + "_view.py", Function: "render", InApp: true}}
	c.storeEvents(c.shop, e)
	return e
}

func (c trackerFixture) appliesFilters() {
	first := c.storeOccurrence("old fault", 1, "production", "v1", "ada")
	c.storeOccurrence("busy queue", 2, "staging", "v1", "ada")
	c.storeOccurrence("busy queue", 3, "staging", "v1", "ada")
	c.storeOccurrence("fresh bug", 4, "staging", "v2", "")
	c.storeOccurrence("busy queue", 5, "production", "v2", "ada")
	c.storeOccurrence("old fault", 6, "production", "v1", "bob")
	for _, row := range []struct {
		filter      issue.Filter
		expected    string
		needsSentry bool
	}{
		{issue.Filter{}, "old busy fresh", false},
		{issue.Filter{Sort: issue.SortByFirstSeen}, "fresh busy old", false},
		{issue.Filter{Sort: issue.SortByFrequency}, "busy old fresh", false},
		{issue.Filter{Since: timeAtSecond(2)}, "busy fresh", false},
		{issue.Filter{Text: "QUEUE busy_view.py"}, "busy", false},
		{issue.Filter{Text: "q*e"}, "", false},
		{issue.Filter{Text: "[q]ueu?"}, "", false},
		{issue.Filter{Text: "queue fault"}, "", false},
		{issue.Filter{Sort: issue.SortByUsers}, "old busy fresh", true},
		{issue.Filter{Environment: "production", Sort: issue.SortByFrequency}, "old busy", true},
		{issue.Filter{Environment: "production", Since: timeAtSecond(5)}, "busy", true},
		{issue.Filter{Release: "v2"}, "busy fresh", true},
		{issue.Filter{Release: `v"3`}, "", true},
		{issue.Filter{SinceDeploy: true}, "fresh", true},
		{issue.Filter{Text: first.ID}, "old", true},
		{issue.Filter{Text: first.TraceID}, "old", true},
	} {
		row.filter.Limit = 9
		found, err := c.tracker.ListIssues(c.Context(), row.filter)
		if row.needsSentry && c.lacksOptionalAPIs {
			c.assertErrorKind(err, fault.Invalid)
			continue
		}
		var names []string
		for _, i := range found {
			names = append(names, strings.Fields(i.Title)[0])
		}
		if actual := strings.Join(names, " "); actual != row.expected || err != nil {
			c.Errorf("%+v: got %q, %v, expected %q", row.filter, actual, err, row.expected)
		}
	}
	all := c.listIssues(issue.Filter{Limit: 9})
	c.assertEqual([]int{2, 1, 0}, []int{all[0].UserCount, all[1].UserCount, all[2].UserCount})
}

func (c trackerFixture) setsStatus() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	for _, status := range []issue.Status{issue.Resolved, issue.Resolved, issue.Ignored, issue.Unresolved} {
		c.requireNoError(c.tracker.SetStatus(c.Context(), c.getNewestIssue(), status, timeAtSecond(2)))
		c.assertEqual(status, c.getNewestIssue().Status)
	}
	c.assertErrorKind(c.tracker.SetStatus(c.Context(), issue.Issue{ID: "99"}, issue.Resolved, timeAtSecond(2)), fault.NotFound)
}

func (c trackerFixture) detectsRegressions() {
	resolveIssue := func(second int, runID string) {
		if runID != "" {
			_, err := c.backend.PublishFixRun(c.Context(), c.getNewestIssue(), issue.FixRun{ID: runID, Diffs: []issue.FileDiff{{Path: "a"}}})
			c.requireNoError(err)
		}
		c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), issue.Resolved, timeAtSecond(second)))
	}
	assertRegression := func(second int, release string, expected bool) {
		c.Helper()
		c.storeOccurrence("boom", second, "", release, "")
		actual := c.getNewestIssue()
		c.assertEqual([]bool{expected, expected}, []bool{actual.Regressed, actual.Status == issue.Unresolved})
	}
	c.storeOccurrence("boom", 1, "", "v1", "")
	resolveIssue(10, "a")
	assertRegression(9, "v1", false)
	assertRegression(11, "v1", true) // The project has one release.
	c.storeOccurrence("boom", 12, "", "v2", "")
	resolveIssue(20, "b")
	assertRegression(21, "v1", false)
	assertRegression(22, "v2", false)
	assertRegression(23, "v3", true)
	resolveIssue(30, "") // Both fixes have failed.
	assertRegression(31, "v1", true)
}

func (c trackerFixture) countsInPeriod() {
	const hour = 3600
	for second, environment := range []string{"production", "production", "staging"} {
		c.storeOccurrence("early", second, environment, "", "ada")
	}
	c.storeOccurrence("early", hour, "staging", "", "bob")
	c.storeOccurrence("late", hour+1, "production", "", "")
	c.storeOccurrence("late", hour+2, "production", "", "")
	c.assertEqual("late", c.listIssues(issue.Filter{Sort: issue.SortByFrequency, PeriodStart: timeAtSecond(hour + 9), Limit: 1})[0].Title)
	early := c.listIssues(issue.Filter{Environment: "PRODUCTION", Limit: 2})[1]
	counts, countErr := c.backend.CountEventsByHour(c.Context(), early, timeAtSecond(hour), 2)
	page, pageErr := c.backend.ListEventPage(c.Context(), early, 3, 9)
	names, err := c.backend.ListEnvironments(c.Context(), 9)
	c.requireNoError(errors.Join(countErr, pageErr, err))
	c.assertEqual([]any{2, 1, timeAtSecond(1), []int{2, 0}, 1, "", []string{"production", "staging"}},
		[]any{early.Count, early.UserCount, early.LastSeen, counts, len(page), page[0].User, names})
}

func (c trackerFixture) storesWebhooks() {
	for _, webhookURL := range []string{"https://a.example/key", "https://a.example/key", "https://b.example/key", "https://c.example/key"} {
		c.requireNoError(c.backend.SaveWebhook(c.Context(), "SHOP", webhookURL))
	}
	c.assertErrorKind(c.backend.SaveWebhook(c.Context(), "shop", "a.example"), fault.Invalid)
	c.assertErrorKind(c.backend.SaveWebhook(c.Context(), "shpo", "https://a.example"), fault.NotFound)
	c.assertErrorKind(c.admin.DeleteWebhook(c.Context(), "stock-room", "1"), fault.NotFound)
	c.requireNoError(errors.Join(c.admin.DeleteWebhook(c.Context(), "shop", "2"), c.admin.DeleteWebhook(c.Context(), "shop", "https://c.example/key")))
	actual, err := c.admin.ListWebhooks(c.Context())
	c.requireNoError(err)
	c.assertEqual([]alert.Webhook{{ID: "1", Project: "shop", Host: "a.example"}}, actual)
}

func (c trackerFixture) preservesPatchBytes() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	run := issue.FixRun{
		ID: "a", Issue: "shop-1", Time: timeAtSecond(2), Analysis: &issue.Analysis{Model: "m", RootCause: "nil"},
		Diffs: []issue.FileDiff{{Path: "menu.txt", Patch: "+caf\xe9\r\n" + strings.Repeat("+x\n", 30_000)}},
	}
	_, publishErr := c.tracker.PublishFixRun(c.Context(), c.getNewestIssue(), run)
	actual, err := c.backend.GetFixRun(c.Context(), "shop-1", "a")
	c.requireNoError(errors.Join(publishErr, err))
	c.assertEqual(run, actual)
}
