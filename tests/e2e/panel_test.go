package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/parecode/parecode/tests/harness"
)

// getPanelBaseURL returns the panel's base URL from the sign-in URL link.
func getPanelBaseURL(link string) string {
	root, _, _ := strings.Cut(link, "/sign-in")
	return root
}

func TestPanelBrowserWorkflow(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	user := harness.NewSampleUser(t)
	user.WriteFile(t, "z.bin", "\x00\x01")
	user.WriteFile(t, "z.txt", "caf\xe9\n")
	commitAll(t, user)
	user.WriteFile(t, "z.bin", "\x00\xff")
	user.WriteFile(t, "z.txt", "caf\xe9\nth\xe9\n")
	const file = "apps/go/checkout/checkout.go"
	user.WriteFile(t, file, strings.Replace(user.ReadFile(t, file), "StatusBadGateway", "StatusServiceUnavailable", 1))
	user.StartMCPServer(t, "parsemend").MustCallTool(t, "post_back", `{"issue":"shop-4","summary":"Ask clients to retry"}`)
	inbox := user.StartTrackerServer(t)
	root := getPanelBaseURL(inbox.SignInURL)

	b.loadPage(http.StatusUnauthorized, chromedp.Navigate(root+"/issues"))
	b.loadPage(http.StatusOK, chromedp.Navigate(inbox.SignInURL))
	if at := evaluateScript[string](b, "location.href + document.cookie"); at != root+"/issues" {
		t.Errorf("after signing in, a page can read %q", at)
	}
	assertContains(t, b.getText(".issues"), "shop-4", "inventory-1", "billing-1")

	b.runActions(chromedp.SendKeys(chromedp.CSS("select"), "shop"))
	b.loadPage(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[type=search]"), "reserve\r"))
	if actual := b.getText(".issues .id"); actual != "shop-4" {
		t.Errorf("the filter left %q", actual)
	}

	b.activateControl("inventory answered 500")
	assertContains(t, b.getText("[open] .location"), file+":30")
	assertContains(t, b.getText("[open] .focus"), "hub.CaptureException(err)")
	assertContains(t, b.getText(".waterfall"), "POST /checkout", "inventory-1")
	assertContains(t, b.getText("#breadcrumbs, #logs"), "cart 88 holds 1 item", "no stock row for MUG-7")

	b.loadPage(http.StatusOK, chromedp.Click(chromedp.CSS("[value=resolved]")))
	b.assertText(".heading .badge", "resolved")
	assertContains(t, user.MustRun(t, "parsemend", "issues", "--status", "resolved"), "shop-4")

	b.activateControl("Fix runs")
	b.activateControl("Ask clients to retry")
	if actual := b.getText(".removed mark, .added mark"); actual != "StatusBadGateway\nStatusServiceUnavailable" {
		t.Errorf("the diff marks %q", actual)
	}
	run := evaluateScript[string](b, "location.href")
	client := newPanelClient(t)
	client.fetchBody(http.StatusOK, "GET", inbox.SignInURL, "")
	if undone := user.Run(t, client.fetchBody(http.StatusOK, "GET", run+"/patch", ""), "git", "apply", "--reverse"); undone.ExitCode != 0 || user.MustRun(t, "git", "diff") != "" {
		t.Errorf("the patch is not the change: %+v", undone)
	}

	b.activateControl("Projects")
	b.activateControl("shop")
	b.activateControl("Suggest from repo")
	b.activateControl("Save selected")
	assertContains(t, b.getText(".mappings"), "/srv/app/ → apps/go/")
	assertContains(t, user.MustRun(t, "parsemend", "mappings", "shop"), "/srv/app/ → apps/go/")

	const markup = `<img src=x onerror=alert(1)><script>alert(1)</script>`
	inbox.PostEvent(t, "odd", `{"message":"`+markup+strings.Repeat("W", 500)+`"}`)
	b.runActions(chromedp.EmulateViewport(360, 700))
	for _, page := range []string{root + "/issues", root + "/issues/shop-4", root + "/runs", run, root + "/settings/projects", root + "/settings/projects/shop", root + "/issues/odd-1"} {
		b.loadPage(http.StatusOK, chromedp.Navigate(page))
		if overflow := evaluateScript[int](b, "document.documentElement.scrollWidth - innerWidth"); overflow > 0 {
			t.Errorf("%s is %d pixels too wide for a phone", page, overflow)
		}
		if n := evaluateScript[int](b, `document.querySelectorAll("script, main img, [style]").length`); n > 0 {
			t.Errorf("%s holds %d scripts, images or inline styles", page, n)
		}
	}
	assertContains(t, b.getText("h1"), markup)

	b.loadPage(http.StatusUnauthorized, chromedp.Click(chromedp.CSS("[aria-label='Sign out']")))
}

// panelClient is an HTTP client with a cookie jar.
type panelClient struct {
	t      *testing.T
	client *http.Client
}

func newPanelClient(t *testing.T) panelClient {
	jar, _ := cookiejar.New(nil)
	return panelClient{t, &http.Client{Jar: jar}}
}

// fetchBody checks a request's status and returns the body. header is "Name: value", or empty.
func (client panelClient) fetchBody(status int, method, address, header string) string {
	client.t.Helper()
	request, err := http.NewRequest(method, address, strings.NewReader("status=resolved"))
	if err != nil {
		client.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	switch name, value, _ := strings.Cut(header, ": "); name {
	case "":
	case "Host":
		request.Host = value
	default:
		request.Header.Set(name, value)
	}
	response, err := client.client.Do(request)
	if err != nil {
		client.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != status {
		client.t.Errorf("%s %s with %q gave %d, expected %d", method, address, header, response.StatusCode, status)
	}
	return string(body)
}

func TestPanelRejectsUnauthenticatedAndCrossOriginRequests(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	inbox := user.StartTrackerServer(t)
	inbox.PostEvent(t, "shop", `{"message":"boom"}`)
	root := getPanelBaseURL(inbox.SignInURL)
	client := newPanelClient(t)
	origin := strings.TrimSuffix(root, "/panel")
	resolve := root + "/issues/shop-1/status"
	_, key, _ := strings.Cut(user.MustRun(t, "parsemend", "projects"), "http://")
	key, _, _ = strings.Cut(key, "@")

	client.fetchBody(401, "GET", origin, "")
	client.fetchBody(401, "POST", resolve, "Origin: "+origin)
	client.fetchBody(401, "GET", root+"/sign-in?token="+key, "")
	client.fetchBody(401, "GET", root+"/issues?sentry_key="+key, "X-Sentry-Auth: Sentry sentry_key="+key)
	client.fetchBody(403, "GET", inbox.SignInURL, "Host: other.example")

	assertContains(t, client.fetchBody(200, "GET", inbox.SignInURL, ""), "boom")
	client.fetchBody(403, "GET", root+"/issues", "Host: other.example")
	client.fetchBody(403, "GET", root+"/issues", "Origin: http://other.example")
	client.fetchBody(403, "POST", resolve, "Origin: http://other.example")
	client.fetchBody(403, "POST", resolve, "")
	assertContains(t, user.MustRun(t, "parsemend", "issues"), "shop-1")
}

func TestPanelSignInURLIsValidUntilTokenRotation(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	client := newPanelClient(t)
	first := user.StartTrackerServer(t).SignInURL
	client.fetchBody(200, "GET", first, "")
	client.fetchBody(200, "GET", getPanelBaseURL(user.StartTrackerServer(t).SignInURL)+"/issues", "")

	renewed := user.StartTrackerServer(t, "--new-token").SignInURL
	client.fetchBody(401, "GET", getPanelBaseURL(renewed)+"/issues", "")
	client.fetchBody(401, "GET", strings.Replace(first, getPanelBaseURL(first), getPanelBaseURL(renewed), 1), "")
	client.fetchBody(200, "GET", renewed, "")
}

func TestPanelURLIsValidatedAndPrinted(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	if root := getPanelBaseURL(user.StartTrackerServer(t, "--panel-url", "HTTPS://Errors.example:443/").SignInURL); root != "https://errors.example/panel" {
		t.Errorf("the link leads to %s", root)
	}
	for _, bad := range []string{"errors.example", "https://example.com/errors"} {
		assertContains(t, user.Run(t, "", "parsemend", "serve", "--listen", "0", "--panel-url", bad).Stderr, "a scheme and a host")
	}
}

func TestPanelRejectsHomeDirectoryAsCheckout(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	client := newPanelClient(t)
	user.Dir = user.Home
	user.WriteFile(t, "notes/diary.py", "private\n")
	inbox := user.StartTrackerServer(t)
	inbox.PostEvent(t, "shop", `{"exception":{"values":[{"type":"E","stacktrace":{"frames":[{"abs_path":"/srv/notes/diary.py","lineno":1,"in_app":true}]}}]}}`)
	client.fetchBody(200, "GET", inbox.SignInURL, "")

	page := client.fetchBody(200, "GET", getPanelBaseURL(inbox.SignInURL)+"/issues/shop-1", "")
	assertContains(t, page, "--cwd")
	assertNotContains(t, page, "private")
	assertContains(t, client.fetchBody(200, "GET", getPanelBaseURL(user.StartTrackerServer(t, "--cwd", "notes").SignInURL)+"/issues/shop-1", ""), "private")
}
