//go:build unix

package sqlite

import (
	"os"

	"golang.org/x/sys/unix"
)

// unlockedVFS is SQLite's file system layer that takes no locks.
const unlockedVFS = "unix-none"

// A connection in WAL mode keeps a shared lock on these bytes. It acquires the database's first and releases it last.
const databaseLockOffset, indexLockOffset = 1<<30 + 2, 128

// isLogUsedForAnotherFile reports whether another process uses the log at path, but not the database there.
func isLogUsedForAnotherFile(path string) bool {
	return isLocked(path+indexSuffix, indexLockOffset) && !isLocked(path, databaseLockOffset)
}

func isLocked(path string, offset int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

func hasWriteAccess(path string) bool {
	return unix.Faccessat(unix.AT_FDCWD, path, unix.W_OK, unix.AT_EACCESS) == nil
}
