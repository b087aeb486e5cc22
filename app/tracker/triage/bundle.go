package triage

import (
	"context"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxRelatedIssues is the number of connected issues whose events are fetched to find
// their root cause.
const maxRelatedIssues = 3

// BuildBundle implements trackerport.Triage.
func (s Service) BuildBundle(ctx context.Context, roots []string, target issue.Issue) (bundle.Bundle, error) {
	events, err := s.fetchEvents(ctx, target)
	if err != nil {
		return bundle.Bundle{}, err
	}
	evidence := bundle.Evidence{Issue: target, Events: events, Unavailable: map[bundle.Section]string{}}
	if len(events) == 0 {
		b, _ := bundle.NewDraft(evidence).JoinSource(bundle.LocalSource{})
		return b, nil
	}
	var (
		primary                                  = events[0]
		loader                                   *sourceLoader
		sourceErr, traceErr, logsErr, mappingErr error
		group                                    sync.WaitGroup
	)
	group.Go(func() { loader, sourceErr = s.openEventSource(ctx, roots, primary) })
	group.Go(func() { evidence.Mappings, mappingErr = s.Tracker.ListMappings(ctx, target.Project) })
	// Fix runs are optional, so a tracker that cannot list them has none.
	group.Go(func() { evidence.FixRuns, _ = s.Tracker.ListIssueFixRuns(ctx, target, bundle.MaxFixRunCount) })
	if primary.TraceID != "" {
		group.Go(func() { evidence.Logs, logsErr = s.Tracker.ListLogs(ctx, primary.TraceID, primary.Time) })
		evidence.Trace, traceErr = s.Tracker.GetTrace(ctx, primary.TraceID, primary.Time)
		evidence.Related = s.fetchRelatedEvents(ctx, bundle.FindConnectedIssues(target, evidence.Trace, nil))
	}
	group.Wait()
	sectionErrors := map[bundle.Section]error{
		bundle.SectionSource:    sourceErr,
		bundle.SectionMappings:  mappingErr,
		bundle.SectionLogs:      logsErr,
		bundle.SectionTrace:     traceErr,
		bundle.SectionConnected: traceErr,
	}
	for section, err := range sectionErrors {
		if err != nil {
			evidence.Unavailable[section] = err.Error()
		}
	}
	if len(evidence.Trace.Errors) > 0 {
		delete(evidence.Unavailable, bundle.SectionConnected) // a server without span data may still return the errors
	}
	if sourceErr != nil {
		b, _ := bundle.NewDraft(evidence).JoinSource(bundle.LocalSource{})
		return b, ctx.Err()
	}
	evidence.Events = loader.maps.translateEvents(evidence.Events)
	evidence.Related = loader.maps.translateEvents(evidence.Related)
	return loadSource(ctx, loader, bundle.NewDraft(evidence).JoinSource)
}

// fetchEvents returns the primary event of target, and then its newest other events. The
// primary is the one by which target was looked up, else the newest from production, else
// the newest.
func (s Service) fetchEvents(ctx context.Context, target issue.Issue) ([]event.Event, error) {
	events, err := s.Tracker.ListEvents(ctx, target, bundle.SampleEventCount)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	selector := event.Selector{ID: target.EventID}
	primary := events[0]
	if index := slices.IndexFunc(events, selector.MatchesEvent); index >= 0 {
		primary = events[index]
	} else if selector.ID != "" || primary.Environment != "" {
		selected, err := s.Tracker.GetEvent(ctx, target, selector)
		if err == nil {
			primary = selected
		} else if selector.ID != "" {
			return nil, err
		}
	}
	others := slices.DeleteFunc(events, func(e event.Event) bool { return e.ID == primary.ID })
	return slices.Insert(others, 0, primary), nil
}

// fetchRelatedEvents returns the event on the trace of each of the first maxRelatedIssues
// of connected. An issue that fails to load is skipped, and is then listed without its
// cause.
func (s Service) fetchRelatedEvents(ctx context.Context, connected []bundle.ConnectedIssue) []event.Event {
	var related []event.Event
	for _, connectedIssue := range connected[:min(len(connected), maxRelatedIssues)] {
		other, err := s.Tracker.GetIssue(ctx, connectedIssue.Issue)
		if err != nil {
			continue
		}
		if e, err := s.Tracker.GetEvent(ctx, other, event.Selector{ID: connectedIssue.EventID}); err == nil {
			related = append(related, e)
		}
	}
	return related
}
