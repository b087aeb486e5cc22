package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/parecode/parecode/tests/harness"
)

const sampleTraceID = "7d3f0c1b9a5e4f60812c3d4e5f60718a"

// postTriageEvents creates shop-1, with 25 events of which the oldest is another error and
// only 4 are from the last day, and shop-2 and shop-3, which are new.
func postTriageEvents(t *testing.T, server harness.TrackerServer) {
	postError := func(n int, age time.Duration, fingerprint, value, file, environment string) {
		server.PostEvent(t, "shop", fmt.Sprintf(`{"event_id":%q,"timestamp":%d,"fingerprint":[%q],"environment":%q,"user":{"id":%d},"contexts":{"trace":{"trace_id":%q}},`+
			`"exception":[{"type":"Error","value":%q,"stacktrace":{"frames":[{"abs_path":"/srv/%s","function":"load_%[3]s","lineno":1,"in_app":true}]}}]}`,
			harness.GenerateEventID(n), time.Now().Add(-age).Unix(), fingerprint, environment, n%3, sampleTraceID, value, file))
	}
	postError(0, 90*time.Hour, "cart", "coupon expired", "coupon.py", "production")
	for n := 1; n < 25; n++ {
		postError(n, time.Duration(5+72*min(1, n/5))*time.Hour, "cart", "cart is empty", "cart.py", "production")
	}
	postError(25, 2*time.Hour, "disk", "disk is full", "util.py", "staging")
	postError(26, time.Hour, "tax", "no tax rate", "tax.py", "production")
	server.PostEnvelope(t, "shop", "{}\n"+`{"type":"transaction"}`+"\n"+fmt.Sprintf(`{"transaction":"SELECT %sid FROM carts","start_timestamp":%d,"timestamp":%[2]d,"contexts":{"trace":{"trace_id":%q,"span_id":"00f067aa0ba902b7","op":"db"}}}`,
		strings.Repeat("column_name, ", 15), time.Now().Unix(), sampleTraceID))
}

// clickTwice clicks selector, and then the same screen position on the page that loads.
func (b browser) clickTwice(selector string) {
	b.t.Helper()
	position := evaluateScript[[2]float64](b, `(e => { e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect(); return [r.x + r.width/2, r.y + r.height/2] })(document.querySelector("`+selector+`"))`)
	b.loadPage(http.StatusOK, chromedp.MouseClickXY(position[0], position[1]))
	if evaluateScript[bool](b, fmt.Sprintf(`(e => !!e && !e.disabled && !!e.form?.checkValidity())(document.elementFromPoint(%f, %f)?.closest("button"))`, position[0], position[1])) {
		b.loadPage(http.StatusOK, chromedp.MouseClickXY(position[0], position[1]))
	}
}

func (b browser) assertText(selector string, expectedLines ...string) {
	b.t.Helper()
	if actual, expected := b.getText(selector), strings.Join(expectedLines, "\n"); actual != expected {
		b.t.Errorf("%s has %q, expected %q", selector, actual, expected)
	}
}

func (b browser) submitField(name, value string) {
	b.t.Helper()
	b.loadPage(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), value+"\r"))
}

func TestPanelTriageWorkflow(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	user := harness.NewUser(t, map[string]string{"api/util.py": "pass\n", "worker/util.py": "pass\n", "api/cart.py": "pass\n"})
	server := user.StartTrackerServer(t, "--panel-url", "http://errors.example")
	postTriageEvents(t, server)
	root := server.URL() + "/panel"
	openPage := func(path string) { b.loadPage(http.StatusOK, chromedp.Navigate(root+path)) }

	// A link survives signing in, and leads to every event.
	b.loadPage(http.StatusUnauthorized, chromedp.Navigate(root+"/issues/shop-1"))
	openPage(strings.TrimPrefix(server.SignInURL, "http://errors.example/panel"))
	b.assertText("h1", "Error: cart is empty")
	b.activateControl("Older events")
	b.activateControl("coupon expired")
	assertContains(t, b.getText("#stack"), "coupon expired", "coupon.py")
	b.assertText(".ids code", harness.GenerateEventID(0), sampleTraceID)
	if !evaluateScript[bool](b, `(e => e.innerText.endsWith("FROM carts") && e.scrollWidth <= e.clientWidth)(document.querySelector(".span .name"))`) {
		t.Error("the span's name is truncated")
	}

	// The list sorts, counts by period, searches and filters.
	openPage("/issues")
	b.assertText(".issues .id", "shop-3", "shop-2", "shop-1")
	b.assertText(".badge.new", "new", "new")
	b.assertText("td.first", "1h ago", "2h ago", "3d ago")
	b.activateControl("Events")
	b.assertText("td.total", "4\nof 25", "1", "1")
	b.activateControl("30 Days")
	b.assertText("td.total, td.users", "25", "3", "1", "1", "1", "1")
	b.submitField("q", "load_disk FULL")
	b.assertText(".issues .id", "shop-2")
	openPage("/issues")
	b.runActions(chromedp.SendKeys(chromedp.CSS("[name=environment]"), "production"))
	b.activateControl("Filter")
	b.assertText(".issues .id", "shop-3", "shop-1")

	// A second click changes nothing more.
	b.runActions(chromedp.Click(chromedp.CSS("[value=shop-3]")), chromedp.Click(chromedp.CSS("[value=shop-1]")))
	b.clickTwice(".bulk [value=resolved]")
	assertContains(t, b.getText("main"), "No unresolved issues match")
	server.PostEvent(t, "shop", `{"message":"no tax rate","fingerprint":["tax"]}`)
	openPage("/issues")
	b.assertText(".issues .id, .issues .badge", "shop-3", "regressed", "shop-2", "new")
	for _, width := range []int64{360, 1280} {
		b.runActions(chromedp.EmulateViewport(width, 800))
		openPage("/issues/shop-2")
		for _, status := range []string{"resolved", "unresolved", "ignored"} {
			b.clickTwice("[value=" + status + "]")
			b.assertText(".heading .badge:first-child", status)
		}
	}

	openPage("/settings/projects/shop")
	assertContains(t, b.getText(".copy"), "@errors.example/1")
	b.activateControl("Suggest from repo")
	b.assertText(".ambiguous label", "api/util.py, with /srv/ → api/", "worker/util.py, with /srv/ → worker/")
	b.runActions(chromedp.Click(chromedp.CSS(".ambiguous input")))
	b.activateControl("Save the choice")
	b.runActions(chromedp.SendKeys(chromedp.CSS("[name=stack_root]"), "/srv"))
	b.loadPage(http.StatusConflict, chromedp.SendKeys(chromedp.CSS("[name=source_root]"), "apu\r"))
	assertContains(t, b.getText("#form-error"), `no directory "apu/"`)
	user.MustRun(t, "parsemend", "mappings", "add", "shop", "/opt", "worker")
	openPage("/settings/projects/shop")
	b.runActions(chromedp.Click(chromedp.CSS(".mappings input")))
	b.clickTwice(".mappings + button")
	b.assertText("#mappings li", "/srv/ → api/")

	b.submitField("url", startWebhookReceiver(t).url)
	assertContains(t, b.getText("#alerts li"), "127.0.0.1:")
}
