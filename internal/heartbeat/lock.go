package heartbeat

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"time"
)

type lockRequest struct {
	key                   string
	onLoss                func(error)
	isGranted, isResolved bool
	err                   error
}

// TryLock acquires a lock that excludes every process on the store, and
// returns a nil unlock if the lock is held. Locks are listed in the heartbeat
// record: they end with the process, concurrent requests share one commit, and
// other processes see an unlock with the next heartbeat.
//
// onLoss is called if that record goes stale while the lock is held. It must not block.
func (m *Monitor) TryLock(ctx context.Context, name string, onLoss func(error)) (unlock func(), err error) {
	if m == nil {
		return func() {}, nil
	}
	if _, err := m.Retain(ctx); err != nil {
		return nil, err
	}
	hash := fnv.New64a() // keeps the record small; a collision only delays a caller
	_, _ = hash.Write([]byte(name))
	request := &lockRequest{key: strconv.FormatUint(hash.Sum64(), 36), onLoss: onLoss}
	unlock = func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.lockRequests, request)
		if m.referenceCount--; request.isGranted {
			delete(m.locks, request.key)
		}
	}
	m.mu.Lock()
	m.lockRequests[request] = true
	m.mu.Unlock()
	err = m.commit(ctx, func() bool { return !request.isResolved })
	m.mu.Lock()
	err, isGranted := cmp.Or(err, request.err), request.isGranted
	m.mu.Unlock()
	if err != nil || !isGranted {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// grantLocks decides and returns the pending requests. The caller holds m.mu and the store's write lock.
func (m *Monitor) grantLocks() []*lockRequest {
	if len(m.lockRequests) == 0 {
		return nil
	}
	heldElsewhere := map[string]bool{}
	for id, other := range m.writer.records {
		if id != m.id {
			for _, key := range other.Locks {
				heldElsewhere[key] = true
			}
		}
	}
	requests := slices.Collect(maps.Keys(m.lockRequests))
	clear(m.lockRequests)
	for _, request := range requests {
		if request.isGranted = m.locks[request.key] == nil && !heldElsewhere[request.key]; request.isGranted {
			m.locks[request.key] = request
		}
	}
	return requests
}

var errLockLost = errors.New("the heartbeat could not be written, so another process may take over")

// resetLossTimer must follow each heartbeat that was committed. The caller holds m.mu.
func (m *Monitor) resetLossTimer(heartbeatTime time.Time) {
	if m.lossTimer != nil {
		m.lossTimer.Stop()
	}
	if len(m.locks) == 0 {
		return
	}
	m.lossTimer = time.AfterFunc(staleAfter-time.Since(heartbeatTime), func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, request := range m.locks {
			request.onLoss(errLockLost)
		}
	})
}
