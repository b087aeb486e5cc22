package e2e

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// browser is one tab of a headless Chromium. Its methods end the test on failure.
type browser struct {
	t   *testing.T
	tab context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	// The defaults turn off background networking and sync, and the sandbox for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, cancelAllocator := chromedp.NewExecAllocator(ctx, options...)
	tab, _ := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(tab) // lets Chromium release its profile, which cancelAllocator removes
		cancelAllocator()
		cancelTimeout()
	})
	b := browser{t, tab}
	b.runActions(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b browser) runActions(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.tab, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// loadPage runs actions that navigate, and checks the response status.
func (b browser) loadPage(status int64, actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.tab, actions...)
	if err != nil {
		b.t.Fatal(err)
	}
	if response.Status != status {
		b.t.Fatalf("%s gave %d, expected %d:\n%s", response.URL, response.Status, status, b.getText("body"))
	}
}

// activateControl focuses the link or button that contains label, and presses Enter.
func (b browser) activateControl(label string) {
	b.t.Helper()
	if evaluateScript[string](b, `[...document.querySelectorAll("a, button")].find(e => e.innerText.includes("`+label+`"))?.focus(), document.activeElement.tagName`) == "BODY" {
		b.t.Fatalf("nothing to press says %q in:\n%s", label, b.getText("body"))
	}
	b.loadPage(200, chromedp.KeyEvent("\r"))
}

// getText returns the text of the elements that match selector, one per line.
func (b browser) getText(selector string) string {
	b.t.Helper()
	return evaluateScript[string](b, `[...document.querySelectorAll("`+selector+`")].map(e => e.innerText).join("\n")`)
}

func evaluateScript[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}
