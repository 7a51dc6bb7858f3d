package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

// retryInterval is the longest sleep between attempts to acquire a lock. SQLite's
// own busy handler backs off to 100 ms, which starves a waiter.
const retryInterval = time.Millisecond

// A connection keeps its statements prepared. One goroutine uses it at a time.
type connection struct {
	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// hasFailed is set after an error that a new connection may not have, such as a read-only file.
	hasFailed bool
}

// openConnection takes SQLite's URI parameters. As a URI, path may contain "?" and "#".
func openConnection(path, parameters string) (*connection, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(translateError(err), db.Close())
	}
	return &connection{db: db, conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

// close does nothing if c is nil.
func (c *connection) close() (err error) {
	if c == nil {
		return nil
	}
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.conn.Close(), c.db.Close())
}

func (c *connection) RunQuery(ctx context.Context, query sqlstore.Query) error {
	bulkArgs := query.BulkArgs
	if bulkArgs == nil {
		bulkArgs = [][]any{query.Args}
	}
	for _, query.Args = range bulkArgs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := translateError(c.runStatement(ctx, query)); err != nil {
			c.hasFailed = c.hasFailed || !errors.Is(err, store.ErrBusy)
			return err
		}
	}
	return nil
}

// runStatement does not pass ctx to the driver, which would start a goroutine to watch it.
func (c *connection) runStatement(ctx context.Context, query sqlstore.Query) (err error) {
	statement := c.statements[query.SQL]
	if statement == nil {
		if statement, err = c.conn.PrepareContext(context.Background(), query.SQL); err != nil {
			return err
		}
		c.statements[query.SQL] = statement
	}
	if query.Destinations == nil {
		_, err = statement.ExecContext(context.Background(), query.Args...)
		return err
	}
	rows, err := statement.QueryContext(context.Background(), query.Args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := errors.Join(rows.Scan(query.Destinations...), ctx.Err()); err != nil {
			return err
		}
		if query.OnRow != nil {
			query.OnRow()
		}
	}
	return rows.Err()
}

// retryWhileBusy calls fn until it returns something other than store.ErrBusy, or deadline passes.
func retryWhileBusy(deadline time.Time, fn func() error) error {
	for {
		if err := fn(); !errors.Is(err, store.ErrBusy) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(rand.N(retryInterval))
	}
}

func getLockDeadline() time.Time { return time.Now().Add(sqlstore.LockTimeout) }

// getResultCode returns the primary result code in err, or 0.
func getResultCode(err error) int {
	if sqliteError, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteError.Code() & 0xff
	}
	return 0
}

func translateError(err error) error {
	switch getResultCode(err) {
	case lib.SQLITE_BUSY:
		return store.ErrBusy
	case lib.SQLITE_NOTADB:
		return fmt.Errorf("%w: %w", store.ErrFormat, err)
	case lib.SQLITE_CORRUPT:
		return fmt.Errorf("the file is corrupt; restore a backup: %w", err)
	case lib.SQLITE_IOERR:
		return fmt.Errorf("the disk is full or failing: %w", err)
	}
	return err
}
