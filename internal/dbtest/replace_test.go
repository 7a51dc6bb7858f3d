package dbtest

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool/store"
)

const (
	largeScope = "large"
	// largeRecordCount needs several transactions.
	largeRecordCount = 10_000

	countRecordRows  = "SELECT count(*) FROM agenda_records WHERE scope = 'large'"
	countGarbageRows = "SELECT count(*) FROM agenda_garbage"
)

func newReplacement(recordCount int, value string) store.Batch {
	batch := store.Batch{Replace: true}
	for i := range recordCount {
		batch.Records = append(batch.Records, store.Record{Key: formatKey(i), Value: value})
	}
	return batch
}

func countValues(records []store.Record) map[string]int {
	counts := map[string]int{}
	for _, record := range records {
		counts[record.Value]++
	}
	return counts
}

// waitForStagedRows waits until the scope has more than its first record.
func waitForStagedRows(t *testing.T, location databaseLocation) {
	waitUntil(t, func() bool { return location.queryInt(t, countRecordRows) > 1 })
}

func TestLargeReplacementIsAtomicAndLetsOtherScopesWrite(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		db := location.openDB(t)
		scope := db.Scope(largeScope)
		putRecord(t, scope, "old")
		observer := location.openSQL(t)
		defer observer.Close()
		countRows := func() (rowCount int) {
			require.NoError(t, observer.QueryRowContext(t.Context(), countRecordRows).Scan(&rowCount))
			return rowCount
		}
		var background sync.WaitGroup
		defer background.Wait()
		background.Go(func() {
			_, err := commitBatch(t.Context(), scope, newReplacement(largeRecordCount, "new"))
			assert.NoError(t, err)
		})
		var interleavedWriteCount int
		for rowCount := 0; rowCount < largeRecordCount && !t.Failed(); {
			stagedCount := countRows()
			putRecord(t, db.Scope("other"), "v")
			if rowCount = countRows(); stagedCount > 1 && rowCount < largeRecordCount {
				interleavedWriteCount++
			}
			require.Contains(t, []map[string]int{{"old": 1}, {"new": largeRecordCount}}, countValues(readRecords(t, scope)))
		}
		background.Wait()
		require.Positive(t, interleavedWriteCount)
		require.Equal(t, largeRecordCount, location.queryInt(t, countRecordRows))

		tx, batch, _, err := scope.Begin(t.Context(), "tasks", store.Position{})
		require.NoError(t, err)
		tx.Rollback()
		require.Equal(t, map[string]int{"new": largeRecordCount}, countValues(batch.Records))

		require.NoError(t, db.DeleteScope(t.Context(), largeScope))
		require.Zero(t, location.queryInt(t, countRecordRows))
		require.Zero(t, location.queryInt(t, countGarbageRows))
	})
}

func TestWriteDuringALargeReplacementIsNotLost(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		scope := location.openDB(t).Scope(largeScope)
		position := putRecord(t, scope, "old")
		replaced := make(chan error, 1)
		go func() {
			_, err := commitBatch(t.Context(), scope, newReplacement(largeRecordCount, "new"))
			replaced <- err
		}()
		waitForStagedRows(t, location)
		_, err := scope.(store.ConditionalCommitter).CommitIf(t.Context(), "tasks", position, newBatch("concurrent"))
		expected := map[string]int{"new": largeRecordCount}
		if replaceErr := receiveValue(t, replaced); err == nil { // the replacement stalled until its reservation expired
			require.ErrorIs(t, replaceErr, store.ErrBusy)
			expected = map[string]int{"concurrent": 1}
		}
		require.Equal(t, expected, countValues(readRecords(t, scope)))
	})
}

func TestKilledReplacementChangesNothingAndIsCollected(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		scope, p := location.openDB(t).Scope(largeScope), startProcess(t, location, os.DevNull)
		putRecord(t, scope, "old")
		go p.callTool("replace", `{"of":"new"}`)
		waitForStagedRows(t, location)
		p.kill()
		require.Equal(t, map[string]int{"old": 1}, countValues(readRecords(t, scope)))
		putRecord(t, scope, "later") // waits for the reservation to expire

		location.openDB(t)
		waitUntil(t, func() bool { return location.queryInt(t, countGarbageRows) == 0 })
		require.Equal(t, 1, location.queryInt(t, countRecordRows))
	})
}
