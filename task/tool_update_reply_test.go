package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestReplyNamesTasksAffectedThroughATree(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.Call("create_task", `{"title":"t","subtasks":[{"key":"schema","title":"t"},{"key":"e2e","title":"t","depends_on":["migrate"]},
		{"key":"backend","title":"t","depends_on":["schema"],"subtasks":[{"key":"migrate","title":"t"}]}]}`)
	require.Regexp(t, `\nUnblocked: \S+ \(migrate\)$`, f.Call("update_task", `{"id":"schema","status":"done"}`))
	require.Regexp(t, `\nBlocked until its subtasks .* \(e2e\)$`, f.Call("update_task", `{"id":"backend","status":"cancelled"}`))
}

func TestReplyTellsAnOwnerHowToHandOverOrBeWoken(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	f.addTask("blocker")
	ann := f.As("ann")
	ann.Call("update_task", `{"id":"a","status":"in_progress"}`)
	require.Contains(t, ann.Call("update_task", `{"id":"a","assignee":"bob"}`), "You still hold it")
	require.Contains(t, ann.Call("update_task", `{"id":"a","status":"ready","depends_on":["blocker"],"clear":["assignee"]}`), "send assignee me")
}

func TestBriefWithSinceShowsTheNewestNote(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	f.Call("update_task", `{"id":"a","status":"done","history":"Shipped."}`)
	require.Contains(t, f.Call("read_task", `{"brief":true,"since":"1h"}`), "\n > Shipped.")
}
