package trackerport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/tracker/envelope"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// Tracker is the interface shared by the embedded tracker and remote ones. Any method
// of a remote tracker returns fault.Denied if the token is rejected, and
// fault.Unavailable if the server is down, overloaded or lacks the endpoint. Project
// slugs and short IDs are case-insensitive.
type Tracker interface {
	IssueReader
	EvidenceReader
	FixRunPublisher
	StatusWriter
}

// IssueReader reads projects and issues. Issue text is already redacted.
type IssueReader interface {
	// ListProjects returns every project, sorted by slug.
	ListProjects(ctx context.Context) ([]issue.Project, error)
	// ListIssues returns the issues that match filter, in its order. It returns
	// fault.NotFound for an unknown project, and fault.Invalid for a filter that the
	// tracker cannot apply.
	ListIssues(ctx context.Context, filter issue.Filter) ([]issue.Issue, error)
	// GetIssue returns the issue whose short ID or ID is ref, or fault.NotFound. ref may
	// also be the ID of an event, which the result then has as EventID.
	GetIssue(ctx context.Context, ref string) (issue.Issue, error)
}

// EvidenceReader reads the events, traces, logs and code mappings for an issue. An
// empty result is not an error.
type EvidenceReader interface {
	// ListEvents returns an issue's newest events, newest first.
	ListEvents(ctx context.Context, target issue.Issue, limit int) ([]event.Event, error)
	// GetEvent returns the event of an issue that selector selects, or fault.NotFound.
	GetEvent(ctx context.Context, target issue.Issue, selector event.Selector) (event.Event, error)
	// ListIssueFixRuns returns an issue's fix runs, most recently published first. A
	// tracker that stores them as comments provides only ID, Issue, Time and Headline.
	ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error)
	// GetTrace returns the spans and errors of the trace id, from every project. Of a long
	// trace it returns those nearest to referenceTime. If the server provides only the
	// errors, it returns them together with fault.Unavailable.
	GetTrace(ctx context.Context, id string, referenceTime time.Time) (event.Trace, error)
	// ListLogs returns the log lines of the trace id that are nearest to referenceTime,
	// oldest first.
	ListLogs(ctx context.Context, id string, referenceTime time.Time) ([]event.Log, error)
	// ListMappings returns a project's code mappings, sorted by StackRoot. It returns
	// fault.NotFound for an unknown project.
	ListMappings(ctx context.Context, project string) ([]issue.Mapping, error)
}

// FixRunPublisher records fix runs.
type FixRunPublisher interface {
	// PublishFixRun adds a run to an issue, unless the issue has a run with that ID.
	// After any failure it is safe to call again.
	PublishFixRun(ctx context.Context, target issue.Issue, run issue.FixRun) (issue.PublishResult, error)
}

// StatusWriter changes the status of issues.
type StatusWriter interface {
	// SetStatus resolves, ignores or reopens an issue at now, or fails with fault.NotFound.
	// Repeating it changes nothing. A remote tracker uses its own clock.
	SetStatus(ctx context.Context, target issue.Issue, status issue.Status, now time.Time) error
}

// EmbeddedTracker is the tracker backed by the local database.
type EmbeddedTracker interface {
	Tracker
	EventWriter
	TrackerAdmin
	HistoryReader
	ArtifactStore
	AlertQueue
	// GetPanelToken returns the panel's access token, which is generated and stored on
	// first use.
	GetPanelToken(ctx context.Context) (string, error)
	// RevokePanelToken deletes the token, so that GetPanelToken generates a new one.
	RevokePanelToken(ctx context.Context) error
}

// EventWriter stores the data that SDKs send.
type EventWriter interface {
	// GetProject returns the project with this id, or fault.NotFound.
	GetProject(ctx context.Context, id string) (issue.Project, error)
	// StoreBatch atomically stores batch, adding each event to the issue with its GroupKey and
	// creating that issue if necessary. The data is durable once it returns nil.
	// Duplicates within the project are neither stored nor counted. A resolved issue is
	// reopened as issue.Resolution specifies. It returns fault.NotFound if project was removed or its key was renewed.
	StoreBatch(ctx context.Context, project issue.Project, batch event.GroupedBatch) error
	// MaskTraceSecrets masks secrets in the most recent spans and logs of the trace id.
	MaskTraceSecrets(ctx context.Context, id string, secrets redact.Secrets) error
}

// TrackerAdmin configures an embedded tracker, in this process or on a server. Its
// methods return fault.NotFound for an unknown project.
type TrackerAdmin interface {
	TokenStore
	WebhookStore
	// AddProject creates a project with the next ID and a random key. It returns
	// fault.Invalid for an invalid name and fault.Conflict for a duplicate.
	AddProject(ctx context.Context, name string) (issue.Project, error)
	// RenewKey replaces a project's key with a new random one, which revokes its DSN.
	RenewKey(ctx context.Context, project string) (issue.Project, error)
	// RemoveProject deletes a project and all of its data. Its ID and those of its issues
	// are never reused.
	RemoveProject(ctx context.Context, project string) error
	// SaveMapping adds a mapping, or replaces the one with its StackRoot.
	SaveMapping(ctx context.Context, project string, mapping issue.Mapping) error
	// DeleteMapping removes a mapping, or fails with fault.NotFound.
	DeleteMapping(ctx context.Context, project, stackRoot string) error
}

// HistoryReader reads what only the embedded tracker records.
type HistoryReader interface {
	// ListFixRuns returns the runs of the issue shortID, or of all issues if shortID is
	// "", most recently published first.
	ListFixRuns(ctx context.Context, shortID string, limit int) ([]issue.FixRunSummary, error)
	// GetFixRun returns the complete run id of the issue shortID, or fault.NotFound.
	GetFixRun(ctx context.Context, shortID, id string) (issue.FixRun, error)
	// ListEventPage returns an issue's events, newest first, after skipping offset.
	ListEventPage(ctx context.Context, target issue.Issue, offset, limit int) ([]event.Event, error)
	// ListEnvironments returns the first names of all projects' environments, sorted.
	ListEnvironments(ctx context.Context, limit int) ([]string, error)
	// CountEventsByHour returns an issue's event count for each of hourCount hours, oldest
	// first. The last hour contains until. Retention does not reduce the counts.
	// They are those of target.Environment, if that is set.
	CountEventsByHour(ctx context.Context, target issue.Issue, until time.Time, hourCount int) ([]int, error)
}

// Ingester is the use case that accepts an SDK's request.
type Ingester interface {
	// IngestSubmission stores submission atomically, and returns the ID of its event, if
	// any. It fails with envelope.ErrAuth, envelope.ErrRateLimited, fault.Denied (wrong
	// key), fault.Invalid or fault.TooLarge.
	IngestSubmission(ctx context.Context, submission envelope.Submission) (eventID string, err error)
}
