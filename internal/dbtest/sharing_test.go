package dbtest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestProcessesClaimEachTaskOnce(t *testing.T) {
	const size = 150
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		processes, tasks := startFourProcesses(t, location), openTasks(t, location.openDB(t).Scope(sharedScope))
		createTask(t, tasks, "log")
		processes[0].mustCallTool(t, "update_task", `{"id":"log","status":"cancelled"}`)
		for i := range size {
			createTask(t, tasks, formatKey(i), []string{formatKey(i / 2), formatKey(i / 5)}[:min(i/3, 2)]...)
		}
		var taken, finished sync.Map
		var count atomic.Int32
		runInEachProcess(processes, func(_ int, p *process) {
			for count.Load() < size && !t.Failed() {
				reply, ok := p.callTool("update_task", `{"id":"next","status":"in_progress"}`)
				if !ok {
					assert.Contains(t, reply, "no task is free")
					continue
				}
				var actual task.Task
				assert.NoError(t, json.Unmarshal([]byte(strings.Split(reply, "\n")[1]), &actual))
				_, twice := taken.LoadOrStore(actual.ID, true)
				assert.False(t, twice)
				for _, dep := range actual.Dependencies {
					_, done := finished.Load(dep)
					assert.True(t, done)
				}
				p.mustCallTool(t, "update_task", `{"id":"log","history":"(%s)"}`, actual.Key)
				finished.Store(actual.ID, true)
				p.mustCallTool(t, "update_task", `{"id":%q,"status":"done"}`, actual.Key)
				count.Add(1)
			}
		})
		log := listAllTasks(t, tasks)[0].History
		for i := range size {
			require.Equal(t, 1, strings.Count(log, "("+formatKey(i)+")"))
		}
	})
}

func TestOppositeEdgesMakeNoCycle(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		processes, tasks := startFourProcesses(t, location)[:2], openTasks(t, location.openDB(t).Scope(sharedScope))
		for round := range 50 {
			ends := []string{createTask(t, tasks, formatKey(2*round)), createTask(t, tasks, formatKey(2*round+1))}
			replies := make([]string, 2)
			runInEachProcess(processes, func(i int, p *process) {
				replies[i], _ = p.callTool("update_task", `{"id":%q,"dependency_id":%q}`, ends[i], ends[1-i])
			})
			slices.Sort(replies)
			require.Regexp(t, "^Task updated.*\n.*would make a cycle", strings.Join(replies, "\n"))
		}
	})
}

func TestDeletionsAndLoadsReachEveryProcess(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		processes, db := startFourProcesses(t, location), location.openDB(t)
		tasks, file := openTasks(t, db.Scope(sharedScope)), filepath.Join(t.TempDir(), "tasks.json")
		expectBoard := func(deletedKey, expected string) {
			for _, p := range processes {
				reply, _ := p.callTool("update_task", `{"id":%q,"history":"from a stale copy"}`, deletedKey)
				require.Contains(t, reply, "not found")
				require.Equal(t, expected, p.mustCallTool(t, "read_task", `{"brief":true}`))
			}
		}
		createTask(t, tasks, "a")
		require.NoError(t, tasks.Save(t.Context(), file))
		createTask(t, tasks, "b")
		expectBoard("z", "2 ready\n# ready\na a\nb b")
		processes[0].mustCallTool(t, "delete", `{"of":"a"}`)
		expectBoard("a", "1 ready\n# ready\nb b")
		processes[1].mustCallTool(t, "load", `{"of":%q}`, file)
		expectBoard("b", "1 ready\n# ready\na a")
		require.NoError(t, db.DeleteScope(t.Context(), sharedScope))
		createTask(t, tasks, "c")
		expectBoard("a", "1 ready\n# ready\nc c")
	})
}

type operation struct {
	tool  string
	key   int
	title string
}

type outcome struct {
	ok    bool
	title string
}

// titleModel models three keys, each with a title, or "" while there is no such task.
var titleModel = porcupine.Model{
	Init: func() any { return [3]string{} },
	Step: func(state, input, output any) (bool, any) {
		s, op, out := state.([3]string), input.(operation), output.(outcome)
		ok := (s[op.key] == "") == (op.tool == "create_task")
		if op.tool == "read_task" {
			return out == outcome{ok, s[op.key]}, s
		}
		if ok {
			s[op.key] = op.title
		}
		return out.ok == ok, s
	},
}

func TestConcurrentHistoryIsLinearizable(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		histories, start := make([][]porcupine.Operation, 4), time.Now()
		runInEachProcess(startFourProcesses(t, location), func(client int, p *process) {
			p.mustCallTool(t, "read_task", "{}")
			for i := range 300 {
				op := operation{key: rand.IntN(3), title: fmt.Sprint(client, "-", i)}
				arguments := fmt.Sprintf(`{"id":%q}`, formatKey(op.key))
				switch op.tool = []string{"create_task", "update_task", "delete", "read_task", "read_task"}[rand.IntN(5)]; op.tool {
				case "create_task":
					arguments = fmt.Sprintf(`{"key":%q,"title":%q}`, formatKey(op.key), op.title)
				case "update_task":
					arguments = fmt.Sprintf(`{"id":%q,"title":%q}`, formatKey(op.key), op.title)
				case "delete":
					arguments, op.title = fmt.Sprintf(`{"of":%q}`, formatKey(op.key)), ""
				}
				called := time.Since(start)
				reply, ok := p.callTool(op.tool, "%s", arguments)
				returned := time.Since(start)
				var read task.Task
				if ok && op.tool == "read_task" {
					assert.NoError(t, json.Unmarshal([]byte(reply), &read))
				}
				histories[client] = append(histories[client], porcupine.Operation{
					ClientId: client, Input: op, Call: int64(called), Output: outcome{ok, read.Title}, Return: int64(returned),
				})
			}
		})
		history := slices.Concat(histories...)
		require.True(t, porcupine.CheckOperations(titleModel, history))

		stale := slices.IndexFunc(history, func(op porcupine.Operation) bool { return op.Output.(outcome).title != "" })
		history[stale].Output = outcome{true, "never written"}
		require.False(t, porcupine.CheckOperations(titleModel, history), "the model must be able to reject a history")
	})
}
