package ingest

import (
	"context"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// redactAndStore stores batch so that a secret of any record of a trace is masked in all
// of its spans and logs, in whichever order concurrent requests commit.
func (s *Service) redactAndStore(ctx context.Context, project issue.Project, batch event.Batch) error {
	// Redact first, so that no secret reaches a group key or a culprit.
	batch, found := redact.RedactBatch(batch)
	applied, unmasked := s.traces.recordBatch(batch, found)
	if err := s.writer.StoreBatch(ctx, project, grouping.GroupBatch(applied.MaskBatch(batch))); err != nil {
		return err
	}
	for id, secrets := range applied {
		// A secret that was recorded since may have been masked before this batch committed.
		pending := unmasked[id].Merge(s.traces.getSecrets(id).Subtract(secrets))
		if len(pending) == 0 {
			continue
		}
		if err := s.writer.MaskTraceSecrets(context.WithoutCancel(ctx), id, pending); err != nil {
			return err
		}
	}
	return nil
}

// maxGenerationBytes bounds each of the two generations of traceSecrets.
const maxGenerationBytes = 4 << 20

// traceSecrets retains the secrets of recent traces in memory. When the current
// generation is full, it replaces the previous one.
type traceSecrets struct {
	mu                sync.Mutex
	current, previous map[string]traceState
	currentBytes      int
}

type traceState struct {
	secrets        redact.Secrets
	hasSpansOrLogs bool
}

// recordBatch records found, the secrets in batch. It returns all secrets of each trace
// in batch, and those that earlier spans and logs may contain.
func (t *traceSecrets) recordBatch(batch event.Batch, found redact.SecretsByTrace) (all, unmasked redact.SecretsByTrace) {
	hasSpansOrLogs := map[string]bool{}
	for _, span := range batch.Spans {
		hasSpansOrLogs[span.TraceID] = true
	}
	for _, log := range batch.Logs {
		hasSpansOrLogs[log.TraceID] = true
	}
	all = redact.SecretsByTrace{}
	unmasked = redact.SecretsByTrace{}
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, secrets := range found {
		state := t.getState(id)
		added := secrets.Subtract(state.secrets)
		if state.hasSpansOrLogs {
			unmasked[id] = added
		}
		state.secrets = state.secrets.Merge(added)
		state.hasSpansOrLogs = state.hasSpansOrLogs || hasSpansOrLogs[id]
		all[id] = state.secrets
		if state.hasSpansOrLogs || len(state.secrets) > 0 {
			t.setState(id, state)
		}
	}
	return all, unmasked
}

func (t *traceSecrets) getSecrets(id string) redact.Secrets {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.getState(id).secrets
}

func (t *traceSecrets) getState(id string) traceState {
	if state, ok := t.current[id]; ok {
		return state
	}
	return t.previous[id]
}

func (t *traceSecrets) setState(id string, state traceState) {
	if t.current == nil || t.currentBytes > maxGenerationBytes {
		t.previous = t.current
		t.current = map[string]traceState{}
		t.currentBytes = 0
	}
	if replaced, ok := t.current[id]; ok {
		t.currentBytes -= replaced.estimateSize()
	}
	t.currentBytes += state.estimateSize()
	t.current[strings.Clone(id)] = state // A substring would retain the whole request.
}

func (s traceState) estimateSize() int {
	const overheadBytes = 100
	size := overheadBytes
	for _, secret := range s.secrets {
		size += len(secret)
	}
	return size
}
