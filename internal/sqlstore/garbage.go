package sqlstore

import (
	"context"
	"time"
)

// agenda_garbage lists the record sets that no head names. A row's
// reserved_until is 0 unless a replacement may still be writing that set.
const (
	insertGarbageRow = `INSERT INTO agenda_garbage (scope, record_set, reserved_until) VALUES ($1, $2, $3)`
	deleteGarbageRow = `DELETE FROM agenda_garbage WHERE scope = $1 AND record_set = $2`
)

type recordSet struct{ scope, name string }

// discardRecordSets deletes the first chunk of each set, and lists and returns the sets that have more.
func (db *database) discardRecordSets(ctx context.Context, tx Tx, scope string, names ...string) (garbage []recordSet, err error) {
	for _, name := range names {
		set := recordSet{scope, name}
		hasMore, err := db.deleteChunk(ctx, tx, set)
		if err == nil && hasMore {
			garbage, err = append(garbage, set), execute(ctx, tx, insertGarbageRow, scope, name, int64(0))
		}
		if err != nil {
			return nil, err
		}
	}
	return garbage, nil
}

func (db *database) deleteChunk(ctx context.Context, tx Tx, set recordSet) (hasMore bool, err error) {
	rowCount, err := countAffectedRows(ctx, tx, db.statements.deleteChunk, set.scope, set.name)
	return rowCount == maxChunkRecords, err
}

// collectGarbage deletes sets that the caller has just discarded. The caller's
// change is already committed, so after an error the work continues in the background.
func (db *database) collectGarbage(ctx context.Context, sets ...recordSet) {
	if db.deleteRecordSets(ctx, sets) != nil {
		go db.collectAllGarbage()
	}
}

// collectAllGarbage runs until no garbage is left, or until an error. The next Open resumes it.
func (db *database) collectAllGarbage() {
	for {
		sets, err := db.listGarbage(db.ctx)
		if err == nil {
			err = db.deleteRecordSets(db.ctx, sets)
		}
		if err != nil {
			db.logBackgroundError("agenda: cannot delete replaced records; the next open will retry", err)
		}
		if err != nil || len(sets) == 0 {
			return
		}
		select {
		case <-time.After(reservationDuration):
		case <-db.ctx.Done():
			return
		}
	}
}

func (db *database) listGarbage(ctx context.Context) ([]recordSet, error) {
	return queryRows(ctx, db.pool, func(set *recordSet) []any { return []any{&set.scope, &set.name} }, `SELECT scope, record_set FROM agenda_garbage`)
}

// deleteRecordSets deletes one chunk in each transaction, and skips sets that are reserved.
func (db *database) deleteRecordSets(ctx context.Context, sets []recordSet) error {
	for _, set := range sets {
		for hasMore := true; hasMore; time.Sleep(chunkPause) {
			err := runInTransaction(ctx, db.pool, func(tx Tx) (err error) {
				hasMore, err = db.collectChunk(ctx, tx, set)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (db *database) collectChunk(ctx context.Context, tx Tx, set recordSet) (hasMore bool, err error) {
	// Clearing an expired reservation makes its replacement fail, should that still be running.
	rowCount, err := countAffectedRows(ctx, tx,
		`UPDATE agenda_garbage SET reserved_until = 0 WHERE scope = $1 AND record_set = $2 AND reserved_until <= $3`,
		set.scope, set.name, time.Now().UnixMilli())
	if err != nil || rowCount == 0 {
		return false, err
	}
	if hasMore, err = db.deleteChunk(ctx, tx, set); err != nil || hasMore {
		return hasMore, err
	}
	return false, execute(ctx, tx, deleteGarbageRow, set.scope, set.name)
}
