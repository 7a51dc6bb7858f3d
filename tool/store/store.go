// Package store is the contract for where pools keep their state.
//
// A pool holds its whole scope in memory and owns every rule. A store knows
// no rule. It keeps opaque records by scope and kind, and offers two things:
// what changed since a [Position], and an atomic commit under a write lock.
// A pool reads by catching up and answering from memory. It writes by taking
// the lock, catching up, checking its rules and committing. So every rule
// holds across processes, and a failed commit changes nothing.
//
// Packages sqlite and postgres implement the contract. To add a store,
// implement [Scope] and pass the suite in package storetest.
package store

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrUnknownOutcome marks a commit that may or may not have taken effect.
	// Any other error from a commit means that it did not.
	ErrUnknownOutcome = errors.New("the outcome is unknown: the change may have been saved, so read before you retry")
	// ErrBusy marks a wait for a lock that took too long.
	ErrBusy = errors.New("the store is locked by another writer; try again")
	// ErrConflict marks a conditional commit that was refused. Pools retry it, and never return it.
	ErrConflict = errors.New("the conditional commit was refused")
	// ErrFormat marks data that another program, or a newer release, wrote.
	ErrFormat = errors.New("unsupported format")
	// ErrNotExist marks a store that was to be opened but not created, and is not there.
	ErrNotExist = errors.New("no agenda store is there")
	// ErrReadOnly marks a write to a database that was opened read-only.
	ErrReadOnly = errors.New("the store was opened read-only")
	// ErrClosed marks a call on a closed database. Background retries stop at it.
	ErrClosed = errors.New("the store is closed")
)

// A Record is one stored item. Key and Value are UTF-8 text without NUL bytes.
type Record struct {
	Key string
	// Value is empty in a tombstone, which stands for a deletion.
	Value string
	// Wake, unless zero, is when the record has a wake-up to deliver.
	// Wake and Holder are write-only: Changes need not return them.
	Wake time.Time
	// Holder, unless empty, is the id of the process that has reserved that
	// wake-up. The reservation lasts while the process's heartbeat does.
	Holder string
}

// A Position names one state of a kind of records in a scope. The zero
// Position is the state before the first commit and after the scope's deletion.
type Position struct {
	// Generation is random and not zero. It changes when the records are
	// replaced, or written again after the scope's deletion.
	Generation int64
	// Revision rises with each commit of a generation.
	Revision int64
}

// A Batch is a set of records with distinct keys, in no particular order.
type Batch struct {
	Records []Record
	// Replace says that Records are the whole contents: all others are gone.
	Replace bool
}

// A Scope is the data of one conversation or project. Each kind of record in
// it has its own position and write lock.
//
// Methods are called from many goroutines and processes. They must return in
// bounded time, and work again once the cause of a failure is gone.
type Scope interface {
	// Name returns the scope's name, which wake-ups and log records carry.
	Name() string

	// Root returns the scope in which processes keep their heartbeats. All
	// scopes of one database handle return the same comparable value, and a
	// store with a single scope may return that scope. A read of it must not
	// wait for a transaction of another scope or kind to end.
	Root() Scope

	// Changes returns the newest position and the batch that leads to it from
	// since, both from one snapshot that includes every commit acknowledged
	// before the call. If the store cannot tell what changed, it returns
	// everything, with Replace set.
	Changes(ctx context.Context, kind string, since Position) (Batch, Position, error)

	// Begin takes the write lock and then returns what Changes would.
	// Unless it fails, the caller ends the Tx.
	Begin(ctx context.Context, kind string, since Position) (Tx, Batch, Position, error)

	// Watch calls changed within a second of any commit or deletion, by any
	// process, that follows the call to Watch. It may call it for no reason,
	// also just after stop. changed must not block.
	Watch(kind string, changed func()) (stop func())
}

// A ConditionalCommitter is an optional interface of a [Scope]. It lets a pool
// commit without holding the write lock while it checks its rules, so the store
// can group the commits of many scopes.
type ConditionalCommitter interface {
	// CommitIf is Begin and Commit in one call, if the position is still
	// expected. Otherwise it stores nothing and returns [ErrConflict], after
	// which the pool uses Begin. A spurious conflict is allowed. After
	// [ErrUnknownOutcome], a Begin must wait for the outcome.
	CommitIf(ctx context.Context, kind string, expected Position, b Batch) (Position, error)
}

// A Tx holds a write lock until one of its methods, and only one, is called.
type Tx interface {
	// Commit stores the batch, wholly or not at all, and returns once it is durable.
	Commit(ctx context.Context, b Batch) (Position, error)
	// Rollback stores nothing.
	Rollback()
}

// A DueGroup counts the records of one scope and kind that are due.
type DueGroup struct {
	Scope, Kind string
	Count       int
	// Earliest and Latest are the least and the greatest Wake among them.
	Earliest, Latest time.Time
}

// A DB is a database of scopes, as packages sqlite and postgres open it.
// Pools need only a [Scope]; the rest is for hosts.
type DB interface {
	// Scope returns the scope with this name: 1 to 256 bytes of UTF-8 without
	// NUL. It exists from its first commit.
	Scope(name string) Scope
	// Scopes lists the scopes that exist, sorted.
	Scopes(ctx context.Context) ([]string, error)
	// DeleteScope removes a scope's data. Its open pools become empty.
	DeleteScope(ctx context.Context, name string) error
	// ListDue returns the records whose Wake is later than after, which may be zero, and
	// at or before deadline, and whose Holder is empty or has no heartbeat, in no particular order.
	ListDue(ctx context.Context, after, deadline time.Time) ([]DueGroup, error)
	// WatchDue calls due, about four times a second, with each scope that has
	// a timer which is due and which no running process has reserved. The host
	// opens a timer pool there. due must not block.
	WatchDue(due func(scope string)) (stop func())
	// Close ends all watches and connections. Close timer pools first.
	Close() error
}
