// Package postgres keeps pools in PostgreSQL 15 or later, for hosts with several replicas.
//
// [Open] and [OpenOn] return a database of scopes. Pass a scope to the OpenPool
// of package task, timer or stopwatch. The tables, whose names begin with
// agenda_, are created on first use in the first schema of the search path.
//
// A connection is held only during a call. PgBouncer in transaction mode needs
// no option in the URL. No error and no log record contains the password.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

// errInvalidURL omits the cause: pgx quotes the string, and cannot always tell which part is the password.
var errInvalidURL = errors.New("postgres: cannot use the connection string; check its options and files, " +
	"and percent-encode any @ : / ? # in a value, as in postgres://user:p%40ss@host:5432/database")

// unambiguousURL matches if no part of a password can be parsed as the host or the database, which errors name.
var unambiguousURL = regexp.MustCompile(`^[a-z]+://([^@/?#]*@)?[^@]*$`)

// Open connects with a URL or a keyword string, as pgxpool parses them, and
// creates or migrates the tables. It returns [store.ErrFormat], and changes
// nothing, if a newer release created them.
func Open(ctx context.Context, url string) (store.DB, error) { return Config{}.Open(ctx, url) }

// OpenExisting is [Open], but returns [store.ErrNotExist] instead of creating the tables.
func OpenExisting(ctx context.Context, url string) (store.DB, error) {
	return Config{}.OpenExisting(ctx, url)
}

// OpenReadOnly is [OpenExisting], but reads an earlier format without migrating
// it, and refuses every write. It needs only the SELECT privilege.
func OpenReadOnly(ctx context.Context, url string) (store.DB, error) {
	return Config{}.OpenReadOnly(ctx, url)
}

// OpenOn is [Open] on the host's own connection pool, which Close leaves open.
// Heartbeats use up to two more connections with the same configuration.
func OpenOn(ctx context.Context, pool *pgxpool.Pool) (store.DB, error) {
	return Config{}.OpenOn(ctx, pool)
}

// A Config holds the options for opening a database. The functions of this package use the zero Config.
type Config struct {
	// Logger receives the errors of background work. Nil means [slog.Default].
	Logger *slog.Logger
}

// Open is the function [Open] with the options of c.
func (c Config) Open(ctx context.Context, url string) (store.DB, error) {
	return c.openURL(ctx, url, sqlstore.ModeCreate)
}

// OpenExisting is the function [OpenExisting] with the options of c.
func (c Config) OpenExisting(ctx context.Context, url string) (store.DB, error) {
	return c.openURL(ctx, url, sqlstore.ModeExisting)
}

// OpenReadOnly is the function [OpenReadOnly] with the options of c.
func (c Config) OpenReadOnly(ctx context.Context, url string) (store.DB, error) {
	return c.openURL(ctx, url, sqlstore.ModeReadOnly)
}

// OpenOn is the function [OpenOn] with the options of c.
func (c Config) OpenOn(ctx context.Context, pool *pgxpool.Pool) (store.DB, error) {
	return c.openPool(ctx, pool, false, sqlstore.ModeCreate)
}

func (c Config) openURL(ctx context.Context, url string, mode sqlstore.Mode) (store.DB, error) {
	poolConfig, err := pgxpool.ParseConfig(url)
	if err != nil || strings.Contains(url, "://") && !unambiguousURL.MatchString(url) {
		return nil, errInvalidURL
	}
	// Without a timeout, dials that hang fill the pool for two minutes.
	poolConfig.ConnConfig.ConnectTimeout = cmp.Or(poolConfig.ConnConfig.ConnectTimeout, responseTimeout)
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), poolConfig)
	if err != nil {
		return nil, errInvalidURL
	}
	db, err := c.openPool(ctx, pool, true, mode)
	if err != nil {
		pool.Close()
	}
	return db, err
}

func (c Config) openPool(ctx context.Context, pool *pgxpool.Pool, ownsPool bool, mode sqlstore.Mode) (store.DB, error) {
	driver, err := newDriver(ctx, pool, ownsPool)
	if err != nil {
		return nil, fmt.Errorf("postgres: %w", err)
	}
	return sqlstore.Open(ctx, driver, sqlstore.Options{Mode: mode, Label: "postgres", Logger: c.Logger})
}
