package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

const restartAdvice = " while the store was open; restart this process to use the store again"

var (
	errDeleted     = fmt.Errorf("%w: it was deleted or moved"+restartAdvice, fs.ErrNotExist)
	errReplaced    = errors.New("the file was replaced" + restartAdvice)
	errOverwritten = errors.New("the file was overwritten" + restartAdvice)
	errLogDeleted  = errors.New("the -wal file was deleted" + restartAdvice)
	errStaleLog    = fmt.Errorf("%w (the file was replaced, and a process still has the previous one open; stop that process)", store.ErrBusy)
)

// A databaseFile detects that a database file was deleted, replaced or
// overwritten while it was open. SQLite finds the write-ahead log by name, so it
// would apply the previous file's log to the new file, and corrupt it.
type databaseFile struct {
	path           string
	referenceCount int // guarded by openFiles

	mu   sync.Mutex
	info fs.FileInfo // from the latest check
	err  error       // permanent once set
	// anchor stays open until release, so SQLite keeps the log files, and checkpoints on close only then.
	anchor *connection
	log    *writeAheadLog // nil before openLog, and on Windows, where an open file cannot be deleted or replaced
}

// openFiles shares one databaseFile for each path, because closing any
// descriptor of a file releases all of this process's POSIX locks on it.
var openFiles = struct {
	sync.Mutex
	byPath map[string]*databaseFile
}{byPath: map[string]*databaseFile{}}

// acquireFile waits until no process uses the log at path for a previous file. The caller calls release.
func acquireFile(ctx context.Context, path string, create bool) (file *databaseFile, err error) {
	err = retryWhileBusy(getLockDeadline(), func() (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		file, err = tryAcquireFile(path, create)
		return err
	})
	return file, err
}

func tryAcquireFile(path string, create bool) (*databaseFile, error) {
	openFiles.Lock()
	defer openFiles.Unlock()
	if err := ensureRegularFile(path, create); err != nil {
		return nil, err
	}
	path, err := filepath.EvalSymlinks(path) // as SQLite does, to name the log
	if err != nil {
		return nil, err
	}
	file := openFiles.byPath[path]
	if file == nil {
		if isLogUsedForAnotherFile(path) {
			return nil, errStaleLog
		}
		file = &databaseFile{path: path}
		if file.info, err = os.Stat(path); err != nil {
			return nil, err
		}
		openFiles.byPath[path] = file
	} else if file.checkDatabaseAndLog() != nil {
		return nil, errStaleLog
	}
	file.referenceCount++
	return file, nil
}

func ensureRegularFile(path string, create bool) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !create:
		return store.ErrNotExist
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	created, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return created.Close()
}

// connect opens a connection that can write.
func (f *databaseFile) connect(parameters string) (*connection, error) {
	// SQLite would copy a read-only mode to the log files, and they would block all later writes.
	if info, err := os.Stat(f.path); err == nil && info.Mode()&0o222 == 0 {
		return nil, errors.New("the file is read-only; make it writable, or use a copy")
	}
	return openConnection(f.path, parameters)
}

// openLog puts the database into WAL mode, and starts to check its log.
func (f *databaseFile) openLog(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.anchor != nil {
		return nil
	}
	var anchor *connection
	var journalMode string
	err := retryWhileBusy(getLockDeadline(), func() (err error) {
		if anchor == nil {
			if anchor, err = f.connect(readerParameters); err != nil {
				return err
			}
		}
		if err := anchor.RunQuery(ctx, sqlstore.Query{SQL: "PRAGMA journal_mode = WAL", Destinations: []any{&journalMode}}); err != nil {
			return err
		}
		return anchor.RunQuery(ctx, sqlstore.Query{SQL: "PRAGMA schema_version"}) // the first read opens the log
	})
	if err == nil && journalMode != "wal" {
		err = fmt.Errorf("the journal mode stays %q: the file system does not support WAL mode", journalMode)
	}
	if err == nil && runtime.GOOS != "windows" {
		f.log, err = openWriteAheadLog(f.path)
	}
	if err != nil {
		return errors.Join(err, anchor.close())
	}
	f.anchor = anchor
	return f.runChecks(true)
}

// checkDatabase costs one system call while the database file is unchanged.
func (f *databaseFile) checkDatabase() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.runChecks(false)
}

func (f *databaseFile) checkDatabaseAndLog() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.runChecks(true)
}

// runChecks requires f.mu.
func (f *databaseFile) runChecks(includeLog bool) error {
	if f.err != nil {
		return f.err
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.err = errDeleted
	case err != nil:
		return err
	case !os.SameFile(info, f.info):
		f.err = errReplaced
	default:
		isModified := !isSameVersion(info, f.info)
		if f.info = info; f.log != nil && (isModified || includeLog) {
			f.err = f.log.check(isModified)
		}
	}
	return f.err
}

func isSameVersion(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// release ends one acquireFile, whose connections must be closed.
func (f *databaseFile) release() error {
	openFiles.Lock()
	defer openFiles.Unlock()
	if f.referenceCount--; f.referenceCount > 0 {
		return nil
	}
	delete(openFiles.byPath, f.path)
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log
	if log == nil {
		return f.anchor.close()
	}
	var err error
	switch cause := f.runChecks(true); {
	case errors.Is(cause, errOverwritten):
		// With an empty log, the checkpoint on close has nothing to copy.
		err = errors.Join(log.frames.Truncate(0), log.remove())
	case errors.Is(cause, errDeleted), errors.Is(cause, errReplaced):
		// The anchor still refers to the previous file, which may only have been renamed.
		_ = f.anchor.RunQuery(context.Background(), sqlstore.Query{SQL: "PRAGMA wal_checkpoint"})
		err = log.remove()
	}
	f.log = nil
	return errors.Join(err, f.anchor.close(), log.close())
}
