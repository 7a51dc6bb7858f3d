package layout

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRandomGraphsHaveNoOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		order := random.Perm(2 + random.IntN(30))
		var edges []Edge
		for range random.IntN(2 * len(order)) {
			to := 1 + random.IntN(len(order)-1)
			edges = append(edges, Edge{order[random.IntN(to)], order[to], random.IntN(2)})
		}
		drawing := Arrange(len(order), edges)
		for _, e := range edges {
			require.Less(t, drawing.Positions[e.From].X+nodeWidth, drawing.Positions[e.To].X)
		}
		for _, p := range drawing.Positions {
			require.True(t, p.X >= 0 && p.Y >= 0 && p.X+nodeWidth <= drawing.Width && p.Y+nodeHeight <= drawing.Height)
		}
		vertices := map[*vertex]bool{} // with the dummies, so no edge crosses a node
		for _, s := range drawing.segments {
			require.Equal(t, s.from.column+1, s.to.column)
			vertices[s.from], vertices[s.to] = true, true
		}
		for a := range vertices {
			for b := range vertices {
				if a != b && a.column == b.column && math.Abs(a.centerY-b.centerY) <= (a.height+b.height)/2 {
					t.Fatalf("two vertices overlap in column %d of %v", a.column, edges)
				}
			}
		}
	}
}

func TestAChainIsStraightAndAnIsolatedNodeIsNotPlaced(t *testing.T) {
	drawing := Arrange(4, []Edge{{From: 2, To: 0}, {From: 0, To: 1, Kind: 1}})
	require.Equal(t, map[int]Point{2: {8, 8}, 0: {228, 8}, 1: {448, 8}}, drawing.Positions)
	require.Equal(t, "M184 42c22 0 22 0 44 0", drawing.FormatPath(0))
	require.Equal(t, "M404 42c22 0 22 0 44 0", drawing.FormatPath(1))
}
