package sqlstore

import (
	"context"
	"math"

	"github.com/agenda/agenda/tool/store"
)

const (
	// maxBatchedRows keeps a large read from delaying the other reads of its batch.
	maxBatchedRows = 256
	noRowLimit     = math.MaxInt64
)

type scope struct {
	db        *database
	pool      *batchingPool
	name      string
	nameError error
}

func (s *scope) Name() string { return s.name }

func (s *scope) Root() store.Scope { return s.db.root }

// A streamID names one kind of records in one scope.
type streamID struct{ scope, kind string }

// A head is the state of one kind in one scope. A row with revision 0 only
// reserves the lock for a first, staged commit, and reads as the zero head.
type head struct {
	store.Position
	prunedRevision int64 // tombstones up to this revision may have been deleted
}

// getBaseRevision returns the revision after which a reader at since must read: 0 if it needs all records.
func (h *head) getBaseRevision(since store.Position) int64 {
	if since.Generation != h.Generation || since.Revision < h.prunedRevision || since.Revision > h.Revision {
		return 0
	}
	return since.Revision
}

func (s *scope) Changes(ctx context.Context, kind string, since store.Position) (store.Batch, store.Position, error) {
	if s.nameError != nil {
		return store.Batch{}, since, s.nameError
	}
	current := &headRequest{streamID: streamID{s.name, kind}}
	if since != (store.Position{}) { // most such reads find no change, and the head alone is cheaper
		if err := s.pool.headReader.submit(ctx, current); err != nil || current.Position == since {
			return store.Batch{}, since, s.db.wrapError(err)
		}
	}
	changes := s.newChangeRequest(kind, current.getBaseRevision(since), maxBatchedRows)
	err := s.pool.changeReader.submit(ctx, changes)
	// The base revision falls if the records were replaced or pruned between two statements.
	for err == nil && (changes.isTruncated() || changes.head.getBaseRevision(since) < changes.baseRevision) {
		changes = s.newChangeRequest(kind, min(changes.baseRevision, changes.head.getBaseRevision(since)), noRowLimit)
		err = s.db.readChanges(ctx, s.pool, changes)
	}
	return changes.batch, changes.head.Position, s.db.wrapError(err)
}

// A headRequest receives the head of a stream.
type headRequest struct {
	streamID
	head
}

func readHeads(ctx context.Context, runner Runner, requests ...*headRequest) error {
	bulkArgs := make([][]any, len(requests))
	for i, request := range requests {
		request.head = head{}
		bulkArgs[i] = []any{int64(i), request.scope, request.kind}
	}
	var index int64
	var row head
	return runner.RunQuery(ctx, Query{
		SQL:          selectHead,
		BulkArgs:     bulkArgs,
		Destinations: []any{&index, &row.Generation, &row.Revision, &row.prunedRevision},
		OnRow:        func() { requests[index].head = row },
	})
}

// A changeRequest receives the head of a stream and its records after baseRevision, from one snapshot.
type changeRequest struct {
	streamID
	baseRevision, rowLimit int64

	batch    store.Batch
	head     head
	rowCount int64 // includes the head, and tombstones that batch omits
}

func (s *scope) newChangeRequest(kind string, baseRevision, rowLimit int64) *changeRequest {
	return &changeRequest{streamID: streamID{s.name, kind}, baseRevision: baseRevision, rowLimit: rowLimit}
}

func (r *changeRequest) isTruncated() bool { return r.rowCount == r.rowLimit }

func (db *database) readChanges(ctx context.Context, runner Runner, requests ...*changeRequest) error {
	bulkArgs := make([][]any, len(requests))
	for i, request := range requests {
		request.batch, request.head, request.rowCount = store.Batch{Replace: request.baseRevision == 0}, head{}, 0
		bulkArgs[i] = []any{int64(i), request.scope, request.kind, request.baseRevision, int64(math.MaxInt64), request.rowLimit}
	}
	var index int64
	var row head
	var record store.Record
	return runner.RunQuery(ctx, Query{
		SQL:          db.statements.selectChanges,
		BulkArgs:     bulkArgs,
		Destinations: []any{&index, &row.Generation, &row.Revision, &row.prunedRevision, &record.Key, &record.Value},
		OnRow: func() {
			request := requests[index]
			if request.rowCount++; row.Generation != 0 {
				request.head = row
			} else if record.Value != "" || !request.batch.Replace {
				request.batch.Records = append(request.batch.Records, record)
			}
		},
	})
}
