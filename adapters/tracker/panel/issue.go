package panel

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type issueView struct {
	issueRow
	Bundle           bundle.Bundle
	Event            event.Event
	Charts           []chart
	Chain            []exceptionView
	MessageLocations []frameView
	Waterfall        waterfall
	Runs             []runRow
	Events           eventPage
}

// eventPage is a page of an issue's events. Each page number is 0 if there is no such page.
type eventPage struct {
	Rows                             []event.Event
	Number, NewerNumber, OlderNumber int
}

func (p *panel) loadEventPage(r *http.Request, target issue.Issue) (eventPage, error) {
	const eventsPerPage = 20
	number, _ := strconv.ParseUint(r.Form.Get("page"), 10, 24)
	events := eventPage{Number: max(1, int(number))}
	events.NewerNumber = events.Number - 1
	rows, err := p.Tracker.ListEventPage(r.Context(), target, events.NewerNumber*eventsPerPage, eventsPerPage+1)
	events.Rows = rows[:min(len(rows), eventsPerPage)]
	if len(rows) > eventsPerPage {
		events.OlderNumber = events.Number + 1
	}
	return events, err
}

// GetUnavailableReason returns why section could not be loaded, or "".
func (v issueView) GetUnavailableReason(section bundle.Section) string {
	return v.Bundle.Unavailable[section]
}

func (p *panel) showIssue(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	found, err := p.Triage.FindIssue(ctx, r.PathValue("issue"))
	if err != nil {
		return err
	}
	found.EventID = cmp.Or(r.Form.Get("event"), found.EventID)
	b, err := p.Triage.BuildBundle(ctx, nil, found)
	if err != nil {
		return err
	}
	view := issueView{Issue: found, Bundle: b, Event: b.PrimaryEvent(), Chain: newExceptionViews(b), Waterfall: newWaterfall(b.Spans)}
	for _, location := range b.MessageLocations {
		view.MessageLocations = append(view.MessageLocations, frameView{Frame: location, Lines: renderExcerpt(location)})
	}
	for _, chartPeriod := range []period{dayPeriod, monthPeriod} {
		c, err := p.loadChart(ctx, found, chartPeriod)
		if err != nil {
			return err
		}
		view.Charts = append(view.Charts, c)
	}
	if view.Events, err = p.loadEventPage(r, found); err != nil {
		return err
	}
	runs, err := p.Tracker.ListFixRuns(ctx, found.ShortID, pageSize)
	if err != nil {
		return err
	}
	for _, summary := range runs {
		view.Runs = append(view.Runs, newRunRow(summary, found))
	}
	p.renderPage(w, http.StatusOK, page{Template: "issue", Title: found.ShortID + " · " + found.Title, Section: "issues", View: view})
	return nil
}

func (p *panel) setStatus(w http.ResponseWriter, r *http.Request) error {
	status, err := issue.ParseStatus(r.PostForm.Get("status"))
	if err != nil {
		return err
	}
	updated, err := p.Admin.SetStatus(r.Context(), status, r.PathValue("issue"))
	if err != nil {
		return err
	}
	return redirectTo(w, r, "/issues/"+updated[0].ShortID)
}
