package orderedmap_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/orderedmap"
)

func TestBackwardReversesAll(t *testing.T) {
	var m orderedmap.Map[int, int]
	for _, key := range rand.New(rand.NewPCG(1, 0)).Perm(300) {
		m.Add(key, 0, key)
	}
	expected := slices.Collect(m.All())
	slices.Reverse(expected)
	require.Equal(t, expected, slices.Collect(m.Backward()))
}
