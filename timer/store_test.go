package timer_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool/store"
)

// errUnreachable, as a client's failure, stands for the death of its process.
var errUnreachable = errors.New("unreachable")

func TestOverdueTimerFiresOnceAfterRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		scope := memstore.New()
		f := openFixture(t, scope, &r)
		f.Call("start_timer", `{"time":"1m"}`)
		require.NoError(t, f.Close())
		advanceClock(time.Hour)
		for range 2 {
			f = openFixture(t, scope, &r)
			advanceClock(time.Minute)
			require.NoError(t, f.Close())
		}
		require.Len(t, r.getEvents(), 1)
		require.Equal(t, 59*time.Minute, r.getEvents()[0].Late)
		require.True(t, r.getEvents()[0].Adopted)
	})
}

func TestDeliveringPool(t *testing.T) {
	for name, c := range map[string]struct {
		stopStarter func(fixture, *memstore.Scope)
		adopted     bool
		late        time.Duration
	}{
		"the starter":                       {func(fixture, *memstore.Scope) {}, false, 0},
		"another, if the starter is closed": {func(f fixture, _ *memstore.Scope) { _ = f.Close() }, true, 0},
		"another, if the starter is dead":   {func(_ fixture, s *memstore.Scope) { s.Fail(errUnreachable) }, true, 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r recorder
				scope := memstore.New()
				openFixture(t, scope.Client(), &r)
				openFixture(t, scope.Client(), &r)
				starter := openFixture(t, scope, &r)
				starter.Call("start_timer", `{"time":"1m"}`)
				c.stopStarter(starter, scope)
				advanceClock(2 * time.Minute)
				scope.Fail(nil)
				advanceClock(time.Minute)
				require.Len(t, r.getEvents(), 1)
				require.Equal(t, c.adopted, r.getEvents()[0].Adopted)
				// The heartbeat's check can end just after a recheck of the timer, and the next is a second later.
				require.Contains(t, []time.Duration{c.late, c.late + min(c.late, time.Second)}, r.getEvents()[0].Late)
			})
		})
	}
}

func TestInterruptedDeliveryIsRepeatedWithTheSameID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		blocked, scope := recorder{respond: blockUntilClosed}, memstore.New()
		var r recorder
		other := openFixture(t, scope.Client(), &r)
		openFixture(t, scope, &blocked).Call("start_timer", `{"time":"1s"}`)
		advanceClock(time.Minute)
		require.Empty(t, r.getEvents(), "the heartbeat keeps the lease")
		other.Fail(timer.ErrExpired, "cancel_timer", timer1)
		scope.Fail(errUnreachable)
		advanceClock(12 * time.Second)
		require.Len(t, r.getEvents(), 1)
		require.Equal(t, blocked.getEvents()[0].DeliveryID, r.getEvents()[0].DeliveryID)
	})
}

func TestAnUntakenExpiryStaysDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox, otherInbox := memstore.New(), timer.NewInbox(), timer.NewInbox()
		f, other := openFixture(t, scope, inbox), openFixture(t, scope, otherInbox)
		f.As("one").Call("start_timer", `{"time":"1s"}`)
		f.Call("start_timer", `{"time":"1s"}`)
		advanceClock(time.Hour)
		require.Empty(t, takeAll(t, otherInbox))
		other.Call("cancel_timer", `{"id":"timer-2"}`)
		require.NoError(t, f.Close())
		advanceClock(0)
		require.Empty(t, takeAll(t, inbox))
		require.Empty(t, takeFor(t, otherInbox, "two"), "it is not this caller's")
		require.Contains(t, other.As("two").Call("get_timer", waitForTimer1), `"started_by":"one"`)
		taken := takeFor(t, otherInbox, "one")
		require.Len(t, taken, 1)
		require.Equal(t, "test", taken[0].Scope)
	})
}

func TestPassivePoolConsumesNoReservedTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox := memstore.New(), timer.NewInbox()
		passive := openFixture(t, scope, nil)
		passive.Call("start_timer", `{"time":"1s"}`)
		advanceClock(time.Hour)
		require.Contains(t, passive.Call("get_timer", timer1), `"late_by":"59m 59s"`)
		require.Contains(t, passive.Call("get_timer", waitForTimer1), `"expired":true`)

		openFixture(t, scope, inbox).Call("start_timer", `{"time":"1s"}`)
		advanceClock(time.Second)
		require.Contains(t, passive.Call("get_timer", `{"id":"timer-2","wait":true}`), `"expired":true`)
		taken := takeAll(t, inbox)
		require.Len(t, taken, 1, "the reserved timer is still delivered")
		require.Equal(t, "timer-2", taken[0].TimerID)
	})
}

func TestWaitObservesCancelInAnotherPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, start := memstore.New(), time.Now()
		f := openFixture(t, scope, &recorder{})
		f.Call("start_timer", `{"time":"1h"}`)
		time.AfterFunc(time.Second, func() { _ = f.Cancel(t.Context(), "timer-1") })
		openFixture(t, scope, nil).Fail(timer.ErrCancelled, "get_timer", waitForTimer1)
		require.Equal(t, time.Second, time.Since(start))
	})
}

func TestAWaitOnAnotherReplicaIsTheOnlyDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		scope := memstore.New()
		starter, other := openFixture(t, scope, &r), openFixture(t, scope, &r)
		for range 50 {
			started, err := starter.Start(t.Context(), time.Second, "")
			require.NoError(t, err)
			_, err = other.Wait(t.Context(), started.ID)
			require.NoError(t, err)
		}
		advanceClock(time.Minute)
		require.Empty(t, r.getEvents())
	})
}

func TestTimersSurviveStoreFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox := memstore.New(), timer.NewInbox()
		openFixture(t, scope, inbox).Call("start_timer", `{"time":"1s"}`)
		scope.Fail(errUnreachable)
		advanceClock(time.Minute)
		scope.Fail(nil)
		advanceClock(time.Second)

		scope.Fail(errUnreachable)
		_, err := inbox.Take(t.Context())
		require.ErrorIs(t, err, errUnreachable)
		scope.InjectUnknownOutcome()
		require.Len(t, takeAll(t, inbox), 1, "a delivery in doubt goes ahead")
		scope.Fail(nil)
		advanceClock(time.Minute)
		require.Empty(t, takeAll(t, inbox))
	})
}

func TestUntakenExpiriesCauseNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox := memstore.New(), timer.NewInbox()
		f := openFixture(t, scope, inbox)
		for i := range 100 {
			f.Call("start_timer", `{"time":%s}`, strconv.Itoa(1+17*i)+"ms")
		}
		var commitCount atomic.Int32
		defer scope.Watch("timers", func() { commitCount.Add(1) })()
		advanceClock(time.Minute)
		require.Zero(t, commitCount.Load())
		require.Len(t, takeAll(t, inbox), 100)
		require.EqualValues(t, 1, commitCount.Load())
	})
}

func putRecord(t *testing.T, scope store.Scope, key, value string) {
	tx, _, _, err := scope.Begin(t.Context(), "timers", store.Position{})
	require.NoError(t, err)
	_, err = tx.Commit(t.Context(), store.Batch{Records: []store.Record{{Key: key, Value: value}}})
	require.NoError(t, err)
}

func TestOnlyAnEndedGeneratedCallersExpiryGoesToAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox := memstore.New(), timer.NewInbox()
		putRecord(t, scope, "timer-1", `{"id":"timer-1","number":1,"deliveryId":"aD14TATz9","caller":"agent-k3j2h4g5","duration":1,`+
			`"deadline":"1999-12-31T23:59:59Z","phase":"parked","holder":"3CxdV3pL2","heldUntil":"2000-01-01T00:00:04Z"}`)
		name, release, err := heartbeat.GetMonitor(scope.Root()).NewCaller(t.Context())
		require.NoError(t, err)
		passive := openFixture(t, scope, nil)
		passive.As(name).Call("start_timer", `{"time":"1s"}`)
		passive.As("agent-reviewer").Call("start_timer", `{"time":"1s"}`)
		openFixture(t, scope.Client(), inbox)
		for _, expected := range []string{"agent-k3j2h4g5", name} {
			advanceClock(time.Minute)
			taken := takeFor(t, inbox, "other")
			require.Len(t, taken, 1)
			require.Contains(t, taken[0].Message, `"started_by":"`+expected+`"`)
			release()
		}
	})
}

func TestUnknownMembersArePreserved(t *testing.T) {
	scope := memstore.New()
	putRecord(t, scope, "timer-1", `{"version":3,"id":"timer-1","number":1,"deadline":"2100-01-01T00:00:00Z","jitter":[1]}`)
	openFixture(t, scope, nil).Call("cancel_timer", timer1)
	batch, _, err := scope.Changes(t.Context(), "timers", store.Position{})
	require.NoError(t, err)
	require.Regexp(t, `"version":3.*"cancelled".*"jitter":\[1\]`, batch.Records[0].Value)
}

// A panickingScope panics in every transaction.
type panickingScope struct{ store.Scope }

func (panickingScope) Begin(context.Context, string, store.Position) (store.Tx, store.Batch, store.Position, error) {
	panic("a bug in the host's store")
}

func TestWaitSurvivesAPanickingStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope := memstore.New()
		openFixture(t, scope, nil).Call("start_timer", `{"time":"1s"}`)
		f := openFixture(t, panickingScope{scope}, nil)
		require.Contains(t, f.Try("get_timer", waitForTimer1).Result, "the store panicked")
		require.Contains(t, f.Call("list_timers", ""), "timer-1")
	})
}
