package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agenda/agenda/internal/sqlstore"
)

// A readOnlyDriver opens a connection for each query, because the way to read
// without leaving a file behind depends on which log files exist at the time.
type readOnlyDriver struct {
	baseDriver
	path   string
	opened fs.FileInfo
}

func (d readOnlyDriver) RunQuery(ctx context.Context, query sqlstore.Query) (err error) {
	file, err := acquireFile(ctx, d.path, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.release()) }()
	before, err := os.Stat(file.path)
	if err != nil {
		return err
	}
	if !os.SameFile(before, d.opened) {
		return errReplaced
	}
	var usesLocks bool
	err = retryWhileBusy(getLockDeadline(), func() error {
		var parameters string
		parameters, usesLocks = chooseReadOnlyParameters(file.path, before.Mode())
		c, err := openConnection(file.path, parameters+"&_pragma=temp_store(MEMORY)")
		if err != nil {
			return err
		}
		return errors.Join(c.RunQuery(ctx, query), c.close())
	})
	if after, statErr := os.Stat(file.path); !usesLocks && (statErr != nil || !isSameVersion(before, after)) {
		return errors.New("the read-only file changed during the read; try again")
	}
	return err
}

// chooseReadOnlyParameters avoids mode=ro unless both log files exist: it would create
// them with the database's permissions and be unable to delete them, which blocks later writers.
func chooseReadOnlyParameters(path string, mode fs.FileMode) (parameters string, usesLocks bool) {
	logInfo, logErr := os.Stat(path + logSuffix)
	_, indexErr := os.Stat(path + indexSuffix)
	switch {
	case logErr == nil && indexErr == nil:
		return "mode=ro", true
	case mode&0o222 != 0 && hasWriteAccess(path) && hasWriteAccess(filepath.Dir(path)):
		return commonParameters + "&_query_only=1", true
	case logErr == nil && logInfo.Size() > 0: // in exclusive mode, SQLite keeps the log's index in memory
		return "mode=ro&_pragma=locking_mode(EXCLUSIVE)&vfs=" + unlockedVFS, false
	}
	return "mode=ro&immutable=1", false
}

func (d readOnlyDriver) GetRootPool() sqlstore.ConnectionPool { return d }

func (readOnlyDriver) Begin(context.Context) (sqlstore.Tx, error) { return nil, errors.ErrUnsupported }

func (d readOnlyDriver) BeginMigration(ctx context.Context) (sqlstore.Tx, error) { return d.Begin(ctx) }

func (readOnlyDriver) Initialize(context.Context) error { return nil }

func (readOnlyDriver) Close() error { return nil }
