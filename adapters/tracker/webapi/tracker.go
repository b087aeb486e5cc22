package webapi

import (
	"net/http"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// maxFixRunBytes bounds a published fix run, as JSON.
const maxFixRunBytes = 64 << 20

type trackerHandler struct {
	tracker trackerport.EmbeddedTracker
	now     commonport.Clock
}

// RegisterTrackerRoutes adds the endpoints that `parsemend login` uses to mux. Those under
// parsemend/ carry what Sentry's API cannot represent.
//
// No endpoint changes tokens or adds a webhook, since either would let a leaked token
// outlive its removal. Loopback is no exception: a reverse proxy connects from there.
func RegisterTrackerRoutes(mux *http.ServeMux, tracker trackerport.EmbeddedTracker, now commonport.Clock, log zerolog.Logger) {
	h := &trackerHandler{tracker: tracker, now: now}
	register := func(method, path string, serve endpoint) {
		mux.Handle(method+" /api/0/organizations/{org}/"+path+"{$}", wrapEndpoint(serve, log))
	}
	register("GET", "projects/", h.listProjects)
	register("GET", "issues/", h.listIssues)
	register("GET", "issues/{issue}/", h.bindIssue(getIssue))
	register("PUT", "issues/{issue}/", h.bindIssue(h.setStatus))
	register("GET", "issues/{issue}/events/", h.bindIssue(h.listEvents))
	register("GET", "issues/{issue}/events/{event}/", h.bindIssue(h.getEvent))
	register("GET", "shortids/{issue}/", h.bindIssue(lookUpIssue))
	register("GET", "eventids/{issue}/", h.bindIssue(lookUpIssue))
	register("GET", "code-mappings/", h.listMappings)

	register("GET", "parsemend/issues/{issue}/fix-runs/", h.bindIssue(h.listFixRuns))
	register("POST", "parsemend/issues/{issue}/fix-runs/", h.bindIssue(h.publishFixRun))
	register("GET", "parsemend/trace/", h.getTrace)
	register("GET", "parsemend/logs/", h.listLogs)
	register("GET", "parsemend/tokens/", func(r *http.Request) (any, error) { return tracker.ListTokens(r.Context()) })
	register("GET", "parsemend/webhooks/", func(r *http.Request) (any, error) { return tracker.ListWebhooks(r.Context()) })
	register("POST", "parsemend/projects/", bindConfigRequest(func(r *http.Request, c configRequest) (any, error) { return tracker.AddProject(r.Context(), c.Project) }))
	register("PUT", "parsemend/projects/", bindConfigRequest(func(r *http.Request, c configRequest) (any, error) { return tracker.RenewKey(r.Context(), c.Project) }))
	register("DELETE", "parsemend/projects/", bindConfigRequest(func(r *http.Request, c configRequest) (any, error) {
		return nil, tracker.RemoveProject(r.Context(), c.Project)
	}))
	register("POST", "parsemend/mappings/", bindConfigRequest(h.saveMapping))
	register("DELETE", "parsemend/mappings/", bindConfigRequest(func(r *http.Request, c configRequest) (any, error) {
		return nil, tracker.DeleteMapping(r.Context(), c.Project, c.StackRoot)
	}))
	register("DELETE", "parsemend/webhooks/", bindConfigRequest(func(r *http.Request, c configRequest) (any, error) {
		return nil, tracker.DeleteWebhook(r.Context(), c.Project, c.Webhook)
	}))
}

// configRequest is the body of a request that changes the configuration. Each endpoint reads the
// fields that it needs.
type configRequest struct {
	Project string `json:"project"`
	issue.Mapping
	Webhook string `json:"webhook"`
}

func bindConfigRequest(serve func(*http.Request, configRequest) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		var request configRequest
		if err := decodeRequest(r, &request); err != nil {
			return nil, err
		}
		return serve(r, request)
	}
}

func (h *trackerHandler) saveMapping(r *http.Request, request configRequest) (any, error) {
	// The client has normalized the mapping, and doing so twice can change it.
	if _, err := codemap.ParseMapping(request.StackRoot, request.SourceRoot); err != nil {
		return nil, err
	}
	return nil, h.tracker.SaveMapping(r.Context(), request.Project, request.Mapping)
}

func (h *trackerHandler) listFixRuns(r *http.Request, target issue.Issue) (any, error) {
	limit, err := strconv.ParseUint(r.FormValue("limit"), 10, 16)
	if err != nil {
		return nil, fault.Invalid.Errorf("limit must be a number up to 65535.")
	}
	return h.tracker.ListIssueFixRuns(r.Context(), target, int(limit))
}

func (h *trackerHandler) publishFixRun(r *http.Request, target issue.Issue) (any, error) {
	var run issue.FixRun
	if err := decodeRequestWithLimit(r, &run, maxFixRunBytes); err != nil {
		return nil, err
	}
	if err := run.ValidateID(); err != nil {
		return nil, err
	}
	result, err := h.tracker.PublishFixRun(r.Context(), target, run)
	return map[string]bool{"alreadyPublished": result.AlreadyPublished}, err
}

func (h *trackerHandler) getTrace(r *http.Request) (any, error) {
	referenceTime, err := parseReferenceTime(r)
	if err != nil {
		return nil, err
	}
	return h.tracker.GetTrace(r.Context(), r.FormValue("traceId"), referenceTime)
}

func (h *trackerHandler) listLogs(r *http.Request) (any, error) {
	referenceTime, err := parseReferenceTime(r)
	if err != nil {
		return nil, err
	}
	return h.tracker.ListLogs(r.Context(), r.FormValue("traceId"), referenceTime)
}

func parseReferenceTime(r *http.Request) (time.Time, error) {
	parsed, err := time.Parse(time.RFC3339, r.FormValue("time"))
	if err != nil {
		return parsed, fault.Invalid.Errorf("time must be in RFC 3339 format.")
	}
	return parsed, nil
}
