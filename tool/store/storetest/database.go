package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/tool/store"
)

var databaseRules = []rule{
	{"all scopes share one root, which is not listed", func(t *ruleCheck) {
		a, b := t.openReplica(" a"), t.openReplica(" b")
		if a.scope.Root() != b.scope.Root() || a.scope.Name() != t.rule+" a" {
			t.failf("the roots differ, or the name is %q", a.scope.Name())
		}
		a.putRecords(recordMap{"x": "1"})
		t.newReplica(a.scope.Root()).putRecords(recordMap{"x": "2"})
		names, err := t.db.Scopes(t.ctx)
		if t.requireNoError(err); !slices.Equal(names, []string{a.scope.Name()}) {
			t.failf("the scopes are %q", names)
		}
	}},
	{"a watcher is notified of a deletion", func(t *ruleCheck) {
		a, changed := t.openReplica(""), make(chan struct{}, 1)
		defer a.scope.Watch(a.kind, func() { sendSignal(changed) })()
		for range 2 {
			a.putRecords(recordMap{"x": "1"})
			t.waitForSignal(changed)
			t.requireNoError(t.db.DeleteScope(t.ctx, a.scope.Name()))
			t.waitForSignal(changed)
			a.expectRecords(nil)
		}
	}},
	{"ListDue omits the records of running holders", func(t *ruleCheck) {
		scope, now := t.openReplica("").scope, time.Now().Truncate(time.Second)
		processID, release := t.registerProcess(scope)
		defer release()
		t.commitRecords(scope, "tasks",
			store.Record{Key: "free", Value: "v", Wake: now},
			store.Record{Key: "orphaned", Value: "v", Wake: now.Add(-time.Second), Holder: "ended"},
			store.Record{Key: "held", Value: "v", Wake: now.Add(-time.Hour), Holder: processID},
			store.Record{Key: "later", Value: "v", Wake: now.Add(time.Microsecond)},
			store.Record{Key: "never", Value: "v"})
		groups, err := t.db.ListDue(t.ctx, time.Time{}, now)
		t.requireNoError(err)
		if len(groups) != 1 || groups[0].Scope != scope.Name() || groups[0].Kind != "tasks" || groups[0].Count != 2 ||
			!groups[0].Earliest.Equal(now.Add(-time.Second)) || !groups[0].Latest.Equal(now) {
			t.failf("the groups are %v", groups)
		}
		groups, err = t.db.ListDue(t.ctx, now.Add(-time.Second), now)
		t.requireNoError(err)
		if len(groups) != 1 || groups[0].Count != 1 {
			t.failf("the groups after %v are %v", now.Add(-time.Second), groups)
		}
	}},
	{"WatchDue names only scopes with due timers that no running process holds", func(t *ruleCheck) {
		now := time.Now()
		processID, release := t.registerProcess(t.openReplica("").scope)
		defer release()
		t.commitRecords(t.openReplica(" held").scope, "timers", store.Record{Key: "k", Value: "v", Wake: now, Holder: processID})
		t.commitRecords(t.openReplica(" later").scope, "timers", store.Record{Key: "k", Value: "v", Wake: now.Add(time.Hour)})
		t.commitRecords(t.openReplica(" tasks").scope, "tasks", store.Record{Key: "k", Value: "v", Wake: now})
		t.commitRecords(t.openReplica(" due").scope, "timers", store.Record{Key: "k", Value: "v", Wake: now})
		names := make(chan string, 1000)
		defer t.db.WatchDue(func(name string) { names <- name })()
		for range 3 {
			select {
			case name := <-names:
				if !strings.HasSuffix(name, " due") {
					t.failf("it named %q", name)
				}
			case <-time.After(waitTimeout):
				t.failf("the watcher was not called")
			}
		}
	}},
}

func (t *ruleCheck) registerProcess(scope store.Scope) (id string, release func()) {
	monitor := heartbeat.GetMonitor(scope.Root())
	id, err := monitor.Retain(t.ctx)
	t.requireNoError(err)
	return id, func() {
		monitor.Release()
		monitor.Flush()
	}
}

func (t *ruleCheck) commitRecords(scope store.Scope, kind string, records ...store.Record) {
	tx, _, _, err := scope.Begin(t.ctx, kind, store.Position{})
	t.requireNoError(err)
	_, err = tx.Commit(t.ctx, store.Batch{Records: records})
	t.requireNoError(err)
}

func sendSignal(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (t *ruleCheck) waitForSignal(signal <-chan struct{}) {
	select {
	case <-signal:
	case <-time.After(waitTimeout):
		t.failf("the watcher was not called")
	}
}
