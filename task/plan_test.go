package task_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

const launchPlan = `{"key":"launch","title":"Launch","milestone":"v1","subtasks":[
	{"key":"docs","title":"Write the docs","depends_on":["api"],"priority":"high"},
	{"key":"api","title":"Add the API","subtasks":[{"key":"read","title":"Read"},{"key":"write","title":"Write","milestone":"v2"}]},
	{"key":"logo","title":"Draw the logo"}]}`

func TestCreateWholePlan(t *testing.T) {
	f := newFixture(t, task.Config{})
	require.Regexp(t, `^Task created with id: \S+\nSubtasks created: docs api \(read write\) logo$`, f.Call("create_task", launchPlan))
	require.Equal(t, "v1 v2", f.getTask("read").Milestone+" "+f.getTask("write").Milestone)
	require.Equal(t, []string{"Read", "Write"}, f.listTitles(`{"parent":"api"}`))

	reply := f.withCaller("one").Call("update_task", `{"id":"logo","status":"in_progress","subtasks":["Sketch",{"title":"Ink"}]}`)
	logo := f.getTask("logo")
	require.Contains(t, reply, "\nSubtasks created: "+logo.Subtasks[0].ID+" "+logo.Subtasks[1].ID)
	require.Equal(t, "one [subtask]", fmt.Sprint(logo.Owner, " ", logo.BlockedBy))
	require.Contains(t, f.withCaller("one").Call("update_task", takeNext), `"title":"Sketch"`, "before the high-priority work of others")
}

func TestInvalidSubtaskCreatesNothing(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.setStatus(f.addTask("closed"), "done")
	nested := `"leaf"`
	for range 7 {
		nested = `{"title":"t","subtasks":[` + nested + `]}`
	}
	for _, c := range []struct {
		sentinel           error
		subtasks, expected string
	}{
		{tool.ErrInvalid, `["a",{"title":"b","subtasks":[{"title":" "}]}]`, "subtasks[1].subtasks[0].title: is blank"},
		{tool.ErrInvalid, `[{"title":"a","priority":"urgent"},{"title":"b","links":["x"]}]`, "\nsubtasks[1].links[0]: "},
		{tool.ErrInvalid, `[{"title":"a","due":"whenever"}]`, "subtasks[0].due: "},
		{task.ErrExists, `[{"title":"a","key":"k"},{"title":"b","key":"K"}]`, `subtasks[1].key: "k" is given to two tasks`},
		{task.ErrNotFound, `[{"title":"a","depends_on":["z"]}]`, `subtasks[0].depends_on: task "z" not found`},
		{task.ErrDependency, `[{"title":"a","depends_on":["root"]}]`, "subtasks[0].depends_on: that would make a cycle"},
		{task.ErrDependency, `[{"title":"a","key":"a","depends_on":["b"]},{"title":"b","key":"b","depends_on":["a"]}]`, "subtasks[1].depends_on: that would make a cycle"},
		{task.ErrFull, `[` + nested + `]`, "more than 8 levels"},
		{task.ErrFull, `[{"title":"t","subtasks":[` + strings.Repeat(`"t",`, 199) + `"t"]}]`, "more than 200"},
	} {
		require.Contains(t, f.requireRejected(c.sentinel, "create_task", `{"key":"root","title":"t","subtasks":`+c.subtasks+`}`), c.expected)
	}
	f.requireRejected(task.ErrDependency, "create_task", `{"title":"t","parent":"closed"}`)
	f.requireRejected(task.ErrDependency, "update_task", `{"id":"closed","subtasks":["t"]}`)
	f.Call("create_task", nested)
	f.Call("create_task", `{"title":"t","subtasks":%s}`, slices.Repeat([]string{"t"}, 200))

	recursive := make([]task.CreateInput, 1)
	recursive[0] = task.CreateInput{Title: "t", Subtasks: recursive}
	_, err := f.CreateTask(t.Context(), recursive[0])
	require.ErrorIs(t, err, task.ErrFull)
}

func TestRepliesNameEffectsOnTheTree(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.Call("create_task", launchPlan)
	require.Regexp(t, `open subtasks: \S+ \(read\), \S+ \(write\)`, f.requireRejected(task.ErrDependency, "update_task", `{"id":"api","status":"done"}`))
	require.NotContains(t, f.setStatus("read", "done"), "parent")
	require.Regexp(t, `last open subtask, so its parent is available: \S+ \(api\)`, f.setStatus("write", "cancelled"))

	f.withCaller("one").setStatus("logo", "in_progress")
	f.Call("update_task", `{"id":"launch","question":"Still wanted?"}`)
	require.Regexp(t, `\(launch\) is blocked by its question`, f.requireRejected(task.ErrDependency, "update_task", `{"id":"api","status":"done"}`))
	require.Regexp(t, `\(logo\).*takeover`, f.withCaller("two").requireRejected(task.ErrHeld, "update_task", `{"id":"launch","status":"cancelled"}`))
	require.Contains(t, f.withCaller("two").Call("update_task", `{"id":"launch","status":"cancelled","takeover":true}`), "Also cancelled 3 open subtasks.")
	require.Empty(t, f.getTask("launch").Question)
	require.Regexp(t, "depends_on.*question.*not_before", f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"api","status":"blocked"}`))
}

func TestDates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		create := f.Tools.Tools()[0]
		ctx := timeutil.WithLocation(t.Context(), time.FixedZone("", 3600))
		require.NoError(t, create.Execute(ctx, []byte(`{"key":"a","title":"a","due":"2000-01-03","not_before":"2000-01-02"}`)).Err)
		require.NoError(t, create.Execute(ctx, []byte(`{"key":"b","title":"b","due":"tomorrow 9am","not_before":"90m"}`)).Err)
		require.Regexp(t, `"due":"2000-01-03T22:59:59.999Z","notBefore":"2000-01-01T23:00:00.000Z",.*"status":"pending","blockedBy":\["not_before"\]`,
			f.Call("read_task", `{"id":"a"}`))
		require.Contains(t, f.Call("read_task", `{"id":"b"}`), `"due":"2000-01-02T08:00:00.000Z","notBefore":"2000-01-01T01:30:00.000Z"`)
		time.Sleep(33 * time.Hour)
		require.Equal(t, []string{"b", "a"}, f.listTitles(`{"available":true}`))
		require.Contains(t, f.Call("read_task", `{"id":"b"}`), `"overdue":true`)
		f.setStatus("b", "done")
		require.NotContains(t, f.Call("read_task", `{"id":"b"}`), "overdue")
		require.Equal(t, []string{"b"}, f.listTitles(`{"since":"1h"}`))
	})
}

func TestAnswerIsLoggedEvenIfTheHistoryIsFull(t *testing.T) {
	f := newFixture(t, task.Config{MaxHistoryLength: 1})
	f.Create(`{"key":"a","title":"a","question":"Blue or green?"}`)
	f.Call("update_task", `{"id":"a","answer":"Blue."}`)
	require.Regexp(t, `^\[\S+\] Question: Blue or green\?\n\[\S+\] Answer: Blue\.$`, f.getTask("a").History)
	require.Contains(t, f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","answer":"Green."}`), "no open question")
	require.Contains(t, f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","assignee":"me"}`), "named caller")
}

func TestBriefResumesInOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{})
		one := f.withCaller("one")
		f.Call("create_task", launchPlan)
		f.Create(`{"key":"tax","title":"File taxes 1/2","due":"1h","assignee":"two"}`)
		f.setStatus("read", "done")
		one.Call("update_task", `{"id":"write","status":"in_progress","history":"Half way."}`)
		one.Call("update_task", `{"id":"logo","question":"Blue or green?"}`)
		time.Sleep(time.Hour)
		require.Equal(t, `1 in_progress, 1 ready, 4 pending, 1 done
# in_progress
write Write @you in:api
 > Half way.
# questions
logo Draw the logo in:launch
 ? Blue or green?
# overdue
tax "File taxes 1/2" @two (assigned) due:2000-01-01T01:00Z (overdue)
# pending
launch Launch 0/3
  docs Write the docs <- api is:high
  api Add the API 1/2`, one.Call("read_task", `{"brief":true}`))

		markdown, err := f.Markdown(t.Context())
		require.NoError(t, err)
		require.Contains(t, markdown, "\n    - [x] `read` Read")
		require.Contains(t, markdown, "\n    - Question: Blue or green?")
		mermaid, err := f.Mermaid(t.Context())
		require.NoError(t, err)
		require.Regexp(t, `(?s)Launch<br>0#47;3 done.*t2 -\.-> t1`, mermaid)
	})
}

func TestTaskMarshalsAsReadTaskReturnsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{}).withCaller("one")
		f.Call("create_task", launchPlan)
		var keys []string
		for i := range 21 {
			keys = append(keys, fmt.Sprint("k", i))
			f.Create(`{"key":%s,"title":"t","parent":"logo"}`, keys[i])
		}
		f.Call("update_task", `{"id":"k0","status":"in_progress"}`)
		time.Sleep(90 * time.Second)
		f.Call("update_task", `{"id":"k0","status":"done","history":"Merged."}`)
		f.Call("update_task", `{"id":"api","depends_on":%s,"due":"1d","question":"Why?","assignee":"me"}`, keys)
		for _, snapshot := range f.listAll() {
			marshalled, err := json.Marshal(f.getTask(snapshot.ID))
			require.NoError(t, err)
			require.Equal(t, f.Call("read_task", `{"id":%s}`, snapshot.ID), string(marshalled))
		}
		require.Contains(t, f.Call("read_task", `{"id":"k0"}`),
			`"startedAt":"2000-01-01T00:00:00.000Z","closedAt":"2000-01-01T00:01:30.000Z","closedBy":"one","timeSpent":"1m 30s","status":"done"`)
		require.Regexp(t, `"parent":"launch".*"dependencyDetails":\[\{"id":"k0","title":"t","status":"done","lastEntry":"\S+ Merged."\}.*"k19"[^{]*"dependencyCount":21`,
			f.Call("read_task", `{"id":"api"}`))
		require.Regexp(t, `"k19"[^{]*"subtaskCount":21,"progress":"1/21"`, f.Call("read_task", `{"id":"logo"}`))
	})
}

func TestActivity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, task.Config{MaxHistoryLength: 100_000})
		id := f.withCaller("lead").addTask("a")
		f.withCaller("one").Call("update_task", `{"id":"a","status":"in_progress","title":"a","priority":"low","question":"Why?"}`)
		f.withCaller("two").Call("update_task", `{"id":"a","takeover":true,"answer":"Because.","history":"Two\nlines"}`)
		activity, err := f.ListActivity(t.Context(), "a", time.Time{})
		require.NoError(t, err)
		expected := []task.Activity{
			{Caller: "lead", Kind: task.ActivityCreated},
			{Caller: "one", Kind: task.ActivityEdited, Fields: []string{"priority", "question"}},
			{Caller: "one", Kind: task.ActivityStatus, Status: task.StatusInProgress},
			{Caller: "one", Kind: task.ActivityClaimed},
			{Caller: "two", Kind: task.ActivityAnswered, Text: "Because."},
			{Caller: "two", Kind: task.ActivityNote, Text: "Two\nlines"},
			{Caller: "two", Kind: task.ActivityTakenOver, PreviousOwner: "one"},
			{Caller: "two", Kind: task.ActivityClaimed},
		}
		for i := range expected {
			expected[i].TaskID, expected[i].Time = id, time.Now().UTC()
		}
		require.Equal(t, expected, activity)

		for i := range 250 {
			time.Sleep(time.Second)
			f.Call("update_task", `{"id":"a","history":%s}`, fmt.Sprint(i))
		}
		require.NoError(t, f.loadString(f.saveToString()))
		activity, err = f.ListActivity(t.Context(), "", time.Time{})
		require.NoError(t, err)
		require.Equal(t, "200 50 249", fmt.Sprint(len(activity), " ", activity[0].Text, " ", activity[199].Text))
		activity, err = f.ListActivity(t.Context(), "", time.Now().Add(-time.Second))
		require.NoError(t, err)
		require.Len(t, activity, 2)
	})
}

func TestIfUnchangedRejectsOnlyConflictingFields(t *testing.T) {
	f := newFixture(t, task.Config{})
	snapshot := f.getTask(f.addTask("a"))
	f.Call("update_task", `{"id":"a","title":"theirs"}`)
	_, err := f.UpdateTask(t.Context(), "a", task.Update{Priority: new(task.PriorityLow), IfUnchanged: &snapshot})
	require.NoError(t, err)
	_, err = f.UpdateTask(t.Context(), "a", task.Update{Title: new("mine"), IfUnchanged: &snapshot})
	require.ErrorIs(t, err, task.ErrConflict)
	require.Equal(t, "theirs", f.getTask("a").Title)
}

func TestGoErrorsHaveNoHintsForModels(t *testing.T) {
	f := newFixture(t, task.Config{})
	_, err := f.GetTask(t.Context(), "z")
	require.EqualError(t, err, `id: task "z" not found`)
	var paramError *tool.ParamError
	require.ErrorAs(t, err, &paramError)
	require.Equal(t, "id", paramError.Param)
	require.Contains(t, f.Fail(task.ErrNotFound, "read_task", `{"id":"z"}`), "read_task")
}
