package journal

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/parecode/parecode/domain/common/fault"
)

// lock is a mutex across goroutines and processes. The kernel releases it when
// the owning process exits.
type lock struct {
	semaphore chan struct{}
	file      *flock.Flock
	mode      lockMode
	// timeout limits acquire, because a suspended process never releases the lock.
	timeout time.Duration
}

// lockMode is the method of flock.Flock that acquires a lock.
type lockMode func(*flock.Flock) error

var (
	exclusiveLock lockMode = (*flock.Flock).Lock
	sharedLock    lockMode = (*flock.Flock).RLock
)

var errLockTimeout = errors.New("lock timeout")

func newLock(path string, mode lockMode, options ...flock.Option) *lock {
	return &lock{semaphore: make(chan struct{}, 1), file: flock.New(path, options...), mode: mode, timeout: 30 * time.Second}
}

func newDirectoryLock(directory string, mode lockMode) *lock {
	return newLock(directory, mode, flock.SetFlag(os.O_RDONLY))
}

// isHeld reports whether any goroutine or process holds l. It never blocks.
func (l *lock) isHeld() bool {
	probe := flock.New(l.file.Path(), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	isAcquired, err := probe.TryRLock()
	return err == nil && !isAcquired
}

func (l *lock) acquire(ctx context.Context) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.timeout, fault.Unavailable.Errorf(
		"Other edits have held %s for %v (%w). Retry; if this persists, resume or terminate the stuck parecode process.", l.file.Path(), l.timeout, errLockTimeout))
	defer cancel()
	select {
	case l.semaphore <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	// Polling would let a busy process starve the others, so block in the
	// kernel. That call cannot be cancelled, only abandoned.
	lockResult := make(chan error)
	go func() {
		select {
		case lockResult <- l.mode(l.file):
		case <-ctx.Done():
			l.release()
		}
	}()
	select {
	case err := <-lockResult:
		if err != nil {
			l.release()
			return nil, wrapFileError("lock", l.file.Path(), err)
		}
		return l.release, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *lock) release() {
	_ = l.file.Unlock() // Fails only for a descriptor that holds no lock.
	<-l.semaphore
}
