package contract_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parecode/parecode/adapters/tracker/sentry"
	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

// trackerFixture is a tracker with the projects shop and stock-room.
type trackerFixture struct {
	*testing.T
	tracker trackerport.Tracker
	// backend is where a test writes its data. For an embedded tracker, it is the tracker
	// itself.
	backend     trackerport.EmbeddedTracker
	shop, stock issue.Project
	// lacksOptionalAPIs is true if the server has no trace and mapping endpoints.
	lacksOptionalAPIs bool
	// admin is nil for Sentry and GlitchTip.
	admin trackerport.TrackerAdmin
}

var embeddedTrackers = map[string]func(*testing.T) trackerFixture{
	"fake": func(*testing.T) trackerFixture {
		tracker := &fakes.Tracker{}
		return trackerFixture{tracker: tracker, backend: tracker}
	},
	"sqlite": func(t *testing.T) trackerFixture {
		tracker, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "a b#%", "tracker.db"), 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = tracker.Close() })
		return trackerFixture{tracker: tracker, backend: tracker}
	},
}

func newRemoteTrackerFactory(glitchTip, legacyIssuePaths bool) func(*testing.T) trackerFixture {
	return func(t *testing.T) trackerFixture {
		api := &fakes.SentryAPI{Data: &fakes.Tracker{}, GlitchTip: glitchTip, LegacyIssuePaths: legacyIssuePaths, PageSize: 7}
		server := httptest.NewServer(api)
		t.Cleanup(server.Close)
		tracker, err := sentry.New(secret.Secret{URL: server.URL, Org: fakes.SentryOrg, Token: fakes.SentryToken}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return trackerFixture{tracker: tracker, backend: api.Data, lacksOptionalAPIs: glitchTip}
	}
}

func runContractSuite(t *testing.T, trackers map[string]func(*testing.T) trackerFixture, cases map[string]func(trackerFixture)) {
	for name, open := range trackers {
		for caseName, check := range cases {
			t.Run(name+"/"+caseName, func(t *testing.T) {
				t.Parallel()
				c := open(t)
				c.T = t
				c.admin, _ = c.tracker.(trackerport.TrackerAdmin)
				var err, shopErr error
				c.stock, err = c.backend.AddProject(t.Context(), "stock-room")
				c.shop, shopErr = c.backend.AddProject(t.Context(), "Shop")
				c.requireNoError(errors.Join(err, shopErr))
				check(c)
			})
		}
	}
}

func TestTracker(t *testing.T) {
	cases := map[string]func(trackerFixture){
		"projects are sorted by slug":               trackerFixture.listsProjects,
		"an issue aggregates its events":            trackerFixture.aggregatesEvents,
		"issues are filtered and newest first":      trackerFixture.filtersIssues,
		"every issue of a long list is found":       trackerFixture.findsEveryIssue,
		"unknown references return NotFound":        trackerFixture.rejectsUnknownReferences,
		"events are complete and newest first":      trackerFixture.returnsEvents,
		"a trace crosses projects":                  trackerFixture.joinsTraceAcrossProjects,
		"logs are those nearest to the event":       trackerFixture.returnsNearestLogs,
		"mappings are sorted by stack root":         trackerFixture.listsMappings,
		"publishing a run twice records it once":    trackerFixture.publishesOnce,
		"an event is selected by ID or environment": trackerFixture.selectsEvents,
		"an issue has releases and regressions":     trackerFixture.recordsHistory,
		"every filter is applied or rejected":       trackerFixture.appliesFilters,
		"setting a status is idempotent":            trackerFixture.setsStatus,
	}
	runContractSuite(t, embeddedTrackers, cases)
	runContractSuite(t, serverTrackers, cases)
	runContractSuite(t, map[string]func(*testing.T) trackerFixture{
		"sentry": newRemoteTrackerFactory(false, false), "glitchtip": newRemoteTrackerFactory(true, false), "old glitchtip": newRemoteTrackerFactory(true, true),
	}, cases)
}

func timeAtSecond(n int) time.Time { return time.Date(2027, 1, 2, 12, 0, n, 0, time.UTC) }

// newEvent returns an event with the fingerprint name, whose time and ID derive from
// second.
func newEvent(name string, second int) event.Event {
	return event.Event{ID: fmt.Sprintf("%032x", second), Time: timeAtSecond(second), Level: "error", Message: name, Fingerprint: []string{name}}
}

func (c trackerFixture) requireNoError(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c trackerFixture) assertErrorKind(err error, kind fault.Kind) {
	c.Helper()
	if !errors.Is(err, kind) {
		c.Errorf("got %v, expected %s", err, kind)
	}
}

func (c trackerFixture) assertEqual(expected, actual any, options ...cmp.Option) {
	c.Helper()
	if diff := cmp.Diff(expected, actual, append(options, cmpopts.EquateEmpty())...); diff != "" {
		c.Error(diff)
	}
}

func (c trackerFixture) storeEvents(p issue.Project, events ...event.Event) {
	c.Helper()
	c.requireNoError(c.backend.StoreBatch(c.Context(), p, grouping.GroupBatch(event.Batch{Events: events})))
}

func (c trackerFixture) listIssues(f issue.Filter) []issue.Issue {
	c.Helper()
	found, err := c.tracker.ListIssues(c.Context(), f)
	c.requireNoError(err)
	return found
}

func (c trackerFixture) getNewestIssue() issue.Issue { return c.listIssues(issue.Filter{Limit: 1})[0] }

func (c trackerFixture) listsProjects() {
	projects, err := c.tracker.ListProjects(c.Context())
	c.requireNoError(err)
	c.assertEqual([]issue.Project{{ID: "2", Slug: "shop"}, {ID: "1", Slug: "stock-room"}}, projects, cmpopts.IgnoreFields(issue.Project{}, "Key"))
	c.assertEqual([]issue.Issue{}, c.listIssues(issue.Filter{Limit: 5}))
}

func (c trackerFixture) aggregatesEvents() {
	latest := newEvent("boom", 9)
	latest.Level = "fatal"
	latest.Message = "boom \x00 again\nsecond line"
	latest.Transaction = "POST /cart"
	c.storeEvents(c.shop, newEvent("boom", 5), latest)
	c.storeEvents(c.shop, newEvent("boom", 1))
	actual := c.getNewestIssue()
	actual.ShortID = strings.ToLower(actual.ShortID)
	actual.URL = ""
	c.assertEqual(issue.Issue{
		ID: "1", ShortID: "shop-1", Project: "shop", Title: "boom \x00 again", Culprit: "POST /cart", Level: "fatal",
		Status: issue.Unresolved, Count: 3, FirstSeen: timeAtSecond(1), LastSeen: timeAtSecond(9),
	}, actual)
}

func (c trackerFixture) filtersIssues() {
	c.storeEvents(c.shop, newEvent("fixed", 4))
	c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), issue.Resolved, timeAtSecond(0)))
	c.storeEvents(c.stock, newEvent("noise", 5))
	c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), issue.Ignored, timeAtSecond(0)))
	c.storeEvents(c.shop, newEvent(`Émile's "100%"`, 3), newEvent("old", 1))
	c.storeEvents(c.stock, newEvent("empty bin", 2))
	for f, expected := range map[issue.Filter]string{
		{Limit: 9}:                                         `noise;fixed;Émile's "100%";empty bin;old;`,
		{Limit: 2}:                                         "noise;fixed;",
		{Limit: 2, Status: issue.Unresolved}:               `Émile's "100%";empty bin;`,
		{Limit: 9, Status: issue.Resolved}:                 "fixed;",
		{Limit: 9, Project: "STOCK-room"}:                  "noise;empty bin;",
		{Limit: 9, Project: "shop", Status: issue.Ignored}: "",
		{Limit: 9, Text: `"1 éMILE'S`}:                     `Émile's "100%";`,
		{Limit: 9, Text: "%"}:                              `Émile's "100%";`,
	} {
		var actual strings.Builder
		for _, i := range c.listIssues(f) {
			actual.WriteString(i.Title + ";")
		}
		if actual.String() != expected {
			c.Errorf("%+v: got %s, expected %s", f, &actual, expected)
		}
	}
}

func (c trackerFixture) findsEveryIssue() {
	var events []event.Event
	for n := range 120 {
		events = append(events, newEvent(fmt.Sprint("fault ", n), n))
	}
	c.storeEvents(c.stock, events...)
	all := c.listIssues(issue.Filter{Limit: 110})
	if len(all) != 110 || all[109].Title != "fault 10" {
		c.Fatal(len(all), all[len(all)-1])
	}
	for _, expected := range []issue.Issue{all[0], all[109]} {
		for _, ref := range []string{expected.ID, strings.ToUpper(expected.ShortID), strings.ToLower(expected.ShortID)} {
			actual, err := c.tracker.GetIssue(c.Context(), ref)
			c.requireNoError(err)
			c.assertEqual(expected, actual)
		}
	}
}

func (c trackerFixture) rejectsUnknownReferences() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	for _, ref := range []string{"shop-9", "stock-room-1", "shpo-1", "99", "shop", "", "../projects", "1' OR '1"} {
		_, err := c.tracker.GetIssue(c.Context(), ref)
		c.assertErrorKind(err, fault.NotFound)
	}
	_, err := c.tracker.ListIssues(c.Context(), issue.Filter{Project: "shpo", Limit: 1})
	c.assertErrorKind(err, fault.NotFound)
	_, err = c.tracker.ListMappings(c.Context(), "shpo")
	c.assertErrorKind(err, fault.NotFound)
	missing := issue.Issue{ID: "99", ShortID: "shop-99"}
	_, err = c.tracker.PublishFixRun(c.Context(), missing, issue.FixRun{ID: "a"})
	c.assertErrorKind(err, fault.NotFound)
	events, err := c.tracker.ListEvents(c.Context(), missing, 1)
	c.requireNoError(err)
	c.assertEqual([]event.Event{}, events)
}

func (c trackerFixture) returnsEvents() {
	fullEvent := newEvent("boom", 20)
	fullEvent.Platform = "python"
	fullEvent.Release = "shop@2"
	fullEvent.Environment = "production"
	fullEvent.TraceID = "f1"
	fullEvent.SpanID = "a1"
	fullEvent.Exceptions = []event.Exception{{Type: "Outer", Value: "<é>", Unhandled: true, Frames: []event.Frame{
		{Path: "/app/cart.py", Function: "total", Line: 8, InApp: true, Code: "b", Before: []string{"", "a"}, After: []string{"c"}},
		{Path: "/lib/web.py", Function: "serve"},
	}}, {Type: "Cause"}}
	fullEvent.Breadcrumbs = []event.Breadcrumb{{Time: timeAtSecond(18), Message: "one"}, {Time: timeAtSecond(19), Category: "db", Message: "two"}}
	fullEvent.Request = event.Request{Method: "POST", URL: "https://shop.example/cart", Headers: []event.Pair{{Key: "Host", Value: "shop.example"}}}
	fullEvent.Tags = []event.Pair{{Key: "plan", Value: "free"}}
	expected := []event.Event{fullEvent}
	for second := 12; second > 0; second-- {
		expected = append(expected, newEvent("boom", second))
	}
	c.storeEvents(c.shop, expected...)
	c.storeEvents(c.shop, newEvent("other", 0))
	actual, err := c.tracker.ListEvents(c.Context(), c.getNewestIssue(), 9)
	c.requireNoError(err)
	c.assertEqual(expected[:9], actual, cmpopts.IgnoreFields(event.Event{}, "Fingerprint"))
}

func (c trackerFixture) joinsTraceAcrossProjects() {
	root := event.Span{TraceID: "f1", ID: "a", Project: "shop", Op: "http.server", Name: "POST /cart", Start: timeAtSecond(0), End: timeAtSecond(5)}
	child := event.Span{TraceID: "f1", ID: "b", ParentID: "a", Project: "stock-room", Op: "db", Name: "SELECT 1", Start: timeAtSecond(1), End: timeAtSecond(2)}
	cause := newEvent("cause", 2)
	effect := newEvent("effect", 4)
	cause.TraceID = "f1"
	cause.SpanID = "b"
	effect.TraceID = "f1"
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.stock, grouping.GroupBatch(event.Batch{Events: []event.Event{cause}, Spans: []event.Span{child, {TraceID: "f2", ID: "c", Start: timeAtSecond(1)}}})))
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(event.Batch{Events: []event.Event{effect, newEvent("apart", 3)}, Spans: []event.Span{root}})))

	actual, err := c.tracker.GetTrace(c.Context(), "f1", effect.Time)
	if c.lacksOptionalAPIs {
		c.assertErrorKind(err, fault.Unavailable)
		return
	}
	c.requireNoError(err)
	c.assertEqual(event.Trace{
		Spans:  []event.Span{root, child},
		Errors: []event.TraceError{cause.ToTraceError("stock-room", "stock-room-1"), effect.ToTraceError("shop", "shop-1")},
	}, actual, cmp.Comparer(strings.EqualFold))
	actual, err = c.tracker.GetTrace(c.Context(), "f3", effect.Time)
	c.requireNoError(err)
	c.assertEqual(event.Trace{}, actual)
}

func (c trackerFixture) returnsNearestLogs() {
	var logs []event.Log
	for n := range 400 {
		// One line per second around the event, then sparser lines for an hour.
		second := max(n, (n-event.MaxTraceLogs)*10+n)
		logs = append(logs, event.Log{TraceID: "f1", Time: timeAtSecond(second), Level: "warn", Body: fmt.Sprint("line ", n)})
	}
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.stock, grouping.GroupBatch(event.Batch{Logs: logs[50:]})))
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(event.Batch{Logs: append(logs[:50:50], event.Log{TraceID: "f2", Time: timeAtSecond(1)})})))
	actual, err := c.tracker.ListLogs(c.Context(), "f1", timeAtSecond(49))
	c.requireNoError(err)
	if len(actual) != event.MaxTraceLogs {
		c.Fatal(len(actual))
	}
	c.assertEqual(logs[:50], actual[:50], cmpopts.IgnoreFields(event.Log{}, "Project"))
}

func (c trackerFixture) listsMappings() {
	expected := []issue.Mapping{{StackRoot: "", SourceRoot: "src/"}, {StackRoot: "/app/", SourceRoot: ""}}
	c.requireNoError(errors.Join(c.backend.SaveMapping(c.Context(), "shop", expected[1]), c.backend.SaveMapping(c.Context(), "SHOP", expected[0]),
		c.backend.SaveMapping(c.Context(), "stock-room", issue.Mapping{StackRoot: "/other/"})))
	actual, err := c.tracker.ListMappings(c.Context(), "Shop")
	if c.lacksOptionalAPIs {
		c.assertErrorKind(err, fault.Unavailable)
		return
	}
	c.requireNoError(err)
	c.assertEqual(expected, actual)
}

func (c trackerFixture) publishesOnce() {
	c.storeEvents(c.shop, newEvent("one", 1), newEvent("two", 2))
	both := c.listIssues(issue.Filter{Limit: 2})
	for _, repeat := range []bool{false, true} {
		for _, target := range both {
			for n := range 9 { // More than a page of comments.
				result, err := c.tracker.PublishFixRun(c.Context(), target, issue.FixRun{ID: fmt.Sprint("run-", n), Summary: fmt.Sprint("again: ", repeat)})
				c.requireNoError(err)
				c.assertEqual(repeat, result.AlreadyPublished)
			}
		}
	}
}
