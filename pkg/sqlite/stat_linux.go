package sqlite

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// isSameFile asks only for the inode number. Once a file's times were read,
// Linux 6.13 and later update them at the next write, which slows its sync.
func isSameFile(path string, info fs.FileInfo) (bool, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO, &stat)
	expected, _ := info.Sys().(*syscall.Stat_t)
	return stat.Ino == expected.Ino, err
}
