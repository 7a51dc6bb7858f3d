package timer_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func TestLifecycle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		f := newFixture(t, &r)
		require.Equal(t, `{"timer_id":"timer-1","scheduled_end_at":"2000-01-01T00:05:00.000Z"}`,
			f.As("one").Call("start_timer", `{"time":"5m","reminder":"<tea>"}`))
		f.Call("start_timer", `{"time":"2m"}`)
		advanceClock(90 * time.Second)
		require.Equal(t, `{"timer_id":"timer-1","running":true,"duration":"5m","remaining":"3m 30s","reminder":"<tea>","scheduled_end_at":"2000-01-01T00:05:00.000Z","started_by":"one"}`,
			f.Call("get_timer", timer1))
		require.Equal(t, `{"timers":[{"id":"timer-2","running":true,"duration":"2m","remaining":"30s","scheduled_end_at":"2000-01-01T00:02:00.000Z"},`+
			`{"id":"timer-1","running":true,"duration":"5m","remaining":"3m 30s","reminder":"<tea>","scheduled_end_at":"2000-01-01T00:05:00.000Z","started_by":"one"}]}`, f.Call("list_timers", ""))
		require.Equal(t, `{"timer_id":"timer-2","status":"cancelled"}`, f.Call("cancel_timer", `{"timer_id":"timer-2"}`))

		advanceClock(210*time.Second - 1)
		require.Empty(t, r.getEvents(), "never early")
		advanceClock(1)
		events := r.getEvents()
		require.Equal(t, []timer.Event{{TimerID: "timer-1", Reminder: "<tea>", Caller: "one", DeliveryID: events[0].DeliveryID, Deadline: time.Now().UTC()}}, events)
		require.Regexp(t, "^[A-Za-z0-9]{9}$", events[0].DeliveryID)

		require.Equal(t, `{"timers":[]}`, f.Call("list_timers", ""))
		for _, name := range []string{"get_timer", "cancel_timer"} {
			require.Contains(t, f.Fail(timer.ErrExpired, name, timer1), "expired at 2000-01-01T00:05:00.000Z")
			require.Contains(t, f.Fail(timer.ErrCancelled, name, `{"id":"timer-2"}`), "cancelled at 2000-01-01T00:01:30.000Z")
			f.Fail(timer.ErrNotFound, name, `{"id":"timer-3"}`)
		}
		require.Equal(t, `{"expired":false}`, f.Call("timer_expired", timer1))
		require.Equal(t, `{"expired":false}`, f.Call("timer_expired", ""))
	})
}

func TestStarting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, nil)
		for _, c := range [][2]string{
			{"1ms", "2000-01-01T00:00:00.001Z"}, {"100y", "2099-12-07T00:00:00.000Z"}, {"2000 ms", "2000-01-01T00:00:02.000Z"},
			{"10000000 ms", "2000-01-01T02:46:40.000Z"}, {"2000-01-02", "2000-01-02T00:00:00.000Z"}, {"20000102T0900", "2000-01-02T09:00:00.000Z"},
			{"2000-07-01 09:00[America/New_York]", "2000-07-01T13:00:00.000Z"},
		} {
			require.Contains(t, f.Call("start_timer", `{"time":%s}`, c[0]), c[1])
		}
		for _, c := range [][2]string{{"17:00", "at 17:00"}, {"1999-12-31", "past"}, {"2200-01-01", "100 years"}, {"9999-01-01", "100 years"}, {"2000-02-30", "day of that month"}} {
			require.Contains(t, f.Fail(tool.ErrInvalid, "start_timer", `{"time":%s}`, c[0]), c[1])
		}
		f.Call("start_timer", `{"time":"1s","reminder":%s}`, strings.Repeat("é", 2000))
		for _, bad := range []string{"soon", "1999-12-31"} {
			require.Regexp(t, "^time: .*\nreminder: ", f.Fail(tool.ErrInvalid, "start_timer", `{"time":%s,"reminder":%s}`, bad, strings.Repeat("é", 2001)))
		}
		_, err := f.Start(t.Context(), 0, "")
		require.ErrorIs(t, err, tool.ErrInvalid)
	})
}

func TestAFullPoolHoldsNoGoroutine(t *testing.T) {
	f, before := newFixture(t, nil), runtime.NumGoroutine()
	for range 100_000 {
		_, err := f.Start(t.Context(), time.Hour, "")
		require.NoError(t, err)
	}
	require.LessOrEqual(t, runtime.NumGoroutine(), before)
	f.Fail(timer.ErrFull, "start_timer", `{"time":"1h"}`)
	listing := f.Call("list_timers", "")
	page := tooltest.Decode[struct {
		Timers []struct{}
		More   int
	}](t, listing)
	require.InDelta(t, 39_930, len(listing), 70)
	require.Equal(t, 100_000, len(page.Timers)+page.More)
}

func TestLast1000EndedTimersAreRetained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, &recorder{})
		for range 1001 {
			f.Call("start_timer", `{"time":"1s"}`)
		}
		advanceClock(time.Second)
		f.Fail(timer.ErrNotFound, "get_timer", timer1)
		f.Fail(timer.ErrExpired, "get_timer", `{"id":"timer-2"}`)
	})
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const expired = `{"timer_id":"timer-1","expired":true,"reminder":"tea"}`
		var r recorder
		f, start := newFixture(t, &r), time.Now()
		f.Call("start_timer", `{"time":"1m","reminder":"tea"}`)
		require.Equal(t, `{"timer_id":"timer-1","running":true,"duration":"1m","remaining":"10s","reminder":"tea","scheduled_end_at":"2000-01-01T00:01:00.000Z"}`,
			f.Call("get_timer", waitForTimer1))
		require.Equal(t, expired, f.Call("get_timer", waitForTimer1))
		require.Equal(t, expired, f.Call("get_timer", waitForTimer1))
		require.Equal(t, time.Minute, time.Since(start))
		advanceClock(time.Hour)
		require.Empty(t, r.getEvents(), "the wait was the delivery")
	})
}

func TestAnInterruptedWaitTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		f := newFixture(t, &r)
		f.Call("start_timer", `{"time":"2s"}`)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := f.Wait(ctx, "timer-1")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		advanceClock(time.Second)
		require.Len(t, r.getEvents(), 1)

		for i, interrupt := range []func(){func() { _ = f.Cancel(t.Context(), "timer-2") }, func() { _ = f.Close() }} {
			started, err := f.Start(t.Context(), time.Hour, "")
			require.NoError(t, err)
			time.AfterFunc(time.Second, interrupt)
			_, err = f.Wait(t.Context(), started.ID)
			require.ErrorIs(t, err, []error{timer.ErrCancelled, timer.ErrClosed}[i])
			require.Equal(t, time.Hour-time.Second, time.Until(started.Deadline))
		}
	})
}

func TestEndedTimersOfABurstArePruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inbox := timer.NewInbox()
		f := newFixture(t, inbox)
		for range 3000 {
			f.Call("start_timer", `{"time":"1s"}`)
		}
		advanceClock(time.Second)
		require.Len(t, takeAll(t, inbox), 3000)
		f.Call("start_timer", `{"time":"1s"}`)
		f.Call("cancel_timer", `{"id":"timer-3001"}`)
		f.Fail(timer.ErrNotFound, "get_timer", `{"id":"timer-2001"}`)
		f.Fail(timer.ErrExpired, "get_timer", `{"id":"timer-2002"}`)
	})
}
