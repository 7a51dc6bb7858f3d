// Package layout draws a directed acyclic graph from left to right, in columns by depth.
//
// An edge that spans several columns passes through a thin dummy vertex in each,
// so it never crosses a node. Vertices are ordered and placed by the barycenter
// heuristic, and connected components are stacked vertically.
package layout

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Sizes in pixels. The stylesheet and the graph's template use the node's size too.
const (
	nodeWidth    = 176
	nodeHeight   = 68
	columnGap    = 44
	rowGap       = 14
	componentGap = 28
	margin       = 8
	sweepCount   = 4
)

// An Edge leads from one node's index to another's. Edges of one Kind are drawn as one path.
type Edge struct{ From, To, Kind int }

// A Point is the top left corner of a node.
type Point struct{ X, Y int }

// A Drawing is an arranged graph.
type Drawing struct {
	Width, Height int
	// Positions has the nodes that have an edge, by index.
	Positions map[int]Point
	segments  []segment
}

// A segment joins vertices in adjacent columns.
type segment struct {
	from, to *vertex
	kind     int
}

type vertex struct {
	column                   int
	centerY, height          float64 // a dummy's height is 0
	predecessors, successors []*vertex
	isVisited                bool
}

// Arrange lays out the nodes from 0 to nodeCount-1. The edges must form no cycle.
func Arrange(nodeCount int, edges []Edge) Drawing {
	nodes := make([]*vertex, nodeCount)
	for i, column := range assignColumns(nodeCount, edges) {
		nodes[i] = &vertex{column: column, height: nodeHeight}
	}
	drawing := Drawing{Positions: map[int]Point{}, segments: splitEdges(nodes, edges)}
	top := float64(margin)
	for _, node := range nodes {
		if !node.isVisited && len(node.predecessors)+len(node.successors) > 0 {
			bottom := placeComponent(node.collectComponent(nil), top)
			drawing.Height, top = int(bottom)+margin, bottom+componentGap
		}
	}
	for i, node := range nodes {
		if node.isVisited {
			drawing.Positions[i] = Point{node.getLeft(), node.getCenterY() - nodeHeight/2}
			drawing.Width = max(drawing.Width, node.getLeft()+nodeWidth+margin)
		}
	}
	return drawing
}

// FormatPath returns the SVG path data of the edges of one kind.
func (d Drawing) FormatPath(kind int) string {
	var data []byte
	for _, s := range d.segments {
		if s.kind == kind {
			dy := s.to.getCenterY() - s.from.getCenterY()
			data = fmt.Appendf(data, "M%d %dc%d 0 %[3]d %[4]d %[5]d %[4]d", s.from.getLeft()+nodeWidth, s.from.getCenterY(), columnGap/2, dy, columnGap)
			if s.to.height == 0 {
				data = fmt.Appendf(data, "h%d", nodeWidth)
			}
		}
	}
	return string(data)
}

func (v *vertex) getLeft() int    { return margin + v.column*(nodeWidth+columnGap) }
func (v *vertex) getCenterY() int { return int(math.Round(v.centerY)) }

// assignColumns puts each node at its depth, and then moves each source next to its nearest successor.
func assignColumns(nodeCount int, edges []Edge) []int {
	columns := make([]int, nodeCount)
	for isChanged := true; isChanged; {
		isChanged = false
		for _, e := range edges {
			if columns[e.To] <= columns[e.From] {
				columns[e.To], isChanged = columns[e.From]+1, true
			}
		}
	}
	sourceColumns := map[int]int{}
	for _, e := range edges {
		if nearest, ok := sourceColumns[e.From]; columns[e.From] == 0 && (!ok || columns[e.To]-1 < nearest) {
			sourceColumns[e.From] = columns[e.To] - 1
		}
	}
	for source, column := range sourceColumns {
		columns[source] = column
	}
	return columns
}

// splitEdges links the vertices. Edges of one kind from one node share their dummies.
func splitEdges(nodes []*vertex, edges []Edge) (segments []segment) {
	link := func(from, to *vertex, kind int) {
		from.successors, to.predecessors = append(from.successors, to), append(to.predecessors, from)
		segments = append(segments, segment{from, to, kind})
	}
	routes := map[Edge][]*vertex{} // by From and Kind: the node, and then its dummy in each column
	for _, e := range edges {
		key, span := Edge{From: e.From, Kind: e.Kind}, nodes[e.To].column-nodes[e.From].column
		route := routes[key]
		if route == nil {
			route = []*vertex{nodes[e.From]}
		}
		for len(route) < span {
			last := route[len(route)-1]
			route = append(route, &vertex{column: last.column + 1})
			link(last, route[len(route)-1], e.Kind)
		}
		routes[key] = route
		link(route[span-1], nodes[e.To], e.Kind)
	}
	return segments
}

// collectComponent appends in depth-first order, in which a tree has no crossing.
func (v *vertex) collectComponent(component []*vertex) []*vertex {
	if v.isVisited {
		return component
	}
	v.isVisited, component = true, append(component, v)
	for _, neighbor := range slices.Concat(v.predecessors, v.successors) {
		component = neighbor.collectComponent(component)
	}
	return component
}

// placeComponent sets the vertical positions, from top on, and returns the bottom.
func placeComponent(component []*vertex, top float64) (bottom float64) {
	var columns [][]*vertex
	for _, v := range component {
		for len(columns) <= v.column {
			columns = append(columns, nil)
		}
		columns[v.column] = append(columns[v.column], v)
	}
	for _, column := range columns {
		separateVertices(column)
	}
	for range sweepCount {
		for _, column := range slices.Backward(columns) {
			alignColumn(column, func(v *vertex) []*vertex { return v.successors })
		}
		for _, column := range columns {
			alignColumn(column, func(v *vertex) []*vertex { return v.predecessors })
		}
	}
	minY := math.Inf(1)
	for _, v := range component {
		minY = min(minY, v.centerY-v.height/2)
	}
	for _, v := range component {
		v.centerY += top - minY
		bottom = max(bottom, v.centerY+v.height/2)
	}
	return bottom
}

// alignColumn moves each vertex towards the mean position of its neighbors.
func alignColumn(column []*vertex, getNeighbors func(*vertex) []*vertex) {
	for _, v := range column {
		if neighbors := getNeighbors(v); len(neighbors) > 0 {
			v.centerY = 0
			for _, neighbor := range neighbors {
				v.centerY += neighbor.centerY / float64(len(neighbors))
			}
		}
	}
	slices.SortStableFunc(column, func(a, b *vertex) int { return cmp.Compare(a.centerY, b.centerY) })
	separateVertices(column)
}

// separateVertices removes overlaps with the least squared movement, by pooling adjacent violators.
func separateVertices(column []*vertex) {
	type block struct{ shiftSum, count float64 }
	var blocks []block
	offsets := make([]float64, len(column)) // the centers if the column were packed
	for i, v := range column {
		if i > 0 {
			offsets[i] = offsets[i-1] + (column[i-1].height+v.height)/2 + rowGap
		}
		current := block{v.centerY - offsets[i], 1}
		for len(blocks) > 0 && blocks[len(blocks)-1].shiftSum/blocks[len(blocks)-1].count > current.shiftSum/current.count {
			previous := blocks[len(blocks)-1]
			current, blocks = block{previous.shiftSum + current.shiftSum, previous.count + current.count}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, current)
	}
	i := 0
	for _, b := range blocks {
		for range int(b.count) {
			column[i].centerY = offsets[i] + b.shiftSum/b.count
			i++
		}
	}
}
