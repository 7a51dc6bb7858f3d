package web

import (
	"context"

	"github.com/agenda/agenda/pkg/web/internal/layout"
	"github.com/agenda/agenda/task"
)

const (
	maxGraphTaskCount = 60
	maxScalableWidth  = 1600
)

// The kinds of edge. A chain edge replaces the dependency or subtask edge between two tasks of the longest chain.
const (
	dependencyEdge = iota
	subtaskEdge
	chainEdge
)

var edgeClasses = [...]string{dependencyEdge: "dependency", subtaskEdge: "subtask", chainEdge: "chain"}

type graphView struct {
	Width, Height          int
	Nodes                  []graphNode
	Paths                  []graphPath
	Isolated               []graphNode // the tasks with no edge to another that is shown
	ShownCount, TotalCount int
	ChainLength            int
	Focus                  string
	IsScalable             bool // it stays legible when scaled to a desktop window
}

type graphNode struct {
	taskLink
	// Class marks a task that is on the longest chain, is the focus, or has a question.
	Class, Caption string
	X, Y           int
	HasArrow       bool
}

// A graphPath draws all edges of one kind.
type graphPath struct{ Class, Data string }

func (r *pageRequest) buildGraphView(ctx context.Context) (*graphView, error) {
	focus := r.query.Get("task")
	graph, err := r.pool.GetSubgraph(ctx, focus, maxGraphTaskCount)
	if err != nil {
		return nil, err
	}
	edges := listEdges(graph)
	drawing := layout.Arrange(len(graph.Tasks), edges)
	view := &graphView{
		Width: drawing.Width, Height: drawing.Height, Focus: focus, IsScalable: drawing.Width <= maxScalableWidth,
		ShownCount: len(graph.Tasks), TotalCount: graph.TotalCount, ChainLength: graph.ChainLength,
	}
	for kind, class := range edgeClasses {
		view.Paths = append(view.Paths, graphPath{class, drawing.FormatPath(kind)})
	}
	hasArrow := make([]bool, len(graph.Tasks))
	for _, edge := range edges {
		hasArrow[edge.To] = true
	}
	for i := range graph.Tasks {
		node := newGraphNode(&graph.Tasks[i], graph.ChainPositions[graph.Tasks[i].ID] > 0, focus)
		if position, isPlaced := drawing.Positions[i]; isPlaced {
			node.X, node.Y, node.HasArrow = position.X, position.Y, hasArrow[i]
			view.Nodes = append(view.Nodes, node)
		} else {
			view.Isolated = append(view.Isolated, node)
		}
	}
	return view, nil
}

// listEdges returns an edge from each prerequisite to the task that waits for it. It
// omits the edge from a subtask to its parent where a path through a sibling implies it.
func listEdges(graph task.Subgraph) (edges []layout.Edge) {
	tasks, indexByID := graph.Tasks, map[string]int{}
	for i := range tasks {
		indexByID[tasks[i].ID] = i
	}
	addEdge := func(from, to, kind int) {
		if position := graph.ChainPositions[tasks[from].ID]; position > 0 && graph.ChainPositions[tasks[to].ID] == position+1 {
			kind = chainEdge
		}
		edges = append(edges, layout.Edge{From: from, To: to, Kind: kind})
	}
	hasSiblingDependent := make([]bool, len(tasks))
	for i := range tasks {
		for _, id := range tasks[i].Dependencies {
			if dependency, ok := indexByID[id]; ok {
				addEdge(dependency, i, dependencyEdge)
				hasSiblingDependent[dependency] = hasSiblingDependent[dependency] ||
					tasks[dependency].ParentID == tasks[i].ParentID && (isClosed(tasks[dependency].Status) || !isClosed(tasks[i].Status))
			}
		}
	}
	for i := range tasks {
		if parent, ok := indexByID[tasks[i].ParentID]; ok && !hasSiblingDependent[i] {
			addEdge(i, parent, subtaskEdge)
		}
	}
	return edges
}

func newGraphNode(t *task.Task, isOnChain bool, focus string) graphNode {
	node := graphNode{taskLink: linkToTask(t), Class: string(t.Status), Caption: getStatusLabel(t.Status)}
	switch {
	case t.Question != "":
		node.Class, node.Caption = "has-question", "Needs your answer"
	case t.Owner != "":
		node.Caption = truncatePreview(t.Owner)
	}
	if isOnChain {
		node.Class += " on-chain"
	}
	if t.ShortID == focus {
		node.Class += " is-focus"
	}
	return node
}
