package sentry

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// projectsPerRequest keeps a request's URL short.
const projectsPerRequest = 50

// ListIssues implements trackerport.IssueReader.
func (t *Tracker) ListIssues(ctx context.Context, filter issue.Filter) ([]issue.Issue, error) {
	ids := []string{"-1"}
	var err error
	if !t.isParsemend || filter.Project != "" {
		if ids, err = t.listProjectIDs(ctx, filter.Project); err != nil {
			return nil, err
		}
	}
	query := buildSentryQuery(filter)
	found, err := t.fetchIssues(ctx, filter, ids, query)
	eventID, isID := event.ParseID(filter.Text)
	switch {
	case t.isParsemend:
		return found, err
	case hasStatus(err, http.StatusUnprocessableEntity): // GlitchTip rejects Sentry's sort names.
		if query, err = t.buildGlitchTipQuery(filter); err == nil {
			found, err = t.fetchIssues(ctx, filter, ids, query)
		}
	case err == nil && isID && len(found) == 0: // It is not a trace's ID.
		withoutID := filter
		withoutID.Text = ""
		query.Set("query", withoutID.FormatSearch()+" "+eventID)
		found, err = t.fetchIssues(ctx, filter, ids, query)
	}
	if err == nil {
		err = t.checkFilterWasApplied(ctx, filter, found)
	}
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Environment = filter.Environment
	}
	t.redactIssues(ctx, found)
	return found, nil
}

// findSentryOnlyFilter returns the name of an argument of filter that GlitchTip is not
// known to apply, or "".
func findSentryOnlyFilter(filter issue.Filter) string {
	switch _, isID := event.ParseID(filter.Text); {
	case filter.Environment != "":
		return "environment"
	case filter.Release != "":
		return "release"
	case filter.SinceDeploy:
		return "since deploy"
	case filter.Sort == issue.SortByUsers:
		return "sort users"
	case isID:
		return "a query for an event or trace id"
	}
	return ""
}

func (t *Tracker) newUnsupportedFilterError(name string) error {
	return fault.Invalid.Errorf("%s cannot apply %s. List the issues without it.", t.loginURL.Host, name)
}

// buildSentryQuery always sets query, because Sentry's default query excludes issues. It
// omits sort if every server understands the request without it.
func buildSentryQuery(filter issue.Filter) url.Values {
	query := url.Values{"query": {filter.FormatSearch()}}
	if filter.Environment != "" {
		query.Set("environment", filter.Environment)
	}
	if filter.Sort != issue.SortByRecency || !filter.Since.IsZero() || findSentryOnlyFilter(filter) != "" {
		query.Set("sort", filter.Sort.FormatForSentry())
	}
	return query
}

func (t *Tracker) buildGlitchTipQuery(filter issue.Filter) (url.Values, error) {
	if name := findSentryOnlyFilter(filter); name != "" {
		return nil, t.newUnsupportedFilterError(name)
	}
	sortNames := map[issue.Sort]string{issue.SortByRecency: "-last_seen", issue.SortByFirstSeen: "-first_seen", issue.SortByFrequency: "-count"}
	query := url.Values{"query": {issue.Filter{Status: filter.Status, Text: filter.Text}.FormatSearch()}, "sort": {sortNames[filter.Sort]}}
	if !filter.Since.IsZero() {
		query.Set("start", filter.Since.UTC().Format(time.RFC3339Nano))
	}
	return query, nil
}

// checkFilterWasApplied detects a server that ignores the parameters it does not know.
func (t *Tracker) checkFilterWasApplied(ctx context.Context, filter issue.Filter, found []issue.Issue) error {
	since := filter.Since.Truncate(time.Second)
	if slices.ContainsFunc(found, func(i issue.Issue) bool { return i.FirstSeen.Before(since) }) {
		return t.newUnsupportedFilterError("since")
	}
	name := findSentryOnlyFilter(filter)
	if name == "" || len(found) == 0 {
		return nil
	}
	// A row does not show these filters, but only Sentry can look up a short ID.
	_, err := t.getJSON(ctx, "shortids/"+url.PathEscape(found[0].ShortID)+"/", nil)
	if isEndpointMissing(err) {
		return t.newUnsupportedFilterError(name)
	}
	return err
}

// fetchIssues returns the first filter.Limit results of query in projects.
func (t *Tracker) fetchIssues(ctx context.Context, filter issue.Filter, projects []string, query url.Values) ([]issue.Issue, error) {
	found, err := t.fetchIssuesInChunks(ctx, filter, projects, query, projectsPerRequest)
	if len(projects) > 1 && hasStatus(err, http.StatusBadRequest) {
		// Some plans search only one project at a time.
		return t.fetchIssuesInChunks(ctx, filter, projects, query, 1)
	}
	return found, err
}

func (t *Tracker) fetchIssuesInChunks(ctx context.Context, filter issue.Filter, projects []string, query url.Values, chunkSize int) ([]issue.Issue, error) {
	var found []issue.Issue
	for projectChunk := range slices.Chunk(projects, chunkSize) {
		var results []issue.Issue
		err := t.searchIssues(ctx, projectChunk, query, filter.Limit, func(i issue.Issue) bool {
			// An issue that recurs during pagination may appear on two pages.
			if !slices.ContainsFunc(results, func(seen issue.Issue) bool { return seen.ID == i.ID }) {
				results = append(results, i)
			}
			return len(results) < filter.Limit
		})
		if err != nil {
			return nil, err
		}
		// Counts can change during a search, so only this order can be checked exactly.
		if filter.Sort == issue.SortByFirstSeen && !slices.IsSortedFunc(results, filter.Sort.Compare) {
			return nil, t.newUnsupportedFilterError("sort new")
		}
		if filter.Sort == issue.SortByFrequency && !slices.IsSortedFunc(results, filter.Sort.Compare) && slices.IsSortedFunc(results, issue.SortByRecency.Compare) {
			return nil, t.newUnsupportedFilterError("sort frequency")
		}
		found = append(found, results...)
	}
	slices.SortStableFunc(found, filter.Sort.Compare)
	return found[:min(filter.Limit, len(found))], nil
}

func (t *Tracker) searchIssues(ctx context.Context, projects []string, query url.Values, perPage int, visit func(issue.Issue) bool) error {
	query = query.Clone()
	query["project"] = projects
	query.Set("limit", strconv.Itoa(min(perPage, pageSize)))
	return t.visitPages(ctx, "issues/", query, func(node gjson.Result) bool { return visit(t.parseIssue(node)) })
}
