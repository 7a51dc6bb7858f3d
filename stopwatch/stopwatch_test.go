package stopwatch_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/tool"
)

func TestLifecycle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := tooltest.New(t, tool.Set(stopwatch.Tools(stopwatch.NewPool())))
		require.Equal(t, `{"stopwatches":[]}`, m.Call("list_stopwatches", ""))
		require.Equal(t, `{"stopwatch_id":"stopwatch-1"}`, m.Call("start_stopwatch", ""))
		time.Sleep(90 * time.Second)
		require.Equal(t, `{"stopwatch_id":"stopwatch-2"}`, m.Call("start_stopwatch", `{"label":"<build>"}`))
		time.Sleep(250 * time.Millisecond)
		require.Equal(t, `{"stopwatches":[{"id":"stopwatch-1","running":true,"elapsed":"1m 30.2s"},`+
			`{"id":"stopwatch-2","running":true,"elapsed":"250ms","label":"<build>"}]}`, m.Call("list_stopwatches", ""))
		require.Equal(t, `{"stopwatch_id":"stopwatch-1","elapsed":"1m 30.2s"}`, m.Call("stop_stopwatch", `{"stopwatch_id":"stopwatch-1"}`))
		require.Equal(t, `{"stopwatch_id":"stopwatch-2","elapsed":"250ms","label":"<build>"}`, m.Call("stop_stopwatch", `{"id":"stopwatch-2"}`))
		require.Contains(t, m.Fail(stopwatch.ErrNotFound, "stop_stopwatch", `{"id":"stopwatch-2"}`), "list_stopwatches")
		require.Contains(t, m.Fail(tool.ErrInvalid, "stop_stopwatch", ""), "stopwatch_id: is required")
		require.Contains(t, m.Fail(tool.ErrInvalid, "start_stopwatch", `{"label":%s}`, strings.Repeat("é", 101)), "at most 100")
		require.Contains(t, m.Call("start_stopwatch", `{"label":%s}`, strings.Repeat("é", 100)), "stopwatch-3")
	})
}

func TestAFullPool(t *testing.T) {
	p := stopwatch.NewPool()
	for range 100_000 {
		_, err := p.Start(t.Context(), "")
		require.NoError(t, err)
	}
	m := tooltest.New(t, tool.Set(stopwatch.Tools(p)))
	m.Fail(stopwatch.ErrFull, "start_stopwatch", "")
	listing := m.Call("list_stopwatches", "")
	page := tooltest.Decode[struct {
		Stopwatches []struct{}
		More        int
	}](t, listing)
	require.InDelta(t, 39_950, len(listing), 50)
	require.Equal(t, 100_000, len(page.Stopwatches)+page.More)
}

func TestCountingAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope := memstore.New()
		reopen := func() tooltest.Model {
			p, err := stopwatch.OpenPool(t.Context(), scope)
			require.NoError(t, err)
			return tooltest.New(t, tool.Set(stopwatch.Tools(p)))
		}
		reopen().Call("start_stopwatch", "")
		time.Sleep(48 * time.Hour)
		require.Contains(t, reopen().Call("stop_stopwatch", `{"id":"stopwatch-1"}`), `"2d"`)
		require.Contains(t, reopen().Call("start_stopwatch", ""), "stopwatch-2", "an id is never used again")
	})
}
