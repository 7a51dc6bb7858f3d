//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agenda/agenda/pkg/internal/bench"
)

// A call is a tool's name and JSON arguments, in which @n@ is the id of the task that Setup[n] created.
type call struct{ Tool, Arguments string }

// A scenario runs on new pools. Only Timed is measured.
type scenario struct {
	name                  string
	target                float64
	Setup, Timed, Cleanup []call
}

// unselectivePatterns have no literal that is rare in the generated text, so no index can answer them.
var unselectivePatterns = []string{
	`\w{16}`,
	`invoice.*schema.*cache`,
	`verify$`,
	`^[a-d]\w+ \w+ \w{9}\b`,
	`\b[a-z]{2}\b \b[a-z]\b \b[a-z]{3}\b`,
	`[^ ]{19,}`,
	`(\b\w+ ){12}$`,
	`\d+\.\d+`,
	`e.{12}q.{3}e$`,
}

func generateCalls(count int, toolName string, getArguments func(i int) string) []call {
	calls := make([]call, count)
	for i := range calls {
		calls[i] = call{toolName, getArguments(i)}
	}
	return calls
}

func repeatCall(count int, toolName, arguments string) []call {
	return generateCalls(count, toolName, func(int) string { return arguments })
}

func newTaskScenarios(s bench.Source) []scenario {
	createTitled := func(count int) []call {
		return generateCalls(count, "create_task", func(int) string { return s.GenerateTitledTask() })
	}
	createPlanned := func(count int) []call {
		return generateCalls(count, "create_task", func(i int) string {
			switch {
			case i%1000 == 500:
				return s.GeneratePlannedTask("bug")
			case i%100 == 50:
				return strings.Replace(s.GeneratePlannedTask("feature"), `"steps":["`, `"steps":["Session `, 1)
			}
			return s.GeneratePlannedTask("feature")
		})
	}
	updateTasks := func(count, taskCount int) []call {
		statuses := []string{"ready", "in_progress", "done"}
		return generateCalls(count, "update_task", func(int) string {
			return fmt.Sprintf(`{"id":"@%d@","status":%q,"history":%s}`, s.IntN(taskCount), statuses[s.IntN(len(statuses))], s.GenerateText(30))
		})
	}
	addDependencies := func(getEdge func(i int) (dependent, dependency int)) []call {
		return generateCalls(999, "update_task", func(i int) string {
			dependent, dependency := getEdge(i)
			return fmt.Sprintf(`{"id":"@%d@","dependency_id":"@%d@"}`, dependent, dependency)
		})
	}
	runQuery := func(count int, query string) []call {
		return repeatCall(count, "read_task", `{"query":`+strconv.Quote(query)+`}`)
	}
	readByID := generateCalls(5000, "read_task", func(int) string { return fmt.Sprintf(`{"id":"@%d@"}`, s.IntN(100)) })
	order, searchedTasks := s.Perm(999), createPlanned(1000)
	scenarios := []scenario{
		{"create_task, title only", 3, nil, createTitled(5000), nil},
		{"create_task, a 1 KB plan", 2, nil, createPlanned(2000), nil},
		{"read_task by id", 2, createPlanned(100), readByID, nil},
		{"update_task, among 100 tasks", 8, createPlanned(100), updateTasks(2000, 100), nil},
		{"update_task, among 10,000", 500, createPlanned(10_000), updateTasks(100, 10_000), nil},
		{"list 20 planned tasks", 3, createPlanned(20), repeatCall(500, "read_task", `{}`), nil},
		{"10 of 10,000 by filter", 50, createPlanned(10_000), repeatCall(100, "read_task", `{"type":"bug"}`), nil},
		{"add a dependency, building a chain of 1,000", 50, createTitled(1000), addDependencies(func(i int) (int, int) { return i + 1, i }), nil},
		{"add a dependency, building the chain in random order", 2, createTitled(1000), addDependencies(func(i int) (int, int) { return order[i] + 1, order[i] }), nil},
		{"add a dependency, building a random tree", 2, createTitled(1000), addDependencies(func(i int) (int, int) { return i + 1, s.IntN(i + 1) }), nil},
		{"query 1,000 tasks for a word", 2, searchedTasks, runQuery(100, "session"), nil},
		{"query 1,000 tasks for a pattern with a rare literal", 2, searchedTasks, runQuery(100, `ses+ions?|error \d`), nil},
	}
	for _, pattern := range unselectivePatterns {
		scenarios = append(scenarios, scenario{"query 1,000 tasks for `" + pattern + "`", 1, searchedTasks, runQuery(20, pattern), nil})
	}
	return scenarios
}

func newTimeScenarios(s bench.Source) []scenario {
	formatStopwatchID := func(i int) string { return fmt.Sprintf(`{"stopwatch_id":"stopwatch-%d"}`, i+1) }
	formatTimerID := func(i int) string { return fmt.Sprintf(`{"timer_id":"timer-%d"}`, i+1) }
	startStopwatches := func(count int) []call { return repeatCall(count, "start_stopwatch", `{}`) }
	stopStopwatches := func(count int) []call { return generateCalls(count, "stop_stopwatch", formatStopwatchID) }
	cancelTimers := func(count int) []call { return generateCalls(count, "cancel_timer", formatTimerID) }
	generateSpan := func(int) string {
		return fmt.Sprintf(`{"from":"20%02d-03-%02dT09:30:00Z","to":"2031-11-%02dT17:00:00+01:00"}`, s.IntN(30), 1+s.IntN(28), 1+s.IntN(28))
	}
	return []scenario{
		{"time, now", 15, nil, repeatCall(2000, "time", `{}`), nil},
		{"time, a span", 2, nil, generateCalls(5000, "time", generateSpan), nil},
		{"start or stop a stopwatch", 8, nil, append(startStopwatches(1000), stopStopwatches(1000)...), nil},
		{"list 10 stopwatches", 2, startStopwatches(10), repeatCall(2000, "list_stopwatches", `{}`), stopStopwatches(10)},
		{"start or cancel a timer", 4, nil, append(startPlainTimers(s, 1000), cancelTimers(1000)...), nil},
		{"get_timer", 2, startPlainTimers(s, 10), generateCalls(5000, "get_timer", func(i int) string { return formatTimerID(i % 10) }), cancelTimers(10)},
		{"list 10 timers", 2, startPlainTimers(s, 10), repeatCall(2000, "list_timers", `{}`), cancelTimers(10)},
		{"timer_expired", 2, nil, generateCalls(5000, "timer_expired", formatTimerID), nil},
	}
}

func startPlainTimers(s bench.Source, count int) []call {
	return generateCalls(count, "start_timer", func(int) string { return fmt.Sprintf(`{"time":"%dm","reminder":%s}`, 5+s.IntN(50), s.GenerateText(30)) })
}
