// Package bundle joins a tracker's data about an issue to the source of a checkout. It
// renders the result within a token budget, with untrusted event text fenced off from
// parsemend's own text.
package bundle

import (
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// SampleEventCount is the number of an issue's newest events in a bundle.
const SampleEventCount = 10

// Evidence is a tracker's data about an issue, before redaction.
type Evidence struct {
	Issue issue.Issue
	// Events has the primary event, to which Trace and Logs belong, and then the others,
	// newest first.
	Events []event.Event
	Trace  event.Trace
	Logs   []event.Log
	// Related holds the events of some of the trace's other errors.
	Related  []event.Event
	Mappings []issue.Mapping
	FixRuns  []issue.FixRunSummary
	// Unavailable maps each section that failed to load to its error message.
	Unavailable map[Section]string
}

// Bundle is an issue's evidence, redacted and joined to source. Its text is still
// untrusted, and may contain any character.
type Bundle struct {
	Issue issue.Issue `json:"issue"`
	// Events are ordered as in Evidence, and have no source context. The fields below
	// describe the first.
	Events []event.Event `json:"events"`
	// Chain is ordered from the outermost exception to the root cause. A message-only
	// event has one entry with an empty Type.
	Chain []Exception `json:"chain,omitempty"`
	// MessageLocations are the lines of the checkout that contain the error message.
	MessageLocations []Frame            `json:"mentions,omitempty"`
	Connected        []ConnectedIssue   `json:"connected,omitempty"`
	Spans            []Span             `json:"spans,omitempty"`
	Logs             []event.Log        `json:"logs,omitempty"`
	Mappings         []issue.Mapping    `json:"mappings,omitempty"`
	Unavailable      map[Section]string `json:"unavailable,omitempty"`
	// FixRuns are the issue's most recent ones, newest first.
	FixRuns []issue.FixRunSummary `json:"fix_runs,omitempty"`
	// ReleaseProblem says why the commit that the release names cannot be read.
	ReleaseProblem string `json:"release_problem,omitempty"`
}

// Exception is one entry of the chain, with its frames resolved.
type Exception struct {
	event.Exception
	// Frames are ordered innermost first.
	Frames []Frame `json:"frames,omitempty"`
}

// Frame is an event's frame, resolved against the checkout. InApp is recomputed, and
// may differ from the SDK's value.
type Frame struct {
	event.Frame
	Match  codemap.Match `json:"match,omitzero"`
	Source Source        `json:"source,omitzero"`
	Blame  Blame         `json:"blame,omitzero"`
}

// Name returns the frame's file in the checkout, or else its Path, or else its Module.
func (f Frame) Name() string {
	switch {
	case f.Match.File != "":
		return f.Match.File
	case f.Path != "":
		return f.Path
	}
	return f.Module
}

// ConnectedIssue is another issue with an error on the same trace.
type ConnectedIssue struct {
	event.TraceError
	// ErrorCount counts the issue's errors on the trace.
	ErrorCount int `json:"times"`
	// Cause is the title of the root cause, if that is not Title.
	Cause string `json:"cause,omitempty"`
	// CauseFrame is the innermost in-app frame of the root cause, if it is known.
	CauseFrame event.Frame `json:"at,omitzero"`
}

// Draft is a redacted bundle that has yet to be joined to source.
type Draft struct {
	bundle Bundle
	// primary is the first of bundle.Events, with its source context.
	primary event.Event
}

// NewDraft redacts evidence. A secret of any record of the trace is masked in its spans
// and logs.
func NewDraft(evidence Evidence) Draft {
	b := Bundle{Issue: evidence.Issue, Mappings: evidence.Mappings, FixRuns: evidence.FixRuns, Unavailable: evidence.Unavailable}
	if len(evidence.Events) == 0 {
		return Draft{bundle: b}
	}
	spans := evidence.Trace.Spans
	if len(spans) == 0 {
		spans = evidence.Events[0].Spans
	}
	batch, secrets := redact.RedactBatch(event.Batch{Events: slices.Concat(evidence.Events, evidence.Related), Spans: spans, Logs: evidence.Logs})
	batch = secrets.MaskBatch(batch)
	primary := batch.Events[0]
	if title := primary.Title(); title != evidence.Events[0].Title() {
		b.Issue.Title = title // only the other fields of the event may identify a word as a secret
	}
	for _, e := range batch.Events[:len(evidence.Events)] {
		e.Spans = nil
		b.Events = append(b.Events, e.MapStacks(stripSourceContext))
	}
	trace := event.Trace{Spans: batch.Spans, Errors: slices.Clone(evidence.Trace.Errors)}
	for i, e := range trace.Errors {
		trace.Errors[i].Title = secrets[primary.TraceID].MaskText(redact.RedactText(e.Title))
	}
	b.Logs = batch.Logs
	b.Spans = buildSpanTree(trace)
	b.Connected = FindConnectedIssues(evidence.Issue, trace, batch.Events[len(evidence.Events):])
	return Draft{bundle: b, primary: primary}
}

// JoinSource returns the bundle with the source in local. It is final if plan is empty.
func (d Draft) JoinSource(local LocalSource) (_ Bundle, plan ReadPlan) {
	b := d.bundle
	if len(b.Events) == 0 {
		return b, ReadPlan{}
	}
	resolver := newSourceResolver(local)
	b.ReleaseProblem = local.ReleaseProblem
	b.Chain = buildExceptionChain(d.primary, resolver.Checkout, b.Mappings)
	resolver.attachSource(b.Chain)
	resolver.attachBlames(b.Chain)
	resolver.applyRenames(b.Chain)
	b.MessageLocations = resolver.findMessageLocations(ExtractErrorMessage(d.primary), local.MessageMatches, b.Chain)
	return b, resolver.buildPlan()
}

func stripSourceContext(frames []event.Frame) []event.Frame {
	frames = slices.Clone(frames)
	for i, f := range frames {
		frames[i] = stripFrameContext(f)
	}
	return frames
}

func stripFrameContext(f event.Frame) event.Frame {
	f.Before = nil
	f.Code = ""
	f.After = nil
	return f
}

// PrimaryEvent returns the primary event, or the zero value if the tracker retained
// none.
func (b Bundle) PrimaryEvent() event.Event {
	if len(b.Events) == 0 {
		return event.Event{}
	}
	return b.Events[0]
}

func buildExceptionChain(e event.Event, checkout codemap.Checkout, stored []issue.Mapping) []Exception {
	allFrames := codemap.CollectFrames(e)
	matches := checkout.ResolveFrames(allFrames, stored)
	hasInAppFrame := codemap.HasInAppFrame(allFrames)
	hasResolvedFrame := slices.ContainsFunc(allFrames, func(f event.Frame) bool { return matches[codemap.NormalizeFramePath(f)].File != "" })
	resolveFrames := func(frames []event.Frame) []Frame {
		var resolved []Frame
		for _, f := range frames {
			match := matches[codemap.NormalizeFramePath(f)]
			// If the SDK marks no frame as in-app, frames absent from the checkout are
			// third-party.
			isAbsent := hasResolvedFrame && !match.Excluded && len(match.Candidates) == 0
			f.InApp = match.File != "" || isInAppFrame(f, hasInAppFrame || isAbsent)
			// An SDK attaches source from any file that a stack names, and a stack can
			// be forged.
			if match.Excluded || (match.File == "" && !outline.SupportsLanguage(codemap.NormalizeFramePath(f))) {
				f = stripFrameContext(f)
			}
			resolved = append(resolved, Frame{Frame: f, Match: match})
		}
		return resolved
	}
	var chain []Exception
	for _, exception := range e.Exceptions {
		entry := Exception{Exception: exception, Frames: resolveFrames(exception.Frames)}
		entry.Exception.Frames = nil
		chain = append(chain, entry)
	}
	if chain == nil {
		chain = []Exception{{Value: e.Message}}
	}
	if len(chain[0].Frames) == 0 {
		chain[0].Frames = resolveFrames(e.Stack)
	}
	return chain
}

// isInAppFrame classifies f without a checkout. hasInAppFrame says whether f.InApp is
// reliable.
func isInAppFrame(f event.Frame, hasInAppFrame bool) bool {
	return (f.InApp || (!hasInAppFrame && isSymbolicated(f))) && !codemap.IsLibrary(codemap.NormalizeFramePath(f))
}

// FindConnectedIssues lists the other issues on a trace, once each and oldest first.
// related are redacted events, some of which may be its errors.
func FindConnectedIssues(target issue.Issue, trace event.Trace, related []event.Event) []ConnectedIssue {
	var connected []ConnectedIssue
	for _, e := range trace.Errors {
		if e.Issue == target.ShortID || e.Issue == target.ID {
			continue
		}
		if i := slices.IndexFunc(connected, func(c ConnectedIssue) bool { return c.Issue == e.Issue }); i >= 0 {
			connected[i].ErrorCount++
			continue
		}
		c := ConnectedIssue{TraceError: e, ErrorCount: 1}
		if i := slices.IndexFunc(related, func(r event.Event) bool { return r.ID == e.EventID }); i >= 0 {
			c.Title = related[i].Title()
			c.Cause, c.CauseFrame = findRootCause(related[i])
		}
		connected = append(connected, c)
	}
	return connected
}

func findRootCause(e event.Event) (title string, causeFrame event.Frame) {
	frames := e.Frames()
	if n := len(e.Exceptions); n > 1 && e.Exceptions[n-1].Depth == 0 {
		root := e.Exceptions[n-1]
		title = root.Title()
		if len(root.Frames) > 0 {
			frames = root.Frames
		}
	}
	return title, findInnermostAppFrame(frames)
}

// findInnermostAppFrame returns the location of the first in-app frame of frames, or
// the zero value.
func findInnermostAppFrame(frames []event.Frame) event.Frame {
	hasInAppFrame := codemap.HasInAppFrame(frames)
	for _, f := range frames {
		if isInAppFrame(f, hasInAppFrame) {
			return event.Frame{Path: f.Path, Line: f.Line, Function: f.Function}
		}
	}
	return event.Frame{}
}
