package sentry

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// responseError is an HTTP response with an error status or a non-JSON body.
type responseError struct {
	error
	status     int
	retryDelay time.Duration
}

func (r *responseError) Unwrap() error { return r.error }

// hasStatus reports whether err is a responseError with one of statuses.
func hasStatus(err error, statuses ...int) bool {
	responseErr, ok := errors.AsType[*responseError](err)
	return ok && slices.Contains(statuses, responseErr.status)
}

// isEndpointMissing reports whether the requested path does not exist. Some servers
// respond to any unknown path with 200 and an HTML page.
func isEndpointMissing(err error) bool { return hasStatus(err, http.StatusNotFound, http.StatusOK) }

// kindsByStatus has the statuses whose detail from `parsemend serve` is the error that a
// local call would return.
var kindsByStatus = map[int]fault.Kind{
	http.StatusBadRequest: fault.Invalid, http.StatusNotFound: fault.NotFound,
	http.StatusConflict: fault.Conflict, http.StatusRequestEntityTooLarge: fault.TooLarge,
}

// newResponseError converts a failed response to an error. A non-JSON body, such as a
// proxy's HTML page, is never quoted.
func (t *Tracker) newResponseError(response *http.Response, body gjson.Result) error {
	host := response.Request.URL.Host
	status := response.StatusCode
	statusText := strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
	detail := strings.ReplaceAll(cmp.Or(body.Get("detail").Str, body.Get("detail.message").Str, body.Str), t.token, redact.Mask)
	if detail != "" {
		statusText += ", " + strconv.Quote(text.Clip(detail, 200))
	}
	responseErr := &responseError{status: status}
	switch {
	case t.isParsemend && detail != "" && kindsByStatus[status] != "":
		responseErr.error = kindsByStatus[status].Errorf("%s", bundle.EscapeControlCharacters(text.Clip(detail, 1000)))
	case status == http.StatusUnauthorized:
		responseErr.error = fault.Denied.Errorf("%s refused the token (%s). It may have expired or been revoked: log in again with `parsemend login`.", host, statusText)
	case status == http.StatusForbidden:
		responseErr.error = fault.Denied.Errorf("%s does not let this token do that (%s). Log in again with `parsemend login` and a personal token "+
			"that has the scopes org:read, event:read and event:write.", host, statusText)
	case status == http.StatusNotFound:
		responseErr.error = fault.NotFound.Errorf("%s has nothing at %s (%s). Check the URL and the organization given to `parsemend login`.",
			host, response.Request.URL.Path, statusText)
	case status == http.StatusTooManyRequests:
		responseErr.retryDelay = parseRetryDelay(response.Header)
		responseErr.error = fault.Unavailable.Errorf("%s is limiting the rate of requests (%s). Try again in %v.", host, statusText, max(responseErr.retryDelay, time.Second))
	case status < http.StatusMultipleChoices:
		responseErr.error = fault.Unavailable.Errorf("%s responded with something other than JSON. Check that %s is the tracker's address, with no sign-in page before it.", host, t.loginURL)
	case status < http.StatusBadRequest:
		location, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		responseErr.error = fault.Unavailable.Errorf("%s redirects to %q, where the token is not sent. If the tracker has moved, run `parsemend login` with its new URL.",
			host, text.Clip(location, 200))
	case status < http.StatusInternalServerError:
		responseErr.error = fault.Invalid.Errorf("%s refused the request (%s).", host, statusText)
	default:
		responseErr.error = fault.Unavailable.Errorf("%s failed (%s). Try again later.", host, statusText)
	}
	return responseErr
}

// parseRetryDelay returns the delay that a 429 response requests. Sentry sends the end
// of its rate-limit window, which is compared with the Date header to avoid clock
// skew.
func parseRetryDelay(h http.Header) time.Duration {
	if seconds, err := strconv.ParseInt(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseFloat(h.Get("X-Sentry-Rate-Limit-Reset"), 64)
	now, dateErr := http.ParseTime(h.Get("Date"))
	if err != nil || dateErr != nil {
		return 0
	}
	return time.Unix(int64(reset), 0).Sub(now)
}
