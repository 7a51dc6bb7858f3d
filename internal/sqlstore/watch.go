package sqlstore

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/agenda/agenda/tool/store"
)

const (
	pollInterval = 250 * time.Millisecond
	timerKind    = "timers"
)

// deletionStream has no records. DeleteScope advances its head, because a deleted head cannot report its own change.
var deletionStream = streamID{scope: "", kind: "#deletions"}

// A watcherSet is polled by one goroutine, which runs only while the set is not empty.
type watcherSet struct {
	mu        sync.Mutex
	streams   map[streamID]*watchedStream
	due       map[*func(scope string)]bool
	isPolling bool
}

type watchedStream struct {
	callbacks    map[*func()]bool
	lastPosition store.Position
}

// A changeCursor is how far the poll loop has read. The zero value has read nothing.
type changeCursor struct {
	minChangeID      int64
	deletionPosition store.Position
}

func (s *scope) Watch(kind string, changed func()) (stop func()) {
	if s.nameError != nil {
		return func() {}
	}
	set, id := &s.db.watchers, streamID{s.name, kind}
	set.mu.Lock()
	defer set.mu.Unlock()
	s.db.startPolling()
	if set.streams[id] == nil {
		set.streams[id] = &watchedStream{map[*func()]bool{}, store.Position{Revision: -1}} // equal to no stored position
	}
	stream := set.streams[id]
	stream.callbacks[&changed] = true
	return func() {
		set.mu.Lock()
		defer set.mu.Unlock()
		if delete(stream.callbacks, &changed); len(stream.callbacks) == 0 && set.streams[id] == stream {
			delete(set.streams, id)
		}
	}
}

func (db *database) WatchDue(due func(scope string)) (stop func()) {
	set := &db.watchers
	set.mu.Lock()
	defer set.mu.Unlock()
	db.startPolling()
	set.due[&due] = true
	return func() {
		set.mu.Lock()
		defer set.mu.Unlock()
		delete(set.due, &due)
	}
}

// startPolling requires db.watchers.mu.
func (db *database) startPolling() {
	if set := &db.watchers; !set.isPolling {
		set.streams, set.due, set.isPolling = map[streamID]*watchedStream{}, map[*func(string)]bool{}, true
		go db.runPollLoop()
	}
}

func (db *database) runPollLoop() {
	var cursor changeCursor
	for set, wasFailing := &db.watchers, false; ; {
		select {
		case <-time.After(pollInterval):
		case <-db.ctx.Done():
			return
		}
		set.mu.Lock()
		hasStreams, dueCallbacks := len(set.streams) > 0, slices.Collect(maps.Keys(set.due))
		set.isPolling = hasStreams || len(dueCallbacks) > 0
		set.mu.Unlock()

		var err error
		switch {
		case hasStreams:
			cursor, err = db.notifyChangeWatchers(cursor)
		case len(dueCallbacks) > 0:
			cursor = changeCursor{}
		default:
			return
		}
		if err == nil && len(dueCallbacks) > 0 {
			err = db.notifyDueWatchers(dueCallbacks)
		}
		if err != nil && !wasFailing {
			db.logBackgroundError("agenda: cannot watch the store, and will keep trying", err)
		}
		wasFailing = err != nil
	}
}

// notifyChangeWatchers reads only the heads that changed since cursor. With a
// zero cursor, which it returns after an error, or after a deletion, it reads every watched head.
func (db *database) notifyChangeWatchers(cursor changeCursor) (changeCursor, error) {
	if db.statements.selectChangedHeads == "" {
		return cursor, db.compareWatchedHeads()
	}
	minChangeID := cursor.minChangeID
	if minChangeID == 0 {
		minChangeID = math.MaxInt64
	}
	type row struct {
		headRequest
		minPendingChangeID int64 // set in the one row that is not a head
	}
	rows, err := queryRows(db.ctx, db.pool, func(r *row) []any {
		return []any{&r.scope, &r.kind, &r.Generation, &r.Revision, &r.minPendingChangeID}
	}, db.statements.selectChangedHeads, minChangeID)
	next := cursor
	for _, r := range rows {
		switch {
		case r.minPendingChangeID != 0:
			next.minChangeID = r.minPendingChangeID
		case r.streamID == deletionStream:
			next.deletionPosition = r.Position
		default:
			db.watchers.reportPosition(r.streamID, r.Position)
		}
	}
	if err == nil && (cursor.minChangeID == 0 || next.deletionPosition != cursor.deletionPosition) {
		err = db.compareWatchedHeads()
	}
	if err != nil {
		return changeCursor{}, err
	}
	return next, nil
}

func (db *database) compareWatchedHeads() error {
	var requests []*headRequest
	db.watchers.mu.Lock()
	for id := range db.watchers.streams {
		requests = append(requests, &headRequest{streamID: id})
	}
	db.watchers.mu.Unlock()
	for batch := range slices.Chunk(requests, maxBatchRequests) {
		if err := readHeads(db.ctx, db.pool, batch...); err != nil {
			return err
		}
		for _, request := range batch {
			db.watchers.reportPosition(request.streamID, request.Position)
		}
	}
	return nil
}

// reportPosition calls the watchers of a stream, unless they were last called for this position.
// The zero position always counts as new, because a scope can be created and deleted between two polls.
func (set *watcherSet) reportPosition(id streamID, position store.Position) {
	var callbacks []*func()
	set.mu.Lock()
	if stream := set.streams[id]; stream != nil && (stream.lastPosition != position || position == store.Position{}) {
		stream.lastPosition, callbacks = position, slices.Collect(maps.Keys(stream.callbacks))
	}
	set.mu.Unlock()
	for _, changed := range callbacks {
		(*changed)()
	}
}

func (db *database) notifyDueWatchers(callbacks []*func(scope string)) error {
	groups, err := db.listDue(db.ctx, time.Time{}, time.Now())
	for _, group := range groups {
		if group.Kind != timerKind {
			continue
		}
		for _, due := range callbacks {
			(*due)(group.Scope)
		}
	}
	return err
}
