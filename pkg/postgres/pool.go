package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

const (
	// responseTimeout bounds the wait for a connection, a reply or the next row.
	responseTimeout      = 10 * time.Second
	codeLockNotAvailable = "55P03"
)

var errResponseTimeout = errors.New("the server has not answered")

// txOptions override the server's defaults where the guarantees need it. The
// server disconnects a client that hangs while it holds a lock.
var txOptions = pgx.TxOptions{BeginQuery: fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %[1]d;
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`, sqlstore.LockTimeout.Milliseconds())}

type queryOptions struct {
	// isProxied disables prepared statements: behind a pooler, the next transaction may run in another session.
	isProxied bool
	timeout   time.Duration
}

type connectionPool struct {
	pool *pgxpool.Pool
	queryOptions
}

func (p connectionPool) RunQuery(ctx context.Context, query sqlstore.Query) error {
	return p.runQueryOn(ctx, p.pool, query)
}

func (p connectionPool) Begin(ctx context.Context) (sqlstore.Tx, error) {
	tx := transaction{queryOptions: p.queryOptions}
	err := runWithIdleTimeout(ctx, responseTimeout, func(ctx context.Context, _ func()) (err error) {
		tx.tx, err = p.pool.BeginTx(ctx, txOptions)
		return err
	})
	return tx, err
}

type transaction struct {
	tx pgx.Tx
	queryOptions
}

func (t transaction) RunQuery(ctx context.Context, query sqlstore.Query) error {
	return t.runQueryOn(ctx, t.tx, query)
}

func (t transaction) Commit() error {
	err := runWithIdleTimeout(context.Background(), t.timeout, func(ctx context.Context, _ func()) error { return t.tx.Commit(ctx) })
	if serverError, ok := errors.AsType[*pgconn.PgError](err); err == nil || ok && serverError.SeverityUnlocalized == "ERROR" {
		return err
	}
	return fmt.Errorf("%w (%w)", store.ErrUnknownOutcome, err)
}

func (t transaction) Rollback() {
	// After an error pgx closes the connection, which also rolls back.
	_ = runWithIdleTimeout(context.Background(), t.timeout, func(ctx context.Context, _ func()) error { return t.tx.Rollback(ctx) })
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func (o queryOptions) runQueryOn(ctx context.Context, target querier, query sqlstore.Query) error {
	if query.BulkArgs != nil {
		query.SQL, query.Args = expandBulkQuery(query.SQL, query.BulkArgs)
	}
	if o.isProxied {
		query.Args = append([]any{pgx.QueryExecModeExec}, query.Args...)
	}
	return runWithIdleTimeout(ctx, o.timeout, func(ctx context.Context, resetTimeout func()) error {
		rows, err := target.Query(ctx, query.SQL, query.Args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if query.Destinations != nil && rows.Scan(query.Destinations...) == nil && query.OnRow != nil { // rows.Err returns Scan's error
				resetTimeout()
				query.OnRow()
			}
		}
		return rows.Err()
	})
}

// runWithIdleTimeout cancels fn if it runs for timeout without calling resetTimeout, and translates its error.
func runWithIdleTimeout(ctx context.Context, timeout time.Duration, fn func(ctx context.Context, resetTimeout func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idleTimer := time.AfterFunc(timeout, func() { cancel(errResponseTimeout) })
	defer idleTimer.Stop()
	err := fn(ctx, func() { idleTimer.Reset(timeout) })
	if err == nil {
		return nil
	}
	if serverError, ok := errors.AsType[*pgconn.PgError](err); ok && serverError.Code == codeLockNotAvailable {
		return store.ErrBusy
	}
	if errors.Is(context.Cause(ctx), errResponseTimeout) {
		return fmt.Errorf("%w for %v", errResponseTimeout, timeout)
	}
	return singleLineError{err}
}

// A singleLineError joins the indented lines in which pgx reports its
// connection attempts. Attempts with and without TLS often fail identically.
type singleLineError struct{ cause error }

func (e singleLineError) Unwrap() error { return e.cause }

func (e singleLineError) Error() string {
	var lines []string
	for line := range strings.Lines(e.cause.Error()) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.ReplaceAll(strings.Join(slices.Compact(lines), "; "), ":; ", ": ")
}
