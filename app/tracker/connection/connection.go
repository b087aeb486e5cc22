// Package connection is the use case that selects the active tracker: the remote one
// while the user is logged in, and otherwise the embedded one.
package connection

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// ActiveTracker is a trackerport.Tracker that selects its delegate on every call, so
// that a running MCP server follows login and logout. It opens each tracker on first
// use.
type ActiveTracker struct {
	Secrets      trackerport.SecretStore
	OpenEmbedded func(context.Context) (trackerport.Tracker, error)
	Connect      func(login secret.Secret) (trackerport.Tracker, error)

	mu              sync.Mutex
	trackersByLogin map[secret.Secret]trackerport.Tracker // the embedded tracker has the zero key
}

func (t *ActiveTracker) selectTracker(ctx context.Context) (trackerport.Tracker, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	login, err := t.Secrets.GetSecret(secret.SentryLogin)
	var tracker trackerport.Tracker
	switch {
	case err != nil && !errors.Is(err, fault.NotFound):
		return nil, err
	case t.trackersByLogin[login] != nil:
		return t.trackersByLogin[login], nil
	case err != nil:
		tracker, err = t.OpenEmbedded(ctx)
	default:
		tracker, err = t.Connect(login)
	}
	if err != nil {
		return nil, err
	}
	if t.trackersByLogin == nil {
		t.trackersByLogin = map[secret.Secret]trackerport.Tracker{}
	}
	t.trackersByLogin[login] = tracker
	return tracker, nil
}

// GetAdmin returns the active tracker's TrackerAdmin. It returns fault.Conflict for
// Sentry and GlitchTip, which have none.
func (t *ActiveTracker) GetAdmin(ctx context.Context) (trackerport.TrackerAdmin, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) (trackerport.TrackerAdmin, error) {
		if admin, ok := tracker.(trackerport.TrackerAdmin); ok {
			return admin, nil
		}
		return nil, fault.Conflict.Errorf("You are logged in to %s, so make this change there. To use the embedded tracker, run `parsemend logout`.", t.GetRemoteURL())
	})
}

// GetRemoteURL returns the URL of the remote tracker, "" if the user is not logged in,
// or a description if the login is unreadable.
func (t *ActiveTracker) GetRemoteURL() string {
	login, err := t.Secrets.GetSecret(secret.SentryLogin)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return "a login that cannot be read"
	}
	return login.URL
}

// Close closes every tracker that was opened.
func (t *ActiveTracker) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, tracker := range t.trackersByLogin {
		if closer, ok := tracker.(io.Closer); ok {
			_ = closer.Close() // every write was committed before its call returned
		}
	}
}

func callActiveTracker[T any](ctx context.Context, t *ActiveTracker, call func(trackerport.Tracker) (T, error)) (zero T, _ error) {
	tracker, err := t.selectTracker(ctx)
	if err != nil {
		return zero, err
	}
	return call(tracker)
}

// ListProjects implements trackerport.IssueReader.
func (t *ActiveTracker) ListProjects(ctx context.Context) ([]issue.Project, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]issue.Project, error) { return tracker.ListProjects(ctx) })
}

// ListIssues implements trackerport.IssueReader.
func (t *ActiveTracker) ListIssues(ctx context.Context, filter issue.Filter) ([]issue.Issue, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]issue.Issue, error) { return tracker.ListIssues(ctx, filter) })
}

// GetIssue implements trackerport.IssueReader.
func (t *ActiveTracker) GetIssue(ctx context.Context, ref string) (issue.Issue, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) (issue.Issue, error) { return tracker.GetIssue(ctx, ref) })
}

// ListEvents implements trackerport.EvidenceReader.
func (t *ActiveTracker) ListEvents(ctx context.Context, target issue.Issue, limit int) ([]event.Event, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]event.Event, error) {
		return tracker.ListEvents(ctx, target, limit)
	})
}

// GetTrace implements trackerport.EvidenceReader.
func (t *ActiveTracker) GetTrace(ctx context.Context, id string, referenceTime time.Time) (event.Trace, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) (event.Trace, error) {
		return tracker.GetTrace(ctx, id, referenceTime)
	})
}

// ListLogs implements trackerport.EvidenceReader.
func (t *ActiveTracker) ListLogs(ctx context.Context, id string, referenceTime time.Time) ([]event.Log, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]event.Log, error) {
		return tracker.ListLogs(ctx, id, referenceTime)
	})
}

// ListMappings implements trackerport.EvidenceReader.
func (t *ActiveTracker) ListMappings(ctx context.Context, project string) ([]issue.Mapping, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]issue.Mapping, error) { return tracker.ListMappings(ctx, project) })
}

// PublishFixRun implements trackerport.FixRunPublisher.
func (t *ActiveTracker) PublishFixRun(ctx context.Context, target issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) (issue.PublishResult, error) {
		return tracker.PublishFixRun(ctx, target, run)
	})
}

// GetEvent implements trackerport.EvidenceReader.
func (t *ActiveTracker) GetEvent(ctx context.Context, target issue.Issue, selector event.Selector) (event.Event, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) (event.Event, error) {
		return tracker.GetEvent(ctx, target, selector)
	})
}

// ListIssueFixRuns implements trackerport.EvidenceReader.
func (t *ActiveTracker) ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error) {
	return callActiveTracker(ctx, t, func(tracker trackerport.Tracker) ([]issue.FixRunSummary, error) {
		return tracker.ListIssueFixRuns(ctx, target, limit)
	})
}

// SetStatus implements trackerport.StatusWriter.
func (t *ActiveTracker) SetStatus(ctx context.Context, target issue.Issue, status issue.Status, now time.Time) error {
	tracker, err := t.selectTracker(ctx)
	if err != nil {
		return err
	}
	return tracker.SetStatus(ctx, target, status, now)
}
