package fakes

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// GetEvent implements trackerport.EvidenceReader.
func (t *Tracker) GetEvent(_ context.Context, target issue.Issue, selector event.Selector) (event.Event, error) {
	defer t.acquireLock()()
	stored, _ := t.findIssue(target.ID)
	for _, e := range stored.events {
		if selector.MatchesEvent(e) {
			return e, nil
		}
	}
	return event.Event{}, selector.NewNotFoundError(target.ShortID)
}

// ListIssueFixRuns implements trackerport.EvidenceReader.
func (t *Tracker) ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error) {
	return t.ListFixRuns(ctx, target.ShortID, limit)
}

// MaskTraceSecrets implements trackerport.EventWriter.
func (t *Tracker) MaskTraceSecrets(_ context.Context, id string, secrets redact.Secrets) error {
	defer t.acquireLock()()
	for i, span := range t.spans {
		if span.TraceID == id {
			t.spans[i] = secrets.MaskSpan(span)
		}
	}
	for i, log := range t.logs {
		if log.TraceID == id {
			t.logs[i] = secrets.MaskLog(log)
		}
	}
	return nil
}

func (t *Tracker) findIssueByEventID(id string) (issue.Issue, error) {
	for _, stored := range t.issues {
		if slices.ContainsFunc(stored.events, func(e event.Event) bool { return e.ID == id }) {
			found := stored.Issue
			found.EventID = id
			return found, nil
		}
	}
	return issue.Issue{}, issue.NewIssueNotFoundError(id)
}
