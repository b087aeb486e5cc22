package panel_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/adapters/tracker/panel"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/app/tracker/administer"
	"github.com/parecode/parecode/app/tracker/triage"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

const (
	address = "127.0.0.1:9447"
	origin  = "http://" + address
)

var referenceTime = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// fixture is a panel with an in-memory tracker, and a valid session cookie.
type fixture struct {
	*testing.T
	tracker *fakes.Tracker
	config  panel.Config
	handler http.Handler
	cookie  *http.Cookie
	now     time.Time
}

func newFixture(t *testing.T, checkout map[string]string) *fixture {
	t.Helper()
	u := harness.NewUser(t, checkout)
	f := &fixture{T: t, tracker: &fakes.Tracker{}, now: referenceTime}
	read, err := readonly.New(u.Home, u.Dir, zerolog.Nop())
	f.requireNoError(err)
	now := func() time.Time { return f.now }
	triageService := triage.Service{Tracker: f.tracker, Workspaces: read.Workspaces, Source: read.TextSearch, Now: now}
	f.startPanel(panel.Config{
		Triage: triageService, Admin: administer.New(f.tracker, triageService),
		Tracker: f.tracker, Token: "the-token", URL: url.URL{Scheme: "http", Host: address}, Address: address, Now: now,
	})
	return f
}

func (f *fixture) startPanel(config panel.Config) {
	f.config = config
	f.handler = panel.New(config)
	f.cookie = f.sendRequest(httptest.NewRequest(http.MethodGet, config.SignInURL(), nil)).Result().Cookies()[0]
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) storeBatch(project string, batch event.Batch) {
	f.Helper()
	_, _ = f.tracker.AddProject(f.Context(), project) // the project may already exist
	projects, err := f.tracker.ListProjects(f.Context())
	f.requireNoError(err)
	for _, p := range projects {
		if p.Slug == project {
			f.requireNoError(f.tracker.StoreBatch(f.Context(), p, grouping.GroupBatch(batch)))
		}
	}
}

func (f *fixture) storeMessages(project string, messages ...string) {
	f.Helper()
	for _, m := range messages {
		f.storeBatch(project, event.Batch{Events: []event.Event{{ID: m, Time: referenceTime, Message: m, Fingerprint: []string{m}}}})
	}
}

func (f *fixture) getIssue(id string) issue.Issue {
	f.Helper()
	found, err := f.tracker.GetIssue(f.Context(), id)
	f.requireNoError(err)
	return found
}

func (f *fixture) publishRun(id string, run issue.FixRun) {
	f.Helper()
	_, err := f.tracker.PublishFixRun(f.Context(), f.getIssue(id), run)
	f.requireNoError(err)
}

// newRequest returns an authenticated request: a POST if form is not nil, otherwise a
// GET.
func (f *fixture) newRequest(path string, form url.Values) *http.Request {
	r := httptest.NewRequest(http.MethodGet, origin+"/panel"+path, nil)
	if form != nil {
		r = httptest.NewRequest(http.MethodPost, origin+"/panel"+path, strings.NewReader(form.Encode()))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Origin", origin)
	}
	r.AddCookie(f.cookie)
	return r
}

func (f *fixture) sendRequest(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	f.handler.ServeHTTP(w, r)
	return w
}

// fetchPage follows redirects, checks the final status, and returns the page.
func (f *fixture) fetchPage(status int, path string, form url.Values) page {
	f.Helper()
	w := f.sendRequest(f.newRequest(path, form))
	if w.Code == http.StatusSeeOther {
		next, _, _ := strings.Cut(strings.TrimPrefix(w.Header().Get("Location"), "/panel"), "#")
		return f.fetchPage(status, next, nil)
	}
	if w.Code != status {
		f.Fatalf("%s gave %d, expected %d:\n%s", path, w.Code, status, w.Body)
	}
	return page{f.T, w.Body.String()}
}

func (f *fixture) getPage(path string) page {
	f.Helper()
	return f.fetchPage(http.StatusOK, path, nil)
}

type page struct {
	t      *testing.T
	markup string
}

var tagPattern = regexp.MustCompile(`<[^>]*>`)

func (p page) extractText() string {
	return strings.Join(strings.Fields(html.UnescapeString(tagPattern.ReplaceAllString(p.markup, ""))), " ")
}

func (p page) assertContains(expectedTexts ...string) page {
	p.t.Helper()
	for _, expected := range expectedTexts {
		if !strings.Contains(p.extractText(), expected) {
			p.t.Errorf("%q is not in: %.2000s", expected, p.extractText())
		}
	}
	return p
}

func (p page) assertNotContains(unexpectedTexts ...string) page {
	p.t.Helper()
	for _, b := range unexpectedTexts {
		if strings.Contains(p.extractText(), b) {
			p.t.Errorf("%q is in: %.2000s", b, p.extractText())
		}
	}
	return p
}

// findSubmatch returns group 1 of the first match of pattern in the markup.
func (p page) findSubmatch(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.markup)
	if match == nil {
		p.t.Fatalf("%s is not in:\n%.5000s", pattern, p.markup)
	}
	return html.UnescapeString(match[1])
}
