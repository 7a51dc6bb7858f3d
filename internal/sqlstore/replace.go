package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/tool/store"
)

const (
	// A chunk is what one transaction reads, writes or deletes of a large record set.
	maxChunkRecords = 1024
	maxChunkBytes   = 4 << 20
	// chunkPause lets other processes acquire SQLite's write lock, which has no queue.
	chunkPause = 3 * time.Millisecond
	// reservationDuration is below LockTimeout, so a writer outwaits the reservation of a killed process.
	reservationDuration = 4 * time.Second
)

var errReservationLost = fmt.Errorf("%w (another write interrupted the replacement, which was not saved)", store.ErrBusy)

// A replacement writes a new record set and then points the head at it.
//
// One that exceeds a chunk is staged: it releases the write lock, and writes
// each chunk in its own transaction. Meanwhile its record set is listed as
// garbage, in case the process is killed. Each transaction renews a reservation
// on that row and on the head, which keeps the collector and other writers out.
// Atomicity does not depend on clocks: if either got in, the renewal fails.
type replacement struct {
	*scope
	kind                  string
	oldSet, newSet        recordSet
	oldPosition, position store.Position
}

func getReservationDeadline() int64 { return time.Now().Add(reservationDuration).UnixMilli() }

// isReserved ignores a deadline that is too far ahead, as after the clock was set back.
func isReserved(deadline int64) bool {
	remaining := time.Until(time.UnixMilli(deadline))
	return remaining > 0 && remaining < 2*reservationDuration
}

// countChunkRecords returns the length of the first chunk of records.
func countChunkRecords(records []store.Record) (count int) {
	for size := 0; count < min(len(records), maxChunkRecords) && size < maxChunkBytes; count++ {
		size += len(records[count].Value)
	}
	return count
}

func (tx *transaction) commitReplacement(ctx context.Context, records []store.Record) (store.Position, error) {
	generation, setName := newGeneration()
	r := replacement{
		scope: tx.scope, kind: tx.kind,
		oldSet: recordSet{tx.scope.name, tx.recordSet}, oldPosition: store.Position{Generation: tx.Generation, Revision: tx.Revision - 1},
		newSet: recordSet{tx.scope.name, setName}, position: store.Position{Generation: generation, Revision: tx.Revision},
	}
	if countChunkRecords(records) == len(records) {
		return r.position, r.publish(ctx, tx.Tx, upsertRecords(ctx, tx, r.newSet, r.position.Revision, records))
	}
	err := r.commitStaged(ctx, tx.Tx, records)
	if err != nil {
		go r.db.collectAllGarbage()
	}
	return r.position, err
}

func (r *replacement) commitStaged(ctx context.Context, tx Tx, records []store.Record) error {
	err := finishTransaction(tx, r.createReservation(ctx, tx))
	if err == nil {
		err = r.stageRecords(ctx, records)
	}
	if errors.Is(err, store.ErrUnknownOutcome) { // no reader sees these transactions, whatever their outcome
		return errors.New("the connection or the disk failed during the replacement, which was not saved")
	}
	if err != nil {
		return err
	}
	if tx, err = r.pool.Begin(ctx); err != nil {
		return err
	}
	if err = r.renewReservation(ctx, tx); err == nil {
		err = execute(ctx, tx, deleteGarbageRow, r.name, r.newSet.name)
	}
	return r.publish(ctx, tx, err)
}

// createReservation also undoes the increment of lockHead.
func (r *replacement) createReservation(ctx context.Context, tx Tx) error {
	deadline := getReservationDeadline()
	if err := execute(ctx, tx, insertGarbageRow, r.name, r.newSet.name, deadline); err != nil {
		return err
	}
	return execute(ctx, tx, `UPDATE agenda_heads SET revision = revision - 1, reserved_until = $3 WHERE scope = $1 AND kind = $2`, r.name, r.kind, deadline)
}

func (r *replacement) renewReservation(ctx context.Context, tx Tx) error {
	deadline := getReservationDeadline()
	rowCount, err := countAffectedRows(ctx, tx,
		`UPDATE agenda_heads SET reserved_until = $3 WHERE scope = $1 AND kind = $2 AND generation = $4 AND revision = $5`,
		r.name, r.kind, deadline, r.oldPosition.Generation, r.oldPosition.Revision)
	if err == nil && rowCount == 1 {
		rowCount, err = countAffectedRows(ctx, tx,
			`UPDATE agenda_garbage SET reserved_until = $3 WHERE scope = $1 AND record_set = $2 AND reserved_until > 0`,
			r.name, r.newSet.name, deadline)
	}
	if err == nil && rowCount == 0 {
		return errReservationLost
	}
	return err
}

func (r *replacement) stageRecords(ctx context.Context, records []store.Record) error {
	// In key order, a chunk touches few pages of the primary key's index.
	records = slices.Clone(records)
	slices.SortFunc(records, func(a, b store.Record) int { return strings.Compare(a.Key, b.Key) })
	for len(records) > 0 {
		count := countChunkRecords(records)
		err := runInTransaction(ctx, r.pool, func(tx Tx) error {
			if err := r.renewReservation(ctx, tx); err != nil {
				return err
			}
			return upsertRecords(ctx, tx, r.newSet, r.position.Revision, records[:count])
		})
		if err != nil {
			return err
		}
		records = records[count:]
		time.Sleep(chunkPause)
	}
	return nil
}

// publish points the head at the new record set, commits tx and deletes the
// old set. If err is not nil it only rolls back.
func (r *replacement) publish(ctx context.Context, tx Tx, err error) error {
	if err == nil {
		err = execute(ctx, tx, r.db.statements.replaceHead, r.name, r.kind, r.position.Generation, r.position.Revision, r.newSet.name)
	}
	var garbage []recordSet
	if err == nil {
		garbage, err = r.db.discardRecordSets(ctx, tx, r.name, r.oldSet.name)
	}
	if err = finishTransaction(tx, err); err == nil {
		r.db.collectGarbage(ctx, garbage...)
	}
	return err
}
