// Package pkg composes agenda's twelve tools into packages for a registry.
//
// A host with many conversations uses package agenda instead. One that manages
// its own pools registers [TaskToolPackage] and [TimePackage]. Each package
// has short instructions for the system prompt, which tool.Registry gathers.
// A package closes the pools that it made, never those that it was given.
//
// Only the integrations below this package import heavy dependencies: sqlite,
// postgres, mcpserver, web and importer.
package pkg

import (
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/instructions"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// An Option configures the tools.
type Option func(*timer.ToolConfig)

// WithLocation sets the zone of local times, for the task tools too. The default is the machine's.
func WithLocation(loc *time.Location) Option {
	return func(c *timer.ToolConfig) { c.Location = loc }
}

// WithMaxWait sets how long get_timer's wait may block. The default is 50 seconds.
func WithMaxWait(d time.Duration) Option { return func(c *timer.ToolConfig) { c.MaxWait = d } }

type toolSet struct {
	tools        []tool.Tool
	instructions string
	ownedPool    *timer.Pool
}

// Tools returns the package's tools.
func (b *toolSet) Tools() []tool.Tool { return slices.Clone(b.tools) }

// Instructions returns advice for the system prompt.
func (b *toolSet) Instructions() string { return b.instructions }

// Close closes any pool that the package made and that needs it.
func (b *toolSet) Close() error {
	if b.ownedPool == nil {
		return nil
	}
	return b.ownedPool.Close()
}

// TaskToolPackage holds create_task, read_task and update_task.
type TaskToolPackage struct{ toolSet }

// NewTaskToolPackage returns the task tools. It panics if tasks is nil.
func NewTaskToolPackage(tasks *task.Pool, options ...Option) *TaskToolPackage {
	getPool := func(context.Context) (*task.Pool, error) { return tasks, nil }
	tools := task.NewTools(getPool, tasks.Config(), task.ToolConfig{Location: applyOptions(options).Location})
	return &TaskToolPackage{toolSet{tools: tools, instructions: instructions.Tasks}}
}

// StopwatchPackage holds start_stopwatch, stop_stopwatch and list_stopwatches.
type StopwatchPackage struct{ toolSet }

// NewStopwatchPackage returns the stopwatch tools. For nil it makes a pool in memory.
func NewStopwatchPackage(stopwatches *stopwatch.Pool) *StopwatchPackage {
	if stopwatches == nil {
		stopwatches = stopwatch.NewPool()
	}
	return &StopwatchPackage{toolSet{tools: stopwatch.Tools(stopwatches), instructions: instructions.Stopwatches}}
}

// TimerPackage holds start_timer, get_timer, list_timers, cancel_timer and timer_expired.
type TimerPackage struct{ toolSet }

// NewTimerPackage returns the timer tools. For nil it makes a pool in memory, which only logs expiries.
func NewTimerPackage(timers *timer.Pool, options ...Option) *TimerPackage {
	b := toolSet{instructions: instructions.Timers}
	if timers == nil {
		timers = timer.NewPool(nil)
		b.ownedPool = timers
	}
	b.tools = timer.Tools(timers, applyOptions(options))
	return &TimerPackage{b}
}

// TimePackage holds the time tool and those of [StopwatchPackage] and [TimerPackage].
type TimePackage struct{ toolSet }

// NewTimePackage returns all nine time tools. Either pool may be nil, as in its own package.
func NewTimePackage(timers *timer.Pool, stopwatches *stopwatch.Pool, options ...Option) *TimePackage {
	b := NewTimerPackage(timers, options...).toolSet
	b.tools = slices.Concat([]tool.Tool{timeutil.NewTool(applyOptions(options).Location)}, NewStopwatchPackage(stopwatches).tools, b.tools)
	b.instructions = instructions.Time
	return &TimePackage{b}
}

func applyOptions(options []Option) (c timer.ToolConfig) {
	for _, option := range options {
		option(&c)
	}
	return c
}
