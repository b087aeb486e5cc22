package redact

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
)

// maxSecretCount bounds the secrets that are recorded for one event or trace.
const maxSecretCount = 64

// Secrets are values that were masked in one field, and must be masked wherever else they
// occur. They are never stored.
type Secrets []string

// MaskText masks every occurrence of the secrets in text.
func (s Secrets) MaskText(text string) string {
	// The longest is replaced first, because it may contain another.
	for range s {
		longest := ""
		for _, secret := range s {
			if len(secret) > len(longest) && strings.Contains(text, secret) {
				longest = secret
			}
		}
		if longest == "" {
			break
		}
		text = strings.ReplaceAll(text, longest, Mask)
	}
	return text
}

// MaskEvent returns a copy of e with the secrets masked.
func (s Secrets) MaskEvent(e event.Event) event.Event {
	if len(s) == 0 {
		return e
	}
	return s.newRewriter().rewriteEvent(e)
}

// MaskSpan returns a copy of span with the secrets masked.
func (s Secrets) MaskSpan(span event.Span) event.Span { return s.newRewriter().rewriteSpan(span) }

// MaskLog returns a copy of log with the secrets masked.
func (s Secrets) MaskLog(log event.Log) event.Log { return s.newRewriter().rewriteLog(log) }

func (s Secrets) newRewriter() eventRewriter {
	return eventRewriter{
		rewriteText: s.MaskText,
		rewriteCode: s.MaskText,
		rewriteName: func(name string) string { return name },
		shouldMask:  func(string, string) bool { return false },
	}
}

// Subtract returns the secrets that other lacks.
func (s Secrets) Subtract(other Secrets) Secrets {
	return slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return slices.Contains(other, secret) })
}

// Merge returns the last maxSecretCount distinct secrets of s and newer.
func (s Secrets) Merge(newer Secrets) Secrets {
	if len(newer) == 0 {
		return s
	}
	merged := append(s.Subtract(newer), newer...)
	return merged[max(0, len(merged)-maxSecretCount):]
}

// SecretsByTrace is keyed by trace ID.
type SecretsByTrace map[string]Secrets

// MaskBatch returns a copy of batch with the secrets of each trace masked in its spans
// and logs.
func (s SecretsByTrace) MaskBatch(batch event.Batch) event.Batch {
	batch.Spans = mapSlice(batch.Spans, func(span event.Span) event.Span { return s[span.TraceID].MaskSpan(span) })
	batch.Logs = mapSlice(batch.Logs, func(log event.Log) event.Log { return s[log.TraceID].MaskLog(log) })
	return batch
}
