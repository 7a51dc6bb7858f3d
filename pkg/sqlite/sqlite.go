// Package sqlite keeps pools in one file, with nothing to set up.
//
// [Open] returns a database of scopes. Pass a scope to the OpenPool of package
// task, timer or stopwatch. Every commit is synced before its call returns.
// Any number of processes on one machine may share the file, but it must be
// on a local disk: SQLite's write-ahead log does not work over a network.
//
// If the file is deleted or replaced while it is open, every later call fails.
//
// The driver is modernc.org/sqlite, which needs no cgo.
package sqlite

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

// Open opens the database at path, and migrates an earlier format. If there is
// none it creates one, with mode 0600, and its directory. It leaves a file of
// another program, or of a newer release, unchanged and returns [store.ErrFormat].
func Open(ctx context.Context, path string) (store.DB, error) { return Config{}.Open(ctx, path) }

// OpenExisting is [Open], but returns [store.ErrNotExist] instead of creating anything.
func OpenExisting(ctx context.Context, path string) (store.DB, error) {
	return Config{}.OpenExisting(ctx, path)
}

// OpenReadOnly is [OpenExisting], but reads an earlier format without migrating
// it, and refuses every write. The file and its directory may be read-only.
func OpenReadOnly(ctx context.Context, path string) (store.DB, error) {
	return Config{}.OpenReadOnly(ctx, path)
}

// A Config holds the options for opening a database. The functions of this package use the zero Config.
type Config struct {
	// Logger receives the errors of background work. Nil means [slog.Default].
	Logger *slog.Logger
}

// Open is the function [Open] with the options of c.
func (c Config) Open(ctx context.Context, path string) (store.DB, error) {
	return c.openPath(ctx, path, sqlstore.ModeCreate)
}

// OpenExisting is the function [OpenExisting] with the options of c.
func (c Config) OpenExisting(ctx context.Context, path string) (store.DB, error) {
	return c.openPath(ctx, path, sqlstore.ModeExisting)
}

// OpenReadOnly is the function [OpenReadOnly] with the options of c.
func (c Config) OpenReadOnly(ctx context.Context, path string) (store.DB, error) {
	return c.openPath(ctx, path, sqlstore.ModeReadOnly)
}

func (c Config) openPath(ctx context.Context, path string, mode sqlstore.Mode) (store.DB, error) {
	options := sqlstore.Options{Mode: mode, Label: "sqlite " + path, Logger: c.Logger}
	driver, err := openDriver(ctx, path, mode)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Label, err)
	}
	return sqlstore.Open(ctx, driver, options)
}

func openDriver(ctx context.Context, path string, mode sqlstore.Mode) (sqlstore.Driver, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if mode == sqlstore.ModeReadOnly {
		if err := ensureRegularFile(path, false); err != nil {
			return nil, err
		}
		info, err := os.Stat(path)
		return readOnlyDriver{path: path, opened: info}, err
	}
	file, err := acquireFile(ctx, path, mode == sqlstore.ModeCreate)
	if err != nil {
		return nil, err
	}
	return newDriver(file), nil
}
