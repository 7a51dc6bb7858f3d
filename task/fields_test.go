package task_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

const everyField = `"edge_cases":[" e "],"verification":["v"],"out_of_scope":["o"],"constraints":["n"],"context":["c"],"steps":["1","2"],` +
	`"links":["https://example.com/?a=1&b=2"],"type":"bug","priority":"high","acceptance_criteria":["a"],"description":" d\n","title":" <t> "`

func TestATaskReadsInTheSpecifiedOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tail = `"createdAt":"2000-01-01T00:00:00.000Z","updatedAt":"2000-01-01T00:00:00.000Z",` +
			`"status":"ready","history":"","dependencies":[],"unfinishedDependencies":[]}`
		f := newFixture(t, task.Config{})
		id := f.Create(`{` + everyField + `}`)
		require.EqualValues(t, 4, uuid.MustParse(id).Version())
		require.Equal(t, `{"id":"`+id+`","title":"<t>","description":"d","acceptanceCriteria":["a"],"priority":"high","type":"bug",`+
			`"links":["https://example.com/?a=1&b=2"],"steps":["1","2"],"context":["c"],"constraints":["n"],"outOfScope":["o"],`+
			`"verification":["v"],"edgeCases":["e"],`+tail, f.Call("read_task", `{"id":%s}`, id))
		id = f.Create(`{"title":"t","steps":[]}`)
		require.Equal(t, `{"id":"`+id+`","title":"t",`+tail, f.Call("read_task", `{"id":%s}`, id))
	})
}

func TestTheReplyNamesEachChangeInOrder(t *testing.T) {
	f := newFixture(t, task.Config{})
	a, b := f.addTask("a"), f.addTask("b")
	require.Equal(t, "Task updated with id: "+a+", status: pending, title updated, description updated, acceptance criteria updated, "+
		"priority updated, type updated, links updated, steps updated, context updated, constraints updated, out-of-scope updated, "+
		"verification updated, edge cases updated, progress entry recorded, now depends on "+b,
		f.Call("update_task", `{"dependency_id":"b","history":"h","id":"a",`+everyField+`}`))
	require.Equal(t, "Task updated with id: "+b+", status: ready", f.setStatus("b", "ready"), "repeating a value is fine")
}

func TestEachLimitInCodePoints(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	checkLimit := func(param string, atLimit, overLimit any) {
		t.Helper()
		for name, rest := range map[string]string{"create_task": `"title":"t"`, "update_task": `"id":"a"`} {
			if name == "create_task" && param == "title" {
				rest = `"type":"bug"`
			}
			arguments := `{"` + param + `":%s,` + rest + `}`
			f.Call(name, arguments, atLimit)
			require.Regexp(t, "^"+param+`(\[0\])?: .*at most \d+`, f.requireRejected(tool.ErrInvalid, name, arguments, overLimit))
		}
	}
	repeatEmoji := func(n int) string { return strings.Repeat("😀", n) }
	checkLimit("title", " "+repeatEmoji(100)+" ", repeatEmoji(101))
	checkLimit("description", repeatEmoji(500), repeatEmoji(501))
	checkLimit("question", repeatEmoji(1000), repeatEmoji(1001))
	checkLimit("assignee", repeatEmoji(256), repeatEmoji(257))
	checkLimit("milestone", strings.Repeat("m", 64), strings.Repeat("m", 65))
	link := "https://example.com/" + strings.Repeat("a", 2048-20)
	checkLimit("links", []string{link}, []string{link + "a"})
	checkLimit("links", slices.Repeat([]string{link}, 20), slices.Repeat([]string{link}, 21))
	for param, limit := range map[string][2]int{
		"acceptance_criteria": {10, 200}, "steps": {20, 300}, "context": {20, 300}, "constraints": {20, 300},
		"out_of_scope": {20, 300}, "verification": {20, 300}, "edge_cases": {20, 300},
	} {
		checkLimit(param, []string{repeatEmoji(limit[1])}, []string{repeatEmoji(limit[1] + 1)})
		checkLimit(param, slices.Repeat([]string{"a"}, limit[0]), slices.Repeat([]string{"a"}, limit[0]+1))
		require.Contains(t, f.requireRejected(tool.ErrInvalid, "create_task", `{"title":"t","`+param+`":["a"," "]}`), param+"[1]: is blank")
	}
}

func TestLinks(t *testing.T) {
	f := newFixture(t, task.Config{})
	for _, link := range []string{"http://localhost:8080", "mailto:a@example.com", "file:///tmp/a", "urn:isbn:1", "tel:123", "https://a.b/100%", "https://例え.jp/é#x"} {
		f.Create(`{"title":"t","links":[%s]}`, link)
	}
	for _, link := range []string{
		"example.com", `C:\src\a.go`, "main.go:12", "localhost:3000", "/a/b", "//example.com", "https://", "https:///a", "https://example.com/a b", "https://example.com/\u00a0a",
		"javascript:alert(1)", "JaVaScRiPt:alert(1)", "java\tscript:alert(1)", "\x01javascript:alert(1)", "data:text/html,a", "vbscript:a",
	} {
		require.Contains(t, f.requireRejected(tool.ErrInvalid, "create_task", `{"title":"t","links":[%s]}`, link), "links[0]: ")
	}
}

func TestAllErrorsAreReportedTogether(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	for name, c := range map[string]struct {
		arguments string
		params    []string
	}{
		"create_task": {`{"title":" ","priority":"urgent","links":["x"],"milestone":"a b","key":"A","depends_on":["z"]}`,
			[]string{"title", "priority", "links[0]", "milestone", "key", "depends_on"}},
		"update_task": {`{"id":"z","type":"epic","description":" ","history":" ","depends_on":["y"],
			"steps":["a"],"context":["a"],"clear":["steps","steps","context","title"]}`,
			[]string{"id", "type", "description", "history", "depends_on", "clear", "clear", "clear"}},
		"read_task": {`{"status":"failed","limit":-1,"cursor":"x"}`, []string{"status", "limit", "cursor"}},
	} {
		var params []string
		for line := range strings.Lines(f.requireRejected(tool.ErrInvalid, name, c.arguments)) {
			param, _, _ := strings.Cut(line, ":")
			params = append(params, param)
		}
		require.ElementsMatch(t, c.params, params, name)
	}
}

func TestClearing(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("b")
	f.Create(`{"key":"a","milestone":"m","depends_on":["b"],` + everyField + `}`)

	reply := f.Call("update_task", `{"id":"a","history":"h","steps":[],"description":null,"depends_on":[]}`)
	require.Contains(t, reply, "\nIgnored as empty: description, depends_on, steps.")
	require.Len(t, f.getTask("a").Steps, 2)
	require.Contains(t, f.Call("update_task", `{"id":"a","steps":["3"]}`), "\nReplaced steps: it had 2 items, and now has 1.")
	require.Contains(t, f.Call("update_task", `{"id":"a","steps":[],"depends_on":[]}`), "steps updated\nCleared steps: 1 removed.")
	require.Nil(t, f.getTask("a").Steps)
	require.Len(t, f.getTask("a").Dependencies, 1)

	f.Call("update_task", `{"id":"a","clear":["priority","edgeCases","description","milestone"]}`)
	a := f.getTask("a")
	require.Equal(t, "    [] bug", fmt.Sprint(a.Priority, " ", a.Description, " ", a.Milestone, "  ", a.EdgeCases, " ", a.Type))
	require.Contains(t, f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","clear":["type"],"type":"chore"}`), "also given a value")
	require.Regexp(t, "nothing to update.*links, title", f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","title":"","links":[]}`))
	require.Regexp(t, "nothing to update.*depends_on", f.requireRejected(tool.ErrInvalid, "update_task", `{"id":"a","depends_on":[]}`))
}

func TestGoAPIDoesNotRepairInput(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	for _, in := range []task.CreateInput{{}, {Title: "t", Priority: "HIGH"}, {Title: "t", Type: "none"}, {Title: "\xff"}} {
		_, err := f.CreateTask(t.Context(), in)
		require.ErrorIs(t, err, tool.ErrInvalid, in)
	}
	for _, u := range []task.Update{
		{}, {Status: new(task.Status("completed"))}, {Status: new(task.StatusPending)}, {Status: new(task.Status(""))},
		{Title: new("")}, {Description: new("")}, {History: new("")}, {History: new("\xff")}, {Priority: new(task.Priority(""))},
	} {
		_, err := f.UpdateTask(t.Context(), "a", u)
		require.ErrorIs(t, err, tool.ErrInvalid, u)
	}
}

func TestThePoolSharesNoMemory(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("b")
	steps, context := []string{" s "}, []string{" c "}
	id, err := f.CreateTask(t.Context(), task.CreateInput{Title: "a", Steps: steps, DependsOn: []string{"b"}})
	require.NoError(t, err)
	a, err := f.UpdateTask(t.Context(), id, task.Update{Context: &context})
	require.NoError(t, err)
	require.Equal(t, " s  c ", steps[0]+context[0])

	expected := f.Call("read_task", "")
	for _, list := range [][]string{steps, context, a.Steps, a.Context, a.Dependencies, a.UnfinishedDependencies, f.listAll()[1].Steps} {
		list[0] = "changed"
	}
	require.Equal(t, expected, f.Call("read_task", ""))
}

func TestHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const stamp = "[2000-01-01T00:00:00.000Z] "
		f := newFixture(t, task.Config{MaxHistoryLength: 140})
		f.addTask("a")
		f.Call("update_task", `{"id":"a","history":" é "}`)
		f.Call("update_task", `{"id":"a","history":%s}`, "x\r\n"+stamp+"y\u2028z")
		require.Equal(t, stamp+"é\n"+stamp+"x\n  "+stamp+"y\n  z", f.getTask("a").History)

		message := f.requireRejected(task.ErrFull, "update_task", `{"id":"a","status":"done","history":%s}`, strings.Repeat("é", 21))
		require.Regexp(t, "room for 20 more.*status can be set without an entry", message)
		f.Call("update_task", `{"id":"a","history":%s}`, strings.Repeat("é", 20))
		f.setStatus("a", "done")
	})
}
