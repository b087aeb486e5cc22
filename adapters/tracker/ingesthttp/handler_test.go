package ingesthttp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/adapters/tracker/ingesthttp"
	"github.com/parecode/parecode/app/tracker/artifacts"
	"github.com/parecode/parecode/app/tracker/ingest"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// The keys that the fake gives its first two projects.
const (
	key             = "00000000000000000000000000000001"
	otherKey        = "00000000000000000000000000000002"
	endpoint        = "/api/1/envelope/"
	endpointWithKey = endpoint + "?sentry_key=" + key
	eventPayload    = `{"event_id":"a1","message":"boom"}`
	eventItem       = "\n" + `{"type":"event"}` + "\n" + eventPayload + "\n"
	validEnvelope   = "{}" + eventItem
)

type fixture struct {
	*fakes.Tracker
	handler  http.Handler
	storeErr error
}

func newFixture(t *testing.T, perSecond int) *fixture {
	t.Helper()
	f := &fixture{Tracker: &fakes.Tracker{}}
	for _, name := range []string{"shop", "stock"} {
		if _, err := f.AddProject(t.Context(), name); err != nil {
			t.Fatal(err)
		}
	}
	f.handler = ingesthttp.New(ingest.New(f, artifacts.New(f, f, time.Now), time.Now, perSecond), zerolog.Nop())
	return f
}

func (f *fixture) StoreBatch(ctx context.Context, p issue.Project, b event.GroupedBatch) error {
	if f.storeErr != nil {
		return f.storeErr
	}
	return f.Tracker.StoreBatch(ctx, p, b)
}

// sendRequest takes a header as "Name: value".
func (f *fixture) sendRequest(method, target, header string, body io.Reader) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	r := httptest.NewRequest(method, target, body)
	name, value, _ := strings.Cut(header, ": ")
	r.Header.Set(name, value)
	f.handler.ServeHTTP(w, r)
	return w
}

func (f *fixture) postBody(target, header, body string) *httptest.ResponseRecorder {
	return f.sendRequest(http.MethodPost, target, header, strings.NewReader(body))
}

func (f *fixture) listStoredIssues() []issue.Issue {
	all, _ := f.ListIssues(context.Background(), issue.Filter{Limit: 9})
	return all
}

func compressString(encoding, body string) string {
	return string(harness.Compress(encoding, []byte(body)))
}

func TestIngestStoresEnvelopeOnlyOnStatus200(t *testing.T) {
	dsn := func(key string) string { return `{"dsn":"http://` + key + `@tracker.example/1"}` + eventItem }
	attached := validEnvelope + `{"type":"attachment"}` + "\n" + strings.Repeat("x", 3<<20)
	type row struct {
		target, header, body string
		status               int
	}
	rows := map[string]row{
		"key in the query":         {endpointWithKey, "", validEnvelope, 200},
		"key in the header":        {endpoint, "X-Sentry-Auth: Sentry sentry_version=7, sentry_key=" + key + ", sentry_client=x/1", validEnvelope, 200},
		"key in the envelope":      {endpoint, "", dsn(key), 200},
		"a proxy's own login":      {endpointWithKey, "Authorization: Basic YTpi", validEnvelope, 200},
		"no trailing slash":        {"/api/1/envelope?sentry_key=" + key, "", validEnvelope, 200},
		"a bare event":             {"/api/1/store/?sentry_key=" + key, "", eventPayload, 200},
		"no key":                   {endpoint, "", validEnvelope, 401},
		"only the trace's key":     {endpoint, "", `{"trace":{"public_key":"` + key + `"}}` + eventItem, 401},
		"a malformed header":       {endpoint, "X-Sentry-Auth: nonsense", validEnvelope, 401},
		"keys that disagree":       {endpointWithKey, "", dsn(otherKey), 401},
		"another project's key":    {endpoint + "?sentry_key=" + otherKey, "", validEnvelope, 403},
		"an unknown project":       {"/api/9/envelope/?sentry_key=" + key, "", validEnvelope, 403},
		"another path":             {"/api/0/projects/?sentry_key=" + key, "", validEnvelope, 404},
		"no body":                  {endpointWithKey, "", "", 400},
		"a bad second item":        {endpointWithKey, "", validEnvelope + "nonsense", 400},
		"deep nesting":             {endpointWithKey, "", validEnvelope + `{"type":"log"}` + "\n" + strings.Repeat("[", 500_000), 400},
		"an unknown encoding":      {endpointWithKey, "Content-Encoding: lzma", validEnvelope, 400},
		"a large event":            {endpointWithKey, "", validEnvelope + `{"type":"event"}` + "\n" + strings.Repeat(" ", 2<<20), 413},
		"a large bare event":       {"/api/1/store/?sentry_key=" + key, "", eventPayload + strings.Repeat(" ", 2<<20), 413},
		"an oversized zstd window": {endpointWithKey, "Content-Encoding: zstd", "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00", 413},
	}
	for _, encoding := range harness.Encodings[1:] {
		header := "Content-Encoding: " + encoding
		small := compressString(encoding, validEnvelope)
		large := compressString(encoding, attached)
		rows[encoding] = row{endpointWithKey, header, small, 200}
		rows[encoding+" with an attachment"] = row{endpointWithKey, header, large, 200}
		rows[encoding+" truncated"] = row{endpointWithKey, header, small[:len(small)-1], 400}
		rows[encoding+" truncated in an attachment"] = row{endpointWithKey, header, large[:len(large)-1], 400}
		rows[encoding+" declared but not applied"] = row{endpointWithKey, header, validEnvelope, 400}
	}
	for name, r := range rows {
		f := newFixture(t, 0)
		actual := f.postBody(r.target, r.header, r.body)
		hasExpectedBody := strings.HasPrefix(actual.Body.String(), `{"detail":"`) && actual.Header().Get("X-Sentry-Error") != ""
		if r.status == http.StatusOK {
			hasExpectedBody = actual.Body.String() == `{"id":"a1"}`+"\n"
		}
		if actual.Code != r.status || !hasExpectedBody || (len(f.listStoredIssues()) == 1) != (r.status == http.StatusOK) {
			t.Errorf("%s: %d %s with %d issues, expected %d", name, actual.Code, actual.Body, len(f.listStoredIssues()), r.status)
		}
	}
}

func TestIngestAllowsCORSPreflight(t *testing.T) {
	actual := newFixture(t, 0).sendRequest(http.MethodOptions, endpoint, "Origin: https://shop.example", nil).Header()
	if actual.Get("Access-Control-Allow-Origin") != "*" || !strings.Contains(actual.Get("Access-Control-Allow-Headers"), "x-sentry-auth") {
		t.Error(actual)
	}
}

func TestIngestRateLimitsEachProject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 1)
		f.postBody(endpoint+"?sentry_key=wrong", "", validEnvelope) // A rejected key does not consume the rate limit.
		first := f.postBody(endpointWithKey, "", "{}")
		second := f.postBody(endpointWithKey, "", validEnvelope)
		if first.Code != 200 || second.Code != 429 || len(f.listStoredIssues()) > 0 ||
			second.Header().Get("Retry-After") != "1" || second.Header().Get("X-Sentry-Rate-Limits") != "1::project" {
			t.Error(first, second)
		}
		other := f.postBody("/api/2/envelope/?sentry_key="+otherKey, "", validEnvelope)
		time.Sleep(time.Second)
		if later := f.postBody(endpointWithKey, "", validEnvelope); other.Code != 200 || later.Code != 200 {
			t.Error(other, later)
		}
	})
}

func TestIngestReturns503WithoutCauseOnStoreError(t *testing.T) {
	f := newFixture(t, 0)
	f.storeErr = errors.New("/home/ada is full")
	if actual := f.postBody(endpointWithKey, "", validEnvelope); actual.Code != 503 || strings.Contains(actual.Body.String(), "ada") {
		t.Error(actual)
	}
}

func TestIngestReplacesMissingOrFutureTimestamp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 0)
		for _, e := range []string{`{}`, `{"timestamp":"2199-01-01T00:00:00Z"}`} {
			f.postBody("/api/1/store/?sentry_key="+key, "", e)
		}
		if actual := f.listStoredIssues()[0]; actual.Count != 2 || !actual.FirstSeen.Equal(time.Now()) || !actual.LastSeen.Equal(time.Now()) {
			t.Error(actual)
		}
	})
}

func TestIngestServesEnvelopesDuringStalledUploads(t *testing.T) {
	for _, sentBytes := range []int{0, 200_000} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, 0)
			partialBody := `{}` + "\n" + `{"type":"attachment"}` + "\n" + strings.Repeat("x", sentBytes)
			for range 600 {
				stalled, stop := io.Pipe()
				defer stop.Close()
				go f.sendRequest(http.MethodPost, endpointWithKey, "", io.MultiReader(strings.NewReader(partialBody), stalled))
			}
			synctest.Wait()
			start := time.Now() // synctest's fake clock
			actual := f.postBody(endpointWithKey, "Content-Encoding: gzip", compressString("gzip", validEnvelope))
			large := f.postBody(endpointWithKey, "", partialBody)
			if actual.Code != 200 || large.Code != 200 || time.Since(start) > time.Second {
				t.Error(actual, large, time.Since(start))
			}
		})
	}
}

func TestIngestAcceptsSlowUpload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, sender := io.Pipe()
		time.AfterFunc(10*time.Second, func() {
			_, err := io.WriteString(sender, validEnvelope)
			sender.CloseWithError(err)
		})
		if actual := newFixture(t, 0).sendRequest(http.MethodPost, endpointWithKey, "", body); actual.Code != 200 {
			t.Error(actual)
		}
	})
}

func TestIngestMasksSecretInTraceInEitherOrder(t *testing.T) {
	const (
		withSecret = "{}\n" + `{"type":"event"}` + "\n" + `{"extra":{"token":"v4lue991"},"contexts":{"trace":{"trace_id":"f1"}}}`
		withLog    = "{}\n" + `{"type":"log"}` + "\n" + `{"items":[{"trace_id":"f1","body":"no user for v4lue991"}]}`
	)
	for _, bodies := range [][]string{{withSecret, withLog}, {withLog, withSecret}} {
		f := newFixture(t, 0)
		for _, body := range bodies {
			f.postBody(endpointWithKey, "", body)
		}
		if logs, err := f.ListLogs(t.Context(), "f1", time.Now()); err != nil || logs[0].Body != "no user for [Filtered]" {
			t.Error(logs, err)
		}
	}
}

func TestIngestRedactsCookieValueInEveryField(t *testing.T) {
	for _, cookies := range []string{`"a=1; sid=v4lue991"`, `{"a":"1","sid":"v4lue991"}`, `[["sid","v4lue991"]],"headers":{"cookie":"[Filtered]"}`} {
		f := newFixture(t, 0)
		f.postBody("/api/1/store/?sentry_key="+key, "", `{"message":"no user for v4lue991","request":{"cookies":`+cookies+`}}`)
		events, err := f.ListEvents(t.Context(), f.listStoredIssues()[0], 1)
		if stored := fmt.Sprint(events); err != nil || strings.Contains(stored, "v4lue") || len(events[0].Request.Headers) != 1 {
			t.Error(stored, err)
		}
	}
}
