package memstore

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/agenda/agenda/tool/store"
)

// retainedCommits is the minimum length of a trimmed log. A reader that is further behind gets all records.
const retainedCommits = 1024

type streamID struct{ scope, kind string }

func compareStreamIDs(a, b streamID) int {
	return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.kind, b.kind))
}

// A stream holds the records of one kind in one scope. All but writeLock is guarded by database.mu.
type stream struct {
	writeLock chan struct{} // a channel, because synctest does not treat a mutex as durably blocking
	position  store.Position
	values    map[string]string
	scheduled map[string]store.Record // the records that have a Wake
	log       [][]string              // the keys of the latest commits, oldest first
	watchers  map[*func()]*DB
}

func newStream() *stream {
	s := &stream{writeLock: make(chan struct{}, 1), watchers: map[*func()]*DB{}}
	s.reset(0)
	return s
}

func (s *stream) acquireLock(ctx context.Context) error {
	select {
	case s.writeLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *stream) releaseLock() { <-s.writeLock }

func (s *stream) reset(generation int64) {
	s.position, s.log = store.Position{Generation: generation}, nil
	s.values, s.scheduled = map[string]string{}, map[string]store.Record{}
}

func (s *stream) applyBatch(batch store.Batch) {
	if batch.Replace || s.position.Generation == 0 {
		s.reset(1 + rand.Int64N(math.MaxInt64))
	}
	keys := make([]string, len(batch.Records))
	for i, record := range batch.Records {
		keys[i] = record.Key
		delete(s.scheduled, record.Key)
		if record.Value == "" {
			delete(s.values, record.Key)
			continue
		}
		s.values[record.Key] = record.Value
		if !record.Wake.IsZero() {
			s.scheduled[record.Key] = record
		}
	}
	s.position.Revision++
	if s.log = append(s.log, keys); len(s.log) > 2*retainedCommits {
		s.log = slices.Delete(s.log, 0, retainedCommits)
	}
}

func (s *stream) getChanges(since store.Position) (batch store.Batch) {
	missedCommits := s.position.Revision - since.Revision
	if since.Generation != s.position.Generation || missedCommits < 0 || missedCommits > int64(len(s.log)) {
		for key, value := range s.values {
			batch.Records = append(batch.Records, store.Record{Key: key, Value: value})
		}
		batch.Replace = true
		return batch
	}
	keys := slices.Concat(s.log[len(s.log)-int(missedCommits):]...)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		batch.Records = append(batch.Records, store.Record{Key: key, Value: s.values[key]})
	}
	return batch
}

func (s *stream) notifyWatchers() {
	for changed, db := range s.watchers {
		if !db.isClosed() {
			(*changed)()
		}
	}
}
