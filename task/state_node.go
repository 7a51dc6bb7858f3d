package task

import (
	"sync/atomic"

	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/task/internal/graph"
	"github.com/agenda/agenda/task/internal/search"
)

// A nodeSet orders nodes by creation, all under the key 0.
type nodeSet = orderedmap.Map[int64, *node]

// A node is a task's record and everything that is derived from it.
type node struct {
	*record

	dependencies []*node // parallel to Dependencies
	dependents   nodeSet
	parent       *node
	children     nodeSet
	descendants  *taskIndex // nil until first used

	unfinishedCount                int32 // dependencies that are not done
	openChildCount, doneChildCount int32
	subtreeBlockEnd, unblockTime   timestamp // see computeBlockEnds
	ranks                          rankState

	indexEntry
	isChanged, isDeleted bool
	searchMarks          [2]uint64
	// document is built by the first query, outside the pool's lock.
	document atomic.Pointer[recordDocument]
}

// A recordDocument is the search document of one record.
type recordDocument struct {
	*search.Document
	record *record
}

// getDocument returns the document of r, which is or was n's record.
func (n *node) getDocument(r *record) *search.Document {
	cached := n.document.Load()
	if cached == nil || cached.record != r {
		cached = &recordDocument{search.NewDocument(r.yieldTexts), r}
		n.document.Store(cached)
	}
	return cached.Document
}

func (n *node) yieldUnfinishedDependencies(yield func(*node) bool) {
	for _, dependency := range n.dependencies {
		if dependency.Status != StatusDone && !yield(dependency) {
			return
		}
	}
}

// appendDescendants appends n's descendants, each after its parent.
func (n *node) appendDescendants(nodes []*node) []*node {
	for child := range n.children.All() {
		nodes = child.appendDescendants(append(nodes, child))
	}
	return nodes
}

func (n *node) hasAncestor(ancestor *node) bool {
	for p := n.parent; p != nil; p = p.parent {
		if p == ancestor {
			return true
		}
	}
	return false
}

// getDepth returns 1 for a task with no parent. It stops past maxDepth, so a cycle of parents ends it too.
func (n *node) getDepth() (depth int) {
	for ; n != nil && depth <= maxDepth; n = n.parent {
		depth++
	}
	return depth
}

// getHeight returns 1 for a task with no subtask.
func (n *node) getHeight() (height int) {
	for child := range n.children.All() {
		height = max(height, child.getHeight())
	}
	return height + 1
}

// A vertex is the start or the finish of a task in the wait-for graph, whose edges are:
//
//	finish of a task   -> its start, and the finish of each subtask
//	start of a task    -> the start of its parent, and the finish of each dependency
//
// A cycle in it is a set of tasks that can never all be done.
type vertex struct {
	*node
	isStart bool
}

func (n *node) getStart() vertex  { return vertex{n, true} }
func (n *node) getFinish() vertex { return vertex{n, false} }

func (v vertex) GetMark() *uint64 {
	if v.isStart {
		return &v.searchMarks[0]
	}
	return &v.searchMarks[1]
}

func (v vertex) CountEdges(direction graph.Direction) (count int) {
	switch {
	case v.isStart != (direction == graph.Outgoing):
		return 1 + v.children.Len()
	case v.parent != nil:
		count = 1
	}
	if v.isStart {
		return count + len(v.dependencies)
	}
	return count + v.dependents.Len()
}

func (v vertex) AppendNeighbors(neighbors []vertex, direction graph.Direction) []vertex {
	if v.isStart != (direction == graph.Outgoing) {
		neighbors = append(neighbors, vertex{v.node, !v.isStart})
		for child := range v.children.All() {
			neighbors = append(neighbors, vertex{child, v.isStart})
		}
		return neighbors
	}
	if v.parent != nil {
		neighbors = append(neighbors, vertex{v.parent, v.isStart})
	}
	if v.isStart {
		for _, dependency := range v.dependencies {
			neighbors = append(neighbors, dependency.getFinish())
		}
		return neighbors
	}
	for dependent := range v.dependents.All() {
		neighbors = append(neighbors, dependent.getStart())
	}
	return neighbors
}
