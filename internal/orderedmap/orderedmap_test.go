package orderedmap_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/orderedmap"
)

func TestMapMatchesSortedSlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m orderedmap.Map[int, int]
	var expected []int
	for step := range 20_000 {
		key := 1 + random.IntN(2000)
		if shrinking := step/5000%2 == 1; shrinking && len(expected) > 0 && step%8 > 0 {
			key = expected[random.IntN(len(expected))*(step%2)]
		}
		i, found := slices.BinarySearch(expected, key)
		if found {
			around := slices.Concat([]int{0}, expected, []int{0})
			before, after := m.GetNeighbors(key)
			require.Equal(t, [2]int{around[i], around[i+2]}, [2]int{before, after})
			m.Remove(key, 0)
			expected = slices.Delete(expected, i, i+1)
		} else {
			m.Remove(key, 0)
			m.Add(key, 0, key)
			expected = slices.Insert(expected, i, key)
		}
		c := m.Seek(key, 0)
		remaining := m.CountFrom(c)
		require.Equal(t, len(expected)-i, remaining)
		require.Equal(t, remaining > 0, c.Valid() && c.Value() == expected[i])
		require.True(t, slices.Equal(expected, slices.Collect(m.All())))
	}
}
