package sqlstore

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/agenda/agenda/tool/store"
)

const reservationPollInterval = 50 * time.Millisecond

var errTooManyChanges = errors.New("too many changes to read under the write lock")

// A transaction holds the write lock of one kind in one scope.
type transaction struct {
	Tx
	head      // as a commit will leave it
	scope     *scope
	kind      string
	recordSet string
}

// newGeneration returns a random generation and the name of its record set.
func newGeneration() (generation int64, recordSet string) {
	generation = 1 + rand.Int64N(math.MaxInt64)
	return generation, strconv.FormatInt(generation, 36)
}

func (s *scope) Begin(ctx context.Context, kind string, since store.Position) (store.Tx, store.Batch, store.Position, error) {
	if s.nameError != nil {
		return nil, store.Batch{}, since, s.nameError
	}
	tx, batch, err := s.lockAndRead(ctx, kind, since, maxChunkRecords)
	if errors.Is(err, errTooManyChanges) {
		earlier, position, readErr := s.Changes(ctx, kind, since)
		if readErr != nil {
			return nil, store.Batch{}, since, readErr
		}
		tx, batch, err = s.lockAndRead(ctx, kind, position, noRowLimit)
		batch = mergeBatches(earlier, batch)
	}
	if err != nil {
		return nil, store.Batch{}, since, s.db.wrapError(err)
	}
	return tx, batch, tx.getPreviousHead().Position, nil
}

// lockAndRead returns errTooManyChanges, without the lock, if the changes fill rowLimit.
func (s *scope) lockAndRead(ctx context.Context, kind string, since store.Position, rowLimit int64) (*transaction, store.Batch, error) {
	tx, err := s.acquireLock(ctx, kind)
	if err != nil {
		return nil, store.Batch{}, err
	}
	previous := tx.getPreviousHead()
	if previous.Position == since {
		return tx, store.Batch{}, nil
	}
	changes := s.newChangeRequest(kind, previous.getBaseRevision(since), rowLimit)
	if err = s.db.readChanges(ctx, tx, changes); err == nil && changes.isTruncated() {
		err = errTooManyChanges
	}
	if err != nil {
		tx.Rollback()
		return nil, store.Batch{}, err
	}
	return tx, changes.batch, nil
}

// acquireLock locks the head, and waits while a staged replacement has reserved it.
func (s *scope) acquireLock(ctx context.Context, kind string) (*transaction, error) {
	for start := time.Now(); time.Since(start) < LockTimeout; time.Sleep(reservationPollInterval) {
		sqlTx, err := s.pool.Begin(ctx)
		if err != nil {
			return nil, err
		}
		tx := &transaction{Tx: sqlTx, scope: s, kind: kind}
		var reservedUntil int64
		generation, recordSet := newGeneration()
		err = tx.RunQuery(ctx, Query{
			SQL:          s.db.statements.lockHead,
			Args:         []any{s.name, kind, generation, recordSet},
			Destinations: []any{&tx.Generation, &tx.Revision, &tx.prunedRevision, &tx.recordSet, &reservedUntil},
		})
		if err == nil && !isReserved(reservedUntil) {
			return tx, nil
		}
		if tx.Rollback(); err != nil {
			return nil, err
		}
	}
	return nil, store.ErrBusy
}

func (tx *transaction) getPreviousHead() head {
	if tx.Revision == 1 {
		return head{}
	}
	previous := tx.head
	previous.Revision--
	return previous
}

// mergeBatches returns one batch with the effect of both. It reuses earlier.Records.
func mergeBatches(earlier, later store.Batch) store.Batch {
	if later.Replace {
		return later
	}
	laterKeys := map[string]bool{}
	for _, record := range later.Records {
		laterKeys[record.Key] = true
	}
	earlier.Records = slices.DeleteFunc(earlier.Records, func(record store.Record) bool { return laterKeys[record.Key] })
	for _, record := range later.Records {
		if record.Value != "" || !earlier.Replace {
			earlier.Records = append(earlier.Records, record)
		}
	}
	return earlier
}
