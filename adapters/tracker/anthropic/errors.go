package anthropic

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/cenkalti/backoff/v5"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
)

const (
	maxAttempts = 3
	// maxRetryAfter is the longest Retry-After delay that is retried.
	maxRetryAfter = 30 * time.Second
)

var errIncompleteStream = errors.New("the stream ended before message_stop")

// classifyRetry wraps err for backoff.Retry: as permanent, or with the server's
// Retry-After delay. Other errors get the default backoff.
func classifyRetry(err error) error {
	apiErr, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return err
	}
	delay, hasRetryAfter := parseRetryAfter(apiErr)
	switch {
	case apiErr.StatusCode != http.StatusTooManyRequests && !isServerFailure(apiErr), delay > maxRetryAfter:
		return backoff.Permanent(err)
	case hasRetryAfter:
		return errors.Join(err, &backoff.RetryAfterError{Duration: delay})
	}
	return err
}

// isServerFailure reports a 5xx status, or an error event in a stream that began
// with status 200.
func isServerFailure(apiErr *sdk.Error) bool {
	return apiErr.StatusCode >= http.StatusInternalServerError || apiErr.StatusCode == http.StatusOK
}

func parseRetryAfter(apiErr *sdk.Error) (time.Duration, bool) {
	if apiErr.Response == nil {
		return 0, false
	}
	seconds, err := strconv.ParseUint(apiErr.Response.Header.Get("Retry-After"), 10, 32)
	return time.Duration(seconds) * time.Second, err == nil
}

func translateError(err error, model string) error {
	apiErr, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return fault.Unavailable.Errorf("No complete reply came from the model's API in %d attempts: %w. Check the network and ANTHROPIC_BASE_URL, and try again.", maxAttempts, err)
	}
	status := apiErr.StatusCode
	detail := bundle.EscapeControlCharacters(text.Clip(cmp.Or(apiErr.Message, http.StatusText(status), "no reason given"), 300))
	if status != http.StatusOK {
		detail = strconv.Itoa(status) + " " + detail
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Denied.Errorf("The model's API refused the key (%s). Put a valid one in ANTHROPIC_API_KEY, or unset that and run `parsemend key set`.", detail)
	case status == http.StatusNotFound:
		return fault.NotFound.Errorf("The model's API does not know the model %q (%s). Name haiku, sonnet, opus or a model's full id, and check ANTHROPIC_BASE_URL.", model, detail)
	case status == http.StatusTooManyRequests:
		delay, _ := parseRetryAfter(apiErr)
		return fault.Unavailable.Errorf("The key is over its rate limit (%s). Try again in %s.", detail, max(delay, time.Minute))
	case isServerFailure(apiErr):
		return fault.Unavailable.Errorf("The model's API is overloaded or failing (%s). Try again in a few minutes, or with another model.", detail)
	}
	return fault.Invalid.Errorf("The model's API rejected the request (%s). Check the account, the model and ANTHROPIC_BASE_URL.", detail)
}
