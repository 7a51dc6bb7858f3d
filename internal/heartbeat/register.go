package heartbeat

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool/store"
)

const idLength = 8

// A registration is this process's own record. Monitor.mu guards it.
type registration struct {
	id             string // empty while there is no record; never reused, so an ended id stays ended
	isCommitted    bool
	isScheduled    bool
	referenceCount int
	locks          map[string]*lockRequest
	lossTimer      *time.Timer
	lockRequests   map[*lockRequest]bool
}

func generateID() string { return strings.ToLower(rand.Text()[:idLength]) }

// Retain returns this process's id, and keeps its heartbeat running until the
// matching Release. It may write to the store, so call it outside any transaction.
func (m *Monitor) Retain(ctx context.Context) (id string, err error) {
	if m == nil {
		return "", nil
	}
	m.mu.Lock()
	if m.referenceCount++; m.id == "" {
		m.id = generateID()
	}
	if !m.isScheduled {
		m.isScheduled = true
		time.AfterFunc(interval, m.writeHeartbeat)
	}
	id, isCommitted := m.id, m.isCommitted
	m.mu.Unlock()
	if isCommitted {
		return id, nil
	}
	if err := m.commit(ctx, func() bool { return !m.isCommitted }); err != nil {
		m.Release()
		return "", err
	}
	return id, nil
}

// Release ends one Retain.
func (m *Monitor) Release() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.referenceCount--
}

func (m *Monitor) writeHeartbeat() {
	err := m.commit(context.Background(), func() bool { return m.id != "" })
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil && m.referenceCount == 0 {
		m.id, m.isCommitted = "", false
	}
	if m.isScheduled = m.id != "" && !errors.Is(err, store.ErrClosed); m.isScheduled {
		time.AfterFunc(interval, m.writeHeartbeat)
	}
}

// commit writes or deletes this process's record, if isNeeded still reports
// true under m.mu once earlier commits have ended. So concurrent callers share a commit.
func (m *Monitor) commit(ctx context.Context, isNeeded func() bool) error {
	if err := m.commitLock.AcquireContext(ctx); err != nil {
		return err
	}
	defer m.commitLock.Release()
	m.mu.Lock()
	needed := isNeeded()
	m.mu.Unlock()
	if !needed {
		return nil
	}
	var requests []*lockRequest
	var id string
	var heartbeatTime time.Time
	err := m.writer.UpdateOnce(ctx, func(tx *replica.Tx[*record]) error {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, other := range m.writer.records {
			if other.ID != m.id && other.isStale() {
				m.startCheck(other)
			}
		}
		if m.referenceCount == 0 {
			tx.Delete(m.id)
			m.id, m.isCommitted = "", false
			return nil
		}
		id, requests, heartbeatTime = m.id, m.grantLocks(), time.Now()
		tx.Put(&record{ID: id, Time: heartbeatTime.UTC(), Locks: slices.Collect(maps.Keys(m.locks))})
		return nil
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.isCommitted = m.isCommitted || err == nil && id != "" && id == m.id
	if err == nil {
		m.resetLossTimer(heartbeatTime)
	}
	for _, request := range requests {
		request.isResolved, request.err = true, err
	}
	return err
}
