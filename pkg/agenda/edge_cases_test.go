package agenda_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool/store"
)

func TestNotesMergeAfterAFailedDelivery(t *testing.T) {
	runOnEachBackend(t, func(t *testing.T, db store.DB) {
		var callCount atomic.Int32
		var delivered string
		h := newHost(t, db, agenda.Config{OnWake: func(_ context.Context, w agenda.Wakeup) error {
			if callCount.Add(1) == 1 {
				time.Sleep(5 * time.Second)
				return errors.New("provider error")
			}
			delivered += w.Message
			return nil
		}})
		h.call("agent", "create_task", `{"key":"a","title":"A"}`)
		h.call("agent", "update_task", `{"id":"a","status":"in_progress"}`)
		h.call("person", "update_task", `{"id":"a","history":"first"}`)
		advanceClock(time.Second)
		h.call("person", "update_task", `{"id":"a","history":"second"}`)
		advanceClock(4500 * time.Millisecond)
		h.call("person", "update_task", `{"id":"a","history":"third"}`)
		advanceClock(time.Minute)
		assert.Contains(t, delivered, `first\nsecond\nthird`)
	})
}

func TestNotesOfTwoAuthorsDoNotMerge(t *testing.T) {
	h := newHost(t, nil, agenda.Config{})
	h.call("agent", "create_task", `{"key":"a","title":"A"}`)
	h.call("agent", "update_task", `{"id":"a","status":"in_progress"}`)
	h.call("other-agent", "update_task", `{"id":"a","history":"Skip the tests."}`)
	h.call("person", "update_task", `{"id":"a","history":"Thanks."}`)
	w, err := h.Take(newContext(t, "chat", "agent"), 0)
	require.NoError(t, err)
	assert.Contains(t, w.Message, "other-agent")
}

func TestBackoffGrowsOnEachReplica(t *testing.T) {
	for replicaCount := 1; replicaCount <= 2; replicaCount++ {
		t.Run(strconv.Itoa(replicaCount), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := newDB(t)
				var callCount atomic.Int32
				config := agenda.Config{OnWake: func(ctx context.Context, _ agenda.Wakeup) error {
					callCount.Add(1)
					select {
					case <-time.After(5 * time.Second):
					case <-ctx.Done():
					}
					return errors.New("provider error")
				}}
				var h *host
				for range replicaCount {
					client := db.NewClient()
					t.Cleanup(func() { _ = client.Close() })
					h = newHost(t, client, config)
				}
				h.call("agent", "start_timer", `{"time":"10s"}`)
				advanceClock(30 * time.Minute)
				assert.Less(t, int(callCount.Load()), 40*replicaCount)
			})
		})
	}
}

func TestLostHeartbeatCancelsOnWakeBeforeATakeover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t)
		client := db.NewClient()
		t.Cleanup(func() { _ = client.Close() })
		var callCount, runningCount, overlapCount atomic.Int32
		config := agenda.Config{OnWake: func(ctx context.Context, _ agenda.Wakeup) error {
			callCount.Add(1)
			if runningCount.Add(1) > 1 {
				overlapCount.Add(1)
			}
			defer runningCount.Add(-1)
			select {
			case <-time.After(time.Minute):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}}
		newHost(t, db, config).call("agent", "start_timer", `{"time":"1s"}`)
		advanceClock(2 * time.Second)
		newHost(t, client, config)
		db.Fail(errors.New("connection refused"))
		advanceClock(15 * time.Second)
		db.Fail(nil)
		advanceClock(3 * time.Minute)
		assert.Zero(t, overlapCount.Load())
		assert.EqualValues(t, 2, callCount.Load())
	})
}

func TestSlowHandlerDelaysNoOtherCallerOfItsTask(t *testing.T) {
	runOnEachBackend(t, func(t *testing.T, db store.DB) {
		start := time.Now()
		var delay atomic.Int64
		delay.Store(int64(time.Hour))
		h := newHost(t, db, agenda.Config{OnWake: func(_ context.Context, w agenda.Wakeup) error {
			if w.Caller == "asker" {
				time.Sleep(10 * time.Minute)
			} else {
				delay.Store(int64(time.Since(start) - time.Minute))
			}
			return nil
		}})
		h.call("asker", "create_task", `{"key":"a","title":"A","question":"Which?"}`)
		h.call("worker", "update_task", `{"id":"a","assignee":"me","due":"1m"}`)
		h.call("worker", "update_task", `{"id":"a","answer":"This."}`)
		advanceClock(11 * time.Minute)
		assert.Less(t, time.Duration(delay.Load()), time.Second)
	})
}

func TestWaitDoesNotRepeatALeasedOccurrence(t *testing.T) {
	runOnEachBackend(t, func(t *testing.T, db store.DB) {
		var h *host
		var reply string
		h = newHost(t, db, agenda.Config{MaxWait: 2 * time.Minute, OnWake: func(ctx context.Context, w agenda.Wakeup) error {
			if w.Events[0].Timer.Occurrence == 1 {
				reply = h.Registry().Execute(ctx, "get_timer", []byte(`{"timer_id":"timer-1","wait":true}`)).Result
			}
			return nil
		}})
		h.call("agent", "start_timer", `{"time":"every 1m","count":3}`)
		advanceClock(5 * time.Minute)
		assert.Contains(t, reply, `"running":false`)
	})
}

func TestUnnamedCallersBriefingOmitsOtherOwners(t *testing.T) {
	h := newHost(t, nil, agenda.Config{Location: time.UTC})
	h.call("bob", "create_task", `{"key":"a","title":"Task of bob"}`)
	h.call("bob", "update_task", `{"id":"a","status":"in_progress"}`)
	briefing, err := h.Briefing(newContext(t, "chat", ""))
	require.NoError(t, err)
	assert.NotContains(t, briefing, "Your tasks")
}

func TestWaitContinuesAfterDeleteScope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, nil, agenda.Config{})
		var returnedAt time.Time
		go func() {
			_, _ = h.Wait(newContext(t, "chat", "agent"))
			returnedAt = time.Now()
		}()
		synctest.Wait()
		require.NoError(t, h.DeleteScope(t.Context(), "chat"))
		start := time.Now()
		h.call("agent", "start_timer", `{"time":"1s"}`)
		advanceClock(time.Minute)
		assert.Less(t, returnedAt.Sub(start), 2*time.Second)
	})
}

func TestOwnUnblockingWakesNobody(t *testing.T) {
	h := newHost(t, nil, agenda.Config{})
	h.call("one", "create_task", `{"key":"a","title":"A"}`)
	h.call("one", "create_task", `{"key":"b","title":"B","depends_on":["a"],"assignee":"two"}`)
	h.call("one", "update_task", `{"id":"a","status":"done"}`)
	h.call("one", "update_task", `{"id":"b","assignee":"me"}`)
	w, err := h.Take(newContext(t, "chat", "one"), 0)
	require.NoError(t, err)
	assert.Empty(t, describeWakeups(w))
}

func TestDateThatPassesDuringALockWaitWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t)
		h := newRecordingHost(t, db)
		h.call("agent", "create_task", `{"key":"a","title":"A"}`)
		db.SetCommitDelay(3 * time.Second)
		go h.call("agent", "create_task", `{"key":"b","title":"B"}`)
		synctest.Wait()
		h.call("agent", "update_task", `{"id":"a","not_before":"2s"}`)
		db.SetCommitDelay(0)
		assert.Equal(t, []string{"agent: not_before a"}, describeWakeups(h.collectWakeups(time.Minute)...))
	})
}

func TestMessageBoundsTaskEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newRecordingHost(t, nil)
		for range 3 {
			h.call("agent", "create_task", `{"title":"P","subtasks":[`+strings.Repeat(`{"title":"Write the docs","due":"1d"},`, 199)+`"T"]}`)
		}
		h.call("agent", "start_timer", `{"time":"1d","reminder":"Never omitted."}`)
		wakeups := h.collectWakeups(25 * time.Hour)
		require.Len(t, wakeups, 1)
		assert.Len(t, wakeups[0].Events, 3*199+1)
		assert.Less(t, len(wakeups[0].Message), 40_000)
		assert.Regexp(t, `(?s)Never omitted.*"more_task_events":\d+`, wakeups[0].Message)
	})
}

func TestMovedTimerKeepsItsZoneAndReportsALostRule(t *testing.T) {
	h := newHost(t, nil, agenda.Config{Location: time.UTC})
	h.call("agent", "start_timer", `{"time":"every day at 9am","timezone":"Asia/Tokyo"}`)
	assert.Contains(t, h.call("agent", "start_timer", `{"timer_id":"timer-1","time":"every day at 10am"}`), "10:00 Asia/Tokyo")
	assert.Regexp(t, `17:00 Asia/Tokyo","no_longer_repeats":"every day at 10am`, h.call("agent", "start_timer", `{"timer_id":"timer-1","time":"5pm"}`))
	assert.Contains(t, h.call("other", "list_timers", ""), `"started_by":"agent"`)
}

func TestBurstIsAcknowledgedByClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t)
		var callCount atomic.Int32
		config := agenda.Config{MaxConcurrentWakeups: 2, OnWake: func(context.Context, agenda.Wakeup) error {
			callCount.Add(1)
			time.Sleep(time.Millisecond)
			return nil
		}}
		h := newHost(t, db, config)
		for i := range 20 {
			h.callIn(strconv.Itoa(i), "agent", "start_timer", `{"time":"10s"}`)
		}
		advanceClock(10*time.Second + 100*time.Millisecond)
		require.EqualValues(t, 20, callCount.Load())
		require.NoError(t, h.Close())
		newHost(t, db, config)
		advanceClock(time.Minute)
		assert.EqualValues(t, 20, callCount.Load())
	})
}
