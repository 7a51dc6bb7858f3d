package dbtest

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// sharedScope is the scope of all processes.
const sharedScope = "shared"

func TestMain(m *testing.M) {
	if location := os.Getenv("DBTEST_LOCATION"); location != "" {
		if err := serveCalls(databaseLocation(location)); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(pgtest.RunTests(m))
}

// serveCalls is a host in a process of its own, which answers the calls on its
// standard input. It logs its timers' deliveries to a file.
func serveCalls(location databaseLocation) error {
	ctx := tool.WithCaller(context.Background(), strconv.Itoa(os.Getpid()))
	db, err := location.connect(ctx)
	if err != nil {
		return err
	}
	tasks, err := task.OpenPool(ctx, db.Scope(sharedScope), largeHistoryConfig)
	if err != nil {
		return err
	}
	deliveries, err := os.OpenFile(os.Getenv("DBTEST_DELIVERIES"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	timers, err := timer.OpenPool(ctx, db.Scope(sharedScope), timer.ServiceFunc(func(_ context.Context, e timer.Event) error {
		_, err := fmt.Fprintln(deliveries, e.TimerID, e.DeliveryID)
		time.Sleep(50 * time.Millisecond) // so that a kill finds some in flight
		return err
	}))
	if err != nil {
		return err
	}
	tools, err := tool.NewRegistry(pkg.NewTaskToolPackage(tasks), pkg.NewTimerPackage(timers), tool.Set{
		newHostTool("delete", func(keys []string) error { return tasks.DeleteTasks(ctx, keys...) }),
		newHostTool("load", func(paths []string) error { return tasks.Load(ctx, paths[0]) }),
		newHostTool("replace", func(values []string) error {
			_, err := commitBatch(ctx, db.Scope(largeScope), newReplacement(10*largeRecordCount, values[0]))
			return err
		}),
	})
	var call tool.Call
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); err == nil && in.Decode(&call) == nil; {
		err = out.Encode(tools.Execute(ctx, call.Name, call.Arguments))
	}
	return err
}

func newHostTool(name string, run func([]string) error) tool.Tool {
	return tool.New(name, func() tool.Spec[[]string] {
		return tool.Spec[[]string]{
			Params: []tool.Param[[]string]{tool.Strings("of", "", func(list *[]string) *[]string { return list })},
			Run:    func(_ context.Context, list *[]string) (string, error) { return "", run(*list) },
		}
	})
}

type process struct {
	cmd *exec.Cmd
	in  *json.Encoder
	out *json.Decoder
}

func startProcess(t *testing.T, location databaseLocation, deliveries string) *process {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "DBTEST_LOCATION="+string(location), "DBTEST_DELIVERIES="+deliveries), os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	p := &process{cmd, json.NewEncoder(in), json.NewDecoder(out)}
	t.Cleanup(p.kill)
	return p
}

// startFourProcesses starts four processes together, so on a new database they also race to create the tables.
func startFourProcesses(t *testing.T, location databaseLocation) []*process {
	return []*process{startProcess(t, location, os.DevNull), startProcess(t, location, os.DevNull), startProcess(t, location, os.DevNull), startProcess(t, location, os.DevNull)}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // both fail if it has exited
	_ = p.cmd.Wait()
}

// callTool returns the result, and whether it is a success. A dead process gives "" and false.
func (p *process) callTool(name, format string, a ...any) (string, bool) {
	var r tool.PartialToolResult
	if p.in.Encode(tool.Call{Name: name, Arguments: fmt.Appendf(nil, format, a...)}) != nil || p.out.Decode(&r) != nil {
		return "", false
	}
	return r.Result, r.Status == tool.StatusSuccess
}

func (p *process) mustCallTool(t *testing.T, name, format string, a ...any) string {
	t.Helper()
	result, ok := p.callTool(name, format, a...)
	if !ok {
		t.Errorf("%s failed: %s", name, result)
	}
	return result
}
