package dbtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

const selectFormat = "SELECT version FROM agenda_format"

// installFixture copies a fixture. The fixtures must open whole in every later release: never write them again.
func installFixture(t *testing.T, location databaseLocation, name string) {
	if location.isPostgres() {
		location.execSQL(t, readFile(t, "testdata/"+name+".sql"))
	} else {
		require.NoError(t, os.WriteFile(string(location), []byte(readFile(t, "testdata/"+name+".db")), 0o600))
	}
}

func saveTasks(t *testing.T, tasks *task.Pool) string {
	path := filepath.Join(t.TempDir(), "tasks.json")
	require.NoError(t, tasks.Save(t.Context(), path))
	return readFile(t, path)
}

func requireFormat1Contents(t *testing.T, db store.DB) {
	scope := db.Scope("project")
	expected, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	require.NoError(t, expected.Load(t.Context(), "../../task/testdata/version-1.json"))
	saved := saveTasks(t, openTasks(t, scope))
	require.Equal(t, saveTasks(t, expected), saved)
	require.Contains(t, saved, `"edgeCases":["😀"]`)

	inbox := timer.NewInbox()
	timers, err := timer.OpenPool(t.Context(), scope, inbox)
	require.NoError(t, err)
	defer timers.Close()
	stopwatches, err := stopwatch.OpenPool(t.Context(), scope)
	require.NoError(t, err)
	expiries, err := inbox.Take(t.Context())
	require.NoError(t, err)
	require.Len(t, expiries, 1)
	require.Equal(t, "timer-1 overdue agent-1", expiries[0].TimerID+" "+expiries[0].Reminder+" "+expiries[0].Caller)

	m := tooltest.New(t, pkg.NewTimePackage(timers, stopwatches))
	require.Regexp(t, `^\{"timers":\[\{"id":"timer-2","running":true,"duration":"100y",[^{]*"reminder":"pending"[^{]*\}\]\}$`, m.Call("list_timers", ""))
	m.Fail(timer.ErrCancelled, "get_timer", `{"id":"timer-3"}`)
	m.Fail(timer.ErrExpired, "get_timer", `{"id":"timer-4"}`)
	require.Contains(t, m.Call("start_timer", `{"time":"1h"}`), "timer-5")
	require.Regexp(t, `^\{"stopwatches":\[\{"id":"stopwatch-1",[^{]*"elapsed":"\d+y[^{]*"label":"running"\}\]\}$`, m.Call("list_stopwatches", ""))
	require.Contains(t, m.Call("start_stopwatch", ""), "stopwatch-3")
}

func TestNewerFormatIsRefusedUnchanged(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		location.execSQL(t, "CREATE TABLE agenda_format (version BIGINT); INSERT INTO agenda_format VALUES (3)")
		_, err := location.connect(t.Context())
		require.ErrorIs(t, err, store.ErrFormat)
		require.ErrorContains(t, err, "format 3 is newer")
		location.execSQL(t, "CREATE TABLE agenda_heads (unused BIGINT)")
	})
}

func TestFormat1OpensWhole(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-1")
		requireFormat1Contents(t, location.openDB(t))
		require.Equal(t, 2, location.queryInt(t, selectFormat))
	})
}

func TestFormat2OpensWhole(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-2")
		db := location.openDB(t)
		require.Equal(t, readFile(t, "../../task/testdata/version-2.json"), saveTasks(t, openTasks(t, db.Scope("project"))))

		service, err := agenda.New(db, agenda.Config{})
		require.NoError(t, err)
		defer service.Close()
		ctx := tool.WithCaller(agenda.WithScope(t.Context(), "project"), "agent-1")
		callTool := func(name, arguments string) string {
			return service.Registry().Execute(ctx, name, []byte(arguments)).Result
		}
		timers := callTool("list_timers", "")
		require.Contains(t, timers, `"reminder":"pending","scheduled_end_at":"2100-01-01T08:00:00.000Z"`)
		require.Contains(t, timers, `"repeat":"every 50y"`)
		require.Contains(t, timers, `"reminder":"cron","scheduled_end_at":"2028-02-29T00:00:00.000Z","repeat":"0 9 29 2 * Asia/Tokyo"`)
		require.Contains(t, callTool("start_timer", `{"timer_id":"timer-2","time":"2100-01-02 09:00"}`), "09:00 Europe/Oslo")
		require.Contains(t, callTool("get_timer", `{"id":"timer-5"}`), "was cancelled")
		require.Contains(t, callTool("list_stopwatches", ""), `"label":"running"`)
		require.Contains(t, callTool("start_stopwatch", ""), "stopwatch-3")

		w, err := service.Take(ctx, 0)
		require.NoError(t, err)
		require.Regexp(t, `"task":"api","event":"answered".*Answer: REST.*\n.*"timer-1".*"overdue"`, w.Message)
	})
}

func TestOpenReadOnlyReadsEachFormatInPlace(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-1")
		for format := 1; format <= 2; format++ {
			db, changed := location.openReadOnly(t), make(chan bool, 100)
			scope := db.Scope("project")
			require.Len(t, listAllTasks(t, openTasks(t, scope)), 4)
			groups, err := db.ListDue(t.Context(), time.Time{}, time.Now())
			require.NoError(t, err)
			require.Len(t, groups, 1)
			stop := scope.Watch("tasks", func() { changed <- true })
			receiveValue(t, changed)
			stop()
			require.ErrorContains(t, db.DeleteScope(t.Context(), "project"), "read-only")
			require.NoError(t, db.Close())
			require.Equal(t, format, location.queryInt(t, selectFormat))
			require.NoError(t, location.openDB(t).Close())
		}
	})
}

func TestConcurrentMigrationsLoseNothing(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-1")
		runInEachProcess(startFourProcesses(t, location), func(_ int, p *process) { p.mustCallTool(t, "create_task", `{"title":"a"}`) })
		db := location.openDB(t)
		requireFormat1Contents(t, db)
		require.Len(t, listAllTasks(t, openTasks(t, db.Scope(sharedScope))), 4)
	})
}

// The process is killed in the migration's last statement, which updates agenda_format.
func TestKilledMigrationLosesNothing(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-1")
		var isBlocked func() bool
		var unblock func()
		if location.isPostgres() {
			unblock = location.holdLocks(t, "LOCK agenda_format IN SHARE MODE")
			isBlocked = func() bool {
				return location.queryInt(t, "SELECT count(*) FROM pg_locks WHERE relation = 'agenda_format'::regclass AND NOT granted") > 0
			}
		} else { // the trigger overflows the page cache into the log, and then never ends
			location.execSQL(t, `CREATE TRIGGER block AFTER UPDATE ON agenda_format BEGIN
INSERT INTO agenda_format VALUES (zeroblob(8000000));
SELECT count(*) FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n); END`)
			unblock = func() { location.execSQL(t, "DROP TRIGGER block") }
			isBlocked = func() bool {
				info, err := os.Stat(string(location) + "-wal")
				return err == nil && info.Size() > 1<<20
			}
		}
		p := startProcess(t, location, os.DevNull)
		waitUntil(t, isBlocked)
		p.kill()
		unblock()
		require.Equal(t, 1, location.queryInt(t, selectFormat))
		requireFormat1Contents(t, location.openDB(t))
	})
}

func TestFormat1StatementsFailAfterTheMigration(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		installFixture(t, location, "format-1")
		oldProcess := location.openSQL(t)
		defer oldProcess.Close()
		statements := []string{
			"INSERT INTO agenda_records (scope, kind, revision, key, wake, value) VALUES ('s', 'tasks', 1, 'k', NULL, 'v')",
			"SELECT key, value FROM agenda_records WHERE scope = 's' AND kind = 'tasks'",
			"DELETE FROM agenda_records WHERE scope = 's' AND kind = 'tasks'",
		}
		for _, statement := range statements {
			_, err := oldProcess.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}
		location.openDB(t)
		for _, statement := range statements {
			_, err := oldProcess.ExecContext(t.Context(), statement)
			require.ErrorContains(t, err, "kind")
		}
	})
}
