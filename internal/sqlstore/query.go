package sqlstore

import "context"

func execute(ctx context.Context, runner Runner, sql string, args ...any) error {
	return runner.RunQuery(ctx, Query{SQL: sql, Args: args})
}

// queryRows returns the rows of a statement. getDestinations maps its columns to the fields of a row.
func queryRows[T any](ctx context.Context, runner Runner, getDestinations func(*T) []any, sql string, args ...any) ([]T, error) {
	var row T
	var rows []T
	query := Query{SQL: sql, Args: args, Destinations: getDestinations(&row), OnRow: func() { rows = append(rows, row) }}
	if err := runner.RunQuery(ctx, query); err != nil {
		return nil, err
	}
	return rows, nil
}

func queryStrings(ctx context.Context, runner Runner, sql string, args ...any) ([]string, error) {
	return queryRows(ctx, runner, func(value *string) []any { return []any{value} }, sql, args...)
}

// countAffectedRows runs an UPDATE or a DELETE.
func countAffectedRows(ctx context.Context, runner Runner, sql string, args ...any) (rowCount int, err error) {
	err = runner.RunQuery(ctx, Query{SQL: sql + " RETURNING 1", Args: args, Destinations: []any{new(int64)}, OnRow: func() { rowCount++ }})
	return rowCount, err
}

// finishTransaction commits tx if err is nil, and otherwise rolls it back and returns err.
func finishTransaction(tx Tx, err error) error {
	if err != nil {
		tx.Rollback()
		return err
	}
	return tx.Commit()
}

func runInTransaction(ctx context.Context, pool ConnectionPool, fn func(Tx) error) error {
	tx, err := pool.Begin(ctx)
	if err != nil {
		return err
	}
	return finishTransaction(tx, fn(tx))
}
