package contract_test

import (
	"errors"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func TestEmbeddedTracker(t *testing.T) {
	runContractSuite(t, embeddedTrackers, map[string]func(trackerFixture){
		"duplicates are stored once":                        trackerFixture.storesOnce,
		"concurrent writes are stored exactly once":         trackerFixture.storesConcurrently,
		"a resolved issue that recurs reopens":              trackerFixture.reopensResolvedIssue,
		"a regression follows the resolution and the fix":   trackerFixture.detectsRegressions,
		"a period and an environment restrict the counts":   trackerFixture.countsInPeriod,
		"fix runs are listed as summaries and read in full": trackerFixture.listsFixRuns,
		"events are counted by the hour":                    trackerFixture.countsByHour,
		"the panel's token stays until revoked":             trackerFixture.keepsPanelToken,
		"source maps are found by debug ID or name":         trackerFixture.storesSourceMaps,
		"a release stays finalized":                         trackerFixture.storesReleases,
		"secrets are masked in one trace":                   trackerFixture.masksTraceSecrets,
		"API tokens are unique by name":                     trackerFixture.storesTokens,
	})
}

func TestTrackerAdmin(t *testing.T) {
	cases := map[string]func(trackerFixture){
		"a project has its own name and key":                 trackerFixture.addsProjects,
		"a new key revokes the old one and keeps the issues": trackerFixture.renewsKeys,
		"removing a project deletes all of its data":         trackerFixture.removesProjects,
		"a mapping is replaced and deleted":                  trackerFixture.editsMappings,
		"webhooks are unique by project and URL":             trackerFixture.storesWebhooks,
		"a published patch is byte-exact":                    trackerFixture.preservesPatchBytes,
	}
	runContractSuite(t, embeddedTrackers, cases)
	runContractSuite(t, serverTrackers, cases)
}

func (c trackerFixture) addsProjects() {
	_, err := c.admin.AddProject(c.Context(), "SHOP")
	c.assertErrorKind(err, fault.Conflict)
	_, err = c.admin.AddProject(c.Context(), "my shop")
	c.assertErrorKind(err, fault.Invalid)
	_, err = c.backend.GetProject(c.Context(), "0"+c.shop.ID)
	c.assertErrorKind(err, fault.NotFound)
	found, err := c.backend.GetProject(c.Context(), c.shop.ID)
	c.requireNoError(err)
	c.assertEqual(c.shop, found)
	if len(c.shop.Key) != 32 || c.shop.Key == c.stock.Key {
		c.Error(c.shop, c.stock)
	}
}

func (c trackerFixture) renewsKeys() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	renewed, err := c.admin.RenewKey(c.Context(), "SHOP")
	c.requireNoError(err)
	c.assertErrorKind(c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(event.Batch{Events: []event.Event{newEvent("boom", 2)}})), fault.NotFound)
	c.storeEvents(renewed, newEvent("boom", 3))
	c.assertEqual(2, c.getNewestIssue().Count)
	_, err = c.admin.RenewKey(c.Context(), "shpo")
	c.assertErrorKind(err, fault.NotFound)
}

func (c trackerFixture) removesProjects() {
	var last issue.Issue
	for n, p := range []issue.Project{c.stock, c.shop} {
		c.requireNoError(c.backend.StoreBatch(c.Context(), p, grouping.GroupBatch(event.Batch{
			Events: []event.Event{newEvent("boom", n)}, Logs: []event.Log{{TraceID: "f1", Time: timeAtSecond(n)}},
		})))
		c.requireNoError(c.admin.SaveMapping(c.Context(), p.Slug, issue.Mapping{StackRoot: "/a/"}))
		last = c.getNewestIssue()
		_, err := c.backend.PublishFixRun(c.Context(), last, issue.FixRun{ID: "a"})
		c.requireNoError(err)
	}
	c.requireNoError(c.admin.RemoveProject(c.Context(), "SHOP"))
	c.assertErrorKind(c.admin.RemoveProject(c.Context(), "shop"), fault.NotFound)
	recreated, err := c.admin.AddProject(c.Context(), "shop")
	c.requireNoError(err)
	c.storeEvents(recreated, newEvent("boom", 1))

	logs, logsErr := c.backend.ListLogs(c.Context(), "f1", timeAtSecond(0))
	runs, runsErr := c.backend.ListFixRuns(c.Context(), "", 9)
	mappings, err := c.backend.ListMappings(c.Context(), "shop")
	c.requireNoError(errors.Join(logsErr, runsErr, err))
	c.assertEqual([]int{2, 1, 1, 1, 0}, []int{len(c.listIssues(issue.Filter{Limit: 9})), c.getNewestIssue().Count, len(logs), len(runs), len(mappings)})
	if recreated.ID == c.shop.ID || c.getNewestIssue().ID == last.ID {
		c.Error("an id is used again:", recreated, c.getNewestIssue())
	}
}

func (c trackerFixture) storesOnce() {
	duplicate := newEvent("boom", 1)
	span := event.Span{TraceID: "f1", ID: "a", Start: timeAtSecond(1)}
	batch := event.Batch{Events: []event.Event{duplicate, duplicate}, Spans: []event.Span{span}, Logs: []event.Log{{TraceID: "f1", Time: timeAtSecond(1)}}}
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(batch)))
	batch.Spans = append(batch.Spans, event.Span{TraceID: "f1", ID: "b", Start: timeAtSecond(2)})
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(batch)))
	trace, err := c.backend.GetTrace(c.Context(), "f1", duplicate.Time)
	c.requireNoError(err)
	logs, err := c.backend.ListLogs(c.Context(), "f1", duplicate.Time)
	c.requireNoError(err)
	c.assertEqual([]int{1, 2, 1}, []int{c.getNewestIssue().Count, len(trace.Spans), len(logs)})

	// Event IDs are unique per project, not globally.
	c.storeEvents(c.stock, duplicate)
	c.assertEqual(1, len(c.listIssues(issue.Filter{Project: c.stock.Slug, Limit: 9})))
}

func (c trackerFixture) storesConcurrently() {
	var senders errgroup.Group
	for n := range 200 {
		senders.Go(func() error {
			return c.backend.StoreBatch(c.Context(), c.shop, grouping.GroupBatch(event.Batch{Events: []event.Event{newEvent("boom", n/2)}}))
		})
	}
	c.requireNoError(senders.Wait())
	events, err := c.backend.ListEvents(c.Context(), c.getNewestIssue(), 999)
	c.requireNoError(err)
	c.assertEqual([]int{100, 100}, []int{c.getNewestIssue().Count, len(events)})
}

func (c trackerFixture) reopensResolvedIssue() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	for _, step := range []struct {
		set      issue.Status
		second   int
		expected issue.Status
	}{{issue.Resolved, 1, issue.Resolved}, {issue.Resolved, 2, issue.Unresolved}, {issue.Ignored, 3, issue.Ignored}} {
		c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), step.set, timeAtSecond(0)))
		c.storeEvents(c.shop, newEvent("boom", step.second))
		c.assertEqual(step.expected, c.getNewestIssue().Status)
	}
	c.assertErrorKind(c.backend.SetStatus(c.Context(), issue.Issue{ID: "99"}, issue.Resolved, timeAtSecond(0)), fault.NotFound)
}

func (c trackerFixture) editsMappings() {
	for _, m := range []issue.Mapping{{StackRoot: "/a/", SourceRoot: "old/"}, {StackRoot: "/a/", SourceRoot: "new/"}, {StackRoot: "/b/"}} {
		c.requireNoError(c.admin.SaveMapping(c.Context(), "shop", m))
	}
	c.requireNoError(c.admin.DeleteMapping(c.Context(), "SHOP", "/b/"))
	c.assertErrorKind(c.admin.DeleteMapping(c.Context(), "shop", "/b/"), fault.NotFound)
	c.assertErrorKind(c.admin.SaveMapping(c.Context(), "shpo", issue.Mapping{}), fault.NotFound)
	actual, err := c.backend.ListMappings(c.Context(), "shop")
	c.requireNoError(err)
	c.assertEqual([]issue.Mapping{{StackRoot: "/a/", SourceRoot: "new/"}}, actual)
}

func (c trackerFixture) listsFixRuns() {
	early := issue.FixRun{ID: "a", Issue: "shop-1", Time: timeAtSecond(5), Analysis: &issue.Analysis{RootCause: "nil"}, Diffs: []issue.FileDiff{{Path: "é", Patch: "--- a\n+++ b\n@@ -1 +1,2 @@\n--- x\n+a\r\n+++\n"}}}
	late := issue.FixRun{ID: "b", Issue: "shop-2", Time: timeAtSecond(4), Executor: "codex"}
	for n, run := range []issue.FixRun{early, late} {
		c.storeEvents(c.shop, newEvent(run.ID, n))
		_, err := c.backend.PublishFixRun(c.Context(), c.getNewestIssue(), run)
		c.requireNoError(err)
	}
	fullRun, err := c.backend.GetFixRun(c.Context(), "SHOP-1", "a")
	c.requireNoError(err)
	c.assertEqual(early, fullRun)
	_, err = c.backend.GetFixRun(c.Context(), "shop-2", "a")
	c.assertErrorKind(err, fault.NotFound)
	summary := issue.FixRunSummary{ID: "a", Issue: "shop-1", Time: timeAtSecond(5), Analysed: true, Files: 1, Added: 2, Removed: 1}
	for shortID, expected := range map[string][]issue.FixRunSummary{"": {late.Summarize(), summary}, "SHOP-1": {summary}, "shop-3": nil} {
		actual, err := c.backend.ListFixRuns(c.Context(), shortID, 9)
		c.requireNoError(err)
		c.assertEqual(expected, actual)
	}
}

func (c trackerFixture) countsByHour() {
	c.storeEvents(c.shop, newEvent("boom", -1), newEvent("boom", 0), newEvent("boom", 3599), newEvent("boom", 7200), newEvent("boom", 10800))
	actual, err := c.backend.CountEventsByHour(c.Context(), c.getNewestIssue(), timeAtSecond(0).Add(2*time.Hour), 3)
	c.requireNoError(err)
	c.assertEqual([]int{2, 0, 1}, actual)
}

func (c trackerFixture) keepsPanelToken() {
	token := func() string {
		token, err := c.backend.GetPanelToken(c.Context())
		c.requireNoError(err)
		return token
	}
	first := token()
	second := token()
	c.requireNoError(c.backend.RevokePanelToken(c.Context()))
	if third := token(); len(first) < 20 || second != first || third == first {
		c.Error(first, second, third)
	}
}
