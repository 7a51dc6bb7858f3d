package sqlstore

import (
	"context"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// A commit above either limit would delay the rest of its group, so it has its own transaction.
const maxGroupedRecords, maxGroupedBytes = 64, 64 << 10

// A namedScope is any scope but the root, whose commits must not wait in a queue.
type namedScope struct{ *scope }

var _ store.ConditionalCommitter = namedScope{}

type commitRequest struct {
	streamID
	expected    store.Position
	records     []store.Record
	isCommitted bool
}

func (s namedScope) CommitIf(ctx context.Context, kind string, expected store.Position, batch store.Batch) (store.Position, error) {
	if s.nameError != nil {
		return expected, s.nameError
	}
	next := store.Position{Generation: expected.Generation, Revision: expected.Revision + 1}
	// A group does not create heads, prune tombstones or wait for locks.
	if expected.Revision > 0 && next.Revision%pruneInterval != 0 && isGroupable(batch) {
		request := &commitRequest{streamID: streamID{s.name, kind}, expected: expected, records: batch.Records}
		if err := s.db.committer.submit(ctx, request); err != nil || request.isCommitted {
			return next, s.db.wrapError(err)
		}
	}
	tx, err := s.acquireLock(ctx, kind)
	if err != nil {
		return expected, s.db.wrapError(err)
	}
	if tx.getPreviousHead().Position != expected {
		tx.Rollback()
		return expected, store.ErrConflict
	}
	return tx.Commit(ctx, batch)
}

func isGroupable(batch store.Batch) bool {
	byteCount := 0
	for _, record := range batch.Records {
		byteCount += len(record.Value)
	}
	return !batch.Replace && len(batch.Records) <= maxGroupedRecords && byteCount <= maxGroupedBytes
}

// commitGroup commits, in one transaction, each request whose head is at its expected position.
func (db *database) commitGroup(ctx context.Context, requests ...*commitRequest) error {
	byStream := make(map[streamID]*commitRequest, len(requests))
	headArgs := make([][]any, 0, len(requests))
	now := time.Now().UnixMilli()
	for _, request := range requests {
		request.isCommitted = false
		if byStream[request.streamID] == nil { // a second request for a stream is left out
			byStream[request.streamID] = request
			headArgs = append(headArgs, []any{request.scope, request.kind, request.expected.Generation, request.expected.Revision, now})
		}
	}
	return runInTransaction(ctx, db.pool, func(tx Tx) error {
		var stream streamID
		var setName string
		var recordArgs [][]any
		err := tx.RunQuery(ctx, Query{
			SQL:          db.statements.advanceHead,
			BulkArgs:     headArgs,
			Destinations: []any{&stream.scope, &stream.kind, &setName},
			OnRow: func() {
				request := byStream[stream]
				request.isCommitted = true
				recordArgs = appendRecordArgs(recordArgs, recordSet{stream.scope, setName}, request.expected.Revision+1, request.records)
			},
		})
		if err != nil || len(recordArgs) == 0 {
			return err
		}
		return tx.RunQuery(ctx, Query{SQL: upsertRecord, BulkArgs: recordArgs})
	})
}
