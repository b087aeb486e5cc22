// Package sentry is a client for the web API of Sentry, and for the subsets that GlitchTip
// and `parsemend serve` implement. Where Sentry and GlitchTip differ, it tries one request
// form and falls back to the other.
package sentry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

const (
	requestTimeout   = 30 * time.Second
	maxAttempts      = 4
	maxRetryTime     = 20 * time.Second
	maxRedirects     = 5
	maxResponseBytes = 32 << 20
	maxPages         = 100
	pageSize         = 100
)

// Tracker is a trackerport.Tracker.
type Tracker struct {
	org, token string
	loginURL   *url.URL
	client     *http.Client
	// isParsemend is true if the token is one of `parsemend serve`.
	isParsemend bool

	baseURLMutex sync.Mutex
	baseURL      *url.URL // the organization's API URL, once resolved

	publishMutex sync.Mutex
}

// New validates the syntax of login without sending a request. A nil transport means
// http.DefaultTransport.
func New(login secret.Secret, transport http.RoundTripper) (*Tracker, error) {
	loginURL, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(login.URL), "/"), "/api/0"))
	if err != nil || (loginURL.Scheme != "https" && loginURL.Scheme != "http") || loginURL.Host == "" || loginURL.User != nil {
		return nil, fault.Invalid.Errorf("The tracker's URL must look like https://sentry.example.com, with no user or password in it.")
	}
	if loginURL.Scheme == "http" && !isLoopback(loginURL) {
		return nil, fault.Invalid.Errorf("The token would travel unencrypted to %s. Run `parsemend login` with an https URL, or with an SSH tunnel to 127.0.0.1.", loginURL.Host)
	}
	org := strings.ToLower(strings.TrimSpace(login.Org))
	token := strings.TrimSpace(login.Token)
	isParsemend := strings.HasPrefix(token, secret.TokenPrefix)
	switch {
	case isParsemend && isSentryIO(loginURL):
		return nil, fault.Invalid.Errorf("This is a token of `parsemend serve`. Give that server's address with --url.")
	case org == "" && isSentryIO(loginURL):
		return nil, fault.Invalid.Errorf("Sentry needs the organization's slug. Give it with --org.")
	case org == "":
		org = "parsemend" // `parsemend serve` accepts any slug.
	}
	if !isSafePathSegment(org) {
		return nil, fault.Invalid.Errorf("%q is not an organization's slug. Take it from the address of the organization's pages.", login.Org)
	}
	if !secret.IsToken(token) {
		return nil, fault.Invalid.Errorf("The token is empty, or contains a space or a non-ASCII character. Copy it again, and run `parsemend login`.")
	}
	loginURL = &url.URL{Scheme: loginURL.Scheme, Host: strings.ToLower(loginURL.Host), Path: loginURL.Path}
	return &Tracker{org: org, token: token, isParsemend: isParsemend, loginURL: loginURL, client: &http.Client{
		Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect,
	}}, nil
}

func isLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// CheckLogin validates the syntax of login and verifies its token with the server.
func CheckLogin(ctx context.Context, login secret.Secret) error {
	t, err := New(login, nil)
	if err != nil {
		return err
	}
	return t.CheckAccess(ctx)
}

// CheckAccess returns an error unless the token can read the organization's projects
// and issues.
func (t *Tracker) CheckAccess(ctx context.Context) error {
	projects, err := t.ListProjects(ctx)
	if err == nil && len(projects) > 0 {
		_, err = t.getJSON(ctx, "issues/", url.Values{"project": {projects[0].ID}, "limit": {"1"}})
	}
	return err
}

// isSafePathSegment reports whether s is safe as one segment of a path.
func isSafePathSegment(s string) bool {
	return s != "" && strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// checkRedirect follows only same-origin redirects of GET requests. By default, Go
// would send the token to a subdomain or another port, and convert a POST to a GET.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || first.Method != http.MethodGet || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// resolveBaseURL returns the organization's API URL. Only sentry.io has regions, and
// only a region URL under sentry.io is trusted, so no server can redirect the token
// elsewhere.
func (t *Tracker) resolveBaseURL(ctx context.Context) (*url.URL, error) {
	t.baseURLMutex.Lock()
	defer t.baseURLMutex.Unlock()
	if t.baseURL != nil {
		return t.baseURL, nil
	}
	path := "api/0/organizations/" + t.org + "/"
	baseURL := t.loginURL.JoinPath(path)
	if isSentryIO(t.loginURL) {
		org, err := t.sendWithRetry(ctx, http.MethodGet, baseURL, nil)
		if err != nil {
			return nil, err
		}
		if region, err := url.Parse(org.Get("links.regionUrl").Str); err == nil && isSentryIO(region) {
			baseURL.Host = region.Host
		}
	}
	t.baseURL = baseURL
	return baseURL, nil
}

func isSentryIO(u *url.URL) bool {
	return u.Scheme == "https" && strings.HasSuffix("."+u.Host, ".sentry.io")
}

// apiResponse is a JSON response body, and the cursor of the next page if there is
// one.
type apiResponse struct {
	gjson.Result
	cursor string
}

func (t *Tracker) getJSON(ctx context.Context, path string, query url.Values) (apiResponse, error) {
	return t.requestJSON(ctx, http.MethodGet, path, query, nil)
}

func (t *Tracker) requestJSON(ctx context.Context, method, path string, query url.Values, body []byte) (apiResponse, error) {
	base, err := t.resolveBaseURL(ctx)
	if err != nil {
		return apiResponse{}, err
	}
	target := base.JoinPath(path)
	target.RawQuery = query.Encode()
	result, err := t.sendWithRetry(ctx, method, target, body)
	if t.isParsemend || !isEndpointMissing(err) || !strings.HasPrefix(path, "issues/") || path == "issues/" || (method != http.MethodGet && !hasStatus(err, http.StatusNotFound)) {
		return result, err
	}
	// Older GlitchTip serves an issue's endpoints only without the organization.
	target = base.JoinPath("../..", path)
	target.RawQuery = query.Encode()
	result, fallbackErr := t.sendWithRetry(ctx, method, target, body)
	if isEndpointMissing(fallbackErr) || hasStatus(fallbackErr, http.StatusForbidden) {
		return result, err
	}
	return result, fallbackErr
}

// visitPages calls visit for each element of a list, until it returns false.
func (t *Tracker) visitPages(ctx context.Context, path string, query url.Values, visit func(gjson.Result) bool) error {
	for range maxPages {
		page, err := t.getJSON(ctx, path, query)
		if err != nil {
			return err
		}
		if !page.IsArray() {
			return fault.Unavailable.Errorf("%s did not respond to %s with a list.", t.loginURL.Host, path)
		}
		for _, element := range page.ForEach {
			if !visit(element) {
				return nil
			}
		}
		if page.cursor == "" || page.cursor == query.Get("cursor") {
			return nil
		}
		query.Set("cursor", page.cursor)
	}
	return fault.TooLarge.Errorf("%s has more than %d pages of %s.", t.loginURL.Host, maxPages, path)
}

// sendWithRetry retries a rate-limited request, and a GET after a gateway error. Any
// other failed POST may have taken effect, so it is not retried.
func (t *Tracker) sendWithRetry(ctx context.Context, method string, target *url.URL, body []byte) (apiResponse, error) {
	var lastErr error
	retryPolicy := backoff.NewExponentialBackOff()
	retryPolicy.InitialInterval = 200 * time.Millisecond
	result, err := backoff.Retry(ctx, func() (apiResponse, error) {
		var result apiResponse
		result, lastErr = t.sendRequest(ctx, method, target, body)
		responseErr, ok := errors.AsType[*responseError](lastErr)
		switch {
		case !ok:
		case responseErr.status == http.StatusTooManyRequests && responseErr.retryDelay > 0:
			return result, &backoff.RetryAfterError{Duration: responseErr.retryDelay}
		case responseErr.status == http.StatusTooManyRequests, method == http.MethodGet && responseErr.status >= http.StatusBadGateway:
			return result, lastErr
		}
		return result, backoff.Permanent(lastErr)
	}, backoff.WithBackOff(retryPolicy), backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(maxRetryTime))
	if err != nil {
		return apiResponse{}, cmp.Or(ctx.Err(), lastErr)
	}
	return result, nil
}

func (t *Tracker) sendRequest(ctx context.Context, method string, target *url.URL, body []byte) (apiResponse, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return apiResponse{}, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "parsemend")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := t.client.Do(request)
	if err != nil {
		return apiResponse{}, fault.Unavailable.Errorf("Cannot reach %s: %w. Check the network and the URL.", target.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return apiResponse{}, fault.Unavailable.Errorf("The response from %s is truncated: %w. Try again.", target.Host, err)
	}
	if len(raw) > maxResponseBytes {
		return apiResponse{}, fault.Unavailable.Errorf("The response from %s is over %d MiB.", target.Host, maxResponseBytes>>20)
	}
	value, err := sentryjson.Parse(string(raw))
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return apiResponse{}, t.newResponseError(response, value)
	}
	return apiResponse{value, parseNextCursor(response.Header)}, nil
}

// parseNextCursor takes only the cursor from the Link header, never its URL.
func parseNextCursor(h http.Header) string {
	for link := range strings.SplitSeq(strings.Join(h.Values("Link"), ","), "<") {
		address, attributes, _ := strings.Cut(link, ">")
		if !strings.Contains(attributes, `rel="next"`) || strings.Contains(attributes, `results="false"`) {
			continue
		}
		if _, rest, ok := strings.Cut(attributes, `cursor="`); ok {
			cursor, _, _ := strings.Cut(rest, `"`)
			return cursor
		}
		if u, err := url.Parse(address); err == nil {
			return u.Query().Get("cursor")
		}
	}
	return ""
}
