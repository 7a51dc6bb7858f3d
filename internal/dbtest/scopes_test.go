package dbtest

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
	"github.com/agenda/agenda/tool/store/storetest"
)

func TestConformance(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		dbs := []store.DB{location.openDB(t), location.openDB(t), location.openDB(t), location.openDB(t)}
		require.NoError(t, storetest.Check(t.Context(), func(name string) store.Scope {
			dbs = append(dbs[1:], dbs[0]) // each in turn, as if in other processes
			return dbs[0].Scope(name)
		}))
	})
}

func TestDatabaseConformance(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		require.NoError(t, storetest.CheckDB(t.Context(), location.openDB(t)))
	})
}

func TestScopes(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		db, names := location.openDB(t), []string{"'; --", "B", "a", strings.Repeat("é", 128)}
		for _, name := range names {
			_, err := openTasks(t, db.Scope(name)).CreateTask(t.Context(), task.CreateInput{Key: "k", Title: "NUL \x00 😀"})
			require.NoError(t, err)
		}
		_, err := openTasks(t, db.Scope("refused")).CreateTask(t.Context(), task.CreateInput{})
		require.Error(t, err)
		require.NoError(t, db.DeleteScope(t.Context(), names[0]))
		actual, err := db.Scopes(t.Context())
		require.NoError(t, err)
		require.Equal(t, names[1:], actual)
		require.Empty(t, listAllTasks(t, openTasks(t, db.Scope(names[0]))))
		require.Equal(t, "NUL \x00 😀", listAllTasks(t, openTasks(t, db.Scope("a")))[0].Title)

		for _, name := range []string{"", "a\x00b", "\xff", strings.Repeat("a", 257)} {
			_, err := task.OpenPool(t.Context(), db.Scope(name), task.Config{})
			require.ErrorIs(t, err, tool.ErrInvalid)
			require.ErrorIs(t, db.DeleteScope(t.Context(), name), tool.ErrInvalid)
		}
		tasks := openTasks(t, db.Scope("a"))
		require.NoError(t, db.Close())
		_, err = tasks.GetTask(t.Context(), "k")
		require.ErrorIs(t, err, store.ErrClosed)
	})
}

func TestSubscribersAndWaitsSeeOtherProcesses(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		scope, p := location.openDB(t).Scope(sharedScope), startProcess(t, location, os.DevNull)
		changes := openTasks(t, scope).Subscribe(t.Context())
		p.mustCallTool(t, "create_task", `{"key":"a","title":"a"}`)
		receiveValue(t, changes)
		p.mustCallTool(t, "update_task", `{"id":"a","status":"done"}`)
		require.Len(t, receiveValue(t, changes).IDs, 1)

		p.mustCallTool(t, "start_timer", `{"time":"1h"}`)
		timers, err := timer.OpenPool(t.Context(), scope, nil)
		require.NoError(t, err)
		time.AfterFunc(100*time.Millisecond, func() { p.mustCallTool(t, "cancel_timer", `{"id":"timer-1"}`) })
		_, err = timers.Wait(t.Context(), "timer-1")
		require.ErrorIs(t, err, timer.ErrCancelled)
	})
}

func TestWatchNotifiesOnlyTheScopeThatChanged(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		const scopeCount = 20
		watched, writer, changed := location.openDB(t), location.openDB(t), make(chan int, 1000)
		for i := range scopeCount {
			defer watched.Scope(formatKey(i)).Watch("tasks", func() { changed <- i })()
		}
		for i := range scopeCount {
			putRecord(t, writer.Scope(formatKey(i)), "1")
		}
		// Notifications of the commits above precede those of two later commits.
		for marker := range 2 {
			reached := make(chan bool, 100)
			stop := watched.Scope("marker").Watch("tasks", func() { reached <- true })
			putRecord(t, writer.Scope("marker"), formatKey(marker))
			receiveValue(t, reached)
			stop()
		}
		waitUntil(t, func() bool { return len(changed) >= scopeCount })
		for len(changed) > 0 {
			<-changed
		}

		slow, _, _, err := writer.Scope(formatKey(3)).Begin(t.Context(), "tasks", store.Position{})
		require.NoError(t, err)
		if location.isPostgres() { // a later transaction commits first
			putRecord(t, writer.Scope(formatKey(4)), "2")
			require.Equal(t, 4, receiveValue(t, changed))
		}
		_, err = slow.Commit(t.Context(), newBatch("2"))
		require.NoError(t, err)
		require.Equal(t, 3, receiveValue(t, changed))
	})
}

func TestWatchDueNamesOnlyScopesThatAreDue(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		db, due := location.openDB(t), make(chan string, 1000)
		for name, d := range map[string]time.Duration{"later": time.Hour, "soon": time.Millisecond, "cancelled": time.Millisecond} {
			timers, err := timer.OpenPool(t.Context(), db.Scope(name), nil)
			require.NoError(t, err)
			if _, err = timers.Start(t.Context(), d, ""); name == "cancelled" {
				err = timers.Cancel(t.Context(), "timer-1")
			}
			require.NoError(t, err)
		}
		defer db.WatchDue(func(scope string) { due <- scope })()
		require.Equal(t, "soon soon soon", receiveValue(t, due)+" "+receiveValue(t, due)+" "+receiveValue(t, due))
	})
}

func TestHeldLockFailsWritesAsBusyOrCancelled(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		tasks := openTasks(t, location.openDB(t).Scope(sharedScope))
		createTask(t, tasks, "a")
		unlock := location.holdLocks(t, "UPDATE agenda_heads SET pruned = pruned")
		_, err := tasks.UpdateTask(t.Context(), "a", task.Update{Title: new("b")})
		require.ErrorIs(t, err, store.ErrBusy)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		_, err = tasks.UpdateTask(ctx, "a", task.Update{Title: new("b")})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, "a", listAllTasks(t, tasks)[0].Title)
		unlock()
		createTask(t, tasks, "b")
	})
}
