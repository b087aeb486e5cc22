package fakes

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// BareTriage finds a Tracker's issues and bundles their events without any
// source. It has none of trackerport.Triage's other methods.
type BareTriage struct {
	trackerport.Triage
	Tracker *Tracker
}

// NewBareTriage returns a BareTriage whose only issue, shop-1, has this title.
func NewBareTriage(title string) BareTriage {
	tracker := &Tracker{}
	project, _ := tracker.AddProject(context.Background(), "shop")
	_ = tracker.StoreBatch(context.Background(), project, grouping.GroupBatch(event.Batch{Events: []event.Event{{ID: "1", Message: title}}}))
	return BareTriage{Tracker: tracker}
}

// FindIssue implements trackerport.Triage.
func (b BareTriage) FindIssue(ctx context.Context, ref string) (issue.Issue, error) {
	return b.Tracker.GetIssue(ctx, ref)
}

// BuildBundle implements trackerport.Triage.
func (b BareTriage) BuildBundle(ctx context.Context, _ []string, target issue.Issue) (bundle.Bundle, error) {
	events, err := b.Tracker.ListEvents(ctx, target, 1)
	joined, _ := bundle.NewDraft(bundle.Evidence{Issue: target, Events: events}).JoinSource(bundle.LocalSource{})
	return joined, err
}
