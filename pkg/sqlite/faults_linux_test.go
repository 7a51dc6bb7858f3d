package sqlite_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/sqlite"
)

// A limit on the size of files simulates a full disk.
func TestFullDiskFailsWritesUntilSpaceIsFree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agenda.db")
	_, tasks := openStore(t, path)
	var originalLimit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &originalLimit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300_000, Max: originalLimit.Max}))
	acknowledged, err := 0, createTask(t, tasks)
	for ; err == nil; err = createTask(t, tasks) {
		acknowledged++
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &originalLimit))
	require.ErrorContains(t, err, "disk is full")
	require.Equal(t, acknowledged, countTasks(t, tasks))

	require.NoError(t, createTask(t, tasks))
	_, other := openStore(t, path)
	require.Equal(t, acknowledged+1, countTasks(t, other))
}

func TestReadOnlyFileRefusesWrites(t *testing.T) {
	dropRootPrivileges(t)
	path := filepath.Join(t.TempDir(), "agenda.db")
	db, tasks := openStore(t, path)
	require.NoError(t, createTask(t, tasks))
	require.NoError(t, db.Close())

	_, tasks = openStore(t, path)
	require.NoError(t, os.Chmod(path, 0o400))
	_, err := sqlite.Open(t.Context(), path)
	require.ErrorContains(t, err, "read-only")
	require.ErrorContains(t, createTask(t, tasks), "read-only")
	require.Equal(t, 1, countTasks(t, tasks))
	require.NoError(t, os.Chmod(path, 0o600))
	require.NoError(t, createTask(t, tasks))
}

func TestOpenReadOnlyLeavesReadOnlyFilesUnchanged(t *testing.T) {
	dropRootPrivileges(t)
	source := filepath.Join(t.TempDir(), "agenda.db")
	db, tasks := openStore(t, source)
	require.NoError(t, createTask(t, tasks))
	require.NoError(t, db.Close())
	_, tasks = openStore(t, source)
	require.NoError(t, createTask(t, tasks)) // is only in the log

	for _, suffixes := range [][]string{{""}, {"", "-wal"}, {"", "-wal", "-shm"}} {
		for _, modes := range []struct{ file, directory fs.FileMode }{{0o400, 0o700}, {0o400, 0o500}, {0o600, 0o500}} {
			directory := t.TempDir()
			path, expectedCount := filepath.Join(directory, "agenda.db"), min(len(suffixes), 2)
			for _, suffix := range suffixes {
				require.NoError(t, os.WriteFile(path+suffix, readFile(t, source+suffix), modes.file))
			}
			require.NoError(t, os.Chmod(directory, modes.directory))
			require.Equal(t, expectedCount, countTasks(t, openReadOnlyTasks(t, path)), "%v %v", suffixes, modes)
			require.Len(t, listFiles(t, directory), len(suffixes))
			require.Equal(t, readFile(t, source), readFile(t, path))

			require.NoError(t, os.Chmod(directory, 0o700))
			for _, suffix := range suffixes {
				require.NoError(t, os.Chmod(path+suffix, 0o600))
			}
			_, tasks := openStore(t, path)
			require.NoError(t, createTask(t, tasks))
			require.Equal(t, expectedCount+1, countTasks(t, tasks))
		}
	}
}

// dropRootPrivileges makes file permissions apply until the test ends.
func dropRootPrivileges(t *testing.T) {
	if os.Geteuid() == 0 {
		require.NoError(t, syscall.Seteuid(65534))
		t.Cleanup(func() { require.NoError(t, syscall.Seteuid(0)) })
	}
}
