// Package sqlstore implements the store contract once, in SQL that SQLite and
// PostgreSQL both accept. A [Driver] supplies what differs between them.
//
// Each kind of record in each scope has a head: a row of agenda_heads that is
// its write lock, holds its position, and names its record set in
// agenda_records. Replacing or deleting all records changes only that name, so
// large record sets are written and deleted in short transactions.
package sqlstore

import (
	"context"
	"time"
)

// LockTimeout bounds the wait for another writer. After it, drivers return store.ErrBusy.
const LockTimeout = 5 * time.Second

// A Query is a statement with its arguments. Each row of the result is scanned
// into Destinations, and then OnRow is called if it is set.
type Query struct {
	SQL  string
	Args []any
	// BulkArgs, if set instead of Args, holds several argument lists of strings
	// and int64s. The effect is that of running SQL with each list. A driver may
	// instead evaluate only the SELECT between BulkStart and BulkEnd for each.
	BulkArgs     [][]any
	Destinations []any
	OnRow        func()
}

// BulkStart and BulkEnd enclose all parameters of a statement that has BulkArgs.
const (
	BulkStart = "/*for each*/"
	BulkEnd   = "/*end*/"
)

// A Dialect holds the SQL fragments and limits that differ between databases.
type Dialect struct {
	// RowID is the column of physical row ids. RowFilter is the format of a
	// condition that matches the rows whose ids a subquery returns, and
	// BulkRowFilter is that for a subquery with one row for each argument list.
	RowID, RowFilter, BulkRowFilter string
	// SkipLocked ends a SELECT that locks its rows and omits those that are already locked.
	SkipLocked string
	// ChangeID is the value that a transaction stores in the column change_id.
	// Commits that a statement does not see have at least its MinPendingChangeID,
	// and commits that it sees have less than its NextChangeID.
	ChangeID, MinPendingChangeID, NextChangeID string
	// MaxConcurrentReads and MaxConcurrentCommits are the numbers of running calls above which calls are batched.
	MaxConcurrentReads, MaxConcurrentCommits int
}

// A Runner runs a statement, in bounded time.
type Runner interface {
	RunQuery(ctx context.Context, query Query) error
}

// A ConnectionPool runs statements outside any transaction, and begins transactions.
type ConnectionPool interface {
	Runner
	// Begin starts a transaction in which each statement sees all earlier commits.
	Begin(ctx context.Context) (Tx, error)
}

// A Driver connects to one database.
type Driver interface {
	ConnectionPool
	GetDialect() Dialect
	// GetRootPool returns a pool whose calls do not queue behind the driver's own.
	GetRootPool() ConnectionPool
	// HasFormatTable reports whether the table agenda_format exists.
	HasFormatTable(ctx context.Context, runner Runner) (bool, error)
	// Initialize is called once the format is known to be supported, and before any transaction.
	Initialize(ctx context.Context) error
	// BeginMigration is Begin, for one process at a time.
	BeginMigration(ctx context.Context) (Tx, error)
	Close() error
}

// A Tx is ended by one call of Commit or Rollback.
type Tx interface {
	Runner
	// Commit returns once the changes are durable. It takes no context, because an interrupted commit has an unknown outcome.
	Commit() error
	Rollback()
}
