package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

// A shape gives task i its relations or dates. Task i has the key "t<i>".
type shape struct {
	name  string
	apply func(in *task.CreateInput, i int)
}

func formatKey(i int) string { return fmt.Sprint("t", i) }

var shapes = []shape{
	{"chain", func(in *task.CreateInput, i int) { in.DependsOn = []string{formatKey(i - 1)} }},
	{"wide", func(in *task.CreateInput, _ int) { in.Parent = formatKey(0) }},
	{"tree", func(in *task.CreateInput, i int) { in.Parent = formatKey((i - 1) / 6) }},
	{"dates", func(in *task.CreateInput, i int) {
		if in.Due = time.Now().Add(time.Duration(1+i*7919%9973) * time.Hour); i%2 == 0 {
			in.NotBefore = in.Due.Add(-time.Minute)
		}
	}},
}

// BenchmarkPlanShapes shows how the cost of a call grows with a pool that is one chain, one parent, one tree, or full of dates.
func BenchmarkPlanShapes(b *testing.B) {
	for _, s := range shapes {
		for _, size := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(s.name, "/", size), func(b *testing.B) {
				f := newFixture(b, nil)
				for i := range size {
					in := task.CreateInput{Key: formatKey(i), Title: "A task", Priority: []task.Priority{"", task.PriorityLow, task.PriorityHigh}[f.IntN(3)]}
					if i > 0 {
						s.apply(&in, i)
					}
					require.NoError(b, getError(f.tasks.CreateTask(b.Context(), in)))
				}
				f.runSteps(b, f.Tools.Execute, f.listPlanSteps(b, size))
			})
		}
	}
}

func (f *fixture) listPlanSteps(b *testing.B, size int) []step {
	withRandomKey := func(format string) func() string {
		return func() string { return fmt.Sprintf(format, formatKey(f.IntN(size))) }
	}
	return []step{
		{"create", "create_task", withRandomKey(`{"title":"A task","due":"2d","depends_on":[%q]}`), f.newDeleteUndo(b)},
		{"subtask", "create_task", newConstant(`{"title":"A task","parent":"t0"}`), f.newDeleteUndo(b)},
		{"read", "read_task", withRandomKey(`{"id":%q}`), nil},
		{"update", "update_task", withRandomKey(`{"id":%q,"title":"Renamed","due":"3d"}`), nil},
		{"next", "update_task", newConstant(`{"id":"next","status":"in_progress"}`), f.newReopenUndo(b)},
		{"available", "read_task", newConstant(`{"available":true,"limit":1}`), nil},
	}
}
