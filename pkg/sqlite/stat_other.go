//go:build !linux

package sqlite

import (
	"io/fs"
	"os"
)

func isSameFile(path string, info fs.FileInfo) (bool, error) {
	current, err := os.Stat(path)
	return err == nil && os.SameFile(current, info), err
}
