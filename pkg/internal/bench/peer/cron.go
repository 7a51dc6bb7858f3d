//go:build unix

package main

import "fmt"

// newCronTable compares agenda with itself: a cron timer may take three times as long to start as a plain one.
func newCronTable() table {
	const timerCount = 100 // the limit of repeating timers in a pool
	source := newSource()
	formats := []string{"%d %d * * *", "%d %d * * 1-5", "%d %d 1,15 * *", "%d %d-23/2 * jan-jun mon"}
	plain := scenario{Timed: startPlainTimers(source, timerCount)}
	cron := scenario{Timed: generateCalls(timerCount, "start_timer", func(i int) string {
		return fmt.Sprintf(`{"time":%q,"reminder":%s}`, fmt.Sprintf(formats[i%len(formats)], source.IntN(60), source.IntN(24)), source.GenerateText(30))
	})}
	return table{"A plain timer", []row{{"start a cron timer", "µs", 1.0 / 3, func() result {
		return measureAlternately(func() float64 { return measureCalls(plain) }, func() float64 { return measureCalls(cron) })
	}}}}
}
