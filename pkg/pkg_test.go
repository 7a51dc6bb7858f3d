package pkg_test

import (
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func newTasks(t *testing.T) *task.Pool {
	tasks, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	return tasks
}

func newModel(t *testing.T) tooltest.Model {
	return tooltest.New(t, pkg.NewTaskToolPackage(newTasks(t)), pkg.NewTimePackage(nil, nil, pkg.WithLocation(time.UTC)))
}

func TestWhatEachPackageHolds(t *testing.T) {
	const stopwatches, timers = "start_stopwatch stop_stopwatch list_stopwatches", "start_timer get_timer list_timers cancel_timer timer_expired"
	for expected, p := range map[string]tool.ToolPackage{
		"create_task read_task update_task":  pkg.NewTaskToolPackage(newTasks(t)),
		stopwatches:                          pkg.NewStopwatchPackage(nil),
		timers:                               pkg.NewTimerPackage(nil),
		"time " + stopwatches + " " + timers: pkg.NewTimePackage(nil, nil),
	} {
		var names []string
		for _, t := range p.Tools() {
			names = append(names, t.Definition().Name)
		}
		require.Equal(t, expected, strings.Join(names, " "))
		require.NotEmpty(t, tooltest.New(t, p).Tools.Instructions())
	}
	require.Panics(t, func() { pkg.NewTaskToolPackage(nil) })
}

func TestAPackageClosesOnlyWhatItMade(t *testing.T) {
	timers, stopwatches := timer.NewPool(nil), stopwatch.NewPool()
	defer timers.Close()
	borrowing, owning := tooltest.New(t, pkg.NewTimePackage(timers, stopwatches)), newModel(t)
	require.NoError(t, borrowing.Tools.Close())
	require.NoError(t, owning.Tools.Close())
	owning.Fail(timer.ErrClosed, "start_timer", `{"time":"1h"}`)
	borrowing.Call("start_timer", `{"time":"1h"}`)
	borrowing.Call("start_stopwatch", "")
	require.NoError(t, timers.Cancel(t.Context(), "timer-1"))
	_, err := stopwatches.Stop(t.Context(), "stopwatch-1")
	require.NoError(t, err)
}

func TestAnUnknownIDIsReportedWithTheOtherErrors(t *testing.T) {
	for name, kind := range map[string]error{"get_timer": timer.ErrNotFound, "cancel_timer": timer.ErrNotFound, "stop_stopwatch": stopwatch.ErrNotFound} {
		require.Contains(t, newModel(t).Fail(kind, name, `{"id":"x","bogus":1}`), `"bogus"`)
	}
}

func TestOptions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := tooltest.New(t, pkg.NewTimePackage(nil, nil, pkg.WithLocation(time.FixedZone("", 3600)), pkg.WithMaxWait(time.Minute)))
		require.Contains(t, m.Call("time", ""), `"utc_offset":"+01:00"`)
		require.Contains(t, m.Call("start_timer", `{"time":"2000-01-01T02:00"}`), "T01:00:00.000Z")
		require.Contains(t, m.Call("get_timer", `{"id":"timer-1","wait":true}`), `"remaining":"59m"`)
	})
}

func TestCoreImportsNoHeavyDependency(t *testing.T) {
	listModules := func(flags ...string) []string {
		args := append([]string{"list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}"}, flags...)
		out, err := exec.CommandContext(t.Context(), "go", append(args, ".", "./agenda", "../tool/...", "../task/...", "../timer", "../stopwatch", "../timeutil")...).Output()
		require.NoError(t, err)
		require.Contains(t, string(out), "uuid")
		return strings.Fields(string(out))
	}
	allowed := []string{"github.com/google/uuid", "github.com/caarlos0/env/v11"}
	require.Subset(t, allowed, listModules())
	// A user's `go mod tidy` also downloads what the core's tests import.
	require.Subset(t, append(allowed, "github.com/stretchr/testify", "go.yaml.in/yaml/v3"), listModules("-test"))
}
