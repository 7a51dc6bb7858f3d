package bench

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

func BenchmarkNewConversation(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		tasks, _ := task.NewPool(task.Config{}) // without a pool, the next line panics
		if _, err := tool.NewRegistry(pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(timer.NewPool(nil), stopwatch.NewPool())); err != nil {
			b.Fatal(err)
		}
	}
}

func measureHeapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkMemoryOfAPlannedTask(b *testing.B) {
	for _, script := range []Script{ASCII, Unicode, Escaped} {
		b.Run(string(script), func(b *testing.B) {
			for b.Loop() {
				f, source, before, size := newFixture(b, nil), NewSource(1, script), measureHeapBytes(), 0
				for range 10_000 {
					size += len(f.Call("read_task", `{"id":%s}`, f.Create(source.GeneratePlannedTask("bug"))))
				}
				b.ReportMetric((measureHeapBytes()-before)/float64(size), "times-its-JSON")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkFirstQueryOf1000Tasks(b *testing.B) {
	measureAfterSetup(b, func() func() {
		f := newFixture(b, nil).addItems(b, 1000)
		return func() { f.Call("read_task", `{"query":"session"}`) }
	})
}

func BenchmarkOpen100000Tasks(b *testing.B) {
	for name, newScope := range map[string]func(*testing.B) store.Scope{"sqlite": openSQLiteScope, "postgres": openPostgresScope} {
		b.Run(name, func(b *testing.B) {
			scope := newScope(b)
			storeTasks(b, scope)
			for b.Loop() {
				require.NoError(b, getError(task.OpenPool(b.Context(), scope, task.Config{})))
			}
		})
	}
}

// storeTasks leaves nothing on the heap, unlike a fixture.
func storeTasks(b *testing.B, scope store.Scope) {
	ctx, source, path := b.Context(), NewSource(1, ASCII), filepath.Join(b.TempDir(), "tasks.json")
	tasks, err := task.NewPool(task.Config{})
	require.NoError(b, err)
	create := task.Tools(tasks)[0]
	for range 100_000 {
		require.NoError(b, create.Execute(ctx, []byte(source.GeneratePlannedTask("feature"))).Err)
	}
	stored, err := task.OpenPool(ctx, scope, task.Config{})
	require.NoError(b, errors.Join(err, tasks.Save(ctx, path)))
	require.NoError(b, stored.Load(ctx, path))
}

// The two lower bounds of a stored update write as many bytes as it does.
var plannedTask = NewSource(1, ASCII).GeneratePlannedTask("bug")

func BenchmarkBareAppendAndSync(b *testing.B) {
	f, err := os.Create(filepath.Join(b.TempDir(), "log"))
	require.NoError(b, err)
	defer f.Close()
	for b.Loop() {
		require.NoError(b, errors.Join(getError(f.WriteString(plannedTask)), f.Sync()))
	}
}

func BenchmarkBarePostgresTransaction(b *testing.B) {
	ctx, address := b.Context(), pgtest.URL(b)
	pgtest.Exec(b, address, "CREATE TABLE bare (id BIGINT PRIMARY KEY, value TEXT); INSERT INTO bare VALUES (1, '')")
	conn, err := pgx.Connect(ctx, address)
	require.NoError(b, err)
	defer conn.Close(ctx)
	source := NewSource(2, ASCII)
	measureAfterSetup(b, func() func() {
		value := source.GeneratePlannedTask("bug")
		return func() {
			require.NoError(b, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
				return getError(tx.Exec(ctx, "UPDATE bare SET value = $1 WHERE id = 1", value))
			}))
		}
	})
}
