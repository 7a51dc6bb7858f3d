package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// A step is a call. Its undo keeps the pools at their size.
type step struct {
	name, tool string
	arguments  func() string
	undo       func(reply string)
}

func newConstant(arguments string) func() string { return func() string { return arguments } }

func (f *fixture) newDeleteUndo(b *testing.B) func(reply string) {
	return func(reply string) { require.NoError(b, f.tasks.DeleteTasks(b.Context(), reply[len(reply)-36:])) }
}

func (f *fixture) newReopenUndo(b *testing.B) func(reply string) {
	return func(reply string) {
		id := strings.TrimPrefix(reply, "Task updated with id: ")[:36]
		require.NoError(b, getError(f.tasks.UpdateTask(tool.WithCaller(b.Context(), "agent-1"), id, task.Update{Status: new(task.StatusReady)})))
	}
}

func (f *fixture) listToolSteps(b *testing.B) []step {
	remove, reopen := f.newDeleteUndo(b), f.newReopenUndo(b)
	toTimerArguments := func(reply string) string {
		return `{"id":"` + tooltest.Decode[struct {
			ID string `json:"timer_id"`
		}](b, reply).ID + `"}`
	}
	return []step{
		{"create", "create_task", func() string { return f.GeneratePlannedTask("chore") }, remove},
		{"read", "read_task", func() string { return `{"id":"` + f.pickUnblockedID() + `"}` }, nil},
		{"update", "update_task", func() string {
			return `{"id":"` + f.pickUnblockedID() + `","status":"done","title":` + f.GenerateText(30) + `}`
		}, reopen},
		{"next", "update_task", newConstant(`{"id":"next","status":"in_progress"}`), reopen},
		{"page", "read_task", newConstant(`{}`), nil},
		{"filter", "read_task", newConstant(`{"type":"bug"}`), nil},
		{"brief", "read_task", newConstant(`{"brief":true,"limit":100}`), nil},
		{"query", "read_task", newConstant(`{"query":"session"}`), nil},
		{"time", "time", newConstant(`{}`), nil},
		{"start_stopwatch", "start_stopwatch", newConstant(`{}`), func(reply string) { f.Call("stop_stopwatch", reply) }},
		{"stop_stopwatch", "stop_stopwatch", func() string { return f.Call("start_stopwatch", "") }, nil},
		{"list_stopwatches", "list_stopwatches", newConstant(`{}`), nil},
		{"start_timer", "start_timer", newConstant(`{"time":"5m"}`), func(reply string) { f.Call("cancel_timer", toTimerArguments(reply)) }},
		{"start_cron", "start_timer", newConstant(`{"time":"*/15 9-17 * * 1-5","timezone":"Europe/Berlin"}`), func(reply string) { f.Call("cancel_timer", toTimerArguments(reply)) }},
		{"cancel_timer", "cancel_timer", func() string { return toTimerArguments(f.Call("start_timer", `{"time":"5m"}`)) }, nil},
		{"get_timer", "get_timer", func() string { return fmt.Sprintf(`{"id":"timer-%d"}`, 1+f.IntN(len(f.ids)-1)) }, nil},
		{"list_timers", "list_timers", newConstant(`{}`), nil},
		{"timer_expired", "timer_expired", newConstant(`{}`), nil},
	}
}

type executor func(ctx context.Context, name string, arguments json.RawMessage) tool.PartialToolResult

func (f *fixture) runSteps(b *testing.B, execute executor, steps []step) {
	ctx := tool.WithCaller(b.Context(), "agent-1")
	for _, s := range steps {
		b.Run(s.name, func(b *testing.B) {
			var r tool.PartialToolResult
			finish := func() {
				if r.Status == tool.StatusError {
					b.Fatal(r.Result)
				} else if r.Status != "" && s.undo != nil {
					s.undo(r.Result)
				}
			}
			defer finish()
			measureAfterSetup(b, func() func() {
				finish()
				arguments := json.RawMessage(s.arguments())
				return func() { r = execute(ctx, s.tool, arguments) }
			})
		})
	}
}

func BenchmarkMemory(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		f := newFixture(b, nil).addItems(b, size)
		f.runSteps(b, f.Tools.Execute, f.listToolSteps(b))
	})
}

func BenchmarkSQLite(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		f := newStoredFixture(b, openSQLiteScope(b), size)
		f.runSteps(b, f.Tools.Execute, f.listToolSteps(b))
	})
}

func BenchmarkPostgres(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		f := newStoredFixture(b, openPostgresScope(b), size)
		f.runSteps(b, f.Tools.Execute, f.listToolSteps(b))
	})
}

// The time includes the SDK's client. The pools are in memory.
func BenchmarkMCP(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		f := newFixture(b, nil).addItems(b, size)
		serverTransport, clientTransport := mcp.NewInMemoryTransports()
		served := make(chan error)
		go func() {
			served <- mcpserver.Serve(tool.WithCaller(b.Context(), "agent-1"), mcpserver.New(f.Tools, mcpserver.Options{}), serverTransport)
		}()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), clientTransport, nil)
		require.NoError(b, err)
		f.runSteps(b, func(ctx context.Context, name string, arguments json.RawMessage) tool.PartialToolResult {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
			require.True(b, err == nil && !result.IsError)
			return tool.PartialToolResult{Status: tool.StatusSuccess, Result: result.Content[0].(*mcp.TextContent).Text}
		}, f.listToolSteps(b))
		require.NoError(b, session.Close())
		require.NoError(b, <-served)
	})
}

func BenchmarkGoAPI(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		f, ctx := newFixture(b, nil).addItems(b, size), b.Context()
		input := tooltest.Decode[task.CreateInput](b, f.GeneratePlannedTask("chore"))
		runCall(b, "CreateTask+DeleteTasks", func() error {
			id, _ := f.tasks.CreateTask(ctx, input) // without an id, the second call fails
			return f.tasks.DeleteTasks(ctx, id)
		})
		runCall(b, "GetTask", func() error { return getError(f.tasks.GetTask(ctx, f.pickUnblockedID())) })
		runCall(b, "UpdateTask", func() error {
			return getError(f.tasks.UpdateTask(ctx, f.pickUnblockedID(), task.Update{Title: &input.Title}))
		})
		runCall(b, "ListTasks", func() error { return getError(f.tasks.ListTasks(ctx, task.Filter{Limit: 10})) })
		runCall(b, "timer.Start+Cancel", func() error {
			t, _ := f.timers.Start(ctx, time.Minute, "")
			return f.timers.Cancel(ctx, t.ID)
		})
		runCall(b, "stopwatch.Start+Stop", func() error {
			s, _ := f.stopwatches.Start(ctx, "")
			return getError(f.stopwatches.Stop(ctx, s.ID))
		})
		path := b.TempDir() + "/tasks.json"
		runCall(b, "Save", func() error { return f.tasks.Save(ctx, path) })
		runCall(b, "Load", func() error { return f.tasks.Load(ctx, path) })
	})
}

func getError[T any](_ T, err error) error { return err }

func runCall(b *testing.B, name string, call func() error) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if err := call(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
