//go:build !unix

package sqlite

// unlockedVFS is SQLite's file system layer that takes no locks.
const unlockedVFS = "win32-none"

// Windows does not let a program replace an open file.
func isLogUsedForAnotherFile(string) bool { return false }

// On Windows only the file's mode is checked.
func hasWriteAccess(string) bool { return true }
