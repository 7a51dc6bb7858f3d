package storetest

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// waitTimeout is far longer than the contract allows, so that a busy machine fails no store.
const waitTimeout = 30 * time.Second

type rule struct {
	name  string
	check func(t *ruleCheck)
}

var scopeRules = []rule{
	{"a new scope is empty and at the zero position", func(t *ruleCheck) {
		a := t.openReplica("")
		if a.expectRecords(nil); a.position != (store.Position{}) {
			t.failf("the position is %v", a.position)
		}
	}},
	{"a read sees every earlier commit", func(t *ruleCheck) {
		a, b := t.openReplica(""), t.openReplica("")
		a.putRecords(recordMap{"x": "1", "y": "1"})
		b.expectRecords(recordMap{"x": "1", "y": "1"})
		b.putRecords(recordMap{"x": "2"})
		b.putRecords(recordMap{"x": "3", "y": "", "z": "3"})
		a.expectRecords(recordMap{"x": "3", "z": "3"})
		t.openReplica("").expectRecords(a.records)
	}},
	{"text is kept exactly", func(t *ruleCheck) {
		expected := recordMap{"k": "007", "K": "'); DROP TABLE x; --", "k k": " \\\"\r\n😀\u2028 ", "$1%_": strings.Repeat("é", 1<<20)}
		for i := range 1000 {
			expected[strconv.Itoa(i)] = "v"
		}
		t.openReplica("").putRecords(expected)
		t.openReplica("").expectRecords(expected)
	}},
	{"scopes and kinds are independent", func(t *ruleCheck) {
		a, otherKind := t.openReplica(" a"), t.openReplica(" a")
		otherKind.kind = "timers"
		a.putRecords(recordMap{"x": "1"})
		for _, other := range []*replica{otherKind, t.openReplica(" A"), t.openReplica(" a "), t.openReplica(" %")} {
			other.expectRecords(nil)
			t.requireNoError(other.commitChange(true, func() recordMap { return recordMap{"x": "2"} }))
		}
		t.openReplica(" a").expectRecords(recordMap{"x": "1"})
	}},
	{"a rollback stores nothing and releases the lock", func(t *ruleCheck) {
		a, b := t.openReplica(""), t.openReplica("")
		for range 2 {
			tx, err := a.beginWrite(t.ctx)
			t.requireNoError(err)
			tx.Rollback()
			if b.expectRecords(a.records); b.position != a.position {
				t.failf("the position moved from %v to %v", a.position, b.position)
			}
			b.putRecords(recordMap{"x": "1"})
		}
	}},
	{"a replacement removes all other records", func(t *ruleCheck) {
		a, b := t.openReplica(""), t.openReplica("")
		for _, expected := range []recordMap{{"x": "1", "y": "1"}, {"y": "2"}, {}} {
			t.requireNoError(a.commitChange(true, func() recordMap { return expected }))
			b.expectRecords(expected)
		}
	}},
	{"an unknown position reads all records", func(t *ruleCheck) {
		a := t.openReplica("")
		a.putRecords(recordMap{"x": "1"})
		a.position, a.records = store.Position{Generation: -1, Revision: -1}, recordMap{"stale": "1"}
		a.expectRecords(recordMap{"x": "1"})
	}},
	{"a reader that is far behind still sees deletions", func(t *ruleCheck) {
		a, reader, writer := t.openReplica(""), t.openReplica(""), t.openReplica("")
		a.putRecords(recordMap{"x": "1", "y": "1"})
		reader.expectRecords(a.records)
		writer.expectRecords(a.records)
		a.putRecords(recordMap{"x": ""})
		for i := range 2100 {
			a.putRecords(recordMap{"z": strconv.Itoa(i)})
		}
		reader.expectRecords(a.records)
		writer.putRecords(recordMap{"y": "2"})
		writer.expectRecords(recordMap{"y": "2", "z": "2099"})
	}},
	{"writers exclude each other, and readers see whole commits", func(t *ruleCheck) {
		var writers sync.WaitGroup
		for range 4 {
			w, r := t.openReplica(""), t.openReplica("")
			writers.Go(func() {
				for range 50 {
					err := errors.Join(w.commitChange(false, func() recordMap {
						return recordMap{"x": w.records["x"] + ".", "y": w.records["y"] + "."}
					}), r.readChanges(t.ctx))
					if err != nil || r.records["x"] != r.records["y"] {
						t.failf("x has %d characters and y %d; error: %v", len(r.records["x"]), len(r.records["y"]), err)
					}
				}
			})
		}
		writers.Wait()
		t.openReplica("").expectRecords(recordMap{"x": strings.Repeat(".", 200), "y": strings.Repeat(".", 200)})
	}},
	{"the lock blocks no reader, and a waiter can be cancelled", func(t *ruleCheck) {
		a, b := t.openReplica(""), t.openReplica("")
		held, err := a.beginWrite(t.ctx)
		t.requireNoError(err)
		defer held.Rollback()
		b.expectRecords(nil)
		ctx, cancel := context.WithTimeout(t.ctx, 50*time.Millisecond)
		defer cancel()
		tx, err := b.beginWrite(ctx)
		if err == nil {
			tx.Rollback()
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.failf("a second Begin returned %v, not the context's error", err)
		}
	}},
	{"the root is one value, and a transaction blocks no read of it", func(t *ruleCheck) {
		a := t.openReplica("")
		if first, second := a.scope.Root(), a.scope.Root(); first == nil || first != second {
			t.failf("Root returned nil, or two different values")
		}
		root := t.newReplica(a.scope.Root())
		root.kind = "storetest"
		root.putRecords(recordMap{"x": "1"})
		tx, err := a.beginWrite(t.ctx)
		t.requireNoError(err)
		defer tx.Rollback()
		ctx, cancel := context.WithTimeout(t.ctx, waitTimeout)
		defer cancel()
		other := t.newReplica(t.openReplica("").scope.Root())
		other.kind = root.kind
		t.requireNoError(other.readChanges(ctx))
		other.expectRecords(recordMap{"x": "1"})
	}},
	{"of concurrent conditional commits at one position, at most one succeeds", func(t *ruleCheck) {
		a := t.openReplica("")
		if _, ok := a.scope.(store.ConditionalCommitter); !ok {
			return
		}
		for round := range 20 {
			a.putRecords(recordMap{"x": "none"})
			var winners []string
			var mu sync.Mutex
			var writers sync.WaitGroup
			for i := range 4 {
				scope, value := t.openReplica("").scope, strconv.Itoa(4*round+i)
				writers.Go(func() {
					batch := store.Batch{Records: []store.Record{{Key: "x", Value: value}}}
					if _, err := scope.(store.ConditionalCommitter).CommitIf(t.ctx, a.kind, a.position, batch); !errors.Is(err, store.ErrConflict) {
						t.requireNoError(err)
						mu.Lock()
						defer mu.Unlock()
						winners = append(winners, value)
					}
				})
			}
			if writers.Wait(); len(winners) > 1 {
				t.failf("%d commits succeeded", len(winners))
			}
			a.expectRecords(recordMap{"x": append(winners, "none")[0]})
		}
	}},
	{"a watcher is notified of each commit", func(t *ruleCheck) {
		a, b, changed := t.openReplica(""), t.openReplica(""), make(chan struct{}, 1)
		defer b.scope.Watch(b.kind, func() { sendSignal(changed) })()
		for _, value := range []string{"1", "2", ""} {
			for a.putRecords(recordMap{"x": value}); b.position != a.position; t.requireNoError(b.readChanges(t.ctx)) {
				t.waitForSignal(changed)
			}
		}
	}},
}
