package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool/store"
)

// A fixture is the three pools of a conversation, and a named caller.
type fixture struct {
	tooltest.Model
	Source
	tasks       *task.Pool
	timers      *timer.Pool
	stopwatches *stopwatch.Pool
	ids         []string
}

// newFixture returns empty pools in memory for a nil scope.
func newFixture(b *testing.B, scope store.Scope) *fixture {
	f := &fixture{Source: NewSource(1, ASCII), timers: timer.NewPool(nil), stopwatches: stopwatch.NewPool()}
	var err [4]error
	f.tasks, err[0] = task.NewPool(task.Config{})
	if scope != nil {
		f.tasks, err[1] = task.OpenPool(b.Context(), scope, task.Config{})
		f.timers, err[2] = timer.OpenPool(b.Context(), scope, timer.NewInbox())
		f.stopwatches, err[3] = stopwatch.OpenPool(b.Context(), scope)
	}
	require.Zero(b, err)
	b.Cleanup(func() { require.NoError(b, f.timers.Close()) })
	f.Model = tooltest.New(b, pkg.NewTaskToolPackage(f.tasks), pkg.NewTimePackage(f.timers, f.stopwatches)).As("agent-1")
	return f
}

// addItems adds size planned tasks, of which every other depends on the one before
// and ten are bugs, and one fewer of timers and of stopwatches.
func (f *fixture) addItems(b *testing.B, size int) *fixture {
	for i := range size {
		arguments := f.GeneratePlannedTask("feature")
		if i%(size/10) == 0 {
			arguments = strings.Replace(f.GeneratePlannedTask("bug"), `"steps":["`, `"steps":["Session `, 1)
		}
		if i%2 == 1 {
			arguments = fmt.Sprintf(`{"depends_on":[%q],%s`, f.ids[i-1], arguments[1:])
		}
		if f.ids = append(f.ids, f.Create(arguments)); i > 0 {
			_, err := f.timers.Start(b.Context(), time.Hour, "Look again.")
			require.NoError(b, err)
			f.Call("start_stopwatch", "")
		}
	}
	return f
}

func openSQLiteScope(b *testing.B) store.Scope {
	db, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "agenda.db"))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db.Scope("bench")
}

func openPostgresScope(b *testing.B) store.Scope {
	db, err := postgres.Open(b.Context(), pgtest.URL(b))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db.Scope("bench")
}

// newStoredFixture fills a scope in three commits, not one for each item.
func newStoredFixture(b *testing.B, scope store.Scope, size int) *fixture {
	staging := memstore.New()
	filled := newFixture(b, staging).addItems(b, size)
	for _, kind := range []string{"tasks", "timers", "stopwatches"} {
		batch, _, err := staging.Changes(b.Context(), kind, store.Position{})
		require.NoError(b, err)
		tx, _, _, err := scope.Begin(b.Context(), kind, store.Position{})
		require.NoError(b, err)
		_, err = tx.Commit(b.Context(), batch)
		require.NoError(b, err)
	}
	f := newFixture(b, scope)
	f.ids = filled.ids
	return f
}

func runForEachSize(b *testing.B, run func(b *testing.B, size int)) {
	for _, size := range []int{10, 1000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { run(b, size) })
	}
}

// measureAfterSetup reports the time of the function that prepare returns, without that of prepare.
func measureAfterSetup(b *testing.B, prepare func() (timed func())) {
	prepare()() // to fill any cache
	var total time.Duration
	for b.Loop() {
		timed, start := prepare(), time.Now()
		timed()
		total += time.Since(start)
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

// pickUnblockedID returns a random task that has no dependency.
func (f *fixture) pickUnblockedID() string { return f.ids[2*f.IntN(len(f.ids)/2)] }
