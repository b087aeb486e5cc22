package fakes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type seenRelease struct {
	version   string
	firstSeen time.Time
}

// detectRegression records the release of e, and reopens stored if e is a regression.
func (t *Tracker) detectRegression(stored *storedIssue, e event.Event) {
	releases := t.releasesByProject[stored.Project]
	index := slices.IndexFunc(releases, func(release seenRelease) bool { return release.version == e.Release })
	if index < 0 && e.Release != "" {
		index = len(releases)
		releases = append(releases, seenRelease{e.Release, e.Time})
		t.releasesByProject[stored.Project] = releases
	}
	if stored.Status == issue.Resolved && stored.resolution.IsRegression(e.Time, index+1, len(releases)) {
		stored.Status = issue.Unresolved
		stored.Regressed = true
		stored.hasFix = false
		t.queueAlerts(stored)
	}
}

// SetStatus implements trackerport.StatusWriter.
func (t *Tracker) SetStatus(_ context.Context, target issue.Issue, status issue.Status, now time.Time) error {
	defer t.acquireLock()()
	stored, err := t.findIssue(target.ID)
	if stored.Status != status {
		stored.resolution = issue.Resolution{Time: now}
	}
	if stored.hasFix && stored.resolution.KnownReleaseCount == 0 {
		stored.resolution.KnownReleaseCount = len(t.releasesByProject[stored.Project])
	}
	stored.Status = status
	stored.Regressed = false
	return err
}

// countEvents returns target with the totals of events, which are newest first.
func countEvents(target issue.Issue, events []event.Event) issue.Issue {
	users := map[string]bool{}
	for _, e := range events {
		users[e.User] = true
	}
	delete(users, "")
	target.Count = len(events)
	target.UserCount = len(users)
	target.FirstSeen = events[len(events)-1].Time
	target.LastSeen = events[0].Time
	return target
}

func isInEnvironment(e event.Event, environment string) bool {
	return environment == "" || strings.EqualFold(e.Environment, environment)
}

// ListIssues implements trackerport.IssueReader.
func (t *Tracker) ListIssues(_ context.Context, filter issue.Filter) ([]issue.Issue, error) {
	defer t.acquireLock()()
	if err := t.checkProject(filter.Project); filter.Project != "" && err != nil {
		return nil, err
	}
	var found []issue.Issue
	periodCounts := map[string]int{}
	for _, stored := range slices.Backward(t.issues) {
		events := slices.DeleteFunc(slices.Clone(stored.events), func(e event.Event) bool { return !isInEnvironment(e, filter.Environment) })
		if len(events) == 0 || !stored.matchesFilter(filter) {
			continue
		}
		row := countEvents(stored.Issue, events)
		row.Environment = filter.Environment
		releases := t.releasesByProject[stored.Project]
		if row.FirstSeen.Before(filter.Since) || (filter.SinceDeploy && (releases == nil || row.FirstSeen.Before(releases[len(releases)-1].firstSeen))) {
			continue
		}
		found = append(found, row)
		periodCounts[row.ID] = len(slices.DeleteFunc(events, func(e event.Event) bool { return e.Time.Before(filter.PeriodStart.Truncate(time.Hour)) }))
	}
	compare := filter.Sort.Compare
	if filter.Sort == issue.SortByFrequency {
		compare = func(a, b issue.Issue) int { return cmp.Or(periodCounts[b.ID]-periodCounts[a.ID], b.Count-a.Count) }
	}
	slices.SortStableFunc(found, compare)
	return takeFirst(found, filter.Limit), nil
}

func (stored *storedIssue) matchesFilter(filter issue.Filter) bool {
	searchText := issue.BuildSearchText(stored.events[0], stored.Culprit)
	matchesText := !slices.ContainsFunc(filter.ListWords(), func(word string) bool { return !strings.Contains(searchText, word) })
	if id, isID := event.ParseID(filter.Text); isID {
		matchesText = slices.ContainsFunc(stored.events, func(e event.Event) bool { return e.ID == id || e.TraceID == id })
	}
	return matchesText && strings.EqualFold(cmp.Or(filter.Project, stored.Project), stored.Project) && cmp.Or(filter.Status, stored.Status) == stored.Status &&
		slices.ContainsFunc(stored.events, func(e event.Event) bool { return cmp.Or(filter.Release, e.Release) == e.Release })
}

// ListEventPage implements trackerport.HistoryReader.
func (t *Tracker) ListEventPage(_ context.Context, target issue.Issue, offset, limit int) ([]event.Event, error) {
	defer t.acquireLock()()
	return t.copyEvents(target, offset, limit), nil
}

func (t *Tracker) copyEvents(target issue.Issue, offset, limit int) []event.Event {
	stored, _ := t.findIssue(target.ID)
	events := slices.Clone(takeFirst(stored.events[min(offset, len(stored.events)):], limit))
	for i := range events {
		events[i].User = ""
	}
	return events
}

// ListEnvironments implements trackerport.HistoryReader.
func (t *Tracker) ListEnvironments(_ context.Context, limit int) (names []string, _ error) {
	defer t.acquireLock()()
	for _, stored := range t.issues {
		for _, e := range stored.events {
			if e.Environment != "" && !slices.Contains(names, e.Environment) {
				names = append(names, e.Environment)
			}
		}
	}
	slices.Sort(names)
	return takeFirst(names, limit), nil
}
