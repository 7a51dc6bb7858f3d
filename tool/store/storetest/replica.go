package storetest

import (
	"context"
	"errors"
	"maps"

	"github.com/agenda/agenda/tool/store"
)

// A recordMap maps keys to values. In a commit, "" deletes.
type recordMap map[string]string

// A replica follows one kind of records, as a pool does.
type replica struct {
	*ruleCheck
	scope    store.Scope
	kind     string
	position store.Position
	records  recordMap
}

func (r *replica) applyBatch(b store.Batch, position store.Position) error {
	if b.Replace && position != r.position {
		clear(r.records)
	}
	seen := map[string]bool{}
	for _, record := range b.Records {
		if seen[record.Key] {
			return errors.New("a batch has the key " + record.Key + " twice")
		}
		seen[record.Key], r.records[record.Key] = true, record.Value
		if record.Value == "" {
			delete(r.records, record.Key)
		}
	}
	r.position = position
	return nil
}

func (r *replica) readChanges(ctx context.Context) error {
	b, position, err := r.scope.Changes(ctx, r.kind, r.position)
	if err != nil {
		return err
	}
	return r.applyBatch(b, position)
}

func (r *replica) beginWrite(ctx context.Context) (store.Tx, error) {
	tx, b, position, err := r.scope.Begin(ctx, r.kind, r.position)
	if err != nil {
		return nil, err
	}
	if err = r.applyBatch(b, position); err != nil {
		tx.Rollback()
	}
	return tx, err
}

// commitChange commits what change returns, which may depend on the records.
func (r *replica) commitChange(replace bool, change func() recordMap) error {
	tx, err := r.beginWrite(r.ctx)
	if err != nil {
		return err
	}
	b := store.Batch{Replace: replace}
	for key, value := range change() {
		b.Records = append(b.Records, store.Record{Key: key, Value: value})
	}
	before := r.position
	position, err := tx.Commit(r.ctx, b)
	switch {
	case err != nil:
		return err
	case position.Generation == 0, replace && position.Generation == before.Generation:
		return errors.New("a first commit and a replacement must give a new generation, which is not zero")
	case !replace && before.Generation != 0 && (position.Generation != before.Generation || position.Revision <= before.Revision):
		return errors.New("a commit must keep the generation and raise the revision")
	}
	return r.applyBatch(b, position)
}

func (r *replica) putRecords(records recordMap) {
	r.requireNoError(r.commitChange(false, func() recordMap { return records }))
}

// expectRecords reads the changes and compares the records with expected.
func (r *replica) expectRecords(expected recordMap) {
	if r.requireNoError(r.readChanges(r.ctx)); !maps.Equal(r.records, expected) {
		r.failf("after reading the changes, the records are %.40q, not %.40q", r.records, expected)
	}
}
