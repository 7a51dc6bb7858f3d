package storelocation

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/stopwatch"
)

// The command's tests kill a move too, but cannot choose these two instants.
func TestMoveResumesAfterTheCopy(t *testing.T) {
	for name, isMarked := range map[string]bool{"before the mark": false, "after the mark": true} {
		t.Run(name, func(t *testing.T) {
			ctx, directory := t.Context(), t.TempDir()
			require.NoError(t, os.Mkdir(filepath.Join(directory, ".git"), 0o700))
			require.NoError(t, os.Mkdir(filepath.Join(directory, localDirectoryName), 0o700))
			location, err := findDefault(directory)
			require.NoError(t, err)
			legacy, err := sqlite.Open(ctx, location.getLegacyPath())
			require.NoError(t, err)
			stopwatches, err := stopwatch.OpenPool(ctx, legacy.Scope("default"))
			require.NoError(t, err)
			_, err = stopwatches.Start(ctx, "")
			require.NoError(t, err)
			require.NoError(t, legacy.Close())

			require.NoError(t, location.createDirectory())
			_, err = location.copyLegacyStore(ctx)
			require.NoError(t, err)
			if isMarked {
				require.NoError(t, withTransaction(ctx, location.getLegacyPath(), "", func(tx *sql.Tx) error { return markAsMoved(ctx, tx) }))
			}

			db, err := location.Open(ctx, ReadWrite, func(string) {})
			require.NoError(t, err)
			defer db.Close()
			scopes, err := db.Scopes(ctx)
			require.NoError(t, err)
			require.Equal(t, []string{"default"}, scopes)
			require.NoDirExists(t, filepath.Join(directory, localDirectoryName))
		})
	}
}
