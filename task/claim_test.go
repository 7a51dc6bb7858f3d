package task_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

const takeNext = `{"id":"next","status":"in_progress"}`

func TestAClaimIsExclusive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{MaxHistoryLength: 40})
		one, two := f.withCaller("one"), f.withCaller("two")
		f.addTask("a")
		one.setStatus("a", "in_progress")
		require.Contains(t, f.Call("read_task", `{"id":"a"}`), `"owner":"one"`)
		require.Equal(t, []string{"a"}, one.listTitles(`{"available":true}`))
		require.Empty(t, two.listTitles(`{"available":true}`))
		for _, status := range []string{"in_progress", "done", "ready", "cancelled"} {
			require.Contains(t, two.requireRejected(task.ErrHeld, "update_task", `{"id":"a","status":%s}`, status), `"one" has held it since 2000-01-01T00:00:00.000Z`)
		}
		require.Contains(t, two.Call("update_task", `{"id":"a","history":"a note"}`), `"one" has held it`)

		require.Contains(t, two.Call("update_task", `{"id":"a","status":"in_progress","takeover":true}`), "a note")
		require.Equal(t, "two", f.getTask("a").Owner)
		require.Contains(t, f.getTask("a").History, `Taken over from "one" by "two"`, "even though the log is full")

		require.Equal(t, []string{"a"}, f.listTitles(`{"available":true}`), "a call with no caller ignores claims")
		f.setStatus("a", "done")
		require.Empty(t, f.getTask("a").Owner)
		require.Contains(t, one.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","takeover":true}`), "not in progress")
	})
}

func TestAClaimLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		one, two := f.withCaller("one"), f.withCaller("two")
		f.addTask("a")
		f.addTask("b", "a")
		one.Call("update_task", takeNext)
		time.Sleep(time.Hour)
		one.Call("update_task", `{"id":"a","history":"renews the claim"}`)
		time.Sleep(2*time.Hour - time.Millisecond)
		two.Call("update_task", `{"id":"a","history":"does not"}`)
		require.Contains(t, two.requireRejected(task.ErrNoneFree, "update_task", takeNext), "1 blocked, 1 held")
		time.Sleep(time.Millisecond)
		require.Contains(t, f.Call("read_task", `{"brief":true}`), "@one (lapsed)")
		require.Contains(t, two.Call("update_task", takeNext), `"owner":"two"`)

		require.NoError(t, f.ReleaseClaims(t.Context(), "one"))
		one.requireRejected(task.ErrNoneFree, "update_task", takeNext)
		require.NoError(t, f.ReleaseClaims(t.Context(), "two"))
		require.Contains(t, one.Call("update_task", takeNext), `"owner":"one"`)
		time.Sleep(2 * time.Hour)
		two.Call("update_task", `{"id":"a","takeover":true}`)
		require.Equal(t, `Taken over from "one" by "two".`, f.getTask("a").LastNote())
	})
}

func TestRenewClaimsRestoresThoseNotTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		one, two := f.withCaller("one"), f.withCaller("two")
		for _, key := range []string{"taken", "kept", "asking"} {
			f.addTask(key)
			one.Call("update_task", takeNext)
		}
		one.Call("update_task", `{"id":"asking","question":"Which port?"}`)
		require.NoError(t, f.ReleaseClaims(t.Context(), "one"))
		two.Call("update_task", takeNext)

		require.NoError(t, f.RenewClaims(t.Context(), "one"))
		require.Equal(t, "two", f.getTask("taken").Owner)
		two.requireRejected(task.ErrHeld, "update_task", `{"id":"kept","status":"done"}`)
		time.Sleep(2 * time.Hour)
		two.Call("update_task", `{"id":"kept","status":"done"}`)
		two.requireRejected(task.ErrHeld, "update_task", `{"id":"asking","status":"done"}`)
	})
}

func TestStartingAStartedTaskSaysSince(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		f.addTask("a")
		require.NotContains(t, f.setStatus("a", "in_progress"), "already")
		time.Sleep(time.Minute)
		require.Contains(t, f.setStatus("a", "in_progress"), "already in progress, since 2000-01-01T00:00:00.000Z")
	})
}

func TestClaimOfKilledProcessLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope := memstore.New()
		name, _, err := heartbeat.GetMonitor(scope.Root()).NewCaller(t.Context())
		require.NoError(t, err)
		owner, other := openFixture(t, scope).withCaller(name), openFixture(t, scope.Client()).withCaller("other")
		owner.addTask("a")
		owner.Create(`{"title":"b","assignee":"me"}`)
		owner.setStatus("a", "in_progress")
		time.Sleep(time.Minute)
		other.requireRejected(task.ErrNoneFree, "update_task", takeNext)

		scope.Fail(store.ErrClosed)
		time.Sleep(20 * time.Second)
		restarted := openFixture(t, scope.Client()).withCaller("restarted")
		require.Contains(t, restarted.Call("update_task", takeNext), `"key":"a"`)
		require.Contains(t, restarted.Call("update_task", takeNext), `"title":"b"`)
	})
}

func TestNextWritesOnlyTheClaimAndHistory(t *testing.T) {
	f := newFixture(t, task.Config{}).withCaller("one")
	f.Create(`{"key":"a","title":"a","milestone":"plan"}`)
	f.Create(`{"key":"b","title":"b","milestone":"ship"}`)
	reply := f.Call("update_task", `{"id":"next","status":"in_progress","milestone":"ship","title":"x","depends_on":["a"],"history":"h"}`)
	require.Contains(t, reply, "Ignored with next: title, depends_on.")
	b := f.getTask("b")
	require.Equal(t, "b one h []", fmt.Sprint(b.Title, " ", b.Owner, " ", b.LastNote(), " ", b.Dependencies))
	f.requireRejected(task.ErrNoneFree, "update_task", `{"id":"next","status":"in_progress","milestone":"ship"}`)
	require.Contains(t, f.Call("update_task", takeNext), "\nYou also hold: b")
	require.Equal(t, "plan", f.getTask("a").Milestone)
}

func TestNext(t *testing.T) {
	f := newFixture(t, task.Config{})
	for _, priority := range []string{"low", "none", "medium", "high", "high"} {
		f.Create(`{"title":%s,"priority":%s}`, priority+strconv.Itoa(len(f.listAll())), priority)
	}
	order := []string{"high3", "high4", "medium2", "none1", "low0"}
	require.Equal(t, order, f.listTitles(`{"available":true}`))
	for _, title := range order {
		require.Regexp(t, `^Task updated with id: \S+, status: in_progress\n\{"id":"\S+","title":"`+title+`".*\}$`, f.Call("update_task", takeNext))
	}
	require.Contains(t, f.requireRejected(task.ErrNoneFree, "update_task", takeNext), "0 blocked, 5 held")
	f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"next","status":"done"}`)
}

func TestConcurrentAgentsFinishAGraph(t *testing.T) {
	const size = 1000
	f := newFixture(t, task.Config{})
	random := rand.New(rand.NewPCG(3, 4))
	var ids []string
	taken, finished := map[string]*atomic.Int32{}, map[string]*atomic.Bool{}
	for i := range size {
		var dependsOn []string
		for _, j := range random.Perm(i)[:min(i, random.IntN(4))] {
			dependsOn = append(dependsOn, ids[j])
		}
		id := f.addTask("t"+strconv.Itoa(i), dependsOn...)
		ids, taken[id], finished[id] = append(ids, id), new(atomic.Int32), new(atomic.Bool)
	}
	var count atomic.Int32
	var agents sync.WaitGroup
	for agent := range 8 {
		ctx := tool.WithCaller(t.Context(), "agent-"+strconv.Itoa(agent))
		agents.Go(func() {
			for count.Load() < size && !t.Failed() {
				actual, err := f.UpdateTask(ctx, task.Next, task.Update{Status: new(task.StatusInProgress)})
				if runtime.Gosched(); errors.Is(err, task.ErrNoneFree) || !assert.NoError(t, err) {
					continue
				}
				assert.EqualValues(t, 1, taken[actual.ID].Add(1))
				for _, dep := range actual.Dependencies {
					assert.True(t, finished[dep].Load())
				}
				finished[actual.ID].Store(true)
				_, err = f.UpdateTask(ctx, actual.ID, task.Update{Status: new(task.StatusDone)})
				assert.NoError(t, err)
				count.Add(1)
			}
		})
	}
	agents.Wait()
	require.Empty(t, f.listTitles(""))
}
