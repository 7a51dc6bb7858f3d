package timer_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
)

func TestSubscribeReportsAnotherProcessesChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scope := memstore.New()
		reader, writer := openFixture(t, scope, nil), openFixture(t, scope.Client(), nil)
		ctx, cancel := context.WithCancel(t.Context())
		changes := reader.Subscribe(ctx)
		advanceClock(time.Second)
		require.Empty(t, changes)

		started, err := writer.Start(ctx, time.Hour, "")
		require.NoError(t, err)
		advanceClock(time.Second)
		require.Len(t, changes, 1)
		<-changes
		require.NoError(t, writer.Cancel(ctx, started.ID))
		advanceClock(time.Second)
		require.Len(t, changes, 1)
		<-changes

		cancel()
		_, isOpen := <-changes
		require.False(t, isOpen)
	})
}

func TestListFirstReturnsTheSoonest(t *testing.T) {
	f := newFixture(t, nil)
	for _, hours := range []time.Duration{3, 1, 2} {
		_, err := f.Start(t.Context(), hours*time.Hour, "")
		require.NoError(t, err)
	}
	timers, err := f.ListFirst(t.Context(), 2)
	require.NoError(t, err)
	require.Len(t, timers, 2)
	require.Equal(t, []string{"timer-2", "timer-3"}, []string{timers[0].ID, timers[1].ID})
}
