package redact

import (
	"slices"

	"github.com/parecode/parecode/domain/tracker/event"
)

// RedactEvent returns a copy of e with its secrets masked.
func RedactEvent(e event.Event) event.Event { return new(redactor).redactEvent(e) }

// RedactWithEventContext masks the secrets in text derived from e, such as a title,
// including those that are recognizable only elsewhere in e.
func RedactWithEventContext(e event.Event, text string) string {
	var r redactor
	r.redactEvent(e)
	return r.secrets.MaskText(RedactText(text))
}

func (r *redactor) newRewriter() eventRewriter {
	return eventRewriter{rewriteText: r.redactText, rewriteCode: r.redactCode, rewriteName: RedactSourceLine, shouldMask: r.shouldMaskField, maskParameters: r.maskParameters}
}

func (r *redactor) redactEvent(e event.Event) event.Event {
	e = r.newRewriter().rewriteEvent(e)
	// A header's token may also be the value of a variable with a non-sensitive name.
	return r.secrets.MaskEvent(e)
}

// RedactBatch returns a copy of batch in which each record's own secrets are masked. It
// also returns the secrets of every trace in batch, for SecretsByTrace.MaskBatch.
func RedactBatch(batch event.Batch) (event.Batch, SecretsByTrace) {
	found := SecretsByTrace{}
	var r redactor
	rewriter := r.newRewriter()
	collectSecrets := func(traceID string) {
		if traceID != "" {
			found[traceID] = found[traceID].Merge(r.secrets)
		}
		r.secrets = nil
	}
	batch.Events = mapSlice(batch.Events, func(e event.Event) event.Event {
		defer collectSecrets(e.TraceID)
		return r.redactEvent(e)
	})
	batch.Spans = mapSlice(batch.Spans, func(span event.Span) event.Span {
		defer collectSecrets(span.TraceID)
		return rewriter.rewriteSpan(span)
	})
	batch.Logs = mapSlice(batch.Logs, func(log event.Log) event.Log {
		defer collectSecrets(log.TraceID)
		return rewriter.rewriteLog(log)
	})
	return batch, found
}

// eventRewriter copies an event, passing each of its strings through a function.
type eventRewriter struct {
	// rewriteCode receives source lines; rewriteName receives type, file and function
	// names.
	rewriteText, rewriteCode, rewriteName func(string) string
	shouldMask                            func(name, value string) bool
	// maskParameters, if set, receives each list of pairs with the text that it belongs to.
	maskParameters func(description string, pairs []event.Pair) []event.Pair
}

func (r eventRewriter) rewriteEvent(e event.Event) event.Event {
	// Headers are processed first: their secrets are the most likely to recur.
	e.Request.Headers = mapSlice(e.Request.Headers, r.rewritePair)
	for _, s := range []*string{&e.Request.Method, &e.Request.URL, &e.Request.Query, &e.Request.Body, &e.Transaction, &e.Message, &e.Template} {
		*s = r.rewriteText(*s)
	}
	for _, s := range []*string{&e.Level, &e.Platform, &e.Release, &e.Environment, &e.Server, &e.Logger, &e.Dist} {
		*s = RedactText(*s)
	}
	e.Exceptions = mapSlice(e.Exceptions, r.rewriteException)
	e.Stack = mapSlice(e.Stack, r.rewriteFrame)
	e.Breadcrumbs = mapSlice(e.Breadcrumbs, r.rewriteBreadcrumb)
	e.Spans = mapSlice(e.Spans, r.rewriteSpan)
	e.System = mapSlice(e.System, r.rewritePair)
	e.Tags = mapSlice(e.Tags, r.rewritePair)
	e.Extra = r.rewritePairs(e.Message, e.Extra)
	e.Fingerprint = mapSlice(e.Fingerprint, r.rewriteText)
	return e
}

func (r eventRewriter) rewriteSpan(span event.Span) event.Span {
	span.Op = r.rewriteText(span.Op)
	span.Name = r.rewriteText(span.Name)
	span.Status = r.rewriteText(span.Status)
	span.Attributes = r.rewritePairs(span.Name, span.Attributes)
	return span
}

func (r eventRewriter) rewriteLog(log event.Log) event.Log {
	log.Level = r.rewriteText(log.Level)
	log.Body = r.rewriteText(log.Body)
	log.Attributes = r.rewritePairs(log.Body, log.Attributes)
	return log
}

func (r eventRewriter) rewriteException(exception event.Exception) event.Exception {
	exception.Type = r.rewriteName(exception.Type)
	exception.Mechanism = r.rewriteName(exception.Mechanism)
	exception.Value = r.rewriteText(exception.Value)
	exception.Frames = mapSlice(exception.Frames, r.rewriteFrame)
	return exception
}

func (r eventRewriter) rewriteFrame(f event.Frame) event.Frame {
	f.Path = r.rewriteName(f.Path)
	f.Generated = r.rewriteName(f.Generated)
	f.Module = r.rewriteName(f.Module)
	f.Function = r.rewriteName(f.Function)
	f.Code = r.rewriteCode(f.Code)
	f.Before = mapSlice(f.Before, r.rewriteCode)
	f.After = mapSlice(f.After, r.rewriteCode)
	f.Vars = r.rewritePairs("", f.Vars)
	return f
}

func (r eventRewriter) rewriteBreadcrumb(b event.Breadcrumb) event.Breadcrumb {
	b.Level = r.rewriteText(b.Level)
	b.Category = r.rewriteText(b.Category)
	b.Message = r.rewriteText(b.Message)
	b.Data = r.rewritePairs(b.Message, b.Data)
	return b
}

func (r eventRewriter) rewritePairs(description string, pairs []event.Pair) []event.Pair {
	if r.maskParameters != nil {
		pairs = r.maskParameters(description, pairs)
	}
	return mapSlice(pairs, r.rewritePair)
}

func (r eventRewriter) rewritePair(p event.Pair) event.Pair {
	if r.shouldMask(p.Key, p.Value) {
		p.Value = Mask
	}
	return event.Pair{Key: r.rewriteText(p.Key), Value: r.rewriteText(p.Value)}
}

func mapSlice[T any](items []T, transform func(T) T) []T {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = transform(item)
	}
	return out
}
