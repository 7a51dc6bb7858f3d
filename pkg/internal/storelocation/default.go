package storelocation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/agenda/agenda/internal/atomicfile"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/tool/store"
)

const (
	lockTimeout       = time.Minute
	lockRetryInterval = 10 * time.Millisecond
	gitIgnoreContent  = "*\n"
)

func wrapDefaultError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use the default store: %w; name another with --store or AGENDA_STORE", err)
}

func (l Location) openDefault(ctx context.Context, mode Mode, notify func(string)) (store.DB, error) {
	path := l.path
	if l.HasLegacyStore() || mode == Create && !isRegularFile(path) {
		if err := l.prepareDefault(ctx, notify); err != nil {
			if mode != ReadOnly || isRegularFile(path) || !isRegularFile(l.getLegacyPath()) {
				return nil, wrapDefaultError(err)
			}
			path = l.getLegacyPath() // a read-only checkout can still be read
			notify(fmt.Sprintf("reading %s, which cannot be moved: %v", path, err))
		}
	}
	if err := checkNotTruncated(path); err != nil {
		return nil, wrapDefaultError(err)
	}
	return openSQLite[min(mode, ReadWrite)](ctx, path)
}

// checkNotTruncated rejects an empty file, which SQLite would treat as a new
// database. createDatabase never leaves one.
func checkNotTruncated(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return fmt.Errorf("%s was truncated to zero bytes; restore a backup, or delete the file to start with an empty store", path)
	}
	return nil
}

// prepareDefault creates the store if it does not exist, and moves the
// worktree's legacy store into it. A file lock excludes other processes.
func (l Location) prepareDefault(ctx context.Context, notify func(string)) error {
	if err := l.createDirectory(); err != nil {
		return err
	}
	lock := flock.New(l.path + ".lock")
	lockCtx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(lockCtx, lockRetryInterval); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	if !l.HasLegacyStore() {
		return createDatabase(ctx, l.path)
	}
	if err := l.moveLegacyStore(ctx, notify); err != nil {
		return fmt.Errorf("moving %s to %s: %w", l.getLegacyPath(), l.path, err)
	}
	return nil
}

func (l Location) createDirectory() error {
	directory := filepath.Dir(l.path)
	if err := os.MkdirAll(directory, 0o700); err != nil || l.worktree != "" {
		return err
	}
	// The project may become a git repository later.
	ignorePath := filepath.Join(directory, ".gitignore")
	if _, err := os.Lstat(ignorePath); err == nil {
		return nil
	}
	return os.WriteFile(ignorePath, []byte(gitIgnoreContent), 0o600)
}

// createDatabase creates the store at path atomically, unless it exists. The caller holds the file lock.
func createDatabase(ctx context.Context, path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, checkNotTruncated(path))
	}
	templatePath := path + ".new"
	// SQLite would apply the log of a deleted store to the new file.
	if err := errors.Join(removeSQLiteFiles(templatePath), removeSQLiteFiles(path)); err != nil {
		return err
	}
	if err := installCurrentFormat(ctx, templatePath); err != nil {
		return err
	}
	err := atomicfile.Write(path, func(w io.Writer) error { return copyFile(w, templatePath) })
	return errors.Join(err, removeSQLiteFiles(templatePath))
}

// installCurrentFormat creates or migrates the tables of the SQLite file at path.
func installCurrentFormat(ctx context.Context, path string) error {
	db, err := sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	return db.Close()
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
