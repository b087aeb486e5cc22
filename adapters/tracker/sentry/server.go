package sentry

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// ServerTracker is a Tracker for `parsemend serve`, and a trackerport.TrackerAdmin. It
// overrides the methods for which Sentry's API would lose data.
type ServerTracker struct{ *Tracker }

// Connect returns a ServerTracker if `parsemend tokens add` issued the token of login, and
// otherwise a Tracker.
func Connect(login secret.Secret) (trackerport.Tracker, error) {
	t, err := New(login, nil)
	switch {
	case err != nil:
		return nil, err
	case t.isParsemend:
		return ServerTracker{t}, nil
	}
	return t, nil
}

// decodeExtension decodes the complete record that `parsemend serve` adds to node, and
// reports whether there is one.
func (t *Tracker) decodeExtension(node gjson.Result, record any) bool {
	return t.isParsemend && json.Unmarshal([]byte(node.Get("parsemend").Raw), record) == nil
}

// callExtension requests an endpoint that only `parsemend serve` has. A nil request means
// no body.
func callExtension[T any](ctx context.Context, t ServerTracker, method, path string, query url.Values, request any) (result T, err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return result, err
		}
	}
	response, err := t.requestJSON(ctx, method, "parsemend/"+path, query, body)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal([]byte(response.Raw), &result); err != nil {
		return result, fault.Unavailable.Errorf("Cannot decode the response from %s: %w. Use the same version of parsemend on both machines.", t.loginURL.Host, err)
	}
	return result, nil
}

func buildTraceQuery(id string, referenceTime time.Time) url.Values {
	return url.Values{"traceId": {id}, "time": {referenceTime.Format(time.RFC3339Nano)}}
}

// GetTrace implements trackerport.EvidenceReader.
func (t ServerTracker) GetTrace(ctx context.Context, id string, referenceTime time.Time) (event.Trace, error) {
	return callExtension[event.Trace](ctx, t, http.MethodGet, "trace/", buildTraceQuery(id, referenceTime), nil)
}

// ListLogs implements trackerport.EvidenceReader.
func (t ServerTracker) ListLogs(ctx context.Context, id string, referenceTime time.Time) ([]event.Log, error) {
	return callExtension[[]event.Log](ctx, t, http.MethodGet, "logs/", buildTraceQuery(id, referenceTime), nil)
}

// ListIssueFixRuns implements trackerport.EvidenceReader.
func (t ServerTracker) ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error) {
	return callExtension[[]issue.FixRunSummary](ctx, t, http.MethodGet, formatIssuePath(target)+"fix-runs/", url.Values{"limit": {strconv.Itoa(limit)}}, nil)
}

// PublishFixRun implements trackerport.FixRunPublisher.
func (t ServerTracker) PublishFixRun(ctx context.Context, target issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	return callExtension[issue.PublishResult](ctx, t, http.MethodPost, formatIssuePath(target)+"fix-runs/", nil, run)
}

// configRequest is the body of a request that changes the configuration.
type configRequest map[string]string

func (t ServerTracker) sendConfigRequest(ctx context.Context, method, path string, request configRequest) error {
	_, err := callExtension[struct{}](ctx, t, method, path, nil, request)
	return err
}

// AddProject implements trackerport.TrackerAdmin.
func (t ServerTracker) AddProject(ctx context.Context, name string) (issue.Project, error) {
	return callExtension[issue.Project](ctx, t, http.MethodPost, "projects/", nil, configRequest{"project": name})
}

// RenewKey implements trackerport.TrackerAdmin.
func (t ServerTracker) RenewKey(ctx context.Context, project string) (issue.Project, error) {
	return callExtension[issue.Project](ctx, t, http.MethodPut, "projects/", nil, configRequest{"project": project})
}

// RemoveProject implements trackerport.TrackerAdmin.
func (t ServerTracker) RemoveProject(ctx context.Context, project string) error {
	return t.sendConfigRequest(ctx, http.MethodDelete, "projects/", configRequest{"project": project})
}

// SaveMapping implements trackerport.TrackerAdmin.
func (t ServerTracker) SaveMapping(ctx context.Context, project string, mapping issue.Mapping) error {
	return t.sendConfigRequest(ctx, http.MethodPost, "mappings/", configRequest{"project": project, "stack_root": mapping.StackRoot, "source_root": mapping.SourceRoot})
}

// DeleteMapping implements trackerport.TrackerAdmin.
func (t ServerTracker) DeleteMapping(ctx context.Context, project, stackRoot string) error {
	return t.sendConfigRequest(ctx, http.MethodDelete, "mappings/", configRequest{"project": project, "stack_root": stackRoot})
}

// newServerOnlyError returns the fault.Denied for a command that the web API does not offer.
func (t ServerTracker) newServerOnlyError(command string) error {
	return fault.Denied.Errorf("A token does not permit `parsemend %s`. Run it on the machine that serves %s, without a login there (`parsemend logout`).", command, t.loginURL.Host)
}

// SaveToken implements trackerport.TokenStore. It always fails with fault.Denied.
func (t ServerTracker) SaveToken(context.Context, secret.APIToken) error {
	return t.newServerOnlyError("tokens add")
}

// ListTokens implements trackerport.TokenStore. The server omits the hashes.
func (t ServerTracker) ListTokens(ctx context.Context) ([]secret.APIToken, error) {
	return callExtension[[]secret.APIToken](ctx, t, http.MethodGet, "tokens/", nil, nil)
}

// DeleteToken implements trackerport.TokenStore. It always fails with fault.Denied.
func (t ServerTracker) DeleteToken(context.Context, string) error {
	return t.newServerOnlyError("tokens remove")
}

// SaveWebhook implements trackerport.WebhookStore. It always fails with fault.Denied.
func (t ServerTracker) SaveWebhook(context.Context, string, string) error {
	return t.newServerOnlyError("alerts add")
}

// ListWebhooks implements trackerport.WebhookStore.
func (t ServerTracker) ListWebhooks(ctx context.Context) ([]alert.Webhook, error) {
	return callExtension[[]alert.Webhook](ctx, t, http.MethodGet, "webhooks/", nil, nil)
}

// DeleteWebhook implements trackerport.WebhookStore.
func (t ServerTracker) DeleteWebhook(ctx context.Context, project, reference string) error {
	return t.sendConfigRequest(ctx, http.MethodDelete, "webhooks/", configRequest{"project": project, "webhook": reference})
}
