package main

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestTheAgentsFinishThePlanOnceTheirQuestionsAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(tool.WithCaller(agenda.WithScope(t.Context(), "demo"), "you"))
		defer cancel()
		team, err := newTeam(ctx)
		require.NoError(t, err)
		defer team.service.Close()
		getTask := func(key string) task.Task {
			found, err := team.pool.GetTask(ctx, key)
			require.NoError(t, err)
			return found
		}
		require.WithinDuration(t, time.Now().Add(-25*time.Minute), getTask("cards").ClaimedAt, time.Second)

		go team.runAgents(ctx)
		time.Sleep(10 * time.Minute)
		require.Equal(t, task.StatusDone, getTask("e2e").Status)
		require.Equal(t, task.StatusPending, getTask("rollout").Status)

		for _, key := range []string{"refunds", "rounding"} {
			_, err = team.pool.UpdateTask(ctx, key, task.Update{Answer: new("Yes.")})
			require.NoError(t, err)
		}
		time.Sleep(10 * time.Minute)
		require.Contains(t, getTask("refunds").History, "Your answer woke me.")
		open, err := team.pool.ListTasks(ctx, task.Filter{})
		require.NoError(t, err)
		require.Len(t, open.Tasks, 1)
		require.Equal(t, "you", open.Tasks[0].Assignee)
	})
}
