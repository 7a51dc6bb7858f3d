package bench

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

const manyScopeCount = 10_000

func runOnEachDatabase(b *testing.B, run func(b *testing.B, db store.DB)) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			open, address := sqlite.Open, filepath.Join(b.TempDir(), "agenda.db")
			if name == "postgres" {
				open, address = postgres.Open, pgtest.URL(b)
			}
			db, err := open(b.Context(), address)
			require.NoError(b, err)
			defer db.Close()
			run(b, db)
		})
	}
}

// runConcurrently calls fn with each index below count, on workerCount goroutines.
func runConcurrently(b *testing.B, workerCount, count int, fn func(index int) error) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range workerCount {
		workers.Go(func() {
			for index := int(next.Add(1)) - 1; index < count && assert.NoError(b, fn(index)); index = int(next.Add(1)) - 1 {
				continue
			}
		})
	}
	workers.Wait()
}

// BenchmarkConcurrentWriters alternates between one writer and 64, each of which updates a task in its own scope.
func BenchmarkConcurrentWriters(b *testing.B) {
	const writerCount, loneWriteCount, writesPerWriter = 64, 500, 50
	runOnEachDatabase(b, func(b *testing.B, db store.DB) {
		pools := make([]*task.Pool, writerCount)
		for i := range pools {
			var err error
			pools[i], err = task.OpenPool(b.Context(), db.Scope(fmt.Sprint("chat-", i)), task.Config{})
			require.NoError(b, err)
			_, err = pools[i].CreateTask(b.Context(), task.CreateInput{Key: "task", Title: "Title"})
			require.NoError(b, err)
		}
		timeWrites := func(writerCount, writeCount int) time.Duration {
			start := time.Now()
			runConcurrently(b, writerCount, writerCount, func(writer int) (err error) {
				for i := 0; i < writeCount && err == nil; i++ {
					_, err = pools[writer].UpdateTask(b.Context(), "task", task.Update{Title: new(fmt.Sprint("Title ", i))})
				}
				return err
			})
			return time.Since(start)
		}
		var loneTime, concurrentTime time.Duration
		for b.Loop() {
			loneTime += timeWrites(1, loneWriteCount)
			concurrentTime += timeWrites(writerCount, writesPerWriter)
		}
		loneRate := float64(b.N*loneWriteCount) / loneTime.Seconds()
		concurrentRate := float64(b.N*writerCount*writesPerWriter) / concurrentTime.Seconds()
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(loneRate, "lone-writes/s")
		b.ReportMetric(concurrentRate, "concurrent-writes/s")
		b.ReportMetric(concurrentRate/loneRate, "ratio")
	})
}

// createTimerScopes gives each scope a record of kind "timers" that is not due.
func createTimerScopes(b *testing.B, db store.DB) []store.Scope {
	scopes := make([]store.Scope, manyScopeCount)
	runConcurrently(b, 4, len(scopes), func(i int) error {
		scopes[i] = db.Scope(fmt.Sprint("chat-", i))
		tx, _, _, err := scopes[i].Begin(b.Context(), "timers", store.Position{})
		if err == nil {
			_, err = tx.Commit(b.Context(), newTimerBatch())
		}
		return err
	})
	return scopes
}

func newTimerBatch() store.Batch {
	return store.Batch{Records: []store.Record{{Key: "timer-1", Value: fmt.Sprintf("%0300d", 1), Wake: time.Now().Add(time.Hour)}}}
}

// BenchmarkStoreBurst is the store's part of waking 10,000 scopes: each is loaded, and commits twice.
func BenchmarkStoreBurst(b *testing.B) {
	runOnEachDatabase(b, func(b *testing.B, db store.DB) {
		scopes, batch := createTimerScopes(b, db), newTimerBatch()
		for b.Loop() {
			runConcurrently(b, 1000, len(scopes), func(i int) error {
				_, position, err := scopes[i].Changes(b.Context(), "timers", store.Position{})
				for commit := 0; commit < 2 && err == nil; commit++ {
					position, err = scopes[i].(store.ConditionalCommitter).CommitIf(b.Context(), "timers", position, batch)
				}
				return err
			})
		}
	})
}
