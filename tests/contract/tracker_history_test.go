package contract_test

import (
	"errors"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

func (c trackerFixture) selectsEvents() {
	c.storeEvents(c.shop, newEvent("boom", 1))
	target := c.getNewestIssue()
	_, err := c.tracker.GetEvent(c.Context(), target, event.Selector{})
	c.assertErrorKind(err, fault.NotFound)
	production := newEvent("boom", 2)
	production.Environment = "production"
	c.storeEvents(c.shop, production, newEvent("other", 0))
	_, err = c.tracker.GetEvent(c.Context(), target, event.Selector{ID: newEvent("other", 0).ID})
	c.assertErrorKind(err, fault.NotFound)
	selectors := []event.Selector{{ID: production.ID}, {}}
	if !c.lacksOptionalAPIs {
		c.storeEvents(c.shop, newEvent("boom", 3))
		found, err := c.tracker.GetIssue(c.Context(), production.ID)
		c.requireNoError(err)
		c.assertEqual([]string{target.ID, production.ID}, []string{found.ID, found.EventID})
	}
	for _, selector := range selectors {
		found, err := c.tracker.GetEvent(c.Context(), target, selector)
		c.requireNoError(err)
		c.assertEqual(production.ID, found.ID)
	}
}

func (c trackerFixture) recordsHistory() {
	storeRelease := func(release string, second int) {
		e := newEvent("boom", second)
		e.Release = release
		c.storeEvents(c.shop, e)
	}
	storeRelease("v2", 2)
	storeRelease("v1", 1)
	c.assertEqual(false, c.getNewestIssue().Regressed)
	c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), issue.Resolved, timeAtSecond(0)))
	storeRelease("v3", 2_000_000_000)
	storeRelease("", 2_000_000_001)
	target := c.getNewestIssue()
	c.assertEqual([]any{"v1", "v3", true}, []any{target.FirstRelease, target.LastRelease, target.Regressed})

	_, publishErr := c.tracker.PublishFixRun(c.Context(), target, issue.FixRun{ID: "r1", Summary: "Add CHF\nand a test"})
	runs, err := c.tracker.ListIssueFixRuns(c.Context(), target, 3)
	c.requireNoError(errors.Join(publishErr, err))
	c.assertEqual([]issue.FixRunSummary{{ID: "r1", Issue: target.ShortID, Headline: "Add CHF"}}, runs)
}

func (c trackerFixture) storesTokens() {
	tokens := []secret.APIToken{{Name: "ada", Hash: "1", Created: timeAtSecond(1)}, {Name: "ci", Hash: "2", Created: timeAtSecond(2)}}
	for _, token := range []secret.APIToken{tokens[1], tokens[0], {Name: "old"}} {
		c.requireNoError(c.admin.SaveToken(c.Context(), token))
	}
	c.assertErrorKind(c.admin.SaveToken(c.Context(), secret.APIToken{Name: "ci"}), fault.Conflict)
	c.requireNoError(c.admin.DeleteToken(c.Context(), "old"))
	c.assertErrorKind(c.admin.DeleteToken(c.Context(), "old"), fault.NotFound)
	actual, err := c.backend.ListTokens(c.Context())
	c.requireNoError(err)
	c.assertEqual(tokens, actual)
}

func (c trackerFixture) storesSourceMaps() {
	byID := sourcemap.Upload{ScriptURL: "~/renamed.js", DebugID: "d1", Digest: "a"}
	byName := sourcemap.Upload{ScriptURL: "~/assets/app.js", Release: "v1", Digest: "c"}
	replaced := byName
	replaced.Digest = "b"
	for _, upload := range []sourcemap.Upload{replaced, byID, byName, {ScriptURL: "~/other.js", Digest: "a"}} {
		c.requireNoError(c.backend.SaveSourceMap(c.Context(), c.shop, upload, sourcemap.Content{Map: []byte(upload.Digest), Script: []byte("f()")}))
	}
	uploads, listErr := c.backend.ListSourceMaps(c.Context(), c.shop, "d1", "app.js")
	foreign, foreignErr := c.backend.ListSourceMaps(c.Context(), c.stock, "d1", "app.js")
	content, err := c.backend.ReadSourceMap(c.Context(), "c")
	c.requireNoError(errors.Join(listErr, foreignErr, err))
	c.assertEqual([]any{[]sourcemap.Upload{byName, byID}, 0, "c", "f()"}, []any{uploads, len(foreign), string(content.Map), string(content.Script)})
	_, err = c.backend.ReadSourceMap(c.Context(), "b")
	c.assertErrorKind(err, fault.NotFound)
	c.requireNoError(c.backend.RemoveProject(c.Context(), "shop"))
}

func (c trackerFixture) storesReleases() {
	_, err := c.backend.GetRelease(c.Context(), "v1")
	c.assertErrorKind(err, fault.NotFound)
	for _, release := range []issue.Release{{Created: timeAtSecond(1)}, {Created: timeAtSecond(2), Finalized: timeAtSecond(3)}, {Created: timeAtSecond(4)}} {
		release.Version = "v1"
		c.requireNoError(c.backend.SaveRelease(c.Context(), release))
	}
	actual, err := c.backend.GetRelease(c.Context(), "v1")
	c.requireNoError(err)
	c.assertEqual(issue.Release{Version: "v1", Created: timeAtSecond(1), Finalized: timeAtSecond(3)}, actual)
}

func (c trackerFixture) masksTraceSecrets() {
	const value = `s3cr"et<`
	now := timeAtSecond(1)
	c.requireNoError(c.backend.StoreBatch(c.Context(), c.shop, event.GroupedBatch{
		Spans: []event.Span{{TraceID: "f1", ID: "a", Start: now, Attributes: []event.Pair{{Key: "url", Value: "/" + value}}}},
		Logs:  []event.Log{{TraceID: "f1", Time: now, Body: value}, {TraceID: "f2", Time: now, Body: value}},
	}))
	c.requireNoError(c.backend.MaskTraceSecrets(c.Context(), "f1", redact.Secrets{"absent", value}))
	trace, traceErr := c.backend.GetTrace(c.Context(), "f1", now)
	masked, maskedErr := c.backend.ListLogs(c.Context(), "f1", now)
	other, err := c.backend.ListLogs(c.Context(), "f2", now)
	c.requireNoError(errors.Join(traceErr, maskedErr, err))
	c.assertEqual([]string{"/" + redact.Mask, redact.Mask, value}, []string{trace.Spans[0].Attributes[0].Value, masked[0].Body, other[0].Body})
}
