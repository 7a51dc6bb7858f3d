package sqlite_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

func openStore(t *testing.T, path string) (store.DB, *task.Pool) {
	db, err := sqlite.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	tasks, err := task.OpenPool(t.Context(), db.Scope("s"), task.Config{})
	require.NoError(t, err)
	return db, tasks
}

func openReadOnlyTasks(t *testing.T, path string) *task.Pool {
	db, err := sqlite.OpenReadOnly(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	tasks, err := task.OpenPool(t.Context(), db.Scope("s"), task.Config{})
	require.NoError(t, err)
	return tasks
}

// queryString runs a statement as another program would, and returns its first value, if any.
func queryString(t *testing.T, path, statement string, args ...any) (value string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	if err := db.QueryRowContext(t.Context(), statement, args...).Scan(&value); err != nil {
		require.ErrorIs(t, err, sql.ErrNoRows)
	}
	return value
}

func listFiles(t *testing.T, directory string) []os.DirEntry {
	files, err := os.ReadDir(directory)
	require.NoError(t, err)
	return files
}

func createTask(t *testing.T, tasks *task.Pool) error {
	_, err := tasks.CreateTask(t.Context(), task.CreateInput{Title: "t", Description: strings.Repeat("d", 500)})
	return err
}

func countTasks(t *testing.T, tasks *task.Pool) int {
	page, err := tasks.ListTasks(t.Context(), task.Filter{})
	require.NoError(t, err)
	return len(page.Tasks)
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestNewDatabaseIsPrivateAndInWALMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new directory", "é #1 %41&.db")
	_, err := sqlite.OpenExisting(t.Context(), path)
	require.ErrorIs(t, err, store.ErrNotExist)
	require.NoDirExists(t, filepath.Dir(path))

	db, tasks := openStore(t, path)
	require.NoError(t, createTask(t, tasks))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		require.True(t, info.Mode() == 0o600 || runtime.GOOS == "windows")
	}
	require.NoError(t, db.Close())
	require.Len(t, listFiles(t, filepath.Dir(path)), 1)
}

func TestAnotherJournalModeBecomesWAL(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agenda.db")
	db, tasks := openStore(t, path)
	require.NoError(t, createTask(t, tasks))
	require.NoError(t, db.Close())
	require.Equal(t, "delete", queryString(t, path, "PRAGMA journal_mode = DELETE"))

	require.Equal(t, 1, countTasks(t, openReadOnlyTasks(t, path)))
	require.Equal(t, "delete", queryString(t, path, "PRAGMA journal_mode"))
	db, _ = openStore(t, path)
	require.NoError(t, db.Close())
	require.Equal(t, "wal", queryString(t, path, "PRAGMA journal_mode"))
}

func TestOpenReadOnlyFollowsWritersAndCreatesNoFile(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "agenda.db")
	_, err := sqlite.OpenReadOnly(t.Context(), path)
	require.ErrorIs(t, err, store.ErrNotExist)
	require.Empty(t, listFiles(t, directory))

	db, tasks := openStore(t, path)
	reader := openReadOnlyTasks(t, path)
	require.NoError(t, createTask(t, tasks))
	require.Equal(t, 1, countTasks(t, reader))
	require.NoError(t, createTask(t, tasks))
	require.NoError(t, db.Close())
	require.Equal(t, 2, countTasks(t, reader))
	require.ErrorContains(t, createTask(t, reader), "read-only")
	require.Len(t, listFiles(t, directory), 1)
}

func TestOtherFilesAreRefusedUnchanged(t *testing.T) {
	dir := t.TempDir()
	foreign, notes := filepath.Join(dir, "foreign.db"), filepath.Join(dir, "notes.json")
	queryString(t, foreign, "CREATE TABLE users (name TEXT)")
	require.NoError(t, os.WriteFile(notes, []byte(`{"version":1,"tasks":[]}`), 0o600))

	for path, expected := range map[string]string{foreign: "another program", notes: "not a database"} {
		before := readFile(t, path)
		_, err := sqlite.Open(t.Context(), path)
		require.ErrorIs(t, err, store.ErrFormat)
		require.Regexp(t, filepath.Base(path)+".*"+expected, err)
		require.Equal(t, before, readFile(t, path))
	}
	_, err := sqlite.Open(t.Context(), dir)
	require.ErrorContains(t, err, "not a regular file")
}

func TestCorruptFileIsReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agenda.db")
	db, tasks := openStore(t, path)
	for range 50 {
		require.NoError(t, createTask(t, tasks))
	}
	require.NoError(t, db.Close())
	intact := readFile(t, path)
	require.NoError(t, os.WriteFile(path, append(intact[:5*4096:5*4096], bytes.Repeat([]byte{0xAA}, len(intact)-5*4096)...), 0o600))

	_, err := sqlite.Open(t.Context(), path)
	require.ErrorContains(t, err, "corrupt")

	require.NoError(t, os.WriteFile(path, intact, 0o600))
	_, tasks = openStore(t, path)
	require.Equal(t, 50, countTasks(t, tasks))
}
