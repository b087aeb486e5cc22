package fakes

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Tracker is a trackerport.EmbeddedTracker in memory. The zero value is empty; fill
// it with AddProject and StoreBatch.
type Tracker struct {
	// LacksOptionalAPIs makes traces, logs and mappings unavailable, as some servers do.
	LacksOptionalAPIs bool

	mu       sync.Mutex
	projects []issue.Project
	issues   []*storedIssue
	spans    []event.Span
	logs     []event.Log
	seen     map[string]bool
	mappings map[string][]issue.Mapping
	runs     []issue.FixRun
	token    string
	webhooks []storedWebhook
	// releasesByProject are in order of arrival.
	releasesByProject map[string][]seenRelease
	artifacts

	lastProjectID, keyCount, lastIssueID, lastWebhookID, lastAlertID int
}

type storedIssue struct {
	issue.Issue
	key        string
	events     []event.Event // newest first
	resolution issue.Resolution
	// hasFix is true if a run with a diff was published since the last regression.
	hasFix bool
}

var errUnsupportedAPI = fault.Unavailable.Errorf("This server does not offer that.")

// AddProject implements trackerport.TrackerAdmin.
func (t *Tracker) AddProject(_ context.Context, name string) (issue.Project, error) {
	defer t.acquireLock()()
	slug, err := issue.ParseSlug(name)
	if err != nil {
		return issue.Project{}, err
	}
	if t.checkProject(slug) == nil {
		return issue.Project{}, fault.Conflict.Errorf("The project %q exists already.", slug)
	}
	t.lastProjectID++
	p := issue.Project{ID: strconv.Itoa(t.lastProjectID), Slug: slug, Key: t.generateKey()}
	t.projects = append(t.projects, p)
	return p, nil
}

func (t *Tracker) generateKey() string {
	t.keyCount++
	return fmt.Sprintf("%032x", t.keyCount)
}

// RenewKey implements trackerport.TrackerAdmin.
func (t *Tracker) RenewKey(_ context.Context, project string) (issue.Project, error) {
	defer t.acquireLock()()
	for i, p := range t.projects {
		if strings.EqualFold(p.Slug, project) {
			t.projects[i].Key = t.generateKey()
			return t.projects[i], nil
		}
	}
	return issue.Project{}, issue.NewProjectNotFoundError(project)
}

// RemoveProject implements trackerport.TrackerAdmin.
func (t *Tracker) RemoveProject(_ context.Context, project string) error {
	defer t.acquireLock()()
	slug := strings.ToLower(project)
	err := t.checkProject(project)
	t.projects = slices.DeleteFunc(t.projects, func(p issue.Project) bool { return p.Slug == slug })
	t.issues = slices.DeleteFunc(t.issues, func(stored *storedIssue) bool { return stored.Project == slug })
	t.spans = slices.DeleteFunc(t.spans, func(s event.Span) bool { return s.Project == slug })
	t.logs = slices.DeleteFunc(t.logs, func(l event.Log) bool { return l.Project == slug })
	t.runs = slices.DeleteFunc(t.runs, func(r issue.FixRun) bool {
		_, findErr := t.findIssue(r.Issue)
		return findErr != nil
	})
	delete(t.mappings, slug)
	delete(t.releasesByProject, slug)
	t.webhooks = slices.DeleteFunc(t.webhooks, func(w storedWebhook) bool { return w.Project == slug })
	return err
}

// ListProjects implements trackerport.IssueReader.
func (t *Tracker) ListProjects(context.Context) ([]issue.Project, error) {
	defer t.acquireLock()()
	return slices.SortedFunc(slices.Values(t.projects), func(a, b issue.Project) int { return cmp.Compare(a.Slug, b.Slug) }), nil
}

// GetProject implements trackerport.EventWriter.
func (t *Tracker) GetProject(_ context.Context, id string) (issue.Project, error) {
	defer t.acquireLock()()
	for _, p := range t.projects {
		if p.ID == id {
			return p, nil
		}
	}
	return issue.Project{}, issue.NewProjectNotFoundError(id)
}

// StoreBatch implements trackerport.EventWriter.
func (t *Tracker) StoreBatch(_ context.Context, p issue.Project, batch event.GroupedBatch) error {
	defer t.acquireLock()()
	if !slices.Contains(t.projects, p) {
		return issue.NewProjectNotFoundError(p.Slug)
	}
	for _, grouped := range batch.Events {
		if t.markIfUnseen(p.ID, grouped.Event.ID) {
			stored := t.findOrCreateIssue(p.Slug, grouped.GroupKey)
			stored.addEvent(grouped)
			if len(stored.events) == 1 {
				t.queueAlerts(stored)
			}
			t.detectRegression(stored, grouped.Event)
		}
	}
	for _, s := range batch.Spans {
		s.Project = p.Slug
		if t.markIfUnseen(p.ID, s.TraceID, s.ID) {
			t.spans = append(t.spans, s)
		}
	}
	for i, l := range batch.Logs {
		l.Project = p.Slug
		if t.markIfUnseen(i, l) {
			t.logs = append(t.logs, l)
		}
	}
	return nil
}

func (t *Tracker) findOrCreateIssue(project, key string) *storedIssue {
	n := 1
	for _, stored := range t.issues {
		if stored.Project == project {
			if stored.key == key {
				return stored
			}
			n++
		}
	}
	t.lastIssueID++
	stored := &storedIssue{key: key,
		ID: strconv.Itoa(t.lastIssueID), ShortID: issue.FormatShortID(project, n), Project: project, Status: issue.Unresolved}
	t.issues = append(t.issues, stored)
	return stored
}

func (stored *storedIssue) addEvent(grouped event.GroupedEvent) {
	e := grouped.Event
	if len(stored.events) == 0 || !e.Time.Before(stored.LastSeen) {
		stored.Title = e.Title()
		stored.Culprit = grouped.Culprit
		stored.Level = e.Level
		stored.LastSeen = e.Time
	}
	stored.events = slices.Insert(stored.events, 0, e)
	slices.SortStableFunc(stored.events, func(a, b event.Event) int { return b.Time.Compare(a.Time) })
	stored.Issue = countEvents(stored.Issue, stored.events)
	stored.LastRelease = ""
	for _, e := range stored.events {
		stored.LastRelease = cmp.Or(stored.LastRelease, e.Release)
		stored.FirstRelease = cmp.Or(e.Release, stored.FirstRelease)
	}
}

// GetIssue implements trackerport.IssueReader.
func (t *Tracker) GetIssue(_ context.Context, ref string) (issue.Issue, error) {
	defer t.acquireLock()()
	if id, ok := event.ParseID(ref); ok {
		return t.findIssueByEventID(id)
	}
	stored, err := t.findIssue(ref)
	return stored.Issue, err
}

// ListEvents implements trackerport.EvidenceReader.
func (t *Tracker) ListEvents(_ context.Context, target issue.Issue, limit int) ([]event.Event, error) {
	defer t.acquireLock()()
	return t.copyEvents(target, 0, limit), nil
}

// GetTrace implements trackerport.EvidenceReader.
func (t *Tracker) GetTrace(_ context.Context, id string, referenceTime time.Time) (event.Trace, error) {
	defer t.acquireLock()()
	if t.LacksOptionalAPIs {
		return event.Trace{}, errUnsupportedAPI
	}
	spans := slices.DeleteFunc(slices.Clone(t.spans), func(s event.Span) bool { return s.TraceID != id })
	var errs []event.TraceError
	for _, stored := range t.issues {
		for _, e := range stored.events {
			if e.TraceID == id && id != "" {
				errs = append(errs, e.ToTraceError(stored.Project, stored.ShortID))
			}
		}
	}
	return event.Trace{Spans: spans, Errors: errs}.SelectNearest(referenceTime), nil
}

// ListLogs implements trackerport.EvidenceReader.
func (t *Tracker) ListLogs(_ context.Context, id string, referenceTime time.Time) ([]event.Log, error) {
	defer t.acquireLock()()
	if t.LacksOptionalAPIs {
		return nil, errUnsupportedAPI
	}
	logs := slices.DeleteFunc(slices.Clone(t.logs), func(l event.Log) bool { return l.TraceID != id })
	return event.SelectNearestLogs(logs, referenceTime), nil
}

// ListMappings implements trackerport.EvidenceReader.
func (t *Tracker) ListMappings(_ context.Context, project string) ([]issue.Mapping, error) {
	defer t.acquireLock()()
	if t.LacksOptionalAPIs {
		return nil, errUnsupportedAPI
	}
	return slices.Clone(t.mappings[strings.ToLower(project)]), t.checkProject(project)
}

// SaveMapping implements trackerport.TrackerAdmin.
func (t *Tracker) SaveMapping(ctx context.Context, project string, m issue.Mapping) error {
	_ = t.DeleteMapping(ctx, project, m.StackRoot) // There may be none to replace.
	defer t.acquireLock()()
	if err := t.checkProject(project); err != nil {
		return err
	}
	slug := strings.ToLower(project)
	t.mappings[slug] = append(t.mappings[slug], m)
	slices.SortFunc(t.mappings[slug], func(a, b issue.Mapping) int { return cmp.Compare(a.StackRoot, b.StackRoot) })
	return nil
}

// DeleteMapping implements trackerport.TrackerAdmin.
func (t *Tracker) DeleteMapping(_ context.Context, project, stackRoot string) error {
	defer t.acquireLock()()
	slug := strings.ToLower(project)
	i := slices.IndexFunc(t.mappings[slug], func(m issue.Mapping) bool { return m.StackRoot == stackRoot })
	if i < 0 {
		return fault.NotFound.Errorf("The project %q has no mapping for %q.", project, stackRoot)
	}
	t.mappings[slug] = slices.Delete(t.mappings[slug], i, i+1)
	return nil
}

// PublishFixRun implements trackerport.FixRunPublisher.
func (t *Tracker) PublishFixRun(_ context.Context, to issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	defer t.acquireLock()()
	stored, err := t.findIssue(to.ID)
	if err != nil {
		return issue.PublishResult{}, err
	}
	if !t.markIfUnseen("run", stored.ID, run.ID) {
		return issue.PublishResult{AlreadyPublished: true}, nil
	}
	run.Issue = stored.ShortID
	stored.hasFix = stored.hasFix || len(run.Diffs) > 0
	t.runs = slices.Insert(t.runs, 0, run)
	return issue.PublishResult{}, nil
}

// ListFixRuns implements trackerport.HistoryReader.
func (t *Tracker) ListFixRuns(_ context.Context, shortID string, limit int) (summaries []issue.FixRunSummary, _ error) {
	defer t.acquireLock()()
	for _, r := range t.runs {
		if shortID == "" || strings.EqualFold(r.Issue, shortID) {
			summaries = append(summaries, r.Summarize())
		}
	}
	return takeFirst(summaries, limit), nil
}

// GetFixRun implements trackerport.HistoryReader.
func (t *Tracker) GetFixRun(_ context.Context, shortID, id string) (issue.FixRun, error) {
	defer t.acquireLock()()
	for _, r := range t.runs {
		if r.ID == id && strings.EqualFold(r.Issue, shortID) {
			return r, nil
		}
	}
	return issue.FixRun{}, issue.NewFixRunNotFoundError(shortID, id)
}

// ListPublishedRuns returns the 100 most recent fix runs in history, in full and
// newest first.
func ListPublishedRuns(ctx context.Context, history trackerport.HistoryReader) ([]issue.FixRun, error) {
	summaries, err := history.ListFixRuns(ctx, "", 100)
	runs := make([]issue.FixRun, len(summaries))
	for i := 0; err == nil && i < len(summaries); i++ {
		runs[i], err = history.GetFixRun(ctx, summaries[i].Issue, summaries[i].ID)
	}
	return runs, err
}

// CountEventsByHour implements trackerport.HistoryReader.
func (t *Tracker) CountEventsByHour(_ context.Context, target issue.Issue, until time.Time, hourCount int) ([]int, error) {
	defer t.acquireLock()()
	stored, _ := t.findIssue(target.ID)
	counts := make([]int, hourCount)
	for _, e := range stored.events {
		if age := int(until.Truncate(time.Hour).Sub(e.Time.Truncate(time.Hour)).Hours()); age >= 0 && age < hourCount && isInEnvironment(e, target.Environment) {
			counts[hourCount-1-age]++
		}
	}
	return counts, nil
}

// GetPanelToken implements trackerport.EmbeddedTracker.
func (t *Tracker) GetPanelToken(context.Context) (string, error) {
	defer t.acquireLock()()
	return t.token, nil
}

// RevokePanelToken implements trackerport.EmbeddedTracker.
func (t *Tracker) RevokePanelToken(context.Context) error {
	defer t.acquireLock()()
	t.token = rand.Text()
	return nil
}

func (t *Tracker) acquireLock() (unlock func()) {
	t.mu.Lock()
	if t.seen == nil {
		t.seen = map[string]bool{}
		t.apiTokens = map[string]secret.APIToken{}
		t.releases = map[string]issue.Release{}
		t.releasesByProject = map[string][]seenRelease{}
		t.mappings = map[string][]issue.Mapping{}
		t.token = rand.Text()
	}
	return t.mu.Unlock
}

// findIssue returns an empty issue along with its error.
func (t *Tracker) findIssue(ref string) (*storedIssue, error) {
	for _, stored := range t.issues {
		if stored.ID == ref || strings.EqualFold(stored.ShortID, strings.TrimSpace(ref)) {
			return stored, nil
		}
	}
	return &storedIssue{}, issue.NewIssueNotFoundError(ref)
}

func (t *Tracker) checkProject(slug string) error {
	if slices.ContainsFunc(t.projects, func(p issue.Project) bool { return strings.EqualFold(p.Slug, slug) }) {
		return nil
	}
	return issue.NewProjectNotFoundError(slug)
}

func (t *Tracker) markIfUnseen(identity ...any) bool {
	key := fmt.Sprintln(identity...)
	seen := t.seen[key]
	t.seen[key] = true
	return !seen
}

func takeFirst[T any](list []T, n int) []T { return list[:min(n, len(list))] }
