// Package memstore implements [store.DB] in memory, with fault injection. It
// works inside a testing/synctest bubble, so tests can run several simulated
// processes on fake time.
package memstore

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/tool/store"
)

const pollInterval = 250 * time.Millisecond

// A DB is one process's handle on a database. Injected faults affect only that handle.
type DB struct {
	*database
	root    *Scope
	monitor *heartbeat.Monitor
	closed  chan struct{}

	conditionalCommitCount atomic.Int64

	// These are guarded by database.mu.
	injectedError  error
	unknownOutcome bool
	commitDelay    time.Duration
}

// database is the state that all handles share.
type database struct {
	mu      sync.Mutex
	streams map[streamID]*stream
}

var _ store.DB = (*DB)(nil)

// NewDB returns a handle on a new, empty database.
func NewDB() *DB { return newHandle(&database{streams: map[streamID]*stream{}}) }

// NewClient returns another process's handle on the same data.
func (db *DB) NewClient() *DB { return newHandle(db.database) }

func newHandle(shared *database) *DB {
	db := &DB{database: shared, closed: make(chan struct{})}
	db.root = &Scope{db: db}
	db.monitor = heartbeat.GetMonitor(db.root)
	return db
}

// Fail makes every call on this handle return err. Fail(nil) ends that, and
// the effect of InjectUnknownOutcome.
func (db *DB) Fail(err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.injectedError, db.unknownOutcome = err, false
}

// InjectUnknownOutcome makes commits take effect but return [store.ErrUnknownOutcome], until Fail is called.
func (db *DB) InjectUnknownOutcome() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.injectedError, db.unknownOutcome = nil, true
}

// SetCommitDelay makes each commit, also to the root scope, hold its write lock for delay before it takes effect.
func (db *DB) SetCommitDelay(delay time.Duration) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.commitDelay = delay
}

// checkAvailable returns the error with which a call must fail, or nil. The caller holds db.mu.
func (db *DB) checkAvailable(ctx context.Context) error {
	switch {
	case db.isClosed():
		return store.ErrClosed
	case db.injectedError != nil:
		return db.injectedError
	}
	return ctx.Err()
}

func (db *DB) isClosed() bool {
	select {
	case <-db.closed:
		return true
	default:
		return false
	}
}

// Scope implements [store.DB]. It does not validate name.
func (db *DB) Scope(name string) store.Scope { return &Scope{db, name} }

// Scopes implements [store.DB].
func (db *DB) Scopes(ctx context.Context) ([]string, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.checkAvailable(ctx); err != nil {
		return nil, err
	}
	var names []string
	for id, stream := range db.streams {
		if id.scope != "" && stream.position.Generation != 0 {
			names = append(names, id.scope)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// DeleteScope implements [store.DB].
func (db *DB) DeleteScope(ctx context.Context, name string) error {
	db.mu.Lock()
	streams := maps.Clone(db.streams)
	db.mu.Unlock()
	var locked []*stream
	for _, id := range slices.SortedFunc(maps.Keys(streams), compareStreamIDs) { // one lock order for all callers
		if id.scope != name {
			continue
		}
		if err := streams[id].acquireLock(ctx); err != nil {
			return err
		}
		defer streams[id].releaseLock()
		locked = append(locked, streams[id])
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.checkAvailable(ctx); err != nil {
		return err
	}
	for _, stream := range locked {
		stream.reset(0)
		stream.notifyWatchers()
	}
	return nil
}

// ListDue implements [store.DB].
func (db *DB) ListDue(ctx context.Context, after, deadline time.Time) (groups []store.DueGroup, err error) {
	recordsByStream, err := db.listDueRecords(ctx, after, deadline)
	for id, records := range recordsByStream {
		group := store.DueGroup{Scope: id.scope, Kind: id.kind}
		for _, record := range records {
			if isHeld, err := db.monitor.IsAlive(ctx, record.Holder); err != nil {
				return nil, err
			} else if isHeld {
				continue
			}
			if group.Count++; group.Count == 1 || record.Wake.Before(group.Earliest) {
				group.Earliest = record.Wake
			}
			if record.Wake.After(group.Latest) {
				group.Latest = record.Wake
			}
		}
		if group.Count > 0 {
			groups = append(groups, group)
		}
	}
	return groups, err
}

func (db *DB) listDueRecords(ctx context.Context, after, deadline time.Time) (map[streamID][]store.Record, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.checkAvailable(ctx); err != nil {
		return nil, err
	}
	recordsByStream := map[streamID][]store.Record{}
	for id, stream := range db.streams {
		for _, record := range stream.scheduled {
			if record.Wake.After(after) && !record.Wake.After(deadline) {
				recordsByStream[id] = append(recordsByStream[id], record)
			}
		}
	}
	return recordsByStream, nil
}

// WatchDue implements [store.DB].
func (db *DB) WatchDue(due func(scope string)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-db.closed:
				return
			case <-time.After(pollInterval):
			}
			groups, _ := db.ListDue(ctx, time.Time{}, time.Now()) // the next poll retries
			for _, group := range groups {
				if group.Kind == "timers" {
					due(group.Scope)
				}
			}
		}
	}()
	return cancel
}

// Close implements [store.DB]. Other handles keep working.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if !db.isClosed() {
		close(db.closed)
	}
	return nil
}
