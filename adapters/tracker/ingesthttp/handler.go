// Package ingesthttp implements the HTTP endpoints that Sentry SDKs post to.
package ingesthttp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/envelope"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Prefix starts the path of every request that the handler serves.
const Prefix = "/api/"

const (
	// maxActiveRequests is the number of request slots; further requests queue.
	maxActiveRequests = 256
	// slotHoldTimeout is how long a request keeps its slot while its body is uploading.
	slotHoldTimeout = 100 * time.Millisecond
	// requestTimeout bounds the queueing and upload time together.
	requestTimeout = 30 * time.Second
)

type handler struct {
	ingester        trackerport.Ingester
	log             zerolog.Logger
	requestSlots    *semaphore.Weighted
	smallBodyMemory *semaphore.Weighted
	spoolBudget     *semaphore.Weighted
	// Slot pools for compressed or large bodies, by their size as received.
	smallBodySlots, largeBodySlots *semaphore.Weighted
}

// New returns the handler for POST /api/{project}/envelope/ and /store/.
func New(ingester trackerport.Ingester, log zerolog.Logger) http.Handler {
	return &handler{
		ingester: ingester,
		// Sampling bounds the log volume that invalid requests can cause.
		log:             log.Sample(&zerolog.BurstSampler{Burst: 10, Period: 10 * time.Second}),
		requestSlots:    semaphore.NewWeighted(maxActiveRequests),
		smallBodyMemory: semaphore.NewWeighted(smallBodyMemoryBytes),
		spoolBudget:     semaphore.NewWeighted(maxSpoolBytes),
		smallBodySlots:  semaphore.NewWeighted(slotsPerPool),
		largeBodySlots:  semaphore.NewWeighted(slotsPerPool),
	}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any origin may post: a DSN is public, and cookies are ignored.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Expose-Headers", "x-sentry-error, x-sentry-rate-limits, retry-after")
	project, endpoint, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, Prefix), "/"), "/")
	switch {
	case endpoint != "envelope" && endpoint != "store":
		writeError(w, http.StatusNotFound, "Envelopes go to /api/PROJECT/envelope/.")
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Methods", http.MethodPost)
		w.Header().Set("Access-Control-Allow-Headers", "content-type, content-encoding, x-sentry-auth, x-requested-with, sentry-trace, baggage")
		w.Header().Set("Access-Control-Max-Age", "3600")
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST, OPTIONS")
		writeError(w, http.StatusMethodNotAllowed, "Send envelopes with POST.")
	default:
		id, err := h.ingestRequest(w, r, envelope.Submission{ProjectID: project, IsBareEvent: endpoint == "store"})
		if err != nil {
			h.handleError(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, responseBody{ID: id})
	}
}

func (h *handler) ingestRequest(w http.ResponseWriter, r *http.Request, submission envelope.Submission) (string, error) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	// A connection that does not support deadlines is still served.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestTimeout))

	var err error
	if submission.Keys, err = extractKeys(r); err != nil {
		return "", err
	}
	if err := h.requestSlots.Acquire(ctx, 1); err != nil {
		return "", errBusy
	}
	releaseSlot := sync.OnceFunc(func() { h.requestSlots.Release(1) })
	defer releaseSlot()
	// A slow upload releases its slot and continues, so that it blocks no other request.
	slotTimer := time.AfterFunc(slotHoldTimeout, releaseSlot)
	defer slotTimer.Stop()
	body, release, err := h.openBody(ctx, r, func() { slotTimer.Stop() })
	if err != nil {
		return "", err
	}
	defer release()
	submission.Body = body
	return h.ingester.IngestSubmission(ctx, submission)
}

// extractKeys returns the DSN keys in the query and the headers.
func extractKeys(r *http.Request) ([]string, error) {
	found := r.URL.Query()["sentry_key"]
	for _, name := range []string{"X-Sentry-Auth", "Authorization"} {
		value := r.Header.Get(name)
		_, rest, ok := strings.Cut(value, "sentry_key=")
		if ok {
			key, _, _ := strings.Cut(rest, ",")
			found = append(found, strings.Trim(key, `" `))
		} else if value != "" && name == "X-Sentry-Auth" {
			return nil, envelope.ErrAuth
		}
	}
	return found, nil
}

func (h *handler) handleError(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusServiceUnavailable
	detail := err.Error()
	switch {
	case errors.Is(err, envelope.ErrAuth):
		status = http.StatusUnauthorized
	case errors.Is(err, envelope.ErrRateLimited):
		// Without these headers an SDK drops all events for 60 seconds.
		w.Header().Set("Retry-After", "1")
		w.Header().Set("X-Sentry-Rate-Limits", "1::project")
		status = http.StatusTooManyRequests
	case errors.Is(err, fault.Denied):
		status = http.StatusForbidden
	case errors.Is(err, fault.TooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, fault.Invalid):
		status = http.StatusBadRequest
	default:
		// The cause may contain local paths, so it is only logged.
		detail = "The server cannot store events now. Its log says why."
	}
	h.log.Warn().Int("status", status).Str("from", r.RemoteAddr).Msgf("Refused an envelope: %v", err)
	writeError(w, status, detail)
}

type responseBody struct {
	ID     string `json:"id,omitempty"`
	Detail string `json:"detail,omitempty"`
}

func writeError(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("X-Sentry-Error", detail)
	writeJSON(w, status, responseBody{Detail: detail})
}

func writeJSON(w http.ResponseWriter, status int, body responseBody) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A write error means that the client disconnected.
}
