package replica

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agenda/agenda/tool/store"
)

// maxBufferLength bounds a buffer that is kept between transactions.
const maxBufferLength = 256

// A Tx changes a pool. It is valid until the function that received it returns.
type Tx[T Record] struct {
	replica                *Replica[T]
	storeTx                store.Tx    // nil unless the store's write lock is held
	undoLog                []Change[T] // the previous value of each write, in order
	previousSequenceNumber int64
	committed              bool
	onCommit               func()
	scratch                [1]Change[T]
}

// NextSequenceNumber reserves a number that no record has had.
func (tx *Tx[T]) NextSequenceNumber() int64 {
	tx.replica.lastSequenceNumber++
	return tx.replica.lastSequenceNumber
}

// GetFirstSequenceNumber returns the first number that this transaction reserved, or will.
func (tx *Tx[T]) GetFirstSequenceNumber() int64 { return tx.previousSequenceNumber + 1 }

// Put adds or replaces a record. It must leave the pool's invariants intact.
func (tx *Tx[T]) Put(record T) {
	key, _ := record.GetIdentity()
	tx.scratch[0] = Change[T]{key, record}
	tx.apply(tx.scratch[:])
}

// PutAll adds or replaces records in one step, so they may refer to each other.
func (tx *Tx[T]) PutAll(changes []Change[T]) {
	tx.replica.advanceSequenceNumber(changes)
	tx.apply(changes)
}

// Delete deletes records in one step, so they may refer to each other.
func (tx *Tx[T]) Delete(keys ...string) {
	changes := tx.scratch[:0]
	for _, key := range keys {
		changes = append(changes, Change[T]{Key: key})
	}
	tx.apply(changes)
}

// OnCommit sets a function to call under the lock, after a successful commit.
func (tx *Tx[T]) OnCommit(fn func()) { tx.onCommit = fn }

func (tx *Tx[T]) apply(changes []Change[T]) {
	for _, change := range changes {
		tx.undoLog = append(tx.undoLog, Change[T]{change.Key, tx.replica.state.GetRecord(change.Key)})
	}
	if err := tx.replica.state.ApplyChanges(changes, false); err != nil {
		panic(err) // the pool did not validate the change
	}
}

func (tx *Tx[T]) begin() *Tx[T] {
	tx.previousSequenceNumber = tx.replica.lastSequenceNumber
	return tx
}

// compactUndoLog keeps only the first entry of each key, which holds its committed value.
func (tx *Tx[T]) compactUndoLog() []Change[T] {
	if len(tx.undoLog) > 1 {
		slices.SortStableFunc(tx.undoLog, func(a, b Change[T]) int { return strings.Compare(a.Key, b.Key) })
		tx.undoLog = slices.CompactFunc(tx.undoLog, func(a, b Change[T]) bool { return a.Key == b.Key })
	}
	return tx.undoLog
}

func (tx *Tx[T]) commit(ctx context.Context) error {
	r := tx.replica
	if len(tx.undoLog) > 0 && (r.HasStore() || r.OnWake != nil) {
		var deleted T
		changes, hasDeletion := tx.scratch[:0], false
		for _, previous := range tx.compactUndoLog() {
			record := r.state.GetRecord(previous.Key)
			changes, hasDeletion = append(changes, Change[T]{previous.Key, record}), hasDeletion || record == deleted
		}
		if r.HasStore() {
			batch := store.Batch{Records: encodeChanges(changes)}
			if hasDeletion {
				batch.Records = r.appendCounter(batch.Records)
			}
			if err := tx.commitBatch(ctx, batch); err != nil {
				return err
			}
		}
		r.notifyWakes(changes)
	}
	tx.committed = true
	r.settle(true)
	if tx.onCommit != nil {
		tx.onCommit()
	}
	return nil
}

func (tx *Tx[T]) commitBatch(ctx context.Context, batch store.Batch) (err error) {
	r, storeTx := tx.replica, tx.storeTx
	var position store.Position
	if tx.storeTx = nil; storeTx != nil {
		position, err = storeTx.Commit(ctx, batch)
	} else {
		position, err = r.committer.CommitIf(ctx, r.kind, r.position, batch)
	}
	if err != nil {
		r.commitOutcomeUnknown = errors.Is(err, store.ErrUnknownOutcome)
		return err
	}
	r.position = position
	return nil
}

// end rolls back whatever was not committed, and resets tx for reuse.
func (tx *Tx[T]) end() {
	r := tx.replica
	if tx.storeTx != nil {
		tx.storeTx.Rollback()
	}
	if !tx.committed {
		r.lastSequenceNumber = tx.previousSequenceNumber
		if len(tx.undoLog) > 0 {
			_ = r.state.ApplyChanges(tx.compactUndoLog(), false) // the previous state was valid
			r.settle(false)
		}
	}
	*tx = Tx[T]{replica: r, undoLog: ResetBuffer(tx.undoLog)}
}

// ResetBuffer empties a buffer for the next transaction, and frees one that a large transaction grew.
func ResetBuffer[E any](buffer []E) []E {
	if cap(buffer) > maxBufferLength {
		return nil
	}
	clear(buffer)
	return buffer[:0]
}
