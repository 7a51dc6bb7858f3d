package timer_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func TestScheduleCases(t *testing.T) {
	cases, err := os.ReadFile("../timeutil/testdata/schedules.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		c := tooltest.Decode[struct {
			Now            time.Time
			Timezone, Time string
			Deadlines      []string
			ErrorMentions  string `json:"error_mentions"`
		}](t, line)
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(c.Now))
			result := newFixture(t, nil).Try("start_timer", `{"time":%s,"timezone":%s}`, c.Time, c.Timezone)
			if c.Deadlines == nil {
				require.ErrorIs(t, result.Err, tool.ErrInvalid, c.Time)
				require.Contains(t, strings.ToLower(result.Result), strings.ToLower(c.ErrorMentions))
				return
			}
			reply := tooltest.Decode[struct {
				Deadline string `json:"scheduled_end_at"`
				Local    string
				Next     []string
			}](t, result.Result)
			if reply.Next == nil {
				reply.Next = []string{reply.Deadline}
			}
			require.Equal(t, c.Deadlines, reply.Next, c.Time)
			require.Regexp(t, `^[A-Z][a-z]{2} 20\d\d-.* [A-Z]`, reply.Local)
		})
	}
}

func formatOccurrences(events []timer.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, fmt.Sprint(e.Occurrence, " at ", e.Deadline.Format("02 15:04"), ", missed ", e.Missed))
	}
	return lines
}

func TestRepeatingTimerDoesNotDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := recorder{respond: func(_ context.Context, attempt int) error {
			time.Sleep([]time.Duration{7 * time.Second, 25 * time.Minute, 0}[attempt-1])
			return nil
		}}
		f := newFixture(t, &r)
		f.Call("start_timer", `{"time":"every 10m","count":3}`)
		require.Contains(t, f.Call("list_timers", ""), `"repeat":"every 10m"`)
		advanceClock(24 * time.Hour)
		events := r.getEvents()
		require.Equal(t, []string{"1 at 01 00:10, missed 0", "2 at 01 00:20, missed 0", "3 at 01 00:50, missed 2"}, formatOccurrences(events))
		require.Equal(t, events[1].Deadline, events[0].NextAt)
		require.Zero(t, events[2].NextAt)
		require.NotEqual(t, events[0].DeliveryID, events[1].DeliveryID)
		f.Fail(timer.ErrExpired, "get_timer", timer1)
	})
}

func TestOccurrencesDuringAnOutageMerge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope, inbox := memstore.New(), timer.NewInbox()
		openFixture(t, scope, nil).Call("start_timer", `{"time":"0 * * * *","timezone":"Asia/Kolkata"}`)
		advanceClock(7 * 24 * time.Hour)
		openFixture(t, scope, inbox)
		taken := takeAll(t, inbox)
		require.Len(t, taken, 1)
		require.Contains(t, taken[0].Message, `"occurrence":1,"missed":167,"next_at":"2000-01-08T00:30:00.000Z"`)
		require.Empty(t, takeAll(t, inbox))
		advanceClock(30 * time.Minute)
		require.Contains(t, takeAll(t, inbox)[0].Message, `"occurrence":2,"next_at"`)
	})
}

func TestCancelDuringADeliveryStopsLaterOccurrences(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope := memstore.New()
		other := openFixture(t, scope.Client(), nil)
		r := recorder{respond: func(ctx context.Context, _ int) error {
			assert.NoError(t, other.Cancel(ctx, "timer-1"))
			return nil
		}}
		openFixture(t, scope, &r).Call("start_timer", `{"time":"every 1m"}`)
		advanceClock(10 * time.Minute)
		require.Len(t, r.getEvents(), 1)
		other.Fail(timer.ErrCancelled, "get_timer", timer1)
	})
}

func TestMoveAndSnooze(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		f := newFixture(t, &r)
		f.Call("start_timer", `{"time":"1m","reminder":"tea"}`)
		require.Equal(t, `{"timer_id":"timer-1","scheduled_end_at":"2000-01-01T00:05:00.000Z"}`, f.Call("start_timer", `{"time":"5m","timer_id":"timer-1"}`))
		advanceClock(5 * time.Minute)
		snoozed, err := f.Schedule(t.Context(), timer.ScheduleInput{Time: "at 01:00", Timezone: "UTC", TimerID: "timer-1"})
		require.NoError(t, err)
		require.Equal(t, "timer-2 tea", snoozed.ID+" "+snoozed.Reminder)
		advanceClock(time.Hour)
		require.Equal(t, []string{"0 at 01 00:05, missed 0", "0 at 01 01:00, missed 0"}, formatOccurrences(r.getEvents()))

		f.Call("start_timer", `{"time":"1m"}`)
		f.Call("cancel_timer", `{"id":"timer-3"}`)
		f.Fail(timer.ErrCancelled, "start_timer", `{"time":"1m","timer_id":"timer-3"}`)
		f.Fail(timer.ErrNotFound, "start_timer", `{"time":"1m","timer_id":"timer-4"}`)
	})
}

func TestRepeatLimits(t *testing.T) {
	f := wrapPool(t, timer.NewPool(nil, timer.WithMinRepeatInterval(5*time.Minute)))
	require.Contains(t, f.Fail(tool.ErrInvalid, "start_timer", `{"time":"0,2 * * * *"}`), "every 5m")
	require.Contains(t, f.Fail(tool.ErrInvalid, "start_timer", `{"time":"1h","count":2}`), "count: ")
	require.Contains(t, f.Fail(tool.ErrInvalid, "start_timer", `{"time":"5pm","timezone":"EST"}`), "America/New_York")
	for range 100 {
		f.Call("start_timer", `{"time":"every 5m"}`)
	}
	f.Fail(timer.ErrFull, "start_timer", `{"time":"@daily"}`)
	f.Call("start_timer", `{"time":"@daily","timer_id":"timer-1"}`)
}
