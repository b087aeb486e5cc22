package sentry_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parecode/parecode/adapters/tracker/sentry"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/tests/fakes"
)

const selfHostedURL = "https://sentry.example"

// fakeTransport serves every host without opening a socket, and records the requested
// URLs.
type fakeTransport struct {
	api *fakes.SentryAPI
	// intercept may respond instead of the API.
	intercept     func(http.ResponseWriter, *http.Request) (handled bool)
	mu            sync.Mutex
	requestedURLs []string
}

func (transport *fakeTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	transport.mu.Lock()
	transport.requestedURLs = append(transport.requestedURLs, r.URL.Scheme+"://"+r.URL.Host+r.URL.Path)
	transport.mu.Unlock()
	w := httptest.NewRecorder()
	if transport.intercept == nil || !transport.intercept(w, r) {
		transport.api.ServeHTTP(w, r.Clone(r.Context()))
	}
	response := w.Result()
	response.Request = r
	return response, nil
}

func (transport *fakeTransport) assertOnlyOrigin(t *testing.T, origin string, from int) {
	t.Helper()
	if len(transport.requestedURLs) <= from || slices.ContainsFunc(transport.requestedURLs[from:], func(url string) bool { return !strings.HasPrefix(url, origin+"/") }) {
		t.Errorf("requested %q, expected only %s", transport.requestedURLs, origin)
	}
}

var firstShopIssue = issue.Issue{ID: "1", ShortID: "SHOP-1"}

// newTestTracker serves two projects with 20 issues each, all on the trace f1.
func newTestTracker(t *testing.T, url string) (*sentry.Tracker, *fakeTransport) {
	t.Helper()
	transport := &fakeTransport{api: &fakes.SentryAPI{Data: &fakes.Tracker{}, PageSize: 5}}
	for p, name := range []string{"shop", "stock"} {
		project, err := transport.api.Data.AddProject(t.Context(), name)
		for i := range 20 {
			e := event.Event{ID: strconv.Itoa(i), Time: time.Unix(int64(1e9+2*i+p), 0), TraceID: "f1", Fingerprint: []string{strconv.Itoa(i)}}
			err = errors.Join(err, transport.api.Data.StoreBatch(t.Context(), project, grouping.GroupBatch(event.Batch{Events: []event.Event{e}})))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	tracker, err := sentry.New(secret.Secret{URL: url, Org: fakes.SentryOrg, Token: fakes.SentryToken}, transport)
	if err != nil {
		t.Fatal(err)
	}
	return tracker, transport
}

func writeResponse(w http.ResponseWriter, status int, body string, header ...string) bool {
	for pair := range slices.Chunk(header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
	return true
}

func TestClientExplainsErrorsAndRetriesOnlyTransientOnes(t *testing.T) {
	const page = "<html><h1>PLANTED</h1></html>"
	for _, testCase := range []struct {
		status          int
		body, wait      string
		kind            fault.Kind
		expectedMessage string
		tries           int
	}{
		{401, `{"detail":"Token expired"}`, "", fault.Denied, "log in again with `parsemend login`", 1},
		{401, `{"detail":"Bad token ` + fakes.SentryToken + `"}`, "", fault.Denied, "Bad token [Filtered]", 1},
		{403, `{"detail":"No permission"}`, "", fault.Denied, "event:read", 1},
		{404, page, "", fault.NotFound, "Check the URL and the organization", 1},
		{200, page, "", fault.Unavailable, "other than JSON", 1},
		{200, `{"not":"a list"}`, "", fault.Unavailable, "with a list", 1},
		{500, page, "", fault.Unavailable, "500 Internal Server Error", 1},
		{502, page, "", fault.Unavailable, "502 Bad Gateway", 4},
		{429, `"Slow down"`, "", fault.Unavailable, "Slow down", 4},
		{429, page, "2", fault.Unavailable, "Try again in 2s", 4},
		{429, page, "3600", fault.Unavailable, "Try again in 1h", 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			tracker, transport := newTestTracker(t, selfHostedURL)
			transport.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				return writeResponse(w, testCase.status, testCase.body, "Retry-After", testCase.wait)
			}
			err := tracker.CheckAccess(t.Context())
			if !errors.Is(err, testCase.kind) || !strings.Contains(err.Error(), testCase.expectedMessage) || strings.Contains(err.Error(), "PLANTED") || len(transport.requestedURLs) != testCase.tries {
				t.Errorf("%+v: %d tries, %v", testCase, len(transport.requestedURLs), err)
			}
		})
	}
}

func TestClientComputesRetryDelayFromServerClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tracker, transport := newTestTracker(t, selfHostedURL)
		start := time.Now()
		serverTime := time.Now().Add(time.Hour).UTC()
		transport.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			return len(transport.requestedURLs) == 1 && writeResponse(w, 429, "{}", "Date", serverTime.Format(http.TimeFormat), "X-Sentry-Rate-Limit-Reset", fmt.Sprint(serverTime.Unix()+7))
		}
		if projects, err := tracker.ListProjects(t.Context()); len(projects) != 2 || time.Since(start) != 7*time.Second {
			t.Error(projects, err, time.Since(start))
		}
	})
}

func TestClientTrustsOnlySentryIORegions(t *testing.T) {
	const hosted = "https://sentry.io"
	for region, expected := range map[string]string{
		"https://de.sentry.io": "https://de.sentry.io", "": hosted, "http://de.sentry.io": hosted, "https://de.sentry.io:444": hosted,
		"https://notsentry.io": hosted, "https://sentry.io.other.example": hosted, "https://sentry.io@other.example": hosted,
	} {
		tracker, transport := newTestTracker(t, hosted)
		transport.api.RegionURL = region
		if err := tracker.CheckAccess(t.Context()); err != nil {
			t.Error(region, err)
		}
		transport.assertOnlyOrigin(t, expected, 1)
	}
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.api.RegionURL = "https://de.sentry.io"
	if err := tracker.CheckAccess(t.Context()); err != nil {
		t.Error(err)
	}
	transport.assertOnlyOrigin(t, selfHostedURL, 0)
}

func TestClientFollowsOnlySameOriginRedirects(t *testing.T) {
	for origin, follows := range map[string]bool{
		selfHostedURL: true, "https://other.example": false, "https://a.sentry.example": false, "https://sentry.example:444": false, "http://sentry.example": false,
	} {
		tracker, transport := newTestTracker(t, selfHostedURL)
		transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			return len(transport.requestedURLs) == 1 && writeResponse(w, http.StatusFound, "", "Location", origin+r.URL.Path)
		}
		if err := tracker.CheckAccess(t.Context()); (err == nil) != follows || (err != nil && !strings.Contains(err.Error(), "token is not sent")) {
			t.Error(origin, err)
		}
		transport.assertOnlyOrigin(t, selfHostedURL, 0)
	}
}

func TestPaginationUsesOnlyCursorAndStopsAtLimit(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return writeResponse(w, 200, "[]", "Link", `<https://other.example/?cursor=`+r.FormValue("cursor")+`x>; rel="next"; results="true"`)
	}
	if _, err := tracker.ListProjects(t.Context()); !errors.Is(err, fault.TooLarge) || len(transport.requestedURLs) != 100 {
		t.Error(len(transport.requestedURLs), err)
	}
	transport.assertOnlyOrigin(t, selfHostedURL, 0)
}

func TestListIssuesFallsBackToSingleProjectQueries(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return len(r.URL.Query()["project"]) > 1 && writeResponse(w, 400, `{"detail":"You do not have the multi project stream feature enabled"}`)
	}
	found, err := tracker.ListIssues(t.Context(), issue.Filter{Limit: 2})
	if len(found) != 2 || found[0].ShortID != "STOCK-M" || found[1].ShortID != "SHOP-M" {
		t.Error(found, err)
	}
}

func TestGetIssueStopsScanForUnknownShortID(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.api.PageSize = 2
	if _, err := tracker.GetIssue(t.Context(), "shop-zz"); !errors.Is(err, fault.NotFound) || len(transport.requestedURLs) > 4 {
		t.Error(transport.requestedURLs, err)
	}
}

func TestGetTraceFallsBackToErrorSearch(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.URL.Path, "/trace/") && writeResponse(w, 403, "{}")
	}
	trace, err := tracker.GetTrace(t.Context(), "f1", time.Unix(1e9, 0))
	if !errors.Is(err, fault.Unavailable) || len(trace.Errors) != 40 || trace.Errors[0].Issue != "SHOP-1" {
		t.Error(trace, err)
	}
}

func TestPublishFixRunDoesNotRepostAfterLostResponse(t *testing.T) {
	for _, glitchTip := range []bool{false, true} {
		tracker, transport := newTestTracker(t, selfHostedURL)
		transport.api.GlitchTip = glitchTip
		transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPost {
				transport.api.ServeHTTP(httptest.NewRecorder(), r)
			}
			return r.Method == http.MethodPost && writeResponse(w, http.StatusGatewayTimeout, "<html>")
		}
		for _, repeat := range []bool{false, true} {
			if published, err := tracker.PublishFixRun(t.Context(), firstShopIssue, issue.FixRun{ID: "a"}); err != nil || published.AlreadyPublished != repeat || len(transport.api.ListComments("1")) != 1 {
				t.Error(published, err, transport.api.ListComments("1"))
			}
		}
	}
}

func TestPublishFixRunOmitsDiffsFromOversizedComment(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return r.ContentLength > 5000 && writeResponse(w, 413, "")
	}
	published, err := tracker.PublishFixRun(t.Context(), firstShopIssue, issue.FixRun{
		ID: "a", Summary: "```\n@everyone", Analysis: &issue.Analysis{RootCause: strings.Repeat("`", 9000)},
		Diffs: []issue.FileDiff{{Path: "big.go", Patch: strings.Repeat("+x\n", 2000)}, {Path: "small.go", Patch: "+y\n"}},
	})
	if err != nil || !slices.Equal(published.OmittedPaths, []string{"big.go"}) {
		t.Fatal(published, err)
	}
	for _, expected := range []string{"````\n```\n@everyone\n````", "```diff\n+y\n```", "the diff of 1 file"} {
		if comment := transport.api.ListComments("1")[0]; !strings.Contains(comment, expected) || len(comment) > 4096 {
			t.Errorf("%q is not in %s", expected, comment)
		}
	}
}

func TestNewNormalizesAndValidatesLogin(t *testing.T) {
	for _, url := range []string{"https://Sentry.Example/", " https://sentry.example/api/0/\n"} {
		tracker, transport := newTestTracker(t, url)
		if err := tracker.CheckAccess(t.Context()); err != nil {
			t.Error(url, err)
		}
		transport.assertOnlyOrigin(t, selfHostedURL, 0)
	}
	for _, c := range []secret.Secret{
		{URL: "sentry.example", Org: "a", Token: "t"}, {URL: "https://key@sentry.example/1", Org: "a", Token: "t"},
		{URL: selfHostedURL, Org: "../a", Token: "t"}, {URL: selfHostedURL, Org: "a", Token: "t\nHost: other"}, {URL: selfHostedURL, Org: "a"},
	} {
		if _, err := sentry.New(c, nil); !errors.Is(err, fault.Invalid) {
			t.Error(c, err)
		}
	}
}

func TestListIssuesRedactsTitlesWithEventContext(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	vault, err := transport.api.Data.AddProject(t.Context(), "vault")
	for i := range 20 {
		err = errors.Join(err, transport.api.Data.StoreBatch(t.Context(), vault, grouping.GroupBatch(event.Batch{Events: []event.Event{{
			ID: strconv.Itoa(i), Time: time.Unix(int64(2e9+i), 0), Fingerprint: []string{strconv.Itoa(i)}, Message: "no Float64Array for 9f8e7d6c5b",
			Request: event.Request{Headers: []event.Pair{{Key: "X-Api-Key", Value: "9f8e7d6c5b"}}},
		}}})))
	}
	list, listErr := tracker.ListIssues(t.Context(), issue.Filter{Limit: 40})
	if err = errors.Join(err, listErr); err != nil {
		t.Fatal(err)
	}
	one, err := tracker.GetIssue(t.Context(), list[19].ShortID)
	const checked, unchecked = "no Float64Array for [Filtered]", "no [Filtered] for [Filtered]"
	if list[0].Title != checked || list[19].Title != unchecked || one.Title != checked || err != nil {
		t.Error(list[0].Title, list[19].Title, one.Title, err)
	}
	if read := slices.DeleteFunc(transport.requestedURLs, func(url string) bool { return !strings.HasSuffix(url, "/latest/") }); len(read) != 12+1 {
		t.Error(read)
	}
}
