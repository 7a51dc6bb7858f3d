package task_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestGetSubgraphSelectsTheChainOrANeighborhood(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("closed")
	f.setStatus("closed", "done")
	f.addTask("isolated")
	f.addTask("n0")
	for i := range 9 {
		f.addTask(fmt.Sprint("n", i+1), fmt.Sprint("n", i))
	}
	getIDs := func(id string, limit int) []string {
		graph, err := f.GetSubgraph(t.Context(), id, limit)
		require.NoError(t, err)
		require.Equal(t, []int{12, 10}, []int{graph.TotalCount, graph.ChainLength})
		return listShortIDs(graph.Tasks)
	}
	require.Equal(t, []string{"n0", "n1", "n2", "n3"}, getIDs("", 4))
	require.Equal(t, "isolated", getIDs("", 11)[0])
	require.Len(t, getIDs("", 100), 12)
	require.Equal(t, []string{"n4", "n5", "n6"}, getIDs("n5", 3))
	require.Equal(t, []string{"isolated"}, getIDs("isolated", 3))
}

func TestLongestChainAgreesWithAnExhaustiveSearch(t *testing.T) {
	const taskCount = 12
	f, random := newFixture(t, task.Config{}), rand.New(rand.NewPCG(1, 0))
	pickKey := func() string { return fmt.Sprint("n", random.IntN(taskCount)) }
	isPrerequisite := func(a, b task.Task) bool { return a.ParentID == b.ID || slices.Contains(b.Dependencies, a.ID) }
	longestSeen := 0
	for range 1500 {
		updates := []task.Update{
			{DependsOn: []string{pickKey()}}, {DependsOn: []string{pickKey()}}, {RemoveDependencies: []string{pickKey()}},
			{Parent: new(pickKey())}, {Clear: []string{"parent"}}, {Status: new(task.StatusDone)}, {Status: new(task.StatusReady)},
		}
		// Many of these calls are rejected, which must leave the chain correct too.
		_, _ = f.CreateTask(t.Context(), task.CreateInput{Key: pickKey(), Title: "t", DependsOn: []string{pickKey()}[:random.IntN(2)]})
		_, _ = f.UpdateTask(t.Context(), pickKey(), updates[random.IntN(len(updates))])
		_ = f.DeleteTasks(t.Context(), pickKey())

		open, err := f.ListTasks(t.Context(), task.Filter{})
		require.NoError(t, err)
		var findLength func(last task.Task) int
		findLength = func(last task.Task) (length int) {
			for _, other := range open.Tasks {
				if isPrerequisite(other, last) {
					length = max(length, findLength(other))
				}
			}
			return length + 1
		}
		expectedLength := 0
		for _, last := range open.Tasks {
			if length := findLength(last); length > 1 {
				expectedLength = max(expectedLength, length)
			}
		}
		longestSeen = max(longestSeen, expectedLength)

		graph, err := f.GetSubgraph(t.Context(), "", taskCount)
		require.NoError(t, err)
		require.Equal(t, expectedLength, graph.ChainLength)
		chain := slices.DeleteFunc(open.Tasks, func(t task.Task) bool { return graph.ChainPositions[t.ID] == 0 })
		slices.SortFunc(chain, func(a, b task.Task) int { return graph.ChainPositions[a.ID] - graph.ChainPositions[b.ID] })
		require.Len(t, chain, expectedLength)
		for i := 1; i < len(chain); i++ {
			require.True(t, isPrerequisite(chain[i-1], chain[i]))
		}
	}
	require.Greater(t, longestSeen, 4)
}
