// Package atomicfile replaces a file so that a crash leaves it wholly old or wholly new.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A fileSystem has the system calls that tests make fail.
type fileSystem struct {
	create func(directory, pattern string) (*os.File, error)
	sync   func(*os.File) error
	rename func(from, to string) error
}

// Write replaces path with what writeContent writes, and syncs it. A new file has
// mode 0600; an old one keeps its mode, and a link is followed.
func Write(path string, writeContent func(io.Writer) error) error {
	return fileSystem{os.CreateTemp, (*os.File).Sync, os.Rename}.write(path, writeContent)
}

func (s fileSystem) write(path string, writeContent func(io.Writer) error) error {
	mode := fs.FileMode(0o600)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", path)
		}
		mode = old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	directory := filepath.Dir(path)
	f, err := s.create(directory, ".agenda-*.tmp")
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 64<<10)
	err = cmp.Or(f.Chmod(mode), writeContent(w), w.Flush(), s.sync(f), f.Close())
	if err == nil {
		err = s.rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	if runtime.GOOS == "windows" { // which cannot sync a directory
		return nil
	}
	d, err := os.Open(directory)
	if err != nil {
		return err
	}
	return cmp.Or(s.sync(d), d.Close())
}
