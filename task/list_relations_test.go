package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestListRelationsBoundsEachList(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("before")
	f.Create(`{"key":"a","title":"a","depends_on":["before"],"subtasks":[{"key":"child","title":"c","subtasks":["grandchild"]}]}`)
	for _, key := range []string{"x", "y", "z"} {
		f.addTask(key, "a")
	}
	relations, err := f.ListRelations(t.Context(), "a", 2)
	require.NoError(t, err)
	require.Equal(t, []string{"child"}, listShortIDs(relations.Subtasks.Tasks))
	require.Equal(t, []string{"before"}, listShortIDs(relations.Dependencies.Tasks))
	require.Equal(t, []string{"x", "y"}, listShortIDs(relations.Dependents.Tasks))
	require.Equal(t, []int{0, 0, 1}, []int{relations.Subtasks.More, relations.Dependencies.More, relations.Dependents.More})

	_, err = f.ListRelations(t.Context(), "missing", 2)
	require.ErrorIs(t, err, task.ErrNotFound)
}
