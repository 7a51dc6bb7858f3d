package task_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func listShortIDs(tasks []task.Task) (ids []string) {
	for _, t := range tasks {
		ids = append(ids, t.ShortID)
	}
	return ids
}

func TestListColumnsPartitionsAndOrdersTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		for _, key := range []string{"asking", "working", "plain", "assigned", "needed", "closed-b", "closed-c", "closed-a"} {
			f.addTask(key)
		}
		f.addTask("urgent", "needed")
		f.Call("update_task", `{"id":"urgent","priority":"high"}`)
		f.Call("update_task", `{"id":"assigned","priority":"medium","assignee":"other"}`)
		f.Call("update_task", `{"id":"asking","status":"in_progress","question":"Why?"}`)
		f.setStatus("working", "in_progress")
		for _, change := range [][2]string{{"closed-a", "done"}, {"closed-b", "cancelled"}, {"closed-c", "done"}} {
			time.Sleep(time.Minute)
			f.setStatus(change[0], change[1])
		}
		time.Sleep(time.Minute)
		f.Call("update_task", `{"id":"closed-a","history":"A later note does not change the order."}`)
		listColumns := func(filter task.Filter) task.Columns {
			columns, err := f.ListColumns(t.Context(), filter)
			require.NoError(t, err)
			return columns
		}

		columns := listColumns(task.Filter{})
		require.Equal(t, []string{"asking"}, listShortIDs(columns.Questions.Tasks))
		require.Equal(t, []string{"working"}, listShortIDs(columns.InProgress.Tasks))
		require.Equal(t, []string{"needed", "assigned", "plain"}, listShortIDs(columns.Ready.Tasks))
		require.Equal(t, []string{"urgent"}, listShortIDs(columns.Blocked.Tasks))
		require.Equal(t, "needed", columns.Blocked.Tasks[0].DependencyDetails[0].ID)
		require.Equal(t, []string{"closed-c", "closed-b", "closed-a"}, listShortIDs(columns.Closed.Tasks))

		columns = listColumns(task.Filter{Query: "closed", Limit: 2})
		require.Empty(t, columns.Ready.Tasks)
		require.Equal(t, []string{"closed-c", "closed-b"}, listShortIDs(columns.Closed.Tasks))
		require.Equal(t, 1, columns.Closed.More)
		columns = listColumns(task.Filter{Query: "closed", Limit: 2, Cursor: columns.Closed.Cursor})
		require.Equal(t, []string{"closed-a"}, listShortIDs(columns.Closed.Tasks))

		require.Equal(t, 1, listColumns(task.Filter{Query: "closed", Limit: 1}).Closed.More, "the count stops at the limit")
		require.Len(t, listColumns(task.Filter{Query: "closed-[ab]"}).Closed.Tasks, 2)
		columns = listColumns(task.Filter{Limit: 1})
		require.Equal(t, 2, columns.Ready.More)
		require.Equal(t, []string{"assigned", "plain"}, listShortIDs(listColumns(task.Filter{Cursor: columns.Ready.Cursor}).Ready.Tasks))

		f.setStatus("closed-a", "ready")
		f.setStatus("closed-a", "done")
		require.Equal(t, []string{"closed-a", "closed-c", "closed-b"}, listShortIDs(listColumns(task.Filter{}).Closed.Tasks))
	})
}
