package panel_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/issue"
)

var resolveForm = url.Values{"status": {"resolved"}}

func TestPanelRequiresSession(t *testing.T) {
	f := newFixture(t, nil)
	f.storeMessages("shop", "private words")
	f.publishRun("shop-1", issue.FixRun{ID: "a", Summary: "private words"})
	projects, _ := f.tracker.ListProjects(t.Context())
	expiry, signature, _ := strings.Cut(f.cookie.Value, ".")

	for _, value := range []string{"", f.config.Token, projects[0].Key, expiry + ".", "9" + expiry + "." + signature} {
		f.cookie.Value = value
		for _, path := range []string{"/issues", "/issues/shop-1", "/runs", "/runs/shop-1/a", "/runs/shop-1/a/patch", "/settings/projects", "/settings/projects/shop", "/nowhere"} {
			f.fetchPage(http.StatusUnauthorized, path+"?token="+f.config.Token, nil).assertContains("parsemend serve").assertNotContains("private words", projects[0].Key)
		}
		for _, path := range []string{"/issues/shop-1/status", "/settings/projects", "/settings/projects/shop/mappings"} {
			f.fetchPage(http.StatusUnauthorized, path, resolveForm)
		}
	}
	if actual := f.getIssue("shop-1").Status; actual != issue.Unresolved {
		t.Errorf("the issue is %s", actual)
	}
	for _, token := range []string{"", "the-toke", "the-token2", projects[0].Key} {
		if w := f.sendRequest(f.newRequest("/sign-in?token="+token, nil)); w.Code != http.StatusUnauthorized || w.Header().Get("Set-Cookie") != "" {
			t.Errorf("the token %q gave %d, %v", token, w.Code, w.Header())
		}
	}
}

func TestSessionCookieHasRestrictiveAttributes(t *testing.T) {
	f := newFixture(t, nil)
	if c := f.cookie; !c.HttpOnly || c.Path != "/panel" || c.SameSite != http.SameSiteLaxMode || strings.Contains(c.String(), f.config.Token) {
		t.Errorf("the cookie is %s", c)
	}
}

func TestSessionEndsOnExpiryNewTokenOrSignOut(t *testing.T) {
	f := newFixture(t, nil)
	cleared, err := http.ParseSetCookie(f.sendRequest(f.newRequest("/sign-out", url.Values{})).Header().Get("Set-Cookie"))
	if err != nil || cleared.Name != f.cookie.Name || cleared.Path != f.cookie.Path || cleared.MaxAge >= 0 {
		t.Errorf("signing out set %v (%v)", cleared, err)
	}

	f.now = referenceTime.Add(29 * 24 * time.Hour)
	f.getPage("/issues")
	f.now = referenceTime.Add(31 * 24 * time.Hour)
	f.fetchPage(http.StatusUnauthorized, "/issues", nil)

	f.now = referenceTime
	old := f.cookie.Value
	renewed := f.config
	renewed.Token = "another"
	f.startPanel(renewed)
	f.cookie.Value = old
	f.fetchPage(http.StatusUnauthorized, "/issues", nil)
}

func TestPanelChecksHostAndOrigin(t *testing.T) {
	f := newFixture(t, nil)
	f.storeMessages("shop", "boom")
	proxied := f.config
	proxied.URL = url.URL{Scheme: "https", Host: "errors.example"}
	f.startPanel(proxied)
	if !f.cookie.Secure {
		t.Error("behind HTTPS, the cookie may travel in the clear")
	}
	for _, c := range []struct {
		host, origin string
		reads, posts bool
	}{
		{address, origin, true, true},
		{"LOCALHOST:8000", "http://localhost:8000", true, true},
		{"[::1]:9447", "http://[::1]:9447", true, true},
		{"192.0.2.7:9447", "http://192.0.2.7:9447", true, true},
		{"errors.example", "https://errors.example", true, true},
		{address, "https://errors.example", true, true},
		{address, "", true, false},
		{address, "null", false, false},
		{address, "http://127.0.0.1:3000", false, false},
		{address, "http://other.example", false, false},
		{"errors.example", "http://errors.example", false, false},
		{"other.example:9447", "http://other.example:9447", false, false},
		{"localhost.other.example", "", false, false},
		{"127.0.0.1.other.example", "", false, false},
		{"192.0.2.8:9447", "", false, false},
		{"", "", false, false},
	} {
		f.requireNoError(f.tracker.SetStatus(t.Context(), f.getIssue("shop-1"), issue.Unresolved, referenceTime))
		send := func(r *http.Request) int {
			r.Host = c.host
			r.Header.Set("Origin", c.origin)
			arrivedAt := &net.TCPAddr{IP: net.ParseIP("192.0.2.7"), Port: 9447}
			return f.sendRequest(r.WithContext(context.WithValue(r.Context(), http.LocalAddrContextKey, arrivedAt))).Code
		}
		read := send(f.newRequest("/issues", nil))
		signIn := send(httptest.NewRequest(http.MethodGet, proxied.SignInURL(), nil))
		send(f.newRequest("/issues/shop-1/status", resolveForm))
		if posted := f.getIssue("shop-1").Status == issue.Resolved; (read == http.StatusOK) != c.reads || (signIn == http.StatusForbidden) == c.reads || posted != c.posts {
			t.Errorf("%+v: reading gave %d, signing in %d, and posting %v", c, read, signIn, posted)
		}
	}
}

func TestPanelServesOnlyStaticFilesWithoutSession(t *testing.T) {
	f := newFixture(t, nil)
	stylesheet := f.getPage("/issues").findSubmatch(`stylesheet" href="/panel([^"]+)`)
	f.cookie.Value = ""
	f.getPage(stylesheet)
	for _, path := range []string{"/static/", "/static/..%2Ftemplates%2Flayout.html", "/static/nothing.css"} {
		if w := f.sendRequest(f.newRequest(path, nil)); w.Code < 400 {
			t.Errorf("%s gave %d", path, w.Code)
		}
	}
}
