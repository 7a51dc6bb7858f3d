// Package dbtest is one suite of tests for both databases.
package dbtest

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

// waitTimeout only keeps a broken test from hanging.
const waitTimeout = time.Minute

// A databaseLocation is a path or a URL.
type databaseLocation string

func runOnEachDatabase(t *testing.T, test func(t *testing.T, location databaseLocation)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, databaseLocation(filepath.Join(t.TempDir(), "agenda.db")))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, databaseLocation(pgtest.URL(t)))
	})
}

func (l databaseLocation) isPostgres() bool { return strings.HasPrefix(string(l), "postgres") }

func (l databaseLocation) connect(ctx context.Context) (store.DB, error) {
	if l.isPostgres() {
		return postgres.Open(ctx, string(l))
	}
	return sqlite.Open(ctx, string(l))
}

func (l databaseLocation) openDB(t *testing.T) store.DB {
	db, err := l.connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func (l databaseLocation) openReadOnly(t *testing.T) store.DB {
	open := sqlite.OpenReadOnly
	if l.isPostgres() {
		open = postgres.OpenReadOnly
	}
	db, err := open(t.Context(), string(l))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// openSQL connects as another program would. The caller closes the result.
func (l databaseLocation) openSQL(t *testing.T) *sql.DB {
	driver, address := "sqlite", string(l)+"?_busy_timeout=30000"
	if l.isPostgres() {
		driver, address = "pgx", string(l)
	}
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	return db
}

func (l databaseLocation) execSQL(t *testing.T, statements string) {
	db := l.openSQL(t)
	defer db.Close()
	_, err := db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

func (l databaseLocation) queryInt(t *testing.T, query string) (value int) {
	db := l.openSQL(t)
	defer db.Close()
	require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&value))
	return value
}

// holdLocks runs statement in a transaction that lasts until release is called.
func (l databaseLocation) holdLocks(t *testing.T, statement string) (release func()) {
	db := l.openSQL(t)
	tx, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.ExecContext(t.Context(), statement)
	require.NoError(t, err)
	return func() { require.NoError(t, errors.Join(tx.Rollback(), db.Close())) }
}

var largeHistoryConfig = task.Config{MaxHistoryLength: 1 << 20}

func openTasks(t *testing.T, scope store.Scope) *task.Pool {
	tasks, err := task.OpenPool(t.Context(), scope, largeHistoryConfig)
	require.NoError(t, err)
	return tasks
}

func createTask(t *testing.T, tasks *task.Pool, key string, dependsOn ...string) string {
	id, err := tasks.CreateTask(t.Context(), task.CreateInput{Key: key, Title: key, DependsOn: dependsOn})
	require.NoError(t, err)
	return id
}

func listAllTasks(t *testing.T, tasks *task.Pool) []task.Task {
	page, err := tasks.ListTasks(t.Context(), task.Filter{All: true})
	require.NoError(t, err)
	return page.Tasks
}

func receiveValue[T any](t *testing.T, c <-chan T) T {
	select {
	case v := <-c:
		return v
	case <-time.After(waitTimeout):
		require.FailNow(t, "the channel received no value")
		panic("unreachable")
	}
}

func waitUntil(t *testing.T, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(10 * time.Millisecond) {
		require.Less(t, time.Since(start), waitTimeout)
	}
}

// commitBatch commits records of kind "tasks".
func commitBatch(ctx context.Context, scope store.Scope, batch store.Batch) (store.Position, error) {
	tx, _, position, err := scope.Begin(ctx, "tasks", store.Position{})
	if err != nil {
		return position, err
	}
	return tx.Commit(ctx, batch)
}

// putRecord commits one record of kind "tasks".
func putRecord(t *testing.T, scope store.Scope, value string) store.Position {
	position, err := commitBatch(t.Context(), scope, newBatch(value))
	require.NoError(t, err)
	return position
}

func newBatch(value string) store.Batch {
	return store.Batch{Records: []store.Record{{Key: "key", Value: value}}}
}

// readRecords returns the records of kind "tasks".
func readRecords(t *testing.T, scope store.Scope) []store.Record {
	batch, _, err := scope.Changes(t.Context(), "tasks", store.Position{})
	require.NoError(t, err)
	return batch.Records
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
