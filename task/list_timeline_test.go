package task_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestGetTimelineAttributesEachPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, start := newFixture(t, task.Config{}), time.Now()
		for _, key := range []string{"taken", "released", "unstarted", "running", "untouched"} {
			f.addTask(key)
		}
		for _, call := range [][2]string{ // one each minute
			{"first", `{"id":"running","status":"in_progress"}`},
			{"first", `{"id":"taken","status":"in_progress"}`},
			{"second", `{"id":"taken","takeover":true}`},
			{"second", `{"id":"taken","status":"done"}`},
			{"", `{"id":"released","status":"in_progress"}`},
			{"", `{"id":"released","status":"ready"}`},
			{"second", `{"id":"unstarted","status":"done"}`},
		} {
			f.withCaller(call[0]).Call("update_task", call[1])
			time.Sleep(time.Minute)
		}
		listPeriods := func(sinceMinutes time.Duration, limit int) (lines []string) {
			timeline, err := f.GetTimeline(t.Context(), start.Add(sinceMinutes*time.Minute), limit)
			require.NoError(t, err)
			for _, period := range timeline.Periods {
				lines = append(lines, fmt.Sprintf("%s %q %v %v", period.Task.ID, period.Caller, period.Start.Sub(start).Minutes(), max(-1, period.End.Sub(start).Minutes())))
			}
			if timeline.HasMorePeriods {
				lines = append(lines, "more")
			}
			return lines
		}
		all := []string{`running "first" 0 -1`, `taken "first" 1 2`, `taken "second" 2 3`, `released "" 4 5`, `unstarted "second" 6 6`}
		require.Equal(t, all, listPeriods(0, 5))
		require.Equal(t, []string{all[0], all[2], all[3], all[4]}, listPeriods(3, 5))
		require.Equal(t, []string{all[0], all[4], "more"}, listPeriods(0, 2))

		for range 200 { // these displace the start from the task's activity
			f.withCaller("first").Call("update_task", `{"id":"running","history":"x"}`)
		}
		require.Equal(t, all, listPeriods(0, 5))
	})
}

func TestGetTimelineReturnsTheNextDates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		f.Create(`{"key":"both","title":"t","not_before":"1h","due":"9h"}`)
		f.Create(`{"key":"claimed","title":"t","due":"8h"}`)
		f.withCaller("agent").setStatus("claimed", "in_progress") // its claim ends before its due date
		f.Create(`{"key":"soon","title":"t","due":"3h"}`)
		f.Create(`{"key":"past","title":"t","due":"1s"}`)
		f.Create(`{"key":"closed","title":"t","due":"2h"}`)
		f.setStatus("closed", "done")
		time.Sleep(time.Minute)
		expected := []string{"both false", "soon true", "claimed true", "both true"}
		for limit := 1; limit <= len(expected); limit++ {
			timeline, err := f.GetTimeline(t.Context(), time.Now(), limit)
			require.NoError(t, err)
			var dates []string
			for _, date := range timeline.Dates {
				dates = append(dates, fmt.Sprint(date.Task.ID, " ", date.IsDue))
			}
			require.Equal(t, expected[:limit], dates)
		}
	})
}
