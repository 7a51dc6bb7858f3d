// Package replica keeps a pool's memory consistent with its store.
//
// A pool does all its work inside [Replica.View] or [Replica.Update]. Both
// acquire the pool's lock and apply other processes' commits first. Inside
// Update, [Tx.Put] changes memory at once, so the rest of the transaction sees
// the change. If the function or the commit fails, or anything panics, memory
// is rolled back before the lock is released. Without a store, the
// synchronization and the commit are skipped.
package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/agenda/agenda/tool/store"
)

const (
	// RetryDelay is the delay before background work retries a failing store.
	RetryDelay = 500 * time.Millisecond
	// maxLockedDecodeCount bounds the records that are decoded under the write lock, which blocks other writers.
	maxLockedDecodeCount = 4096
)

// A Record is a pointer to an immutable record.
type Record interface {
	comparable
	// GetIdentity returns the record's key and its position in creation order.
	GetIdentity() (key string, sequenceNumber int64)
	// GetWake returns the values of store.Record's Wake and Holder.
	GetWake() (wake time.Time, holder string)
	Encode() string
}

// A Change sets the record under Key, or deletes it if Record is nil.
type Change[T Record] struct {
	Key    string
	Record T
}

// A State is a pool's memory. Its methods are called under the lock.
type State[T Record] interface {
	// GetRecord returns nil for an unknown key.
	GetRecord(key string) T
	// ApplyChanges is the only way in which records enter or leave memory. With
	// replace, all other records are deleted. It fails only on stored data that
	// violates an invariant, and must not retain changes.
	ApplyChanges(changes []Change[T], replace bool) error
}

// A Replica guards one pool. Call Init before any other method.
type Replica[T Record] struct {
	// OnSettle, if set, is called under the lock once applied changes are
	// final: either committed, or rolled back.
	OnSettle func(committed bool)
	// OnWake, if set, is called under the lock with the wake time of each record that this replica commits without a holder.
	OnWake func(time.Time)

	lock               Lock
	state              State[T]
	lastSequenceNumber int64
	tx                 Tx[T] // reused, so that a transaction allocates nothing

	scope     store.Scope                // nil without a store
	committer store.ConditionalCommitter // nil unless scope is one
	kind      string
	decode    func(value string) (T, error)
	position  store.Position
	// commitOutcomeUnknown is true after Commit returned ErrUnknownOutcome; the next read acquires the write lock first.
	commitOutcomeUnknown bool
	// isContended is true if the last write found other commits, so that a conditional commit would probably conflict.
	isContended bool
}

// Init prepares r for a pool in memory.
func (r *Replica[T]) Init(state State[T]) {
	r.lock, r.state, r.tx.replica = NewLock(), state, r
}

// Attach makes r replicate one kind of records in scope. The next View or Update loads them.
func (r *Replica[T]) Attach(scope store.Scope, kind string, decode func(value string) (T, error)) {
	if scope == nil {
		panic("agenda: OpenPool needs a scope; NewPool makes a pool without a store")
	}
	r.scope, r.kind, r.decode = recoveringScope{scope}, kind, decode
	if committer, ok := scope.(store.ConditionalCommitter); ok {
		r.committer = recoveringCommitter{committer}
	}
}

// HasStore reports whether Attach was called.
func (r *Replica[T]) HasStore() bool { return r.scope != nil }

// Refresh applies other processes' commits.
func (r *Replica[T]) Refresh(ctx context.Context) error {
	return r.View(ctx, func() error { return nil })
}

// RunLocked calls fn under the lock, without reading the store.
func (r *Replica[T]) RunLocked(fn func()) {
	r.lock.Acquire()
	defer r.lock.Release()
	fn()
}

// View calls fn under the lock, with every commit applied that was acknowledged before the call.
func (r *Replica[T]) View(ctx context.Context, fn func() error) error {
	if err := r.lock.AcquireContext(ctx); err != nil {
		return err
	}
	defer r.lock.Release()
	if r.HasStore() {
		if err := r.readChanges(ctx); err != nil {
			return err
		}
	}
	return fn()
}

// DryRun is Update, but always rolls back and does not acquire the store's write lock.
func (r *Replica[T]) DryRun(ctx context.Context, fn func(*Tx[T]) error) error {
	return r.View(ctx, func() error {
		defer r.tx.begin().end()
		return fn(&r.tx)
	})
}

// Update calls fn under the lock, and commits its changes if it returns nil.
// The result is as if fn had run under the store's write lock.
//
// Update may first run fn without that lock. If another process has committed
// meanwhile, it rolls back and runs fn again. So fn must reset whatever it
// assigns outside the transaction, and leave other side effects to [Tx.OnCommit].
func (r *Replica[T]) Update(ctx context.Context, fn func(*Tx[T]) error) error {
	if err := r.lock.AcquireContext(ctx); err != nil {
		return err
	}
	defer r.lock.Release()
	if r.committer != nil && r.position.Revision > 0 && !r.isContended && !r.commitOutcomeUnknown {
		if err := r.runOptimistically(ctx, fn); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return r.runWithWriteLock(ctx, fn)
}

// UpdateOnce is Update, but runs fn exactly once, under the store's write lock.
func (r *Replica[T]) UpdateOnce(ctx context.Context, fn func(*Tx[T]) error) error {
	if err := r.lock.AcquireContext(ctx); err != nil {
		return err
	}
	defer r.lock.Release()
	return r.runWithWriteLock(ctx, fn)
}

// runOptimistically returns store.ErrConflict, and changes nothing, if memory was stale.
func (r *Replica[T]) runOptimistically(ctx context.Context, fn func(*Tx[T]) error) error {
	tx := r.tx.begin()
	defer tx.end()
	err := fn(tx)
	if err != nil || len(tx.undoLog) == 0 { // no commit will check the position
		if _, position, readErr := r.scope.Changes(ctx, r.kind, r.position); readErr != nil {
			return readErr
		} else if position != r.position {
			return store.ErrConflict
		}
	}
	if err != nil {
		return err
	}
	return tx.commit(ctx)
}

func (r *Replica[T]) runWithWriteLock(ctx context.Context, fn func(*Tx[T]) error) error {
	previous := r.position
	storeTx, err := r.beginWrite(ctx)
	if err != nil {
		return err
	}
	r.isContended = r.position != previous
	tx := r.tx.begin()
	tx.storeTx = storeTx
	defer tx.end()
	if err := fn(tx); err != nil {
		return err
	}
	return tx.commit(ctx)
}

// Replace replaces all records, unless check returns an error under the write
// lock. It encodes before it acquires that lock and applies after it releases
// it, because either takes seconds for a large scope.
func (r *Replica[T]) Replace(ctx context.Context, changes []Change[T], check func() error) error {
	return r.commitEncoded(ctx, changes, true, check)
}

// Upsert is Replace, but keeps the records that are not in changes.
func (r *Replica[T]) Upsert(ctx context.Context, changes []Change[T], check func() error) error {
	return r.commitEncoded(ctx, changes, false, check)
}

func (r *Replica[T]) commitEncoded(ctx context.Context, changes []Change[T], replace bool, check func() error) error {
	batch := store.Batch{Replace: replace}
	if r.HasStore() {
		batch.Records = encodeChanges(changes)
	}
	return r.UpdateOnce(ctx, func(tx *Tx[T]) error {
		if err := check(); err != nil {
			return err
		}
		r.advanceSequenceNumber(changes)
		if r.HasStore() {
			batch.Records = r.appendCounter(batch.Records)
			if err := tx.commitBatch(ctx, batch); err != nil {
				return err
			}
		}
		tx.committed = true
		defer r.notifyWakes(changes)
		return r.applyCommitted(changes, replace)
	})
}

func (r *Replica[T]) readChanges(ctx context.Context) error {
	if r.commitOutcomeUnknown { // acquiring the write lock proves that the commit has ended
		tx, err := r.beginWrite(ctx)
		if err == nil {
			tx.Rollback()
		}
		return err
	}
	batch, position, err := r.scope.Changes(ctx, r.kind, r.position)
	if err != nil {
		return err
	}
	return r.applyBatch(batch, position)
}

// beginWrite acquires the store's write lock and applies pending commits. It returns nil without a store.
func (r *Replica[T]) beginWrite(ctx context.Context) (store.Tx, error) {
	for attempt := 1; r.HasStore(); attempt++ {
		tx, batch, position, err := r.scope.Begin(ctx, r.kind, r.position)
		if err != nil {
			return nil, err
		}
		r.commitOutcomeUnknown = false
		retry := attempt == 1 && len(batch.Records) > maxLockedDecodeCount
		if retry {
			tx.Rollback()
		}
		if err := r.applyBatch(batch, position); err != nil {
			if !retry {
				tx.Rollback()
			}
			return nil, err
		}
		if !retry {
			return tx, nil
		}
	}
	return nil, nil
}

func (r *Replica[T]) applyBatch(batch store.Batch, position store.Position) error {
	if position == r.position {
		return nil
	}
	r.position = store.Position{Generation: -1, Revision: -1} // after an error, the next call reloads everything
	changes, err := r.decodeBatch(batch)
	if err == nil {
		err = r.applyCommitted(changes, batch.Replace)
	}
	if err != nil {
		return fmt.Errorf("the stored %s are damaged: %w", r.kind, err)
	}
	r.position = position
	return nil
}

func (r *Replica[T]) applyCommitted(changes []Change[T], replace bool) error {
	r.advanceSequenceNumber(changes)
	defer r.settle(true)
	return r.state.ApplyChanges(changes, replace)
}

func (r *Replica[T]) advanceSequenceNumber(changes []Change[T]) {
	var deleted T
	for _, change := range changes {
		if change.Record != deleted {
			_, sequenceNumber := change.Record.GetIdentity()
			r.lastSequenceNumber = max(r.lastSequenceNumber, sequenceNumber)
		}
	}
}

func (r *Replica[T]) settle(committed bool) {
	if r.OnSettle != nil {
		r.OnSettle(committed)
	}
}

func (r *Replica[T]) notifyWakes(changes []Change[T]) {
	if r.OnWake == nil {
		return
	}
	var deleted T
	for _, change := range changes {
		if change.Record != deleted {
			if wake, holder := change.Record.GetWake(); !wake.IsZero() && holder == "" {
				r.OnWake(wake)
			}
		}
	}
}
