package heartbeat

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool/store"
)

// maxEndedIDs bounds livenessCache.endedIDs.
const maxEndedIDs = 10_000

// A livenessCache holds what was last read of other processes. Monitor.mu guards it.
type livenessCache struct {
	snapshot     map[string]*record
	snapshotTime time.Time
	// endedIDs were absent from a snapshot that was read after they were asked
	// about. Any other absent id may have registered since the snapshot.
	endedIDs map[string]bool
	checks   map[string]*check
}

// A check decides whether the process of a stale record has ended.
type check struct {
	stale      *record
	done       chan struct{}
	finishedAt time.Time
	// isReadOnly is true if the store cannot confirm the end. The process then counts as ended, since no write can follow from that.
	isReadOnly bool
}

// An unconfirmedError reports a stale heartbeat whose check is still running.
type unconfirmedError struct{ done <-chan struct{} }

func (unconfirmedError) Error() string { return "a stale heartbeat is being checked" }

// IsUnconfirmed reports whether err is that of [Monitor.ConfirmAlive] for a stale heartbeat.
func IsUnconfirmed(err error) bool {
	_, ok := errors.AsType[unconfirmedError](err)
	return ok
}

// IsAlive reports whether the process is running. A stale heartbeat counts as
// running, and starts a check. It never writes or waits for a writer, so it may be called in a transaction.
func (m *Monitor) IsAlive(ctx context.Context, id string) (bool, error) {
	isAlive, err := m.ConfirmAlive(ctx, id)
	if IsUnconfirmed(err) {
		return true, nil
	}
	return isAlive, err
}

// ConfirmAlive is IsAlive for a function that [RetryUnconfirmed] runs. While a
// stale heartbeat is being checked it returns an error, which that function must return.
func (m *Monitor) ConfirmAlive(ctx context.Context, id string) (bool, error) {
	if m == nil || id == "" {
		return m == nil, nil
	}
	m.mu.Lock()
	isOwn := id == m.id
	isCached := time.Since(m.snapshotTime) < cacheLifetime && (m.snapshot[id] != nil || m.endedIDs[id])
	m.mu.Unlock()
	if isOwn {
		return true, nil
	}
	if !isCached {
		if err := m.refreshSnapshot(ctx, id); err != nil {
			return true, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.snapshot[id]
	if r != nil && r.isStale() {
		c := m.startCheck(r)
		if c.finishedAt.IsZero() {
			return true, unconfirmedError{c.done}
		}
		return !c.isReadOnly, nil
	}
	return r != nil, nil
}

// RetryUnconfirmed calls fn until it returns something other than the error
// of [Monitor.ConfirmAlive], and waits for the check in between.
func RetryUnconfirmed(ctx context.Context, fn func() error) error {
	for {
		err := fn()
		if err == nil {
			return nil
		}
		unconfirmed, ok := errors.AsType[unconfirmedError](err)
		if !ok {
			return err
		}
		select {
		case <-unconfirmed.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *Monitor) refreshSnapshot(ctx context.Context, id string) error {
	return m.reader.View(ctx, func() error {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.snapshot, m.snapshotTime = maps.Clone(m.reader.records), time.Now()
		if len(m.endedIDs) >= maxEndedIDs {
			clear(m.endedIDs)
		}
		if m.snapshot[id] == nil {
			m.endedIDs[id] = true
		}
		return nil
	})
}

// startCheck returns the check of a stale record. One that failed
// is repeated only after staleAfter. The caller holds m.mu.
func (m *Monitor) startCheck(stale *record) *check {
	maps.DeleteFunc(m.checks, func(_ string, c *check) bool {
		return !c.finishedAt.IsZero() && time.Since(c.finishedAt) > staleAfter
	})
	if c := m.checks[stale.ID]; c != nil && c.stale.Time.Equal(stale.Time) {
		return c
	}
	c := &check{stale: stale, done: make(chan struct{})}
	m.checks[stale.ID] = c
	time.AfterFunc(0, func() {
		if isUnchanged, err := m.compareRecord(stale, false); err != nil || !isUnchanged {
			m.finishCheck(c, err)
			return
		}
		time.AfterFunc(confirmationDelay, func() {
			_, err := m.compareRecord(stale, true) // after an error the process still counts as running
			m.finishCheck(c, err)
		})
	})
	return c
}

// compareRecord reports under the write lock whether stale is still the process's record, and optionally deletes it if so.
func (m *Monitor) compareRecord(stale *record, deleteIfUnchanged bool) (isUnchanged bool, err error) {
	err = m.writer.UpdateOnce(context.Background(), func(tx *replica.Tx[*record]) error {
		current := m.writer.records[stale.ID]
		if isUnchanged = current != nil && current.Time.Equal(stale.Time); isUnchanged && deleteIfUnchanged {
			tx.Delete(stale.ID)
		}
		return nil
	})
	return isUnchanged, err
}

func (m *Monitor) finishCheck(c *check, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c.finishedAt, c.isReadOnly, m.snapshotTime = time.Now(), errors.Is(err, store.ErrReadOnly), time.Time{}
	close(c.done)
}
