package parallel

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
)

func TestForEachIndexVisitsEveryIndexOnce(t *testing.T) {
	visits := make([]int, 1000)
	if err := ForEachIndex(t.Context(), len(visits), func(_ *struct{}, i int) { visits[i]++ }); err != nil {
		t.Fatal(err)
	}
	if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("visit counts range from %d to %d", slices.Min(visits), slices.Max(visits))
	}
}

func TestForEachIndexStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var callCount atomic.Int64
	err := ForEachIndex(ctx, 1000, func(*struct{}, int) { cancel(); callCount.Add(1) })
	if !errors.Is(err, context.Canceled) || callCount.Load() > maxWorkers {
		t.Errorf("%d calls, %v", callCount.Load(), err)
	}
}

func TestForEachIndexPropagatesWorkerPanic(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = ForEachIndex(t.Context(), 3, func(*struct{}, int) { panic("boom") })
}

func TestAwaitResultReturnsEarlyOnlyWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if actual, err := AwaitResult(ctx, func() (int, error) { return 7, io.EOF }); actual != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("AwaitResult = %d, %v", actual, err)
	}
	blockUntilTestEnds := func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 7, nil
	}
	if actual, err := AwaitResult(ctx, blockUntilTestEnds); actual != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("AwaitResult = %d, %v", actual, err)
	}
}
