package panel

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type issuesView struct {
	Query        listQuery
	Filter       issue.Filter
	Status       string
	Statuses     []string
	Period       period
	Periods      []period
	Sort         string
	Sorts        []selectOption
	Environments []string
	Projects     []projectRow
	Rows         []issueRow
	HasMore      bool
	// ProjectsWithoutEvents lists the selected projects if none of them has any issue.
	ProjectsWithoutEvents []projectRow
}

type issueRow struct {
	issue.Issue
	Chart chart
	// PeriodCount is the number of events in the chosen period.
	PeriodCount int
}

// selectOption is an entry of a select element.
type selectOption struct{ Value, Label string }

var sortOptions = []selectOption{{"recent", "Last seen"}, {"new", "First seen"}, {"frequency", "Events"}, {"users", "Users"}}

// ExceptionType returns the title up to and including its colon if that is an
// exception type, or "".
func (i issueRow) ExceptionType() string {
	if kind, _, found := strings.Cut(i.Title, ": "); found && !strings.Contains(kind, " ") {
		return kind + ":"
	}
	return ""
}

// Message returns the title after ExceptionType.
func (i issueRow) Message() string { return i.Title[len(i.ExceptionType()):] }

func (p *panel) listIssues(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	q := listQuery(r.Form)
	filter, err := bundle.ListRequest{
		Project: strings.ToLower(q.Get("project")), Status: q.Get("status"), Query: q.Get("q"), Environment: q.Get("environment"),
		Release: q.Get("release"), Since: q.Get("since"), Sort: q.Get("sort"), Limit: q.getLimit(),
	}.ParseFilter(p.Now())
	if err != nil {
		return err
	}
	listPeriod := parsePeriod(q.Get("period"))
	filter.PeriodStart = listPeriod.computeStart(p.Now())
	if id, isEventID := event.ParseID(filter.Text); isEventID {
		if found, err := p.Tracker.GetIssue(ctx, id); err == nil {
			return redirectTo(w, r, "/issues/"+found.ShortID+"?event="+id)
		}
	}
	if _, _, isID := issue.ParseShortID(filter.Text); isID {
		if found, err := p.Tracker.GetIssue(ctx, filter.Text); err == nil {
			return redirectTo(w, r, "/issues/"+found.ShortID)
		}
	}
	list, err := p.Triage.ListIssues(ctx, filter)
	if err != nil {
		return err
	}
	view := issuesView{
		Query: q, Filter: filter, HasMore: list.HasMore,
		Status: cmp.Or(string(filter.Status), "all"), Statuses: []string{"unresolved", "resolved", "ignored", "all"},
		Period: listPeriod, Periods: listPeriods, Sort: cmp.Or(string(filter.Sort), "recent"), Sorts: sortOptions,
	}
	const maxEnvironmentCount = 50
	if view.Environments, err = p.Tracker.ListEnvironments(ctx, maxEnvironmentCount); err != nil {
		return err
	}
	if filter.Environment != "" && !slices.Contains(view.Environments, filter.Environment) {
		view.Environments = append(view.Environments, filter.Environment)
	}
	if view.Projects, err = p.loadProjects(ctx); err != nil {
		return err
	}
	for _, i := range list.Issues {
		row := issueRow{Issue: i}
		if row.Chart, err = p.loadChart(ctx, i, view.Period); err != nil {
			return err
		}
		row.PeriodCount = row.Chart.Total
		if listPeriod == unboundedPeriod {
			row.PeriodCount = i.Count
		}
		view.Rows = append(view.Rows, row)
	}
	if len(view.Rows) == 0 {
		if view.ProjectsWithoutEvents, err = p.findProjectsWithoutEvents(ctx, view.Projects, filter.Project); err != nil {
			return err
		}
	}
	p.renderPage(w, http.StatusOK, page{Template: "issues", Title: "Issues", Section: "issues", View: view})
	return nil
}

// setStatuses changes the selected issues, and returns to the list with the same filters.
func (p *panel) setStatuses(w http.ResponseWriter, r *http.Request) error {
	status, err := issue.ParseStatus(r.PostForm.Get("status"))
	if err != nil {
		return err
	}
	if _, err := p.Admin.SetStatus(r.Context(), status, r.PostForm["issue"]...); err != nil {
		return err
	}
	return redirectTo(w, r, "/issues?"+r.URL.Query().Encode())
}

func (p *panel) findProjectsWithoutEvents(ctx context.Context, projects []projectRow, selectedSlug string) (selected []projectRow, _ error) {
	issues, err := p.Tracker.ListIssues(ctx, issue.Filter{Project: selectedSlug, Limit: 1})
	for _, project := range projects {
		if len(issues) == 0 && (selectedSlug == "" || selectedSlug == project.Slug) {
			selected = append(selected, project)
		}
	}
	return selected, err
}
