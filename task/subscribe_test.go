package task_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestSubscribe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		ctx, cancel := context.WithCancel(t.Context())
		changes, slow := f.Subscribe(ctx), f.Subscribe(ctx)
		a, b := f.addTask("a"), f.addTask("b", "a")
		require.Equal(t, task.Change{IDs: []string{a, b}}, <-changes)
		f.setStatus("a", "done")
		require.Equal(t, task.Change{IDs: []string{a, b}}, <-changes, "b reads differently too")
		f.Fail(task.ErrExists, "create_task", `{"key":"a","title":"t"}`)
		require.Empty(t, changes)
		require.NoError(t, f.loadString(f.saveToString()))
		require.Equal(t, task.Change{All: true}, <-changes)
		for range 300 {
			id := f.Create(`{"title":"t"}`)
			require.Equal(t, task.Change{IDs: []string{id}}, <-changes)
		}
		require.Equal(t, task.Change{All: true}, <-slow)
		id := f.Create(`{"title":"t","not_before":"1h"}`)
		<-changes
		start := time.Now()
		require.Equal(t, task.Change{IDs: []string{id}}, <-changes, "a date changes it with no call")
		require.Equal(t, time.Hour, time.Since(start))
		cancel()
		_, open := <-changes
		require.False(t, open)
	})
}
