package panel_test

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

var checkoutFiles = map[string]string{"src/cart/total.py": "def total(items):\n    first = items[0]\n    return first\n"}

func newErrorBatch(frames ...event.Frame) event.Batch {
	return event.Batch{Events: []event.Event{{
		ID: "1", Time: referenceTime, Exceptions: []event.Exception{{Type: "IndexError", Value: "out of range", Frames: frames}},
	}}}
}

var totalFrame = event.Frame{Path: "/srv/app/cart/total.py", Function: "total", Line: 2, InApp: true}

func TestEmptyPagesSuggestNextStep(t *testing.T) {
	f := newFixture(t, nil)
	f.getPage("/issues").assertContains("Add a project")
	f.getPage("/runs").assertContains("parsemend fix ISSUE --publish")
	f.fetchPage(http.StatusOK, "/settings/projects", url.Values{"name": {" Shop "}}).assertContains("@"+address+"/1", "Suggest from repo")
	f.getPage("/issues").assertContains("Waiting for the first event", "@"+address+"/1")
	f.getPage("/settings/projects/shop?suggest=1").assertContains("Nothing to suggest")
	f.storeMessages("shop", "boom")
	f.getPage("/issues?q=bang").assertContains("No unresolved issues match “bang”", "Clear the search")
	f.getPage("/issues?status=ignored").assertContains("No ignored issues", "Show every status")
}

func TestIssueListCombinesAndPreservesFilters(t *testing.T) {
	f := newFixture(t, nil)
	f.storeMessages("shop", "disk full", "cart empty", "Disk slow")
	f.storeMessages("blog", "disk gone")
	f.fetchPage(http.StatusOK, "/issues/SHOP-3/status", resolveForm).assertContains("resolved", "Reopen")

	list := f.getPage("/issues?project=Shop&q=+DISK").assertContains("disk full").assertNotContains("cart empty", "Disk slow", "disk gone")
	list.findSubmatch(`(<option selected>shop)`)
	f.getPage("/issues"+list.findSubmatch(`href="([^"]*)">resolved<`)).assertContains("Disk slow").assertNotContains("disk full", "disk gone")
	f.getPage("/issues?q=Blog-1").assertContains("parsemend fix blog-1")
	f.getPage("/issues?q=utf-8").assertContains("No unresolved issues match")
}

func TestIssueListGrowsToMaxLimit(t *testing.T) {
	f := newFixture(t, nil)
	for i := range 501 {
		f.storeMessages("shop", fmt.Sprint("failure ", i))
	}
	list := f.getPage("/issues")
	for _, rows := range []int{50, 150, 450, 500} {
		if actual := strings.Count(list.markup, `id="row-`); actual != rows {
			t.Fatalf("got %d rows, expected %d", actual, rows)
		}
		if rows < 500 {
			list = f.getPage("/issues" + list.findSubmatch(`href="([^"#]*)#[^"]*">Show more`))
		}
	}
	list.assertContains("Older ones are left out").assertNotContains("Show more")
}

func TestIssuePageShowsSourceAndFoldsFrames(t *testing.T) {
	f := newFixture(t, checkoutFiles)
	library := event.Frame{Path: "/usr/lib/python3/site-packages/flask/app.py", Line: 9}
	moved := event.Frame{Path: totalFrame.Path, Line: 30, InApp: true, Code: "    return first"}
	f.storeBatch("shop", newErrorBatch(totalFrame, totalFrame, totalFrame, library, moved))
	issuePage := f.getPage("/issues/shop-1").assertContains("src/cart/total.py:2 total", "2 more times", "1 library frame (flask)", "line 30 is now line 3", "1 event in the last 24 hours")
	if actual := (page{t, issuePage.findSubmatch(`class="focus"[^>]*>(.*?)</tr>`)}).extractText(); actual != "2 first = items[0]" {
		t.Errorf("the marked line is %q", actual)
	}
}

func TestIssuePageShowsAttributesAndMapWarnings(t *testing.T) {
	f := newFixture(t, checkoutFiles)
	frame := totalFrame
	frame.MapWarning = "the map is stale"
	batch := newErrorBatch(frame)
	batch.Events[0].TraceID = "f1"
	batch.Events[0].System = []event.Pair{{Key: "runtime", Value: "CPython 3.14"}}
	batch.Spans = []event.Span{{TraceID: "f1", ID: "a", Start: referenceTime, Attributes: []event.Pair{{Key: "db.statement", Value: "SELECT 1 WHERE a < b"}}}}
	batch.Logs = []event.Log{{TraceID: "f1", Time: referenceTime, Body: "retrying", Attributes: []event.Pair{{Key: "warehouse", Value: "north"}}}}
	f.storeBatch("shop", batch)
	f.getPage("/issues/shop-1").assertContains("the map is stale", "CPython 3.14", "SELECT 1 WHERE a < b", "north")
}

func TestProjectPageSuggestsSavesAndRemovesMappings(t *testing.T) {
	const projectPath = "/settings/projects/shop"
	f := newFixture(t, checkoutFiles)
	odd := totalFrame
	odd.Path = "/a&b\n+c/cart/total.py"
	f.storeBatch("shop", newErrorBatch(odd))
	assertStored := func(expected ...issue.Mapping) {
		t.Helper()
		if actual, _ := f.tracker.ListMappings(t.Context(), "shop"); fmt.Sprint(actual) != fmt.Sprint(expected) {
			t.Fatalf("stored %q, expected %q", actual, expected)
		}
	}

	suggested := f.getPage(projectPath + "?suggest=1").findSubmatch(`type="checkbox" name="mapping" value="([^"]*)`)
	assertStored()
	saved := f.fetchPage(http.StatusOK, projectPath+"/mappings/accept", url.Values{"mapping": {suggested}})
	assertStored(issue.Mapping{StackRoot: "/a&b\n+c/", SourceRoot: "src/"})
	f.fetchPage(http.StatusOK, projectPath+"/mappings/remove", url.Values{"mapping": {saved.findSubmatch(`checkbox" name="mapping" value="([^"]*)`)}})
	assertStored()
	f.fetchPage(http.StatusOK, projectPath+"/mappings", url.Values{"stack_root": {` C:\app `}, "source_root": {"./src "}}).assertContains("C:/app/ → src/")
}

func TestPanelRejectsInvalidInput(t *testing.T) {
	const mappings = "/settings/projects/shop/mappings"
	f := newFixture(t, nil)
	f.storeMessages("shop", "boom")
	for _, c := range []struct {
		path    string
		form    url.Values
		status  int
		message string
	}{
		{"/nowhere", nil, 404, "no such page"},
		{"/issues?status=open", nil, 400, "Use unresolved"},
		{"/issues?project=shpo", nil, 404, "shop"},
		{"/issues?q=%zz", nil, 400, "malformed"},
		{"/issues/shop-9", nil, 404, "shop-1"},
		{"/issues/shop-1/status?status=resolved", nil, 404, "no such page"},
		{"/issues/shop-1/status", url.Values{"status": {"done"}}, 400, "not a status"},
		{"/runs/shop-1/abc", nil, 404, "no fix run"},
		{"/settings/projects/blog", nil, 404, "no project"},
		{"/settings/projects", url.Values{"name": {"my shop"}}, 400, "Start with a letter"},
		{"/settings/projects/shop/webhooks", url.Values{"url": {"ftp://chat.example"}}, 400, "must look like"},
		{"/issues?sort=worst", nil, 400, "Use recent, new, frequency or users"},
		{"/issues?since=soon", nil, 400, "Use an age"},
		{"/issues/shop-1?event=ff", nil, 404, "no event"},
		{"/issues", url.Values{"status": {"resolved"}, "issue": {"shop-1", "shop-9"}}, 404, "No status was changed"},
		{mappings, url.Values{"stack_root": {" "}, "source_root": {"src"}}, 400, "Give the start"},
		{mappings, url.Values{"stack_root": {"/srv"}, "source_root": {"../up"}}, 400, "cannot be a source root"},
		{mappings, url.Values{"stack_root": {strings.Repeat("a", 70_000)}}, 413, "64 KiB"},
		{mappings + "/accept", url.Values{"mapping": {"stack_root=/srv&source_root=.git"}}, 400, "cannot be a source root"},
		{mappings + "/remove", url.Values{"mapping": {"x"}}, 400, "malformed"},
	} {
		f.fetchPage(c.status, c.path, c.form).assertContains(c.message)
	}
	if actual, _ := f.tracker.ListMappings(t.Context(), "shop"); len(actual) > 0 || f.getIssue("shop-1").Status != issue.Unresolved {
		t.Errorf("now there are %v and %+v", actual, f.getIssue("shop-1"))
	}
	f.fetchPage(http.StatusBadRequest, mappings, url.Values{"stack_root": {"/srv"}, "source_root": {"../up"}}).findSubmatch(`(value="\.\./up")`)
}

func TestRunPageTruncatesLargeDiffPerFile(t *testing.T) {
	f := newFixture(t, nil)
	f.storeMessages("shop", "boom")
	diffs := []issue.FileDiff{
		{Path: "deps.lock", Patch: "@@ -0,0 +1,9000 @@\n" + strings.Repeat("+pinned\r\n", 9000)},
		{Path: "fix.txt", Patch: "@@ -1 +1 @@\n-wrong\n+right\n"},
	}
	f.publishRun("shop-1", issue.FixRun{ID: "a", Diffs: diffs})
	f.getPage("/runs").assertContains("Fix for shop-1", "2 files +9,001 −1")
	f.getPage("/runs/shop-1/a").assertContains("no room for 4101 more lines", "right")
	if f.getPage("/runs/shop-1/a/patch").markup != diffs[0].Patch+diffs[1].Patch {
		t.Error("the download differs from the diffs")
	}
}

const hostileText = "\"'></title></pre><script>x()</script> `{{.}}` \x1b]0;t\a\u202e [do](javascript:x()) marker"

// fillWithHostileText sets every string reachable from v to hostileText, so new fields
// are covered too.
func fillWithHostileText(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(hostileText)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillWithHostileText(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fillWithHostileText(v.Index(0))
		fillWithHostileText(v.Index(1))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fillWithHostileText(value)
			}
		}
	}
}

func TestPanelEscapesHostileText(t *testing.T) {
	f := newFixture(t, checkoutFiles)
	var batch event.Batch
	var run issue.FixRun
	fillWithHostileText(reflect.ValueOf(&batch).Elem())
	fillWithHostileText(reflect.ValueOf(&run).Elem())
	e := &batch.Events[0]
	e.Time = referenceTime.Add(time.Second)
	e.Exceptions[0].Frames[0].Line = 3
	e.Exceptions[0].Frames[0].InApp = true
	e.Exceptions[1].Frames[0] = event.Frame{Path: "/" + hostileText + "/cart/total.py", Line: 2, InApp: true, Code: hostileText}
	earlier := *e
	earlier.ID = "earlier"
	earlier.Time = referenceTime
	batch.Events[1].ID = "connected"
	batch.Events[1].Fingerprint = []string{"other"}
	batch.Events = append(batch.Events, earlier)
	batch.Spans[1].ID = "other"
	run.ID = "a"
	run.Summary = hostileText + "\n" + hostileText
	run.Diffs[1] = issue.FileDiff{Path: "a.js", Patch: "rename " + hostileText + "\n@@ " + hostileText + "\n-a" + hostileText + "\n+b" + hostileText}
	f.storeBatch("shop", batch)
	f.publishRun("shop-1", run)
	f.requireNoError(f.tracker.SaveMapping(t.Context(), "shop", issue.Mapping{StackRoot: hostileText, SourceRoot: hostileText}))

	f.getPage("/issues/shop-1").assertContains("Changed since the event", "Trace", "error on this trace", "Breadcrumbs", "Logs", "Request", "newest first")
	submitted := url.QueryEscape(hostileText)
	for _, r := range []*http.Request{
		f.newRequest("/issues", nil), f.newRequest("/issues/shop-1", nil), f.newRequest("/runs", nil), f.newRequest("/runs/shop-1/a", nil),
		f.newRequest("/settings/projects/shop?suggest=1", nil), f.newRequest("/issues?q=x"+submitted, nil),
		f.newRequest("/settings/projects", url.Values{"name": {hostileText}}),
		f.newRequest("/settings/projects/shop/mappings", url.Values{"stack_root": {hostileText}, "source_root": {"/" + hostileText}}),
	} {
		w := f.sendRequest(r)
		page{t, w.Body.String()}.assertContains("<script>x()</script>")
		for _, live := range []string{"<script", `"'>`, "\x1b", "\a", "\u202e", `href="javascript`, "ZgotmplZ"} {
			if strings.Contains(w.Body.String(), live) {
				t.Errorf("%s holds %q", r.URL, live)
			}
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "script") {
			t.Errorf("%s has the policy %q", r.URL, policy)
		}
	}
}
