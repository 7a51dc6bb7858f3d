package sqlite

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

const (
	readerCount = 4
	// fileCheckInterval bounds how long an idle driver keeps the log of a replaced file.
	fileCheckInterval = 500 * time.Millisecond

	// The pragmas make each commit and checkpoint durable, on macOS too, and shrink the
	// log after a large commit. Mode rw keeps SQLite from creating the file with its own mode.
	commonParameters = "mode=rw&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=journal_size_limit(16777216)&_pragma=temp_store(MEMORY)"
	// A reader's cache is small because pools hold the records in memory. A writer's holds the pages of a group commit.
	readerParameters = commonParameters + "&_pragma=cache_size(-400)"
	writerParameters = commonParameters + "&_pragma=cache_size(-4000)"
)

// baseDriver has the methods that driver and readOnlyDriver share.
type baseDriver struct{}

// GetDialect numbers changes consecutively, because there is one writer at a time.
func (baseDriver) GetDialect() sqlstore.Dialect {
	const nextChangeID = "(coalesce((SELECT max(change_id) FROM agenda_heads), 0) + 1)"
	return sqlstore.Dialect{
		RowID:                "rowid",
		RowFilter:            "rowid IN (%s)",
		BulkRowFilter:        "rowid = (%s)", // IN would build a temporary table
		ChangeID:             nextChangeID,
		MinPendingChangeID:   nextChangeID,
		NextChangeID:         nextChangeID,
		MaxConcurrentReads:   readerCount,
		MaxConcurrentCommits: 1,
	}
}

func (baseDriver) HasFormatTable(ctx context.Context, runner sqlstore.Runner) (bool, error) {
	var objectCount, formatTableCount int
	err := runner.RunQuery(ctx, sqlstore.Query{
		SQL:          `SELECT count(*), count(*) FILTER (WHERE name = 'agenda_format') FROM sqlite_schema`,
		Destinations: []any{&objectCount, &formatTableCount},
	})
	if objectCount > 0 && formatTableCount == 0 {
		err = fmt.Errorf("%w: it is the database of another program", store.ErrFormat)
	}
	return formatTableCount > 0, err
}

type driver struct {
	baseDriver
	*connectionPool
	rootPool  *connectionPool
	file      *databaseFile
	writeLock writeLock
	isClosed  atomic.Bool
	closeOnce sync.Once
}

func newDriver(file *databaseFile) *driver {
	d := &driver{file: file, writeLock: writeLock{free: make(chan struct{}, 1)}}
	d.connectionPool, d.rootPool = newConnectionPool(d, readerCount), newConnectionPool(d, 1)
	d.writeLock.free <- struct{}{}
	time.AfterFunc(fileCheckInterval, d.monitorFile)
	return d
}

// monitorFile closes the connections once the file was replaced, so that another process can open the new one.
func (d *driver) monitorFile() {
	switch {
	case d.isClosed.Load():
	case d.file.checkDatabaseAndLog() != nil:
		_ = d.Close() // every call returns the file's error
	default:
		time.AfterFunc(fileCheckInterval, d.monitorFile)
	}
}

// runFirstQuery opens c if it is nil, and runs query, waiting for any lock that it needs. It returns c also after an error.
func (d *driver) runFirstQuery(ctx context.Context, deadline time.Time, c *connection, parameters string, query sqlstore.Query) (*connection, error) {
	err := retryWhileBusy(deadline, func() (err error) {
		if err := d.file.checkDatabase(); err != nil {
			return err
		}
		if d.isClosed.Load() {
			return store.ErrClosed
		}
		if c == nil {
			if c, err = d.file.connect(parameters); err != nil {
				return err
			}
		}
		return c.RunQuery(ctx, query)
	})
	return c, err
}

func (d *driver) GetRootPool() sqlstore.ConnectionPool { return d.rootPool }

func (d *driver) Initialize(ctx context.Context) error { return d.file.openLog(ctx) }

func (d *driver) BeginMigration(ctx context.Context) (sqlstore.Tx, error) { return d.Begin(ctx) }

func (d *driver) Close() (err error) {
	d.closeOnce.Do(func() {
		d.isClosed.Store(true)
		err = errors.Join(d.closeConnections(), d.rootPool.closeConnections(), d.file.release())
	})
	return err
}
