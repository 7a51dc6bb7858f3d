package dbtest

import (
	"context"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool/store"
)

func TestOneWritersFailureFailsNoOther(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		db := location.openDB(t)
		location.execSQL(t, "CREATE UNIQUE INDEX reject_value ON agenda_records (value) WHERE value = 'rejected'")
		putRecord(t, db.Scope("first"), "rejected")
		var writers sync.WaitGroup
		for i := range 32 {
			scope := db.Scope(formatKey(i))
			committer, position := scope.(store.ConditionalCommitter), putRecord(t, scope, "initial")
			defer func() { assert.Equal(t, newBatch("round 9").Records, readRecords(t, scope)) }()
			writers.Go(func() {
				for round := range 10 {
					value := "round " + formatKey(round)[1:]
					switch i % 8 {
					case 0:
						_, err := committer.CommitIf(t.Context(), "tasks", position, newBatch("rejected"))
						assert.ErrorContains(t, err, "constraint")
					case 1:
						_, err := committer.CommitIf(t.Context(), "tasks", store.Position{Generation: 1, Revision: 1}, newBatch("stale"))
						assert.ErrorIs(t, err, store.ErrConflict)
					case 2:
						ctx, cancel := context.WithTimeout(t.Context(), time.Duration(round)*200*time.Microsecond)
						if next, err := committer.CommitIf(ctx, "tasks", position, newBatch("cancelled")); err == nil {
							position = next
						}
						cancel()
					}
					var err error
					position, err = committer.CommitIf(t.Context(), "tasks", position, newBatch(value))
					assert.NoError(t, err)
					batch, current, err := scope.Changes(t.Context(), "tasks", store.Position{})
					assert.NoError(t, err)
					assert.Equal(t, position, current)
					assert.Equal(t, newBatch(value).Records, batch.Records)
				}
			})
		}
		writers.Wait()
	})
}

func TestRootDoesNotQueueBehindOtherScopes(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		const writerCount = 1000
		db := location.openDB(t)
		ctx, cancel := context.WithCancel(t.Context())
		var writers sync.WaitGroup
		var startedCount, finishedCount atomic.Int32
		for i := range writerCount {
			writers.Go(func() {
				startedCount.Add(1)
				if tx, _, _, err := db.Scope(formatKey(i)).Begin(ctx, "tasks", store.Position{}); err == nil {
					time.Sleep(100 * time.Millisecond)
					tx.Rollback()
				}
				finishedCount.Add(1)
			})
		}
		defer writers.Wait()
		defer cancel()
		waitUntil(t, func() bool { return startedCount.Load() == writerCount })
		root := db.Scope("any").Root()
		putRecord(t, root, "heartbeat")
		require.Len(t, readRecords(t, root), 1)
		require.Less(t, int(finishedCount.Load()), writerCount/2)
	})
}

func TestBackupMovedUnderAnotherProcessStaysIntact(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("Windows does not replace an open file")
	}
	location, backup := databaseLocation(t.TempDir()+"/agenda.db"), databaseLocation(t.TempDir()+"/backup.db")
	installFixture(t, backup, "format-1")
	p := startProcess(t, location, os.DevNull)
	p.mustCallTool(t, "create_task", `{"title":"before"}`)
	require.NoError(t, os.Rename(string(backup), string(location)))

	requireFormat1Contents(t, location.openDB(t)) // waits until p has removed its log
	result, ok := p.callTool("create_task", `{"title":"after"}`)
	require.False(t, ok)
	require.Contains(t, result, "the file was replaced")
	require.Equal(t, 1, location.queryInt(t, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"))
}
