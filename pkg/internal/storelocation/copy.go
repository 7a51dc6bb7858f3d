package storelocation

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// This file uses SQL because the store contract does not return a record's wake time.

const maxScopeBytes = 256

// A moveSource identifies one state of a legacy store.
type moveSource struct{ path, fingerprint, worktreeName string }

type movedScope struct{ oldName, newName string }

// copyScopes copies every scope of the store at snapshotPath into the one at
// targetPath, atomically and once for each source. Both are in the current
// format. If the target has a scope already, the new names include the worktree's.
func copyScopes(ctx context.Context, snapshotPath, targetPath string, source moveSource) (scopes []movedScope, err error) {
	err = withTransaction(ctx, targetPath, snapshotPath, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS agenda_moves (path TEXT, fingerprint TEXT, old_name TEXT, new_name TEXT)`)
		if err != nil {
			return err
		}
		if scopes, err = readMoveRecords(ctx, tx, source); err != nil || len(scopes) > 0 {
			return err
		}
		// The scope '' holds heartbeats, which belong to the store that they are in.
		oldNames, err := queryStrings(ctx, tx, `SELECT DISTINCT scope FROM attached.agenda_heads WHERE scope <> '' ORDER BY scope`)
		if err != nil {
			return err
		}
		usedNames, err := queryStrings(ctx, tx, `SELECT DISTINCT scope FROM main.agenda_heads WHERE scope <> ''`)
		if err != nil {
			return err
		}
		for _, oldName := range oldNames {
			scope := movedScope{oldName, oldName}
			if len(usedNames) > 0 {
				scope.newName = chooseScopeName(oldName, source.worktreeName, usedNames)
				usedNames = append(usedNames, scope.newName)
			}
			if err := copyScope(ctx, tx, source, scope); err != nil {
				return err
			}
			scopes = append(scopes, scope)
		}
		return nil
	})
	return scopes, err
}

func copyScope(ctx context.Context, tx *sql.Tx, source moveSource, scope movedScope) error {
	for _, table := range []string{"agenda_heads", "agenda_records"} {
		columns, err := queryStrings(ctx, tx, `SELECT name FROM pragma_table_info(?, 'main') WHERE name <> 'scope'`, table)
		if err != nil {
			return err
		}
		statement := fmt.Sprintf(`INSERT INTO main.%[1]s (scope, %[2]s) SELECT ?, %[2]s FROM attached.%[1]s WHERE scope = ?`, table, strings.Join(columns, ", "))
		if _, err := tx.ExecContext(ctx, statement, scope.newName, scope.oldName); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO agenda_moves VALUES (?, ?, ?, ?)`, source.path, source.fingerprint, scope.oldName, scope.newName)
	return err
}

// chooseScopeName returns the first of "name@worktree", "name@worktree-2" and so on that is not in usedNames.
func chooseScopeName(name, worktreeName string, usedNames []string) string {
	for number := 1; ; number++ {
		suffix := "@" + truncateBytes(worktreeName, maxScopeBytes/2)
		if number > 1 {
			suffix += fmt.Sprint("-", number)
		}
		if candidate := truncateBytes(name, maxScopeBytes-len(suffix)) + suffix; !slices.Contains(usedNames, candidate) {
			return candidate
		}
	}
}

func truncateBytes(s string, maxBytes int) string {
	return strings.ToValidUTF8(s[:min(len(s), maxBytes)], "")
}

// readMoveRecords returns the scopes that an interrupted move has copied from source.
func readMoveRecords(ctx context.Context, tx *sql.Tx, source moveSource) (scopes []movedScope, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT old_name, new_name FROM agenda_moves WHERE path = ? AND fingerprint = ?`, source.path, source.fingerprint)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var scope movedScope
		if err := rows.Scan(&scope.oldName, &scope.newName); err != nil {
			return nil, err
		}
		scopes = append(scopes, scope)
	}
	return scopes, rows.Err()
}

// deleteMoveRecords ends the move from legacyPath, so that a backup restored there is moved again.
func deleteMoveRecords(ctx context.Context, targetPath, legacyPath string) error {
	return withTransaction(ctx, targetPath, "", func(tx *sql.Tx) error {
		if tables, err := queryStrings(ctx, tx, `SELECT name FROM sqlite_schema WHERE name = 'agenda_moves'`); len(tables) == 0 {
			return err
		}
		if others, err := queryStrings(ctx, tx, `SELECT path FROM agenda_moves WHERE path <> ?`, legacyPath); err != nil {
			return err
		} else if len(others) == 0 {
			_, err = tx.ExecContext(ctx, `DROP TABLE agenda_moves`)
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM agenda_moves WHERE path = ?`, legacyPath)
		return err
	})
}

// writeSnapshot copies the committed content of the database at path, including its log, to a new file.
func writeSnapshot(ctx context.Context, path, snapshotPath string) error {
	return withDatabase(path, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `VACUUM INTO ?`, snapshotPath)
		return err
	})
}

// withTransaction runs fn under the write lock of the database at path, and
// commits durably if it returns nil. attachedPath, unless empty, is the schema "attached".
func withTransaction(ctx context.Context, path, attachedPath string, fn func(*sql.Tx) error) error {
	return withDatabase(path, func(db *sql.DB) error {
		if attachedPath != "" {
			if _, err := db.ExecContext(ctx, `ATTACH ? AS attached`, attachedPath); err != nil {
				return err
			}
		}
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return tx.Commit()
	})
}

// withDatabase opens one connection to the existing database at the absolute path, for as long as fn runs.
func withDatabase(path string, fn func(*sql.DB) error) error {
	uri := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "mode=rw&_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)",
	}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	return errors.Join(fn(db), db.Close())
}

func queryStrings(ctx context.Context, tx *sql.Tx, query string, args ...any) (values []string, err error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
