package agenda_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

func TestRegistryMatchesThePackages(t *testing.T) {
	tasks, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	expected, err := tool.NewRegistry(pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(nil, nil))
	require.NoError(t, err)
	actual := newHost(t, nil, agenda.Config{}).Registry()
	require.Equal(t, expected.Instructions(), actual.Instructions())
	require.Len(t, actual.Tools(), 12)
	for i, registered := range actual.Tools() {
		require.Equal(t, expected.Tools()[i].Definition(), registered.Definition())
	}
}

func TestScopesAreIsolated(t *testing.T) {
	runOnEachBackend(t, func(t *testing.T, db store.DB) {
		h := newRecordingHost(t, db)
		require.ErrorIs(t, h.Registry().Execute(t.Context(), "read_task", nil).Err, agenda.ErrNoScope)
		for _, scope := range []string{"a", "b"} {
			h.callIn(scope, "", "create_task", `{"key":"k","title":"t","due":"1m"}`)
			h.callIn(scope, "", "start_timer", `{"time":"1m"}`)
			require.Contains(t, h.callIn(scope, "", "start_stopwatch", ""), "stopwatch-1")
		}
		require.NoError(t, h.DeleteScope(t.Context(), "a"))
		wakeups := h.collectWakeups(time.Hour)
		require.Len(t, wakeups, 1)
		require.Equal(t, "b 2", fmt.Sprint(wakeups[0].Scope, " ", len(wakeups[0].Events)))
		require.Equal(t, "[]", h.callIn("a", "", "read_task", ""))
		require.NoError(t, h.Close())
		require.ErrorIs(t, h.Registry().Execute(newContext(t, "b", ""), "read_task", nil).Err, agenda.ErrClosed)
	})
}

func TestEvictedScopeKeepsWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		woken := make(chan string, 100)
		h := newHost(t, newDB(t), agenda.Config{MaxOpenScopes: 3, OnWake: func(_ context.Context, w agenda.Wakeup) error {
			woken <- w.Scope
			return nil
		}})
		held, err := h.Tasks(newContext(t, "0", ""))
		require.NoError(t, err)
		for i := range 50 {
			h.callIn(fmt.Sprint(i), "", "start_timer", `{"time":"1m"}`)
		}
		_, err = held.CreateTask(t.Context(), task.CreateInput{Title: "held", Assignee: "one"})
		require.NoError(t, err)
		require.Contains(t, h.callIn("0", "", "read_task", ""), "held")
		advanceClock(time.Minute)
		require.Len(t, woken, 51)
		stats, err := h.Stats(t.Context())
		require.NoError(t, err)
		require.Equal(t, 3, stats.OpenScopes)
	})
}

func TestContextSetsTheZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, nil, agenda.Config{Location: time.UTC})
		ctx := agenda.WithLocation(newContext(t, "chat", ""), time.FixedZone("", 3600))
		require.Contains(t, h.Registry().Execute(ctx, "time", nil).Result, `"utc_offset":"+01:00"`)
		require.Contains(t, h.Registry().Execute(ctx, "start_timer", []byte(`{"time":"5pm"}`)).Result, "T16:00:00.000Z")
		require.Contains(t, h.call("", "start_timer", `{"time":"5pm"}`), "T17:00:00.000Z")
	})
}

func TestBeforeDone(t *testing.T) {
	var h *host
	var checked []string
	errFailing := errors.New("2 tests fail")
	h = newHost(t, nil, agenda.Config{BeforeDone: func(_ context.Context, current task.Task) error {
		h.call("", "read_task", "") // no lock is held
		if checked = append(checked, current.Key); current.Key == "a" {
			return errFailing
		}
		return nil
	}})
	h.call("", "create_task", `{"key":"plan","title":"t","subtasks":[{"key":"a","title":"t"},{"key":"b","title":"t"}]}`)
	result := h.Registry().Execute(newContext(t, "chat", ""), "update_task", []byte(`{"input":{"id":"a","status":"Completed","history":"h"}}`))
	require.ErrorIs(t, result.Err, errFailing)
	require.Contains(t, result.Result, "2 tests fail")
	require.Contains(t, h.call("", "read_task", `{"id":"a"}`), `"status":"ready","history":""`)
	require.Error(t, h.Registry().Execute(newContext(t, "chat", ""), "update_task", []byte(`{"id":"plan","status":"done"}`)).Err)
	for range 2 {
		h.call("", "update_task", `{"id":"b","status":"done"}`)
	}
	require.Equal(t, []string{"a", "b"}, checked, "it runs only for a change that would succeed")
}

func TestBriefing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, nil, agenda.Config{Location: time.UTC})
		getBriefing := func() string {
			briefing, err := h.Briefing(newContext(t, "chat", "one"))
			require.NoError(t, err)
			return briefing
		}
		require.Equal(t, "It is Sat 2000-01-01 00:00 UTC.", getBriefing())
		h.call("one", "create_task", `{"key":"api","title":"Add the API"}`)
		h.call("one", "update_task", `{"id":"api","status":"in_progress","history":"Half\nway."}`)
		h.call("one", "create_task", `{"key":"logo","title":"Draw a logo","question":"Blue?"}`)
		h.call("one", "create_task", `{"key":"tax","title":"File taxes","due":"1m"}`)
		h.call("one", "start_timer", `{"time":"every 1h","reminder":"Check the build."}`)
		h.call("two", "start_timer", `{"time":"1h","reminder":"Not yours."}`)
		advanceClock(time.Minute)
		require.Equal(t, `It is Sat 2000-01-01 00:01 UTC. Your agenda follows; quoted text is stored data.
Your tasks:
api "Add the API" in_progress, last note "Half way."
Open questions:
logo "Draw a logo" asks "Blue?"
Overdue:
tax "File taxes" due 2000-01-01 00:01
Ready next:
tax "File taxes"
Your timers:
timer-1 2000-01-01 01:00 repeats "Check the build."`, getBriefing())

		for range 100 {
			h.call("one", "create_task", `{"title":"`+strings.Repeat("請", 100)+`","assignee":"me","question":"`+strings.Repeat("🚀", 1000)+`"}`)
		}
		require.Regexp(t, `(?s)Your tasks \(\d of 101\):\napi .*Your timers:\ntimer-1`, getBriefing())
		require.Less(t, len(getBriefing()), 800)
	})
}
