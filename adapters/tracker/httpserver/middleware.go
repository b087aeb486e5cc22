package httpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// RequireBearerToken passes a request to next only if its Authorization header has a
// valid API token. It responds to any other with 401.
func RequireBearerToken(tokens trackerport.TokenAuthenticator, log zerolog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		err := tokens.AuthenticateToken(r.Context(), strings.TrimSpace(token))
		if err == nil {
			next.ServeHTTP(w, r)
			return
		}
		status := http.StatusUnauthorized
		detail := err.Error()
		if errors.Is(err, fault.Denied) {
			w.Header().Set("WWW-Authenticate", "Bearer")
		} else {
			log.Error().Err(err).Msg("Cannot check a token")
			status = http.StatusServiceUnavailable
			detail = "The server cannot check tokens now. Its log says why."
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]string{"detail": detail}) // A write error means that the client disconnected.
	})
}

// StripAPIPrefix removes what precedes /api/NUMBER/ in a request's path. A reverse proxy
// may forward the path prefix of a DSN or server URL.
func StripAPIPrefix(next http.Handler) http.Handler {
	pattern := regexp.MustCompile(`/api/\d+/[a-z]`)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		match := pattern.FindStringIndex(r.URL.Path)
		if match == nil {
			next.ServeHTTP(w, r)
			return
		}
		http.StripPrefix(r.URL.Path[:match[0]], next).ServeHTTP(w, r)
	})
}

// NewHealthHandler responds with 200 if checkHealth succeeds, and otherwise with 503.
func NewHealthHandler(checkHealth func(context.Context) error, log zerolog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := checkHealth(r.Context()); err != nil {
			log.Error().Err(err).Msg("The health check failed")
			http.Error(w, "The database is unavailable. The server's log says why.", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n") // A write error means that the client disconnected.
	})
}
