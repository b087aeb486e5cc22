package fakes

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/client/usage"
)

// Ledger is a clientport.Ledger in memory.
type Ledger struct {
	// AppendError, if set, is returned by AppendCall, which then records nothing.
	AppendError error

	mu    sync.Mutex
	calls []usage.Call
}

// AppendCall implements clientport.Ledger.
func (l *Ledger) AppendCall(call usage.Call) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.AppendError == nil {
		l.calls = append(l.calls, call)
	}
	return l.AppendError
}

// ReadCalls implements clientport.Ledger.
func (l *Ledger) ReadCalls(_ context.Context, since time.Time, visit func(usage.Call)) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, call := range l.calls {
		if !call.Time.Before(since) {
			visit(call)
		}
	}
	return 0, nil
}

// PruneCalls implements clientport.Ledger.
func (l *Ledger) PruneCalls(_ context.Context, before time.Time) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	previousCount := len(l.calls)
	l.calls = slices.DeleteFunc(l.calls, func(call usage.Call) bool { return call.Time.Before(before) })
	return previousCount - len(l.calls), nil
}
