package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool/store"
)

const maxScopeBytes = 256

// A Mode says what [Open] may change.
type Mode int

const (
	// ModeCreate creates the tables or migrates them.
	ModeCreate Mode = iota
	// ModeExisting migrates the tables, and returns store.ErrNotExist if there are none.
	ModeExisting
	// ModeReadOnly is ModeExisting, but reads any earlier format in place and refuses all writes.
	ModeReadOnly
)

// Options configure [Open].
type Options struct {
	Mode Mode
	// Label is the prefix of every error.
	Label string
	// Logger receives the errors of background work. Nil means slog.Default().
	Logger *slog.Logger
}

type database struct {
	options    Options
	driver     Driver
	pool       *batchingPool
	statements statements
	committer  batcher[*commitRequest]
	root       *scope
	heartbeats atomic.Pointer[heartbeat.Monitor] // cleared by Close, so that the monitor and root can be collected
	watchers   watcherSet

	ctx       context.Context // cancelled by Close
	cancel    context.CancelFunc
	closeOnce sync.Once
}

// Open checks the format and applies the migrations that options.Mode allows. It closes driver if it fails.
func Open(ctx context.Context, driver Driver, options Options) (store.DB, error) {
	db := &database{options: options, driver: driver}
	db.ctx, db.cancel = context.WithCancel(context.Background())
	db.pool = db.newBatchingPool(driver)
	db.committer = batcher[*commitRequest]{maxRunning: driver.GetDialect().MaxConcurrentCommits, run: db.commitGroup}
	db.root = &scope{db: db, pool: db.newBatchingPool(driver.GetRootPool())}
	db.heartbeats.Store(heartbeat.GetMonitor(db.root))
	if err := db.initialize(ctx); err != nil {
		return nil, errors.Join(db.wrapError(err), db.Close())
	}
	return db, nil
}

func (db *database) initialize(ctx context.Context) error {
	format, err := readFormat(ctx, db.driver, db.driver)
	if err != nil {
		return err
	}
	if format == 0 && db.options.Mode != ModeCreate {
		return store.ErrNotExist
	}
	if err := db.driver.Initialize(ctx); err != nil {
		return err
	}
	if db.options.Mode == ModeReadOnly {
		db.statements = buildStatements(db.driver.GetDialect(), format)
		return nil
	}
	db.statements = buildStatements(db.driver.GetDialect(), currentFormat)
	if format < currentFormat {
		return migrate(ctx, db.driver)
	}
	garbage, err := db.listGarbage(ctx)
	if len(garbage) > 0 {
		go db.collectAllGarbage()
	}
	return err
}

func (db *database) wrapError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", db.options.Label, err)
}

// logBackgroundError ignores errors that Close causes.
func (db *database) logBackgroundError(message string, err error) {
	if db.ctx.Err() == nil {
		cmp.Or(db.options.Logger, slog.Default()).Warn(message, "error", db.wrapError(err))
	}
}

func (db *database) Scope(name string) store.Scope {
	return namedScope{&scope{db: db, pool: db.pool, name: name, nameError: validateScopeName(name)}}
}

func validateScopeName(name string) error {
	if name == "" || len(name) > maxScopeBytes || !utf8.ValidString(name) || strings.Contains(name, "\x00") {
		return validation.Invalid("scope", "%s must be 1 to %d bytes of UTF-8 without NUL", text.Quote(name), maxScopeBytes)
	}
	return nil
}

func (db *database) Scopes(ctx context.Context) ([]string, error) {
	names, err := queryStrings(ctx, db.pool, `SELECT DISTINCT scope FROM agenda_heads WHERE scope <> '' AND revision > 0`)
	slices.Sort(names) // the databases' collations differ
	return names, db.wrapError(err)
}

func (db *database) DeleteScope(ctx context.Context, name string) error {
	if err := validateScopeName(name); err != nil {
		return err
	}
	var garbage []recordSet
	err := runInTransaction(ctx, db.pool, func(tx Tx) error {
		generation, setName := newGeneration()
		if err := execute(ctx, tx, db.statements.lockHead, deletionStream.scope, deletionStream.kind, generation, setName); err != nil {
			return err
		}
		// Deleting a head acquires its write lock. A kind whose first commit is concurrent is left intact.
		setNames, err := queryStrings(ctx, tx, `DELETE FROM agenda_heads WHERE scope = $1 RETURNING record_set`, name)
		if err == nil {
			garbage, err = db.discardRecordSets(ctx, tx, name, setNames...)
		}
		return err
	})
	if err == nil {
		db.collectGarbage(ctx, garbage...)
	}
	return db.wrapError(err)
}

func (db *database) Close() (err error) {
	db.closeOnce.Do(func() {
		db.cancel()
		db.heartbeats.Store(nil)
		err = db.wrapError(db.driver.Close())
	})
	return err
}
