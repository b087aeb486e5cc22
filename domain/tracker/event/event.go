// Package event defines the normalized form of errors, spans and logs from any SDK or
// tracker. All of their text is untrusted.
//
// The JSON keys are a stored format: add keys, but never rename one.
package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// MaxTitleBytes bounds a title, in bytes.
const MaxTitleBytes = 300

// Event is one occurrence of an error or a message. Any field may be empty.
type Event struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	Level       string    `json:"level,omitempty"`
	Platform    string    `json:"platform,omitempty"`
	Release     string    `json:"release,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Server      string    `json:"server,omitempty"`
	Transaction string    `json:"transaction,omitempty"`
	TraceID     string    `json:"traceId,omitempty"`
	SpanID      string    `json:"spanId,omitempty"`
	Logger      string    `json:"logger,omitempty"`
	// User identifies the affected user. It is never stored or shown: a tracker counts
	// its keyed hash.
	User string `json:"-"`
	// Dist distinguishes the builds of one release.
	Dist string `json:"dist,omitempty"`
	// System describes the runtime, operating system, browser and device.
	System []Pair `json:"system,omitempty"`

	// Message is the formatted text; Template is its format string.
	Message  string `json:"message,omitempty"`
	Template string `json:"template,omitempty"`
	// Exceptions is the chain, outermost first and root cause last.
	Exceptions []Exception `json:"exceptions,omitempty"`
	// Stack is where the event was captured, if no exception has frames.
	Stack []Frame `json:"stack,omitempty"`
	// Breadcrumbs are ordered oldest first.
	Breadcrumbs []Breadcrumb `json:"breadcrumbs,omitempty"`
	Request     Request      `json:"request,omitzero"`
	Tags        []Pair       `json:"tags,omitempty"`
	Extra       []Pair       `json:"extra,omitempty"`
	Fingerprint []string     `json:"fingerprint,omitempty"`
	// Spans are those of a transaction that a remote tracker reports as an issue.
	Spans []Span `json:"spans,omitempty"`
}

// Exception is one element of an exception chain.
type Exception struct {
	Type      string `json:"type,omitempty"`
	Value     string `json:"value,omitempty"`
	Unhandled bool   `json:"unhandled,omitempty"`
	// Mechanism is how the SDK caught the exception, such as onunhandledrejection.
	Mechanism string `json:"mechanism,omitempty"`
	// Member is true if this exception belongs to a group, such as an AggregateError,
	// instead of being the cause of the previous one. Depth is the number of enclosing
	// groups.
	Member bool `json:"member,omitempty"`
	Depth  int  `json:"depth,omitempty"`
	// Frames are ordered innermost first: Frames[0] raised the exception.
	Frames []Frame `json:"frames,omitempty"`
}

// Frame is one call on a stack.
type Frame struct {
	// Path is the most complete path that the SDK sent, on the sender's filesystem.
	Path     string `json:"path,omitempty"`
	Module   string `json:"module,omitempty"`
	Function string `json:"function,omitempty"`
	// Line and Column are 1-based; 0 is unknown.
	Line   int  `json:"line,omitempty"`
	Column int  `json:"column,omitempty"`
	InApp  bool `json:"inApp,omitempty"`
	// Code is the text of Line when the event occurred; Before and After are the adjacent
	// lines, in file order. The Go SDK sends none of them.
	Code   string   `json:"code,omitempty"`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
	Vars   []Pair   `json:"vars,omitempty"`
	// DebugID identifies the build of the script at Path.
	DebugID string `json:"debugId,omitempty"`
	// Generated is "file:line:column" as the SDK sent it, if a source map replaced it.
	Generated string `json:"generated,omitempty"`
	// MapWarning says why a source map was rejected, or that its match is unverified.
	MapWarning string `json:"mapWarning,omitempty"`
}

// Breadcrumb is a log entry that the SDK recorded before an event.
type Breadcrumb struct {
	Time     time.Time `json:"time,omitzero"`
	Level    string    `json:"level,omitempty"`
	Category string    `json:"category,omitempty"`
	Message  string    `json:"message,omitempty"`
	Data     []Pair    `json:"data,omitempty"`
}

// Request is the HTTP request that was being served. Its cookies are a header.
type Request struct {
	Method string `json:"method,omitempty"`
	URL    string `json:"url,omitempty"`
	// Query has no leading "?".
	Query   string `json:"query,omitempty"`
	Headers []Pair `json:"headers,omitempty"`
	// Body is the text sent, or compact JSON if the SDK had parsed it.
	Body string `json:"body,omitempty"`
}

// Pair is a named value. A value that was not a string is compact JSON.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Title is the event in one line: the outermost exception, else the message.
func (e Event) Title() string {
	if len(e.Exceptions) > 0 {
		if title := e.Exceptions[0].Title(); title != "" {
			return text.Clip(title, MaxTitleBytes)
		}
	}
	return cmp.Or(text.Clip(text.FirstLine(e.Message), MaxTitleBytes), "(no message)")
}

// Title is "Type: first line of the value", or whichever of the two exists.
func (exception Exception) Title() string {
	kind := text.FirstLine(exception.Type)
	value := text.FirstLine(exception.Value)
	if kind == "" || value == "" {
		return kind + value
	}
	return kind + ": " + value
}

// Frames returns the primary stack, innermost first: that of the outermost exception
// that has frames, or else Stack.
func (e Event) Frames() []Frame {
	for _, exception := range e.Exceptions {
		if len(exception.Frames) > 0 {
			return exception.Frames
		}
	}
	return e.Stack
}

// ProductionPrefix starts the name of a production environment, in any letter case.
const ProductionPrefix = "prod"

// IsProduction reports whether e occurred in a production environment.
func (e Event) IsProduction() bool {
	return strings.HasPrefix(strings.ToLower(e.Environment), ProductionPrefix)
}

// Selector selects one event of an issue: the one with ID, or if that is empty, the
// newest from production.
type Selector struct{ ID string }

// MatchesEvent reports whether s would select e if it were the newest event.
func (s Selector) MatchesEvent(e Event) bool {
	if s.ID == "" {
		return e.IsProduction()
	}
	return e.ID == s.ID
}

// NewNotFoundError returns the fault.NotFound for a selector without a match in the issue
// shortID.
func (s Selector) NewNotFoundError(shortID string) error {
	return fault.NotFound.Errorf("%s has no event %s.", shortID, cmp.Or(s.ID, "from production"))
}

// ParseID returns reference as an event ID, if it is 32 hexadecimal digits with optional
// dashes.
func ParseID(reference string) (id string, ok bool) {
	id = strings.ToLower(strings.ReplaceAll(strings.TrimSpace(reference), "-", ""))
	return id, len(id) == 32 && strings.Trim(id, "0123456789abcdef") == ""
}

// MapStacks returns a copy of e in which transform has replaced each stack.
func (e Event) MapStacks(transform func([]Frame) []Frame) Event {
	e.Exceptions = slices.Clone(e.Exceptions)
	for i := range e.Exceptions {
		e.Exceptions[i].Frames = transform(e.Exceptions[i].Frames)
	}
	e.Stack = transform(e.Stack)
	return e
}
