package sqlstore

import (
	"cmp"
	"context"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// pruneInterval is the minimum number of commits for which a tombstone is kept.
const pruneInterval = 1024

func (tx *transaction) Commit(ctx context.Context, batch store.Batch) (store.Position, error) {
	if batch.Replace {
		position, err := tx.commitReplacement(ctx, batch.Records)
		return position, tx.scope.db.wrapError(err)
	}
	err := tx.pruneTombstones(ctx)
	if err == nil {
		err = upsertRecords(ctx, tx, recordSet{tx.scope.name, tx.recordSet}, tx.Revision, batch.Records)
	}
	return tx.Position, tx.scope.db.wrapError(finishTransaction(tx.Tx, err))
}

// pruneTombstones deletes old tombstones in one of every pruneInterval commits.
func (tx *transaction) pruneTombstones(ctx context.Context) error {
	if tx.Revision%pruneInterval != 0 {
		return nil
	}
	lastRevision := tx.Revision - pruneInterval
	rowCount, err := countAffectedRows(ctx, tx,
		`DELETE FROM agenda_records WHERE scope = $1 AND record_set = $2 AND revision > $3 AND revision <= $4 AND value = ''`,
		tx.scope.name, tx.recordSet, lastRevision-pruneInterval, lastRevision)
	if err != nil || rowCount == 0 {
		return err
	}
	return execute(ctx, tx, `UPDATE agenda_heads SET pruned = $3 WHERE scope = $1 AND kind = $2`, tx.scope.name, tx.kind, lastRevision)
}

func upsertRecords(ctx context.Context, runner Runner, set recordSet, revision int64, records []store.Record) error {
	for len(records) > 0 {
		count := countChunkRecords(records)
		if err := runner.RunQuery(ctx, Query{SQL: upsertRecord, BulkArgs: appendRecordArgs(nil, set, revision, records[:count])}); err != nil {
			return err
		}
		records = records[count:]
	}
	return nil
}

// appendRecordArgs appends the arguments of upsertRecord for each record.
func appendRecordArgs(bulkArgs [][]any, set recordSet, revision int64, records []store.Record) [][]any {
	for _, record := range records {
		var wake int64
		if !record.Wake.IsZero() {
			wake = cmp.Or(record.Wake.Add(time.Millisecond-1).UnixMilli(), 1) // rounded up, so never due early
		}
		bulkArgs = append(bulkArgs, []any{set.scope, set.name, revision, record.Key, wake, record.Holder, record.Value})
	}
	return bulkArgs
}
