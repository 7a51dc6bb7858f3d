package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestUpdateTasksChangesAllOrNone(t *testing.T) {
	ctx := t.Context()
	pool, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	_, err = pool.CreateTask(ctx, task.CreateInput{Key: "plan", Title: "t", Subtasks: []task.CreateInput{
		{Key: "a", Title: "t"}, {Key: "b", Title: "t", DependsOn: []string{"a"}},
	}})
	require.NoError(t, err)
	markDone := task.Update{Status: new(task.StatusDone), History: new("First line.\n[Second] line.")}

	_, err = pool.UpdateTasks(ctx, []string{"a", "plan"}, markDone)
	require.ErrorIs(t, err, task.ErrDependency)
	require.ErrorContains(t, err, "plan.status: ")
	page, err := pool.ListTasks(ctx, task.Filter{Status: task.StatusDone})
	require.NoError(t, err)
	require.Empty(t, page.Tasks)

	tasks, err := pool.UpdateTasks(ctx, []string{"a", "b", "plan"}, markDone)
	require.NoError(t, err)
	require.Len(t, tasks, 3)
	for _, updated := range tasks {
		require.Equal(t, task.StatusDone, updated.Status)
		require.Equal(t, []task.HistoryEntry{{Time: updated.UpdatedAt, Text: *markDone.History}}, updated.ListHistory())
	}
}
