package task_test

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

func openFixture(t *testing.T, scope store.Scope) fixture {
	p, err := task.OpenPool(t.Context(), scope, task.Config{})
	require.NoError(t, err)
	return wrapPool(t, p)
}

func TestAFailingStore(t *testing.T) {
	scope, errUnavailable := memstore.New(), errors.New("the store is down")
	f := openFixture(t, scope)
	f.addTask("a")
	scope.Fail(errUnavailable)
	f.Fail(errUnavailable, "update_task", `{"id":"a","status":"done"}`)
	f.Fail(errUnavailable, "read_task", "")
	scope.Fail(nil)
	require.Equal(t, task.StatusReady, f.getTask("a").Status)

	scope.InjectUnknownOutcome()
	require.Contains(t, f.Fail(store.ErrUnknownOutcome, "create_task", `{"key":"b","title":"b"}`), "may have been saved")
	scope.Fail(nil)
	require.Equal(t, []string{"a", "b"}, f.listTitles(""))
}

func TestADamagedRecordIsAnErrorUntilItIsRepaired(t *testing.T) {
	scope := memstore.New()
	f := openFixture(t, scope)
	f.addTask("a")
	put := func(value string) {
		tx, _, _, err := scope.Begin(t.Context(), "tasks", store.Position{})
		require.NoError(t, err)
		_, err = tx.Commit(t.Context(), store.Batch{Records: []store.Record{{Key: "x", Value: value}}})
		require.NoError(t, err)
	}
	for _, value := range []string{`{"id":`, `{"id":"x","title":"x","dependencyIds":["gone"],"number":2}`} {
		put(value)
		require.Contains(t, f.Try("read_task", "").Result, "the stored tasks are damaged")
		require.Contains(t, f.Try("create_task", `{"title":"t"}`).Result, "the stored tasks are damaged")
	}
	put("")
	require.Equal(t, []string{"a"}, f.listTitles(""))
}

func TestUnknownMembersArePreserved(t *testing.T) {
	const unknown = `"estimate":{"hours":3}`
	scope := memstore.New()
	tx, _, _, err := scope.Begin(t.Context(), "tasks", store.Position{})
	require.NoError(t, err)
	_, err = tx.Commit(t.Context(), store.Batch{Records: []store.Record{{Key: "x", Value: `{"id":"x","title":"x",` + unknown + `,"number":1}`}}})
	require.NoError(t, err)
	f := openFixture(t, scope)
	f.setStatus("x", "done")
	require.NoError(t, f.loadString(f.saveToString()))
	batch, _, err := scope.Changes(t.Context(), "tasks", store.Position{})
	require.NoError(t, err)
	i := slices.IndexFunc(batch.Records, func(r store.Record) bool { return r.Key == "x" })
	require.Regexp(t, `"status":"done".*"number":1,`+regexp.QuoteMeta(unknown)+`\}$`, batch.Records[i].Value)
}

func TestALargeScopeOpensWhole(t *testing.T) {
	scope := memstore.New()
	f := openFixture(t, scope)
	for range 2 * 4096 {
		f.Create(`{"title":"t"}`)
	}
	require.NoError(t, f.DeleteTasks(t.Context(), f.addTask("last")))
	require.Equal(t, f.listAll(), openFixture(t, scope).listAll())
}
