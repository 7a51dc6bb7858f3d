package memstore

import (
	"context"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// A Scope is one handle's view of a scope.
type Scope struct {
	db   *DB
	name string
}

// New returns the scope "test" of a new database.
func New() *Scope { return &Scope{NewDB(), "test"} }

// Client returns the same scope through a new handle.
func (s *Scope) Client() *Scope { return &Scope{s.db.NewClient(), s.name} }

// Fail calls [DB.Fail] on the scope's handle.
func (s *Scope) Fail(err error) { s.db.Fail(err) }

// InjectUnknownOutcome calls [DB.InjectUnknownOutcome] on the scope's handle.
func (s *Scope) InjectUnknownOutcome() { s.db.InjectUnknownOutcome() }

// Name implements [store.Scope].
func (s *Scope) Name() string { return s.name }

// Root implements [store.Scope].
func (s *Scope) Root() store.Scope { return s.db.root }

func (s *Scope) getStream(kind string) *stream {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	id := streamID{s.name, kind}
	if s.db.streams[id] == nil {
		s.db.streams[id] = newStream()
	}
	return s.db.streams[id]
}

// Changes implements [store.Scope].
func (s *Scope) Changes(ctx context.Context, kind string, since store.Position) (store.Batch, store.Position, error) {
	stream := s.getStream(kind)
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if err := s.db.checkAvailable(ctx); err != nil {
		return store.Batch{}, since, err
	}
	return stream.getChanges(since), stream.position, nil
}

// Begin implements [store.Scope].
func (s *Scope) Begin(ctx context.Context, kind string, since store.Position) (store.Tx, store.Batch, store.Position, error) {
	stream := s.getStream(kind)
	if err := stream.acquireLock(ctx); err != nil {
		return nil, store.Batch{}, since, err
	}
	batch, position, err := s.Changes(ctx, kind, since)
	if err != nil {
		stream.releaseLock()
		return nil, batch, position, err
	}
	return transaction{s.db, stream}, batch, position, nil
}

// CommitIf implements [store.ConditionalCommitter]. Every second call reports a
// spurious conflict, so tests detect a transaction function that is unsafe to run twice.
func (s *Scope) CommitIf(ctx context.Context, kind string, expected store.Position, batch store.Batch) (store.Position, error) {
	tx, _, position, err := s.Begin(ctx, kind, expected)
	if err != nil {
		return expected, err
	}
	if s.db.conditionalCommitCount.Add(1)%2 == 0 || position != expected {
		tx.Rollback()
		return expected, store.ErrConflict
	}
	return tx.Commit(ctx, batch)
}

// Watch implements [store.Scope]. The commit itself calls changed.
func (s *Scope) Watch(kind string, changed func()) (stop func()) {
	stream := s.getStream(kind)
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	stream.watchers[&changed] = s.db
	return func() {
		s.db.mu.Lock()
		defer s.db.mu.Unlock()
		delete(stream.watchers, &changed)
	}
}

type transaction struct {
	db     *DB
	stream *stream
}

func (tx transaction) Rollback() { tx.stream.releaseLock() }

func (tx transaction) Commit(ctx context.Context, batch store.Batch) (store.Position, error) {
	defer tx.stream.releaseLock()
	tx.db.mu.Lock()
	delay := tx.db.commitDelay
	tx.db.mu.Unlock()
	time.Sleep(delay)

	tx.db.mu.Lock()
	defer tx.db.mu.Unlock()
	if err := tx.db.checkAvailable(context.WithoutCancel(ctx)); err != nil {
		return tx.stream.position, err
	}
	tx.stream.applyBatch(batch)
	tx.stream.notifyWatchers()
	if tx.db.unknownOutcome {
		return tx.stream.position, store.ErrUnknownOutcome
	}
	return tx.stream.position, nil
}
