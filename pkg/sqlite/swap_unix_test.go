//go:build unix

package sqlite_test

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestRestoringABackupUnderAnOpenStore(t *testing.T) {
	restoreFuncs := map[string]func(t *testing.T, backup, path string){
		"replaced": func(t *testing.T, backup, path string) { require.NoError(t, os.Rename(backup, path)) },
		"overwritten": func(t *testing.T, backup, path string) {
			require.NoError(t, os.WriteFile(path, readFile(t, backup), 0o600))
		},
	}
	for cause, restore := range restoreFuncs {
		for _, nextCall := range []string{"write", "read", "close", "open"} {
			t.Run(cause+"/"+nextCall, func(t *testing.T) {
				t.Parallel()
				path, backup := filepath.Join(t.TempDir(), "agenda.db"), filepath.Join(t.TempDir(), "backup.db")
				db, tasks := openStore(t, path)
				for i := range 30 {
					if require.NoError(t, createTask(t, tasks)); i == 9 {
						queryString(t, path, "VACUUM INTO $1", backup)
					}
				}
				restore(t, backup, path)

				switch nextCall {
				case "write":
					require.ErrorContains(t, createTask(t, tasks), cause)
				case "read":
					_, err := tasks.ListTasks(t.Context(), task.Filter{})
					require.ErrorContains(t, err, cause)
				case "close":
					require.NoError(t, db.Close())
				}
				restoredDB, restored := openStore(t, path)
				require.Equal(t, 10, countTasks(t, restored))
				require.NoError(t, createTask(t, restored))
				require.Error(t, createTask(t, tasks))
				require.NoError(t, db.Close())
				require.NoError(t, restoredDB.Close())

				require.Equal(t, "ok", queryString(t, path, "PRAGMA integrity_check"))
				require.Equal(t, 11, countTasks(t, openReadOnlyTasks(t, path)))
			})
		}
	}
}

func TestDeletingAFileFailsAllLaterWrites(t *testing.T) {
	for _, deleted := range []string{".", "agenda.db", "agenda.db-wal"} {
		t.Run(deleted, func(t *testing.T) {
			t.Parallel()
			directory := filepath.Join(t.TempDir(), "store")
			path := filepath.Join(directory, "agenda.db")
			_, tasks := openStore(t, path)
			require.NoError(t, createTask(t, tasks))
			require.NoError(t, os.RemoveAll(filepath.Join(directory, deleted)))
			err := createTask(t, tasks)
			require.ErrorContains(t, err, "was deleted")

			_, other := openStore(t, path)
			if deleted != "agenda.db-wal" {
				require.ErrorIs(t, err, fs.ErrNotExist)
				require.Zero(t, countTasks(t, other))
			}
			require.NoError(t, createTask(t, other))
			require.ErrorContains(t, createTask(t, tasks), "was deleted")
		})
	}
}

func TestRenamedFileKeepsItsCommits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agenda.db")
	db, tasks := openStore(t, path)
	require.NoError(t, createTask(t, tasks))
	require.NoError(t, os.Rename(path, path+".old"))
	require.NoError(t, db.Close())
	require.Equal(t, 1, countTasks(t, openReadOnlyTasks(t, path+".old")))
	require.Len(t, listFiles(t, filepath.Dir(path)), 1)
}

func TestCheckpointsAndTouchAreNotAnOverwrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agenda.db")
	_, tasks := openStore(t, path)
	other, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer other.Close()
	for i, mode := range strings.Fields("PASSIVE PASSIVE TRUNCATE RESTART FULL TRUNCATE") {
		require.NoError(t, createTask(t, tasks))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0)))
		require.NoError(t, createTask(t, tasks))
		_, err := other.ExecContext(t.Context(), "PRAGMA wal_checkpoint("+mode+")")
		require.NoError(t, err)
	}
	require.Equal(t, 12, countTasks(t, tasks))
}
