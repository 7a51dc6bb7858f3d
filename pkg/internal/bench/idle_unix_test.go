//go:build unix

package bench

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool/store"
)

func getProcessCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIdleWatchers reports this process's CPU use while it watches 10,000 scopes and their due timers.
func BenchmarkIdleWatchers(b *testing.B) {
	runOnEachDatabase(b, func(b *testing.B, db store.DB) {
		for _, scope := range createTimerScopes(b, db) {
			defer scope.Watch("timers", func() {})()
		}
		defer db.WatchDue(func(string) {})()
		reportIdleCPU(b)
	})
}

// BenchmarkIdleService reports this process's CPU use while a service has 10,000 conversations open.
func BenchmarkIdleService(b *testing.B) {
	runOnEachDatabase(b, func(b *testing.B, db store.DB) {
		service := newService(b, db)
		defer service.Close()
		startConversations(b, service, 0, manyScopeCount)
		reportIdleCPU(b)
	})
}

func reportIdleCPU(b *testing.B) {
	time.Sleep(2 * time.Second) // the first poll reads every watched scope
	start := getProcessCPUTime(b)
	for b.Loop() {
		time.Sleep(3 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(getProcessCPUTime(b)-start)/float64(b.Elapsed()), "%core")
}
