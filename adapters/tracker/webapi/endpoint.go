// Package webapi implements part of Sentry's web API: what sentry-cli and Sentry's bundler
// plugins need to upload source maps and announce releases, and what `parsemend login`
// needs. It accepts any organization slug, and leaves authentication to its caller.
package webapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
)

// maxJSONBytes bounds a JSON request, which may list a release's commits.
const maxJSONBytes = 8 << 20

// endpoint returns the value of a JSON response.
type endpoint func(*http.Request) (any, error)

func wrapEndpoint(serve endpoint, log zerolog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		response, err := serve(r)
		if err != nil {
			var detail string
			status, detail = describeError(err)
			response = map[string]string{"detail": detail}
			if r.Method != http.MethodGet || status == http.StatusServiceUnavailable {
				log.Warn().Str("from", r.RemoteAddr).Msgf("Refused a request to the web API: %v", err)
			}
		}
		if page, isPage := response.(listPage); isPage {
			response = page.rows
			query := r.URL.Query()
			query.Set("cursor", page.nextCursor)
			w.Header().Set("Link", fmt.Sprintf(`<?%s>; rel="next"; results="%t"; cursor=%q`, query.Encode(), page.nextCursor != "", page.nextCursor))
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(response) // A write error means that the client disconnected.
	})
}

func describeError(err error) (status int, detail string) {
	switch {
	case errors.Is(err, fault.NotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, fault.Conflict):
		return http.StatusConflict, err.Error()
	case errors.Is(err, fault.TooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, fault.Invalid):
		return http.StatusBadRequest, err.Error()
	}
	// The cause may contain local paths, so it is only logged.
	return http.StatusServiceUnavailable, "The server cannot handle this request now. Its log says why."
}

func decodeRequest(r *http.Request, request any) error {
	return decodeRequestWithLimit(r, request, maxJSONBytes)
}

func decodeRequestWithLimit(r *http.Request, request any, maxBytes int) error {
	err := json.NewDecoder(sizelimit.NewReader(r.Body, "The request", maxBytes)).Decode(request)
	if err != nil && !errors.Is(err, fault.TooLarge) {
		return fault.Invalid.Errorf("The request is not the expected JSON: %w.", err)
	}
	return err
}
