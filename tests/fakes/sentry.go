package fakes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// The organization that a SentryAPI serves, and the token that it takes.
const (
	SentryOrg   = "acme"
	SentryToken = "made-up-sentry-token"
)

// SentryAPI serves Data through Sentry's web API, or GlitchTip's. It follows their
// documentation and source, including the quirks that those describe.
type SentryAPI struct {
	Data      *Tracker
	GlitchTip bool
	// LegacyIssuePaths serves an issue's endpoints only under /api/0/issues/.
	LegacyIssuePaths bool
	// RegionURL is the organization's links.regionUrl.
	RegionURL string
	// PageSize, if not 0, caps the page size that a client requests.
	PageSize int

	mu       sync.Mutex
	comments map[string][]string
}

// ListComments returns the comments of the issue id, oldest first.
func (s *SentryAPI) ListComments(id string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments[id])
}

// sentryRequest is one request, with the issue that its path names.
type sentryRequest struct {
	*SentryAPI
	w     http.ResponseWriter
	r     *http.Request
	issue issue.Issue
}

func (s *SentryAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := sentryRequest{SentryAPI: s, w: w, r: r}
	if r.Header.Get("Authorization") != "Bearer "+SentryToken {
		c.writeError(http.StatusUnauthorized, "Token expired")
		return
	}
	routes := map[string]func(sentryRequest){
		"GET /":                               func(c sentryRequest) { c.writeJSON(object{"links": object{"regionUrl": s.RegionURL}}) },
		"GET /projects/":                      sentryRequest.serveProjects,
		"GET /issues/":                        sentryRequest.serveIssues,
		"GET /issues/{issue}/":                func(c sentryRequest) { c.writeJSON(c.encodeIssue(c.issue)) },
		"PUT /issues/{issue}/":                sentryRequest.setStatus,
		"GET /issues/{issue}/events/":         sentryRequest.serveEvents,
		"GET /issues/{issue}/events/{event}/": sentryRequest.serveEvent,
	}
	notes := "/issues/{issue}/notes/"
	if s.GlitchTip {
		notes = "/issues/{issue}/comments/"
		routes["GET /logs/"] = sentryRequest.serveLogs
	} else {
		routes["GET /shortids/{issue}/"] = func(c sentryRequest) { c.writeJSON(object{"groupId": c.issue.ID, "group": c.encodeIssue(c.issue)}) }
		routes["GET /eventids/{event}/"] = sentryRequest.serveEventID
		routes["GET /trace/{trace}/"] = sentryRequest.serveTrace
		routes["GET /events/"] = sentryRequest.serveDiscover
		routes["GET /code-mappings/"] = sentryRequest.serveMappings
	}
	routes["GET "+notes] = sentryRequest.serveNotes
	routes["POST "+notes] = sentryRequest.addNote

	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, "<!DOCTYPE html><title>Page Not Found</title>")
	})
	for route, serve := range routes {
		prefix := "/api/0/organizations/" + SentryOrg + "/"
		if s.LegacyIssuePaths && strings.Contains(route, "/issues/{issue}/") {
			prefix = "/api/0/"
		}
		mux.HandleFunc(strings.Replace(route, "/", prefix, 1)+"{$}", func(_ http.ResponseWriter, r *http.Request) {
			c.r = r
			if c.findIssue() {
				serve(c)
			}
		})
	}
	if !strings.HasSuffix(r.URL.Path, "/") {
		r.URL.Path = "/" // Sentry answers 404 where the mux would redirect.
	}
	mux.ServeHTTP(w, r)
}

func (c *sentryRequest) findIssue() bool {
	ref := c.r.PathValue("issue")
	for _, i := range c.listAllIssues(issue.Filter{}) {
		if i.ID == ref || (!c.GlitchTip && strings.EqualFold(formatSentryShortID(i.ShortID), ref)) {
			c.issue = i
		}
	}
	if ref != "" && c.issue.ID == "" {
		c.writeError(http.StatusNotFound, "The requested resource does not exist")
		return false
	}
	return true
}

func (c sentryRequest) listAllIssues(f issue.Filter) []issue.Issue {
	f.Limit = math.MaxInt
	all, _ := c.Data.ListIssues(c.r.Context(), f)
	return all
}

func (c sentryRequest) writeJSON(body any) { _ = json.NewEncoder(c.w).Encode(body) }

func (c sentryRequest) writeError(status int, detail string) {
	c.w.WriteHeader(status)
	c.writeJSON(object{"detail": detail})
}

// writePage responds with one page of rows. The Link header always has a next link.
func (c sentryRequest) writePage(rows []object, sizeParameter string) {
	size, _ := strconv.Atoi(c.r.FormValue(sizeParameter))
	if size > 100 {
		c.writeError(http.StatusBadRequest, "Invalid limit")
		return
	}
	size = min(cmp.Or(size, 100), cmp.Or(c.PageSize, 100))
	var start int
	_, _ = fmt.Sscanf(c.r.FormValue("cursor"), "0:%d:0", &start) // The first page has no cursor.
	end := min(start+size, len(rows))
	const link = `<http://%s%s?cursor=0:%d:0>; rel=%q; results="%t"; cursor="0:%[3]d:0"`
	c.w.Header().Set("Link", fmt.Sprintf(link, c.r.Host, c.r.URL.Path, 0, "previous", start > 0)+", "+
		fmt.Sprintf(link, c.r.Host, c.r.URL.Path, end, "next", end < len(rows)))
	c.writeJSON(append([]object{}, rows[start:end]...))
}

func (c sentryRequest) serveProjects() {
	projects, _ := c.Data.ListProjects(c.r.Context())
	slices.Reverse(projects)
	c.writePage(encodeObjects(projects, func(p issue.Project) object { return object{"id": p.ID, "slug": p.Slug, "hasAccess": true} }), "per_page")
}

// listRequestedProjects reads the numeric ids of a request as slugs.
func (c sentryRequest) listRequestedProjects() (slugs []string) {
	projects, _ := c.Data.ListProjects(c.r.Context())
	for _, p := range projects {
		if ids := c.r.URL.Query()["project"]; slices.Contains(ids, p.ID) || (!c.GlitchTip && slices.Contains(ids, "-1")) {
			slugs = append(slugs, p.Slug)
		}
	}
	return slugs
}

func (c sentryRequest) serveIssues() {
	query := c.r.FormValue("query")
	if !c.r.URL.Query().Has("query") && !c.GlitchTip {
		query = "is:unresolved"
	}
	f, err := issue.ParseSearch(query)
	if err != nil {
		c.writeError(http.StatusBadRequest, err.Error())
		return
	}
	if c.GlitchTip {
		sorts := map[string]issue.Sort{"-last_seen": issue.SortByRecency, "-first_seen": issue.SortByFirstSeen, "-count": issue.SortByFrequency}
		order, isValid := sorts[cmp.Or(c.r.FormValue("sort"), "-last_seen")]
		if !isValid {
			c.writeError(http.StatusUnprocessableEntity, "Invalid sort")
			return
		}
		f = issue.Filter{Status: f.Status, Text: f.Text, Sort: order}
		f.Since, _ = time.Parse(time.RFC3339, c.r.FormValue("start"))
	} else {
		f.Sort, _ = issue.ParseSentrySort(c.r.FormValue("sort"))
		f.Environment = c.r.FormValue("environment")
	}
	requestedSlugs := c.listRequestedProjects()
	found := slices.DeleteFunc(c.listAllIssues(f), func(i issue.Issue) bool { return !slices.Contains(requestedSlugs, i.Project) })
	c.writePage(encodeObjects(found, c.encodeIssue), "limit")
}

func (c sentryRequest) setStatus() {
	var request struct{ Status issue.Status }
	if json.NewDecoder(c.r.Body).Decode(&request) != nil || c.Data.SetStatus(c.r.Context(), c.issue, request.Status, time.Now()) != nil {
		c.writeError(http.StatusBadRequest, "Invalid status")
		return
	}
	c.writeJSON(object{"status": request.Status})
}

func (c sentryRequest) listAllEvents() []event.Event {
	events, _ := c.Data.ListEvents(c.r.Context(), c.issue, math.MaxInt)
	return events
}

func (c sentryRequest) serveEvents() {
	rows := encodeObjects(c.listAllEvents(), c.encodeEvent)
	if c.GlitchTip || c.r.FormValue("full") != "true" {
		for _, summary := range rows {
			delete(summary, "entries")
		}
	}
	c.writePage(rows, "per_page")
}

func (c sentryRequest) serveEvent() {
	for _, e := range c.listAllEvents() {
		isInEnvironment := c.GlitchTip || cmp.Or(c.r.FormValue("environment"), e.Environment) == e.Environment
		if id := c.r.PathValue("event"); id == e.ID || (id == "latest" && isInEnvironment) {
			c.writeJSON(c.encodeEvent(e))
			return
		}
	}
	c.writeError(http.StatusNotFound, "Event not found")
}

func (c sentryRequest) serveEventID() {
	found, err := c.Data.GetIssue(c.r.Context(), c.r.PathValue("event"))
	if err != nil {
		c.writeError(http.StatusNotFound, "Event not found")
		return
	}
	c.writeJSON(object{"groupId": found.ID, "eventId": found.EventID})
}

func (c sentryRequest) serveTrace() {
	trace, _ := c.Data.GetTrace(c.r.Context(), c.r.PathValue("trace"), time.Time{})
	if c.r.FormValue("additional_attributes") != "span.status" {
		for i := range trace.Spans {
			trace.Spans[i].Status = ""
		}
	}
	c.writeJSON(encodeTrace(trace, ""))
}

func (c sentryRequest) serveDiscover() {
	id := strings.TrimPrefix(c.r.FormValue("query"), "trace:")
	if c.r.FormValue("dataset") == "logs" {
		c.writeJSON(object{"data": encodeObjects(c.listNewestLogs(id), func(l event.Log) object {
			return object{"timestamp": l.Time, "severity": strings.ToUpper(l.Level), "message": l.Body, "project": l.Project}
		})})
		return
	}
	trace, _ := c.Data.GetTrace(c.r.Context(), id, time.Time{})
	c.writeJSON(object{"data": encodeObjects(trace.Errors, func(e event.TraceError) object {
		return object{"id": e.EventID, "issue": formatSentryShortID(e.Issue), "project": e.Project, "title": e.Title, "timestamp": e.Time}
	})})
}

func (c sentryRequest) serveLogs() {
	c.writeJSON(encodeObjects(c.listNewestLogs(c.r.FormValue("traceId")), func(l event.Log) object {
		return object{"timestamp": l.Time, "level": l.Level, "body": l.Body}
	}))
}

func (c sentryRequest) listNewestLogs(trace string) []event.Log {
	start, _ := time.Parse(time.RFC3339, c.r.FormValue("start"))
	end, _ := time.Parse(time.RFC3339, c.r.FormValue("end"))
	defer c.Data.acquireLock()()
	logs := slices.DeleteFunc(slices.Clone(c.Data.logs), func(l event.Log) bool {
		return l.TraceID != trace || l.Time.Before(start) || !l.Time.Before(end)
	})
	slices.SortFunc(logs, func(a, b event.Log) int { return b.Time.Compare(a.Time) })
	return takeFirst(logs, 100)
}

func (c sentryRequest) serveMappings() {
	var rows []object
	for _, slug := range c.listRequestedProjects() {
		mappings, _ := c.Data.ListMappings(c.r.Context(), slug)
		slices.Reverse(mappings)
		rows = append(rows, encodeObjects(mappings, func(m issue.Mapping) object {
			return object{"stackRoot": m.StackRoot, "sourceRoot": m.SourceRoot, "projectSlug": slug}
		})...)
	}
	c.writePage(rows, "per_page")
}

func (c sentryRequest) serveNotes() {
	c.writePage(encodeObjects(c.ListComments(c.issue.ID), func(text string) object { return object{"data": object{"text": text}} }), "per_page")
}

func (c sentryRequest) addNote() {
	var note struct {
		Text string
		Data struct{ Text string }
	}
	err := json.NewDecoder(c.r.Body).Decode(&note)
	if c.GlitchTip {
		note.Text = note.Data.Text
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || note.Text == "" || (!c.GlitchTip && slices.Contains(c.comments[c.issue.ID], note.Text)) {
		c.writeError(http.StatusBadRequest, "The comment is empty, or was already posted")
		return
	}
	if c.comments == nil {
		c.comments = map[string][]string{}
	}
	c.comments[c.issue.ID] = append(c.comments[c.issue.ID], note.Text)
	c.w.WriteHeader(http.StatusCreated)
	c.writeJSON(object{"data": object{"text": note.Text}})
}
