package memstore_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/tool/store"
	"github.com/agenda/agenda/tool/store/storetest"
)

func commitRecords(t *testing.T, scope store.Scope, kind string, records ...store.Record) error {
	tx, _, _, err := scope.Begin(t.Context(), kind, store.Position{})
	if err == nil {
		_, err = tx.Commit(t.Context(), store.Batch{Records: records})
	}
	return err
}

func TestConformance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := memstore.NewDB()
		require.NoError(t, storetest.Check(t.Context(), func(name string) store.Scope { return db.NewClient().Scope(name) }))
		require.NoError(t, storetest.CheckDB(t.Context(), memstore.NewDB()))
	})
}

func TestFaultsAffectOneHandle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		healthy, errInjected, record := memstore.NewDB(), errors.New("injected"), store.Record{Key: "k", Value: "v"}
		faulty := healthy.NewClient()
		faulty.Fail(errInjected)
		require.ErrorIs(t, commitRecords(t, faulty.Scope("failed"), "tasks", record), errInjected)

		faulty.InjectUnknownOutcome()
		faulty.SetCommitDelay(time.Second)
		start := time.Now()
		require.ErrorIs(t, commitRecords(t, faulty.Scope("unknown"), "tasks", record), store.ErrUnknownOutcome)
		require.NoError(t, commitRecords(t, healthy.Scope("deleted"), "tasks", record))
		require.Equal(t, time.Second, time.Since(start))

		require.NoError(t, faulty.Close())
		require.ErrorIs(t, faulty.DeleteScope(t.Context(), "unknown"), store.ErrClosed)
		require.NoError(t, healthy.DeleteScope(t.Context(), "deleted"))
		names, err := healthy.Scopes(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{"unknown"}, names)
	})
}
