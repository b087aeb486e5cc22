// Package ingest is the use case that accepts an SDK's envelope: authenticate the
// sender, parse, apply source maps, redact, group and store.
package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/envelope"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// maxClockSkew is how far in the future an event's time may be. A later time would
// keep its issue at the top of every list.
const maxClockSkew = time.Minute

// An unknown project and a wrong key return the same error, which prevents enumeration
// of project IDs.
var errInvalidDSN = fault.Denied.Errorf("No project has this id and key. `parsemend projects` lists the DSNs.")

// Service is a trackerport.Ingester.
type Service struct {
	writer          trackerport.EventWriter
	translator      trackerport.EventTranslator
	traces          traceSecrets
	now             commonport.Clock
	maxPerSecond    int
	lastClockOffset atomic.Int64 // a time.Duration

	mu            sync.Mutex
	projectsByDSN map[dsn]authorizedProject
}

// dsn is the project ID and key of a request.
type dsn struct{ projectID, key string }

type authorizedProject struct {
	project issue.Project
	limiter *rate.Limiter
}

// New returns a Service that accepts maxPerSecond envelopes per second from each
// project. 0 disables the limit.
func New(writer trackerport.EventWriter, translator trackerport.EventTranslator, now commonport.Clock, maxPerSecond int) *Service {
	return &Service{writer: writer, translator: translator, now: now, maxPerSecond: maxPerSecond, projectsByDSN: map[dsn]authorizedProject{}}
}

// IngestSubmission implements trackerport.Ingester.
func (s *Service) IngestSubmission(ctx context.Context, submission envelope.Submission) (string, error) {
	header, readBatch, err := openSubmission(submission)
	if err != nil {
		return "", err
	}
	project, err := s.authorizeRequest(ctx, submission.ProjectID, append([]string{header.Key}, submission.Keys...))
	if err != nil {
		return "", err
	}
	batch, err := readBatch()
	if err != nil {
		return "", err
	}
	if offset := header.EstimateClockOffset(batch, s.now(), time.Duration(s.lastClockOffset.Load())); offset != 0 {
		s.lastClockOffset.Store(int64(offset))
		batch.ShiftTimes(offset)
	}
	fillMissingFields(batch, s.now().UTC())
	id := header.EventID
	if len(batch.Events) > 0 {
		id = batch.Events[0].ID
	}
	for i, e := range batch.Events {
		if batch.Events[i], err = s.translator.TranslateEvent(ctx, project, e); err != nil {
			return "", err
		}
	}
	if err = s.redactAndStore(ctx, project, batch); errors.Is(err, fault.NotFound) {
		s.evictProject(project)
		return "", errInvalidDSN
	}
	return id, err
}

// openSubmission reads only the envelope header, which authentication needs, and
// returns a function that reads the remainder.
func openSubmission(submission envelope.Submission) (envelope.Header, func() (event.Batch, error), error) {
	if submission.IsBareEvent {
		return envelope.Header{}, func() (event.Batch, error) { return envelope.ReadEvent(submission.Body) }, nil
	}
	r, err := envelope.NewReader(submission.Body)
	if err != nil {
		return envelope.Header{}, nil, err
	}
	return r.Header, r.ReadBatch, nil
}

func (s *Service) authorizeRequest(ctx context.Context, projectID string, keys []string) (issue.Project, error) {
	keys = slices.CompactFunc(slices.DeleteFunc(keys, func(k string) bool { return k == "" }), strings.EqualFold)
	if len(keys) != 1 {
		return issue.Project{}, envelope.ErrAuth
	}
	authorized, err := s.getAuthorizedProject(ctx, dsn{projectID, strings.ToLower(keys[0])})
	if err == nil && s.maxPerSecond > 0 && !authorized.limiter.AllowN(s.now(), 1) {
		err = envelope.ErrRateLimited
	}
	return authorized.project, err
}

// getAuthorizedProject returns the cached project of requestDSN, loading it on first use. A
// revoked DSN is evicted when StoreBatch returns fault.NotFound.
func (s *Service) getAuthorizedProject(ctx context.Context, requestDSN dsn) (authorizedProject, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cached, ok := s.projectsByDSN[requestDSN]; ok {
		return cached, nil
	}
	project, err := s.writer.GetProject(ctx, requestDSN.projectID)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return authorizedProject{}, err
	}
	if err != nil || subtle.ConstantTimeCompare([]byte(requestDSN.key), []byte(project.Key)) != 1 {
		return authorizedProject{}, errInvalidDSN
	}
	s.projectsByDSN[requestDSN] = authorizedProject{project, rate.NewLimiter(rate.Limit(s.maxPerSecond), s.maxPerSecond)}
	return s.projectsByDSN[requestDSN], nil
}

func (s *Service) evictProject(project issue.Project) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.projectsByDSN, dsn{project.ID, project.Key})
}

// fillMissingFields sets the IDs and times that the sender omitted, and replaces event
// times beyond maxClockSkew with now.
func fillMissingFields(batch event.Batch, now time.Time) {
	for i := range batch.Events {
		e := &batch.Events[i]
		if e.ID == "" {
			var id [16]byte
			rand.Read(id[:])
			e.ID = hex.EncodeToString(id[:])
		}
		if e.Time.IsZero() || e.Time.After(now.Add(maxClockSkew)) {
			e.Time = now
		}
	}
	for i := range batch.Spans {
		span := &batch.Spans[i]
		span.Start = cmp.Or(span.Start, span.End, now)
		if span.End.Before(span.Start) {
			span.End = span.Start
		}
	}
	for i := range batch.Logs {
		batch.Logs[i].Time = cmp.Or(batch.Logs[i].Time, now)
	}
}
