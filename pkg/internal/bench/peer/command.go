//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// repositoryRoot is relative to this package's directory, in which the program runs.
	repositoryRoot = "../../../.."
	// baselineCommit reads every task of a scope for each `agenda call`.
	baselineCommit = "4f51d23"
)

// newCommandTable compares two builds of the command. Each imports the same tasks into its own SQLite store.
func newCommandTable(ctx context.Context, directory string) table {
	getExecutables := sync.OnceValues(func() (baseline, current string) {
		archivePath, sourceDirectory := filepath.Join(directory, "baseline.tar"), filepath.Join(directory, "baseline")
		check(newCommand(ctx, "git", "-C", repositoryRoot, "archive", "--prefix=baseline/", "--output", archivePath, baselineCommit).Run())
		check(newCommand(ctx, "tar", "-xf", archivePath, "-C", directory).Run())
		baseline = buildCommand(ctx, sourceDirectory, filepath.Join(directory, "agenda-baseline"))
		current = buildCommand(ctx, repositoryRoot, filepath.Join(directory, "agenda"))
		tasksPath := filepath.Join(directory, "tasks.json")
		check(os.WriteFile(tasksPath, generateSavedTasks(), 0o600))
		for _, executable := range []string{baseline, current} {
			runOnOwnStore(ctx, executable, "import", tasksPath)
			runOnOwnStore(ctx, executable, "call", "start_timer", `{"time":"24h"}`)
		}
		return baseline, current
	})
	newRow := func(name string, target float64, c call, expectedOutput string) row {
		measureCall := func(executable string) float64 {
			start := time.Now()
			if output := runOnOwnStore(ctx, executable, "call", c.Tool, c.Arguments); !strings.Contains(output, expectedOutput) {
				log.Panicf("the output of %s does not contain %s: %s", c.Tool, expectedOutput, output)
			}
			return getMillisecondsSince(start)
		}
		return row{"agenda call " + name + ", among 50,000 tasks", "ms", target, func() result {
			baseline, current := getExecutables()
			return measureAlternately(func() float64 { return measureCall(baseline) }, func() float64 { return measureCall(current) })
		}}
	}
	return table{"Commit " + baselineCommit, []row{
		newRow("read_task by key, open", 4, call{"read_task", `{"id":"task-25000"}`}, `"status":"ready"`),
		newRow("read_task by key, closed", 4, call{"read_task", `{"id":"task-25001"}`}, `"status":"done"`),
		newRow("list_timers", 15, call{"list_timers", `{}`}, "timer-1"),
	}}
}

// generateSavedTasks returns a file of version 1, which both builds import. It has
// 50,000 planned tasks with the keys task-0, task-1 and so on. Only every tenth is open.
func generateSavedTasks() []byte {
	source, tasks := newSource(), make([]string, 50_000)
	for i := range tasks {
		status := "done"
		if i%10 == 0 {
			status = "ready"
		}
		plan := strings.Replace(source.GeneratePlannedTask("feature"), "acceptance_criteria", "acceptanceCriteria", 1)
		tasks[i] = fmt.Sprintf(`{"id":%q,"key":"task-%d","status":%q,"history":"","dependencyIds":[],%s`, uuid.NewString(), i, status, plan[1:])
	}
	return []byte(`{"version":1,"tasks":[` + strings.Join(tasks, ",\n") + "]}")
}

// runOnOwnStore runs executable on the store that is named after it, and returns the standard output.
func runOnOwnStore(ctx context.Context, executable string, args ...string) string {
	return string(must(newCommand(ctx, executable, append(args, "--store="+executable+".db")...).Output()))
}

// buildCommand builds the agenda command of the module in sourceDirectory, and returns outputPath.
func buildCommand(ctx context.Context, sourceDirectory, outputPath string) string {
	check(newCommand(ctx, "go", "build", "-C", sourceDirectory, "-buildvcs=false", "-o", outputPath, "./pkg/cmd/agenda").Run())
	return outputPath
}
