package postgres

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agenda/agenda/internal/sqlstore"
)

const (
	// lockSchema acquires an advisory lock whose keys are "agen" in ASCII and the id of the schema.
	lockSchema = `SELECT pg_advisory_xact_lock(x'6167656e'::int, oid::int) FROM pg_catalog.pg_namespace WHERE nspname = current_schema()`
	// rootPoolSize allows one reader and one writer of heartbeats.
	rootPoolSize = 2
	// migrationTimeout replaces responseTimeout, because a migration may rewrite a whole table.
	migrationTimeout = 10 * time.Minute
)

type driver struct {
	connectionPool
	root     connectionPool
	ownsPool bool
}

func newDriver(ctx context.Context, pool *pgxpool.Pool, ownsPool bool) (*driver, error) {
	isProxied, err := detectProxy(ctx, pool)
	if err != nil {
		return nil, err
	}
	rootPool, err := newRootPool(context.WithoutCancel(ctx), pool.Config())
	if err != nil {
		return nil, err
	}
	options := queryOptions{isProxied: isProxied, timeout: responseTimeout}
	return &driver{connectionPool{pool, options}, connectionPool{rootPool, options}, ownsPool}, nil
}

// detectProxy reports whether a connection pooler such as PgBouncer is in
// front of the server. A pooler announces a process id of its own invention.
func detectProxy(ctx context.Context, pool *pgxpool.Pool) (isProxied bool, err error) {
	err = runWithIdleTimeout(ctx, responseTimeout, func(ctx context.Context, _ func()) error {
		return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
			pgConn := conn.Conn().PgConn()
			results, err := pgConn.Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
			if err == nil {
				isProxied = string(results[0].Rows[0][0]) != strconv.FormatUint(uint64(pgConn.PID()), 10)
			}
			return err
		})
	})
	return isProxied, err
}

// newRootPool returns a small pool that connects on first use.
func newRootPool(ctx context.Context, config *pgxpool.Config) (*pgxpool.Pool, error) {
	if options := config.New2Options; options != nil { // NewWithConfig refuses the Config of a pool from New2
		options.MaxConns, options.MinConns, options.MinIdleConns = rootPoolSize, new(int32(0)), new(int32(0))
		return pgxpool.New2(ctx, config.ConnString(), *options)
	}
	config.MaxConns, config.MinConns, config.MinIdleConns = rootPoolSize, 0, 0
	return pgxpool.NewWithConfig(ctx, config)
}

// GetDialect uses transaction ids as change ids: unlike a sequence's values, a snapshot tells which are still uncommitted.
func (*driver) GetDialect() sqlstore.Dialect {
	const rowFilter = "ctid = ANY (ARRAY(%s))"
	return sqlstore.Dialect{
		RowID:                "ctid",
		RowFilter:            rowFilter,
		BulkRowFilter:        rowFilter,
		SkipLocked:           "FOR UPDATE SKIP LOCKED",
		ChangeID:             "(SELECT pg_current_xact_id()::text::bigint)",
		MinPendingChangeID:   "pg_snapshot_xmin(pg_current_snapshot())::text::bigint",
		NextChangeID:         "(SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint)",
		MaxConcurrentReads:   2,
		MaxConcurrentCommits: 2,
	}
}

func (d *driver) GetRootPool() sqlstore.ConnectionPool { return d.root }

func (*driver) HasFormatTable(ctx context.Context, runner sqlstore.Runner) (exists bool, err error) {
	err = runner.RunQuery(ctx, sqlstore.Query{
		SQL:          `SELECT count(*) > 0 FROM pg_catalog.pg_tables WHERE tablename = 'agenda_format' AND schemaname = ANY (current_schemas(false))`,
		Destinations: []any{&exists},
	})
	return exists, err
}

func (*driver) Initialize(context.Context) error { return nil }

func (d *driver) BeginMigration(ctx context.Context) (sqlstore.Tx, error) {
	pool := d.connectionPool
	pool.timeout = migrationTimeout
	tx, err := pool.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := tx.RunQuery(ctx, sqlstore.Query{SQL: lockSchema}); err != nil {
		tx.Rollback()
		return nil, err
	}
	return tx, nil
}

func (d *driver) Close() error {
	d.root.pool.Close()
	if d.ownsPool {
		d.pool.Close()
	}
	return nil
}
