package webapi

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// A response has Sentry's main fields, and under "parsemend" the complete record.
type (
	projectRecord struct {
		ID       string        `json:"id"`
		Slug     string        `json:"slug"`
		Complete issue.Project `json:"parsemend"`
	}
	issueRecord struct {
		ID        string          `json:"id"`
		ShortID   string          `json:"shortId"`
		Project   projectResponse `json:"project"`
		Title     string          `json:"title"`
		Status    issue.Status    `json:"status"`
		Count     int             `json:"count,string"`
		UserCount int             `json:"userCount"`
		FirstSeen time.Time       `json:"firstSeen"`
		LastSeen  time.Time       `json:"lastSeen"`
		Complete  issue.Issue     `json:"parsemend"`
	}
	eventRecord struct {
		ID       string      `json:"eventID"`
		Time     time.Time   `json:"dateCreated"`
		Title    string      `json:"title"`
		Complete event.Event `json:"parsemend"`
	}
	mappingRecord struct {
		StackRoot  string `json:"stackRoot"`
		SourceRoot string `json:"sourceRoot"`
	}
	issueLookup struct {
		ID    string      `json:"groupId"`
		Issue issueRecord `json:"group"`
	}
)

func newProjectRecord(p issue.Project) projectRecord { return projectRecord{p.ID, p.Slug, p} }

func newIssueRecord(i issue.Issue) issueRecord {
	return issueRecord{
		ID: i.ID, ShortID: i.ShortID, Project: projectResponse{Slug: i.Project, Name: i.Project}, Title: i.Title, Status: i.Status,
		Count: i.Count, UserCount: i.UserCount, FirstSeen: i.FirstSeen, LastSeen: i.LastSeen, Complete: i,
	}
}

func newEventRecord(e event.Event) eventRecord { return eventRecord{e.ID, e.Time, e.Title(), e} }

func (h *trackerHandler) listProjects(r *http.Request) (any, error) {
	projects, err := h.tracker.ListProjects(r.Context())
	return convertAll(projects, newProjectRecord), err
}

// findProjectSlug returns the slug of the project whose ID is the parameter project, or ""
// if that selects all.
func (h *trackerHandler) findProjectSlug(r *http.Request) (string, error) {
	ids := r.URL.Query()["project"]
	switch {
	case len(ids) > 1:
		return "", fault.Invalid.Errorf("project has %d values. Give one ID, or -1 for all.", len(ids))
	case len(ids) == 0 || ids[0] == "-1":
		return "", nil
	}
	project, err := h.tracker.GetProject(r.Context(), ids[0])
	return project.Slug, err
}

func (h *trackerHandler) listIssues(r *http.Request) (any, error) {
	parameters := r.URL.Query()
	filter, err := issue.ParseSearch(parameters.Get("query"))
	if err != nil {
		return nil, err
	}
	if !parameters.Has("query") {
		filter.Status = issue.Unresolved
	}
	if filter.Sort, err = issue.ParseSentrySort(parameters.Get("sort")); err != nil {
		return nil, err
	}
	if filter.Project, err = h.findProjectSlug(r); err != nil {
		return nil, err
	}
	filter.Environment = parameters.Get("environment")
	return loadPage(r, newIssueRecord, func(offset, limit int) ([]issue.Issue, error) {
		filter.Limit = offset + limit
		issues, err := h.tracker.ListIssues(r.Context(), filter)
		return issues[min(offset, len(issues)):], err
	})
}

// bindIssue passes the issue that the request's path names to serve.
func (h *trackerHandler) bindIssue(serve func(*http.Request, issue.Issue) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		target, err := h.tracker.GetIssue(r.Context(), r.PathValue("issue"))
		if err != nil {
			return nil, err
		}
		return serve(r, target)
	}
}

func getIssue(_ *http.Request, target issue.Issue) (any, error) { return newIssueRecord(target), nil }

func lookUpIssue(_ *http.Request, target issue.Issue) (any, error) {
	return issueLookup{target.ID, newIssueRecord(target)}, nil
}

func (h *trackerHandler) setStatus(r *http.Request, target issue.Issue) (any, error) {
	var request struct {
		Status string `json:"status"`
	}
	if err := decodeRequest(r, &request); err != nil {
		return nil, err
	}
	status, err := issue.ParseStatus(request.Status)
	if err != nil {
		return nil, err
	}
	return request, h.tracker.SetStatus(r.Context(), target, status, h.now())
}

func (h *trackerHandler) listEvents(r *http.Request, target issue.Issue) (any, error) {
	return loadPage(r, newEventRecord, func(offset, limit int) ([]event.Event, error) {
		return h.tracker.ListEventPage(r.Context(), target, offset, limit)
	})
}

func (h *trackerHandler) getEvent(r *http.Request, target issue.Issue) (any, error) {
	selector := event.Selector{ID: r.PathValue("event")}
	if selector.ID == "latest" {
		switch environment := r.FormValue("environment"); environment {
		case "production":
			selector.ID = ""
		case "":
			newest, err := h.tracker.ListEvents(r.Context(), target, 1)
			if err != nil || len(newest) == 0 {
				return nil, cmp.Or(err, selector.NewNotFoundError(target.ShortID))
			}
			selector.ID = newest[0].ID
		default:
			return nil, fault.Invalid.Errorf("environment is %q. Only production is supported here.", environment)
		}
	}
	found, err := h.tracker.GetEvent(r.Context(), target, selector)
	return newEventRecord(found), err
}

func (h *trackerHandler) listMappings(r *http.Request) (any, error) {
	slug, err := h.findProjectSlug(r)
	if err != nil {
		return nil, err
	}
	mappings, err := h.tracker.ListMappings(r.Context(), slug)
	return convertAll(mappings, func(m issue.Mapping) mappingRecord { return mappingRecord(m) }), err
}

// listPage is a response with a Link header. nextCursor is empty on the last page.
type listPage struct {
	rows       any
	nextCursor string
}

// loadPage returns the page that the request's cursor and limit select.
func loadPage[T, R any](r *http.Request, convert func(T) R, load func(offset, limit int) ([]T, error)) (any, error) {
	const maxPageSize = 100
	offset, offsetErr := strconv.ParseUint(cmp.Or(r.FormValue("cursor"), "0"), 10, 24)
	limit, limitErr := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(maxPageSize)))
	if offsetErr != nil || limitErr != nil || limit < 1 || limit > maxPageSize {
		return nil, fault.Invalid.Errorf("limit must be 1 to %d, and cursor must come from a Link header.", maxPageSize)
	}
	rows, err := load(int(offset), limit+1)
	page := listPage{rows: convertAll(rows[:min(limit, len(rows))], convert)}
	if len(rows) > limit {
		page.nextCursor = strconv.Itoa(int(offset) + limit)
	}
	return page, err
}

// convertAll never returns nil, so that an empty list is encoded as [].
func convertAll[T, R any](items []T, convert func(T) R) []R {
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
