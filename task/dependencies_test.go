package task_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestStatusIsDerived(t *testing.T) {
	f := newFixture(t, task.Config{})
	a, b := f.addTask("a"), f.addTask("b")
	c, d := f.addTask("c", "a", "b"), f.addTask("d", "a")
	require.Equal(t, []string{a, b}, f.getTask("c").UnfinishedDependencies)
	for _, status := range []string{"ready", "in_progress", "done"} {
		require.Contains(t, f.requireRejected(task.ErrDependency, "update_task", `{"id":"c","status":%s}`, status), a+" (a), "+b+" (b)")
	}
	require.Equal(t, "Task updated with id: "+a+", status: done\nUnblocked: "+d+" (d)", f.setStatus("a", "done"))
	require.Contains(t, f.setStatus("b", "done"), "Unblocked: "+c)
	require.Equal(t, []string{a, b}, f.getTask("c").Dependencies)

	f.setStatus("d", "in_progress")
	f.setStatus("a", "ready")
	require.Equal(t, task.StatusPending, f.getTask("c").Status)
	require.Equal(t, task.StatusInProgress, f.getTask("d").Status)
	require.Equal(t, []string{"a"}, f.listTitles(`{"available":true}`))

	require.Contains(t, f.requireRejected(task.ErrDependency, "update_task", `{"id":"d","dependency_id":"b"}`), "depends_on together with status ready")
	f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"d","dependency_id":"b","status":"ready"}`)
	require.Contains(t, f.Call("update_task", `{"id":"d","depends_on":["b"],"status":"ready"}`), "status: pending, now depends on "+b)
}

func TestRejectedDependencies(t *testing.T) {
	f := newFixture(t, task.Config{})
	a, b, c := f.addTask("a"), f.addTask("b", "a"), f.addTask("c", "b")
	f.addTask("started")
	f.setStatus("started", "in_progress")
	f.addTask("finished")
	f.setStatus("finished", "done")
	for _, c := range []struct {
		kind                error
		arguments, expected string
	}{
		{task.ErrNotFound, `{"id":"a","dependency_id":"z"}`, `dependency_id: task "z" not found`},
		{task.ErrNotFound, `{"id":"a","depends_on":["started","z"]}`, `depends_on: task "z" not found`},
		{task.ErrDependency, `{"id":"a","dependency_id":"a"}`, "itself"},
		{task.ErrDependency, `{"id":"c","depends_on":["a","A"]}`, "listed twice"},
		{task.ErrDependency, `{"id":"b","dependency_id":"a"}`, "already depends"},
		{task.ErrDependency, `{"id":"a","dependency_id":"c"}`, fmt.Sprintf("%s (a) -> %s (c) -> %s (b) -> %[1]s (a)", a, c, b)},
		{task.ErrDependency, `{"id":"started","dependency_id":"a"}`, "in_progress cannot gain"},
		{task.ErrDependency, `{"id":"finished","depends_on":["a"]}`, "done cannot gain"},
		{task.ErrDependency, `{"id":"c","remove_dependencies":["b","a"]}`, "does not depend on " + a},
		{tool.ErrInvalid, `{"id":"a","dependency_id":"finished","status":"done"}`, "cannot go with"},
		{tool.ErrInvalid, `{"id":"c","depends_on":["b"],"remove_dependencies":["b"]}`, "also being added"},
	} {
		require.Contains(t, f.requireRejected(c.kind, "update_task", c.arguments), c.expected)
	}
	require.Contains(t, f.Call("update_task", `{"id":"a","dependency_id":"finished"}`), "status: ready")
	require.Contains(t, f.Call("update_task", `{"id":"a","dependency_id":"started"}`), "status: pending")
}

func TestCancelling(t *testing.T) {
	f := newFixture(t, task.Config{})
	_, b, c := f.addTask("a"), f.addTask("b", "a"), f.addTask("c", "b")
	require.Regexp(t, "status: cancelled.*\n.*remove_dependencies.*"+c, f.Call("update_task", `{"id":"b","status":"cancelled","history":"why"}`))
	require.Equal(t, []string{"a", "c"}, f.listTitles(""))
	require.Equal(t, []string{"b"}, f.listTitles(`{"status":"cancelled"}`))
	require.Contains(t, f.requireRejected(task.ErrDependency, "update_task", `{"id":"c","status":"done"}`), b+" (b, cancelled)")
	f.setStatus("a", "done")
	require.Regexp(t, "1 blocked, 0 held.*cancelled.*remove_dependencies", f.requireRejected(task.ErrNoneFree, "update_task", takeNext))
	f.setStatus("a", "ready")
	f.addTask("d", "a", "b")
	require.Contains(t, f.Call("update_task", `{"id":"d","remove_dependencies":["a"]}`), "\nStill blocked by: "+b+" (b, cancelled)")
	require.Contains(t, f.Call("update_task", `{"id":"c","remove_dependencies":["b"]}`), "status: ready, no longer depends on "+b)
	require.Contains(t, f.setStatus("b", "ready"), "status: pending")
	require.Contains(t, f.getTask("b").History, "why")
}

func TestAChainHasNoDepthLimit(t *testing.T) {
	f := newFixture(t, task.Config{})
	t.Parallel()
	f.addTask("t0")
	for i := 1; i <= 50_000; i++ {
		_, err := f.CreateTask(t.Context(), task.CreateInput{Title: "t", Key: "t" + strconv.Itoa(i), DependsOn: []string{"t" + strconv.Itoa(i-1)}})
		require.NoError(t, err)
	}
	message := f.Fail(task.ErrDependency, "update_task", `{"id":"t0","dependency_id":"t50000"}`)
	require.Contains(t, message, "(49982 more)")
	require.Less(t, len(message), 2000)
	var last []string
	for i := range 200 {
		last = append(last, "t"+strconv.Itoa(50_000-i))
	}
	require.Less(t, len(f.Fail(task.ErrDependency, "update_task", `{"id":"t0","depends_on":%s}`, last)), 3000)
}

func TestAtMost200Dependencies(t *testing.T) {
	f := newFixture(t, task.Config{})
	var ids []string
	for range 201 {
		ids = append(ids, f.Create(`{"title":"t"}`))
	}
	f.requireRejected(task.ErrFull, "create_task", `{"title":"t","depends_on":%s}`, ids)
	f.addTask("a", ids[:200]...)
	f.requireRejected(task.ErrFull, "update_task", `{"id":"a","dependency_id":%s}`, ids[200])
	f.Call("update_task", `{"id":"a","dependency_id":%s,"remove_dependencies":[%s]}`, ids[200], ids[0])
}

func TestDeleting(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	b := f.addTask("b", "a")
	require.ErrorContains(t, f.DeleteTasks(t.Context(), "a"), "is a dependency of "+b)
	require.ErrorIs(t, f.DeleteTasks(t.Context(), "b", "z"), task.ErrNotFound)
	require.Len(t, f.listAll(), 2)
	require.NoError(t, f.DeleteTasks(t.Context(), "a", "b", b))
	require.Empty(t, f.listAll())
	f.addTask("a")
}

func TestBothParametersMayNameOneDependency(t *testing.T) {
	f := newFixture(t, task.Config{})
	a := f.addTask("a")
	f.addTask("b")
	f.Call("update_task", `{"id":"b","dependency_id":%s,"depends_on":["A"]}`, a)
	require.Equal(t, []string{a}, f.getTask("b").Dependencies)
}
