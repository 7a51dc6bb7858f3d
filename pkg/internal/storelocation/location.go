// Package storelocation finds and opens the command's store: the one that
// --store names, or the default store of the current project.
package storelocation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/tool/store"
)

// Memory is the value of --store for a store that ends with the process.
const Memory = "memory"

// ErrInvalid marks a value of --store that names no store.
var ErrInvalid = errors.New("invalid --store")

// A Mode is how a store is opened.
type Mode int

// The modes. Without Create, opening a store that does not exist returns [store.ErrNotExist].
const (
	ReadOnly Mode = iota
	ReadWrite
	Create
)

type openFunc func(ctx context.Context, location string) (store.DB, error)

var (
	openSQLite   = [...]openFunc{ReadOnly: sqlite.OpenReadOnly, ReadWrite: sqlite.OpenExisting, Create: sqlite.Open}
	openPostgres = [...]openFunc{ReadOnly: postgres.OpenReadOnly, ReadWrite: postgres.OpenExisting, Create: postgres.Open}
)

// A Location is where a store is. The zero Location is in memory.
type Location struct {
	postgresURL string
	path        string // of a SQLite file
	isDefault   bool
	worktree    string // the root of the git worktree whose default store this is, if any
}

// Parse interprets a value of --store. The empty string is the default store of the current directory.
func Parse(value string) (Location, error) {
	switch {
	case value == "":
		location, err := findDefault(".")
		return location, wrapDefaultError(err)
	case value == Memory:
		return Location{}, nil
	case strings.HasPrefix(value, "postgres://"), strings.HasPrefix(value, "postgresql://"):
		return Location{postgresURL: value}, nil
	case strings.Contains(value, "://"), strings.Contains(value, "password="): // as a path, it would appear in errors
		return Location{}, fmt.Errorf("%w: it must be a SQLite path, a postgres:// URL, or %s", ErrInvalid, Memory)
	case strings.Contains(value, ":memory:"):
		return Location{}, fmt.Errorf("%w: %q would be a file; for a store in memory, use --store %s", ErrInvalid, value, Memory)
	case strings.Contains(value, "${"):
		return Location{}, fmt.Errorf("%w: %q has a variable that was not expanded; write the path itself, or omit --store for the project's default store", ErrInvalid, value)
	case len(value) > 1 && value[0] == '~' && os.IsPathSeparator(value[1]):
		home, err := os.UserHomeDir()
		if err != nil {
			return Location{}, fmt.Errorf("expanding ~ in --store: %w", err)
		}
		value = filepath.Join(home, value[2:])
	}
	return Location{path: value}, nil
}

// IsPostgres reports whether the store is a PostgreSQL database.
func (l Location) IsPostgres() bool { return l.postgresURL != "" }

// Open opens the store, and returns nil for one in memory. If it moves a store
// of release 0.1, it calls notify with a message for the user.
func (l Location) Open(ctx context.Context, mode Mode, notify func(message string)) (store.DB, error) {
	switch {
	case l.IsPostgres():
		return openPostgres[mode](ctx, l.postgresURL)
	case l.isDefault:
		return l.openDefault(ctx, mode, notify)
	case l.path != "":
		return openSQLite[mode](ctx, l.path)
	}
	return nil, nil
}

// ContainsFile reports whether path is the store's SQLite file, or one that SQLite keeps beside it.
func (l Location) ContainsFile(path string) bool {
	if l.path == "" {
		return false
	}
	databasePath, err := filepath.EvalSymlinks(l.path)
	if err != nil {
		return false
	}
	for _, storeFile := range listSQLiteFiles(databasePath) {
		// The second test covers a file that SQLite has yet to create.
		if isSameFile(path, storeFile) || filepath.Base(path) == filepath.Base(storeFile) && isSameFile(filepath.Dir(path), filepath.Dir(storeFile)) {
			return true
		}
	}
	return false
}

// CreateBackupDirectory returns the directory for backups of the store: that of
// its SQLite file, or else agenda in the user's configuration directory.
func (l Location) CreateBackupDirectory() (string, error) {
	if l.path != "" {
		return filepath.Abs(filepath.Dir(l.path))
	}
	directory, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	directory = filepath.Join(directory, "agenda")
	return directory, os.MkdirAll(directory, 0o700)
}
