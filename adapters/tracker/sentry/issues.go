package sentry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

// ListProjects implements trackerport.IssueReader. It omits projects that the token's
// owner cannot access.
func (t *Tracker) ListProjects(ctx context.Context) ([]issue.Project, error) {
	var projects []issue.Project
	err := t.visitPages(ctx, "projects/", url.Values{}, func(p gjson.Result) bool {
		if p.Get("hasAccess").Type != gjson.False {
			project := issue.Project{ID: p.Get("id").String(), Slug: p.Get("slug").Str}
			t.decodeExtension(p, &project)
			projects = append(projects, project)
		}
		return true
	})
	slices.SortFunc(projects, func(a, b issue.Project) int { return cmp.Compare(a.Slug, b.Slug) })
	return projects, err
}

// listProjectIDs returns the ID of the project slug, or of all projects if slug is "".
// Only explicit IDs work on every server: GlitchTip does not support -1 for all.
func (t *Tracker) listProjectIDs(ctx context.Context, slug string) ([]string, error) {
	projects, err := t.ListProjects(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, p := range projects {
		if slug == "" || strings.EqualFold(p.Slug, strings.TrimSpace(slug)) {
			ids = append(ids, p.ID)
		}
	}
	if ids == nil && slug != "" {
		return nil, issue.NewProjectNotFoundError(slug)
	}
	return ids, nil
}

// redactIssues masks the secrets in titles and culprits. Only the full event shows
// whether a token-like word is a secret, so the latest event is fetched for the first
// few such titles. In the other titles, every token-like word is masked.
func (t *Tracker) redactIssues(ctx context.Context, issues []issue.Issue) {
	const (
		maxEventFetches = 12 // Sentry allows 15 event requests per second.
		maxConcurrency  = 4
	)
	if t.isParsemend { // It redacted each event before storing it.
		return
	}
	var fetches errgroup.Group
	fetches.SetLimit(maxConcurrency)
	fetchCount := 0
	for n := range issues {
		i := &issues[n]
		title := text.Clip(redact.RedactText(i.Title), event.MaxTitleBytes)
		i.Title = redact.RedactTokenLikeWords(title)
		i.Culprit = redact.RedactText(i.Culprit)
		i.FirstRelease = redact.RedactText(i.FirstRelease)
		i.LastRelease = redact.RedactText(i.LastRelease)
		if i.Title == title || fetchCount == maxEventFetches {
			continue
		}
		fetchCount++
		fetches.Go(func() error {
			latest, err := t.fetchEvent(ctx, *i, "latest")
			if len(latest) > 0 {
				i.Title = redact.RedactWithEventContext(latest[0], title)
			}
			return err
		})
	}
	_ = fetches.Wait() // If an event cannot be fetched, its title stays masked.
}

// GetIssue implements trackerport.IssueReader.
func (t *Tracker) GetIssue(ctx context.Context, ref string) (issue.Issue, error) {
	found, err := t.fetchIssue(ctx, ref)
	one := []issue.Issue{found}
	t.redactIssues(ctx, one)
	return one[0], err
}

func (t *Tracker) fetchIssue(ctx context.Context, ref string) (issue.Issue, error) {
	if ref = strings.TrimSpace(ref); !isSafePathSegment(ref) {
		return issue.Issue{}, issue.NewIssueNotFoundError(ref)
	}
	slug, _, hasDash := strings.CutLast(ref, "-")
	path := "shortids/" + ref + "/"
	field := "group"
	if eventID, ok := event.ParseID(ref); ok {
		return t.fetchIssueOfEvent(ctx, eventID)
	}
	if strings.Trim(ref, "0123456789") == "" {
		path = "issues/" + ref + "/"
		field = "@this"
	}
	result, err := t.getJSON(ctx, path, nil)
	switch {
	case err == nil:
		return t.parseIssue(result.Get(field)), nil
	case !isEndpointMissing(err):
		return issue.Issue{}, err
	case hasDash && slug != "" && !t.isParsemend:
		return t.scanForShortID(ctx, ref, slug)
	}
	return issue.Issue{}, issue.NewIssueNotFoundError(ref)
}

func (t *Tracker) fetchIssueOfEvent(ctx context.Context, eventID string) (issue.Issue, error) {
	result, err := t.getJSON(ctx, "eventids/"+eventID+"/", nil)
	if err == nil {
		result, err = t.getJSON(ctx, formatIssuePath(issue.Issue{ID: result.Get("groupId").String()}), nil)
	}
	if isEndpointMissing(err) {
		return issue.Issue{}, issue.NewIssueNotFoundError(eventID)
	}
	found := t.parseIssue(result.Result)
	found.EventID = eventID
	return found, err
}

// scanForShortID pages through a project's issues, because GlitchTip cannot look up a
// short ID. If the server can look up the first issue's short ID, then shortID does
// not exist and the scan stops, so that a typo does not fetch every page.
func (t *Tracker) scanForShortID(ctx context.Context, shortID, slug string) (issue.Issue, error) {
	ids, err := t.listProjectIDs(ctx, slug)
	var found issue.Issue
	if err == nil {
		first := true
		err = t.searchIssues(ctx, ids, url.Values{"query": {""}}, pageSize, func(i issue.Issue) bool {
			if strings.EqualFold(i.ShortID, shortID) {
				found = i
				return false
			}
			if !first || !isSafePathSegment(i.ShortID) {
				return true
			}
			first = false
			_, err := t.getJSON(ctx, "shortids/"+i.ShortID+"/", nil)
			return err != nil
		})
	}
	if found.ID == "" && (err == nil || (errors.Is(err, fault.NotFound) && !isEndpointMissing(err))) {
		return found, issue.NewIssueNotFoundError(shortID)
	}
	return found, err
}

// SetStatus implements trackerport.StatusWriter.
func (t *Tracker) SetStatus(ctx context.Context, target issue.Issue, status issue.Status, _ time.Time) error {
	_, err := t.requestJSON(ctx, http.MethodPut, formatIssuePath(target), nil, fmt.Appendf(nil, `{"status":%q}`, status))
	if isEndpointMissing(err) {
		return issue.NewIssueNotFoundError(target.ShortID)
	}
	return err
}

func (t *Tracker) parseIssue(node gjson.Result) issue.Issue {
	var complete issue.Issue
	if t.decodeExtension(node, &complete) {
		return complete
	}
	f := node.Map()
	status, err := issue.ParseStatus(f["status"].Str)
	if err != nil { // Being merged, deleted or reprocessed.
		status = issue.Unresolved
	}
	permalink := f["permalink"].Str
	if !strings.HasPrefix(permalink, "http") { // Older GlitchTip sends "Not implemented".
		permalink = ""
	}
	return issue.Issue{
		ID:        f["id"].String(),
		ShortID:   cmp.Or(f["shortId"].Str, f["id"].String()),
		Project:   f["project"].Get("slug").Str,
		Title:     f["title"].Str,
		Culprit:   f["culprit"].Str,
		Level:     f["level"].Str,
		Status:    status,
		Count:     int(f["count"].Int()),
		UserCount: int(f["userCount"].Int()),
		FirstSeen: sentryjson.ParseTime(f["firstSeen"]),
		LastSeen:  sentryjson.ParseTime(f["lastSeen"]),
		URL:       permalink,

		FirstRelease: f["firstRelease"].Get("version").Str,
		LastRelease:  f["lastRelease"].Get("version").Str,
		Regressed:    f["substatus"].Str == "regressed",
	}
}

func formatIssuePath(i issue.Issue) string { return "issues/" + url.PathEscape(i.ID) + "/" }
