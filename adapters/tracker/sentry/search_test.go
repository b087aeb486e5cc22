package sentry_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/tracker/sentry"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
)

func TestNewAllowsPlainHTTPOnlyToLoopback(t *testing.T) {
	for url, expected := range map[string]bool{
		"http://127.0.0.1:9447": true, "http://[::1]:9447": true, "http://LOCALHOST": true, "https://errors.example": true,
		"http://errors.example": false, "http://localhost.example": false, "http://192.0.2.1": false,
		"https://sentry.io": false, // It did not issue the token.
	} {
		if _, err := sentry.New(secret.Secret{URL: url, Token: secret.TokenPrefix + "made-up"}, nil); (err == nil) != expected {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestListIssuesFailsIfServerIgnoresFilter(t *testing.T) {
	tracker, transport := newTestTracker(t, selfHostedURL)
	transport.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/issues/") {
			return writeResponse(w, http.StatusOK, `[{"id":"1","shortId":"SHOP-1","count":"1","firstSeen":1000},{"id":"2","count":"9","firstSeen":2000}]`)
		}
		return strings.Contains(r.URL.Path, "/shortids/") && writeResponse(w, http.StatusNotFound, "")
	}
	for name, filter := range map[string]issue.Filter{
		"environment": {Environment: "production"}, "release": {Release: "v1"}, "since": {Since: time.Unix(1500, 0)},
		"sort new": {Sort: issue.SortByFirstSeen}, "sort frequency": {Sort: issue.SortByFrequency}, "sort users": {Sort: issue.SortByUsers},
	} {
		filter.Limit = 9
		if _, err := tracker.ListIssues(t.Context(), filter); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "cannot apply "+name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
