package replica

import (
	"context"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// lockTimeout bounds the wait behind callers that are blocked on the store.
const lockTimeout = 10 * time.Second

// A Lock is a mutex whose waiters can be cancelled.
type Lock chan struct{}

// NewLock returns an unlocked Lock.
func NewLock() Lock { return make(Lock, 1) }

// Acquire waits for the lock without a limit.
func (l Lock) Acquire() { l <- struct{}{} }

// AcquireContext waits for the lock until ctx ends or lockTimeout elapses.
func (l Lock) AcquireContext(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case l <- struct{}{}:
		return nil
	default: // the uncontended path allocates no timer
	}
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(lockTimeout):
		return store.ErrBusy
	}
}

// Release releases the lock.
func (l Lock) Release() { <-l }
