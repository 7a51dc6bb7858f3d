// Package heartbeat tells which processes that share a store are running.
//
// A process that holds a lease, a lock or a generated caller name rewrites one
// record in the store's root scope every second. Those all refer to its
// process id, so they need no renewal of their own, and they end when that
// record is deleted.
//
// A process deletes another's record only if it is stale, and is still
// unchanged after confirmationDelay, with the store writable at both ends of
// that delay. So a suspended machine, a store outage or a long transaction
// ends no process: each has time to write again.
//
// A nil *Monitor stands for a pool in memory, where every process is running.
package heartbeat

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"runtime"
	"sync"
	"time"
	"weak"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool/store"
)

// Kind is the kind of the heartbeat records.
const Kind = "processes"

const (
	interval          = time.Second
	staleAfter        = 7 * time.Second
	confirmationDelay = 3 * time.Second
	cacheLifetime     = 500 * time.Millisecond
)

// A Monitor writes this process's heartbeat and reads the others'. It is safe for concurrent use.
type Monitor struct {
	// The reader never waits for the writer, which may be waiting for a
	// transaction whose function is reading heartbeats.
	writer, reader table
	commitLock     replica.Lock

	mu sync.Mutex
	registration
	livenessCache
}

var monitors struct {
	sync.Mutex
	byRoot map[store.Scope]weak.Pointer[Monitor]
}

// GetMonitor returns the one monitor of root.
func GetMonitor(root store.Scope) *Monitor {
	monitors.Lock()
	defer monitors.Unlock()
	if m := monitors.byRoot[root].Value(); m != nil {
		return m
	}
	m := &Monitor{
		commitLock: replica.NewLock(), locks: map[string]*lockRequest{}, lockRequests: map[*lockRequest]bool{},
		endedIDs: map[string]bool{}, checks: map[string]*check{},
	}
	m.writer.attach(root)
	m.reader.attach(root)
	if monitors.byRoot == nil {
		monitors.byRoot = map[store.Scope]weak.Pointer[Monitor]{}
	}
	monitors.byRoot[root] = weak.Make(m)
	runtime.AddCleanup(m, removeCollectedMonitor, weak.Make(m))
	return m
}

func removeCollectedMonitor(collected weak.Pointer[Monitor]) {
	monitors.Lock()
	defer monitors.Unlock()
	for root, monitor := range monitors.byRoot {
		if monitor == collected {
			delete(monitors.byRoot, root)
		}
	}
}

// A record is one process's heartbeat.
type record struct {
	ID      string         `json:"id"`
	Time    time.Time      `json:"time"`
	Locks   []string       `json:"locks,omitempty"`
	Unknown jsontext.Value `json:",embed"`
}

func (r *record) GetIdentity() (string, int64) { return r.ID, 0 }

func (r *record) GetWake() (time.Time, string) { return time.Time{}, "" }

func (r *record) Encode() string {
	encoded, _ := json.Marshal(r) // fails only past the year 9999
	return string(encoded)
}

func (r *record) isStale() bool { return time.Since(r.Time) > staleAfter }

// A table is a replica of the heartbeat records.
type table struct {
	replica.Replica[*record]
	records map[string]*record
}

func (t *table) attach(root store.Scope) {
	t.records = map[string]*record{}
	t.Init(t)
	t.Attach(root, Kind, func(value string) (*record, error) {
		r := new(record)
		return r, json.Unmarshal([]byte(value), r)
	})
}

func (t *table) GetRecord(id string) *record { return t.records[id] }

func (t *table) ApplyChanges(changes []replica.Change[*record], replace bool) error {
	if replace {
		clear(t.records)
	}
	for _, change := range changes {
		if t.records[change.Key] = change.Record; change.Record == nil {
			delete(t.records, change.Key)
		}
	}
	return nil
}

// Flush deletes this process's record now if nothing retains it, instead of at the next interval.
func (m *Monitor) Flush() {
	if m == nil {
		return
	}
	// After an error the record goes stale, and another process deletes it.
	_ = m.commit(context.Background(), func() bool { return m.id != "" && m.referenceCount == 0 })
}
