package storelocation

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A legacy store is the .agenda/agenda.db that release 0.1 kept at the root of
// each worktree. Moving one takes four steps, and resumes after any of them:
//
//  1. Take its write lock, since a process of that release may be running.
//  2. Copy its scopes into the shared store, in one transaction that also
//     records its fingerprint, so that the same content is never copied twice.
//  3. Mark it as moved, which also makes that process's later writes fail.
//  4. Delete it.

// movedUserVersion is the user_version of a legacy store after step 3.
const movedUserVersion = 0x6d6f7665

func (l Location) getLegacyPath() string {
	return filepath.Join(l.worktree, localDirectoryName, databaseName)
}

// HasLegacyStore reports whether Open would move a store of release 0.1.
func (l Location) HasLegacyStore() bool { return l.worktree != "" && isRegularFile(l.getLegacyPath()) }

// findLegacyLink returns the symbolic link through which the legacy store is
// reached, or "". Other projects may use its target, so only the link is deleted.
func (l Location) findLegacyLink() string {
	for _, path := range []string{filepath.Dir(l.getLegacyPath()), l.getLegacyPath()} {
		if isSymbolicLink(path) {
			return path
		}
	}
	return ""
}

// moveLegacyStore requires the file lock.
func (l Location) moveLegacyStore(ctx context.Context, notify func(string)) error {
	legacyPath, link := l.getLegacyPath(), l.findLegacyLink()
	if link != "" && isSameFile(legacyPath, l.path) {
		return os.Remove(link)
	}
	if err := checkNotTruncated(legacyPath); err != nil {
		return err
	}
	err := withTransaction(ctx, legacyPath, "", func(legacy *sql.Tx) error {
		var userVersion int
		if err := legacy.QueryRowContext(ctx, "PRAGMA user_version").Scan(&userVersion); err != nil || userVersion == movedUserVersion {
			return err
		}
		scopes, err := l.copyLegacyStore(ctx)
		if err != nil {
			return err
		}
		notify(l.describeMove(scopes))
		if link != "" {
			return nil
		}
		return markAsMoved(ctx, legacy)
	})
	if err != nil {
		return err
	}
	if err := l.removeLegacyStore(link); err != nil { // Windows refuses while another process has it open
		notify(fmt.Sprintf("cannot delete the moved store yet: %v", err))
		return nil
	}
	return deleteMoveRecords(ctx, l.path, legacyPath)
}

// copyLegacyStore is step 2. It copies from a snapshot, so that migrating to the current format leaves the legacy store unchanged.
func (l Location) copyLegacyStore(ctx context.Context) (_ []movedScope, err error) {
	snapshotPath := l.path + ".snapshot"
	if err := removeSQLiteFiles(snapshotPath); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, removeSQLiteFiles(snapshotPath)) }()
	if err := writeSnapshot(ctx, l.getLegacyPath(), snapshotPath); err != nil {
		return nil, err
	}
	digest := sha256.New()
	if err := copyFile(digest, snapshotPath); err != nil {
		return nil, err
	}
	if err := installCurrentFormat(ctx, snapshotPath); err != nil {
		return nil, err
	}
	if err := createDatabase(ctx, l.path); err != nil {
		return nil, err
	}
	source := moveSource{path: l.getLegacyPath(), fingerprint: hex.EncodeToString(digest.Sum(nil)), worktreeName: filepath.Base(l.worktree)}
	return copyScopes(ctx, snapshotPath, l.path, source)
}

// markAsMoved is step 3.
func markAsMoved(ctx context.Context, legacy *sql.Tx) error {
	_, err := legacy.ExecContext(ctx, fmt.Sprintf("DROP TABLE IF EXISTS agenda_heads; PRAGMA user_version = %d", movedUserVersion))
	return err
}

// removeLegacyStore is step 4. It also removes the directory, unless the user has put files there.
func (l Location) removeLegacyStore(link string) error {
	if link != "" {
		return os.Remove(link)
	}
	if err := removeSQLiteFiles(l.getLegacyPath()); err != nil {
		return err
	}
	directory := filepath.Dir(l.getLegacyPath())
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		if name := entry.Name(); name != ".gitignore" && name != databaseName+".lock" {
			return nil
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(directory)
}

func (l Location) describeMove(scopes []movedScope) string {
	var message strings.Builder
	fmt.Fprintf(&message, "moved %s to %s, which all worktrees share", l.getLegacyPath(), l.path)
	for _, scope := range scopes {
		if scope.newName != scope.oldName {
			fmt.Fprintf(&message, "\n  its scope %q is now %q; select it with --scope", scope.oldName, scope.newName)
		}
	}
	return message.String()
}
