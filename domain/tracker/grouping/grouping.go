// Package grouping decides which events belong to the same issue.
package grouping

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

// GroupBatch computes the group key and culprit of each event in batch.
func GroupBatch(batch event.Batch) event.GroupedBatch {
	events := make([]event.GroupedEvent, len(batch.Events))
	for i, e := range batch.Events {
		events[i] = event.GroupedEvent{Event: e, GroupKey: ComputeKey(e), Culprit: FormatCulprit(e)}
	}
	return event.GroupedBatch{Events: events, Spans: batch.Spans, Logs: batch.Logs}
}

// ComputeKey returns a key that is equal for events with the same cause. Keys are
// stored, so any change to their inputs needs a database migration that recomputes them.
func ComputeKey(e event.Event) string {
	defaultKey := hashParts(buildDefaultKeyParts(e))
	parts := []string{"fingerprint"}
	for _, part := range e.Fingerprint {
		parts = append(parts, expandFingerprintPart(part, e, defaultKey))
	}
	if len(parts) == 1 || (len(parts) == 2 && parts[1] == defaultKey) {
		return defaultKey
	}
	return hashParts(parts)
}

func hashParts(parts []string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// FormatCulprit returns the location of e: its innermost in-app frame, or else its
// transaction.
func FormatCulprit(e event.Event) string { return text.Clip(formatLocation(e), event.MaxTitleBytes) }

func formatLocation(e event.Event) string {
	frame, ok := findInnermostFrame(e.Frames())
	if !ok {
		return e.Transaction
	}
	function := frame.Function
	file := getFileName(frame)
	if function == "" || file == "" {
		return function + file
	}
	return function + " (" + file + ")"
}

// expandFingerprintPart returns the value of part if it is a fingerprint variable, and
// otherwise part.
func expandFingerprintPart(part string, e event.Event, defaultKey string) string {
	switch strings.ReplaceAll(part, " ", "") {
	case "{{default}}":
		return defaultKey
	case "{{transaction}}":
		part = e.Transaction
	case "{{level}}":
		part = e.Level
	case "{{message}}":
		part = e.Title()
	case "{{function}}", "{{stack.function}}":
		if frame, ok := findInnermostFrame(e.Frames()); ok {
			call := normalizeFrame(frame, e.Platform)
			return call.function + " " + call.file
		}
		part = e.Transaction
	case "{{type}}", "{{error.type}}":
		if len(e.Exceptions) > 0 {
			part = e.Exceptions[0].Type
		}
	}
	return part
}

func buildDefaultKeyParts(e event.Event) []string {
	parts := normalizeStack(e.Stack, e.Platform)
	isJavaScript := isJavaScriptPlatform(e.Platform)
	if len(e.Exceptions) == 0 {
		return append(parts, "message", normalizeMessage(cmp.Or(e.Template, e.Message), isJavaScript))
	}
	// A Go error has a generic type and the stack of the call that reports it.
	includesMessage := e.Platform == "go" || !isDistinctiveStack(e.Frames(), e.Platform)
	for _, exception := range e.Exceptions {
		parts = append(parts, "exception", normalizeType(exception.Type, isJavaScript))
		parts = append(parts, normalizeStack(exception.Frames, e.Platform)...)
		if includesMessage {
			parts = append(parts, normalizeMessage(exception.Value, isJavaScript))
		}
	}
	return parts
}
