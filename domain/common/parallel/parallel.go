// Package parallel runs work on other goroutines until a context is cancelled.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers bounds the total memory of the workers' scratch buffers.
const maxWorkers = 8

// ForEachIndex calls work for each index in [0, count) until ctx is done. Each worker
// has its own scratch value, for reusable buffers. A panic in work is re-raised in the
// caller, where a server can recover from it.
func ForEachIndex[S any](ctx context.Context, count int, work func(scratch *S, i int)) error {
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				}
			}()
			var scratch S
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(&scratch, i)
			}
		})
	}
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}

// AwaitResult returns the result of work, or ctx's error if ctx is done first. work
// then keeps running, so use it only for calls that cannot be cancelled, such as a
// terminal read.
func AwaitResult[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return zero, ctx.Err()
	case err := <-done:
		return value, err
	}
}
