package sqlstore

import (
	"context"
	"fmt"

	"github.com/agenda/agenda/tool/store"
)

// migrations[i] upgrades format i to format i+1; format 0 is an empty database.
// A released migration never changes. One that would make an older process
// write wrong data must also make that process's statements fail.
var migrations = [...][]string{
	{
		`CREATE TABLE agenda_format (version BIGINT NOT NULL)`,
		`CREATE TABLE agenda_heads (
	scope TEXT NOT NULL, kind TEXT NOT NULL,
	generation BIGINT NOT NULL, revision BIGINT NOT NULL, pruned BIGINT NOT NULL,
	PRIMARY KEY (scope, kind))`,
		`CREATE TABLE agenda_records (
	scope TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
	revision BIGINT NOT NULL, wake BIGINT, value TEXT NOT NULL,
	PRIMARY KEY (scope, kind, key))`,
		`CREATE INDEX agenda_records_revision ON agenda_records (scope, kind, revision)`,
		`CREATE INDEX agenda_records_wake ON agenda_records (wake) WHERE wake IS NOT NULL`,
		`INSERT INTO agenda_format VALUES (1)`,
	},
	{
		// Running processes lock agenda_heads before agenda_records, so this order cannot deadlock.
		`ALTER TABLE agenda_heads ADD COLUMN record_set TEXT NOT NULL DEFAULT ''`,
		`ALTER TABLE agenda_heads ADD COLUMN reserved_until BIGINT NOT NULL DEFAULT 0`,
		`ALTER TABLE agenda_heads ADD COLUMN change_id BIGINT NOT NULL DEFAULT 0`,
		`UPDATE agenda_heads SET record_set = kind`,
		`CREATE INDEX agenda_heads_change_id ON agenda_heads (change_id)`,
		// Every format 1 statement that reads or writes a record's value names this column.
		`ALTER TABLE agenda_records RENAME COLUMN kind TO record_set`,
		`ALTER TABLE agenda_records ADD COLUMN holder TEXT`,
		`CREATE TABLE agenda_garbage (
	scope TEXT NOT NULL, record_set TEXT NOT NULL, reserved_until BIGINT NOT NULL,
	PRIMARY KEY (scope, record_set))`,
	},
}

const currentFormat = len(migrations)

// readFormat returns the database's format, or [store.ErrFormat] if this release cannot read it.
func readFormat(ctx context.Context, driver Driver, runner Runner) (format int, err error) {
	if exists, err := driver.HasFormatTable(ctx, runner); err != nil || !exists {
		return 0, err
	}
	if err := runner.RunQuery(ctx, Query{SQL: `SELECT version FROM agenda_format`, Destinations: []any{&format}}); err != nil {
		return 0, err
	}
	switch {
	case format > currentFormat:
		return 0, fmt.Errorf("%w: format %d is newer than this release reads (%d); upgrade agenda", store.ErrFormat, format, currentFormat)
	case format < 1:
		return 0, fmt.Errorf("%w: the table agenda_format holds no known version", store.ErrFormat)
	}
	return format, nil
}

// migrate applies all pending migrations in one transaction.
func migrate(ctx context.Context, driver Driver) error {
	tx, err := driver.BeginMigration(ctx)
	if err != nil {
		return err
	}
	format, err := readFormat(ctx, driver, tx) // another process may have migrated meanwhile
	if err != nil || format == currentFormat {
		tx.Rollback()
		return err
	}
	if err := finishTransaction(tx, applyMigrations(ctx, tx, format)); err != nil {
		return fmt.Errorf("migrating to format %d: %w", currentFormat, err)
	}
	return nil
}

func applyMigrations(ctx context.Context, tx Tx, format int) error {
	for _, migration := range migrations[format:] {
		for _, statement := range migration {
			if err := execute(ctx, tx, statement); err != nil {
				return err
			}
		}
	}
	return execute(ctx, tx, `UPDATE agenda_format SET version = $1`, int64(currentFormat))
}
