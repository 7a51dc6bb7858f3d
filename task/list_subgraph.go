package task

import (
	"context"
	"slices"
)

// A Subgraph is a bounded part of a plan. A task's prerequisites are its dependencies and its subtasks.
type Subgraph struct {
	// Tasks are in creation order. TotalCount counts the whole pool.
	Tasks      []Task
	TotalCount int
	// ChainLength counts the longest path of open tasks in the whole pool, each a
	// prerequisite of the next. It is 0 if no path has two tasks.
	ChainLength int
	// ChainPositions has, by id, the position from 1 of each of Tasks that is on that path.
	ChainPositions map[string]int
}

// GetSubgraph returns up to limit tasks: those nearest to the task id, in
// breadth-first order. If id is empty, it takes the start of the longest chain
// and what is connected to that, then other open tasks, then closed ones.
// After a change to the graph, the next call visits every blocked task to find the chain.
func (p *Pool) GetSubgraph(ctx context.Context, id string, limit int) (graph Subgraph, err error) {
	err = p.view(ctx, func() error {
		s, selection := &p.state, nodeSelection{limit: limit}
		chain := s.getLongestChain()
		if id != "" {
			n, err := s.resolveName("id", id)
			if err != nil {
				return err
			}
			selection.addConnected([]*node{n}, true)
		} else {
			selection.addOverview(s, chain)
		}
		graph = Subgraph{TotalCount: len(s.byID), ChainLength: len(chain)}
		slices.SortFunc(selection.nodes, func(a, b *node) int { return int(a.SequenceNumber - b.SequenceNumber) })
		graph.Tasks = make([]Task, len(selection.nodes))
		for i, n := range selection.nodes {
			graph.Tasks[i] = p.getSnapshot(n, false)
		}
		graph.ChainPositions = map[string]int{}
		for i, n := range chain {
			if slices.Contains(selection.nodes, n) {
				graph.ChainPositions[n.ID] = i + 1
			}
		}
		return nil
	})
	return graph, err
}

func (n *node) yieldPrerequisites(yield func(*node) bool) {
	for _, dependency := range n.dependencies {
		if !yield(dependency) {
			return
		}
	}
	for c := n.children.First(); c.Valid() && yield(c.Value()); {
		c.Next()
	}
}

func (s *state) getLongestChain() []*node {
	if s.longestChain == nil {
		s.longestChain = new(s.findLongestChain())
	}
	return *s.longestChain
}

// invalidateLongestChain precedes a change of n's record to r. Either is nil if the task does not exist then.
func (s *state) invalidateLongestChain(n *node, r *record) {
	if s.longestChain != nil && (n == nil || r == nil || n.Status.isClosed() != r.Status.isClosed() ||
		n.ParentID != r.ParentID || !slices.Equal(n.Dependencies, r.Dependencies)) {
		s.longestChain = nil
	}
}

// findLongestChain prefers, among chains of one length, the one whose last task was created first.
func (s *state) findLongestChain() (chain []*node) {
	lengths := chainLengths{}
	var last *node
	maxLength := 1
	// An open task with an open prerequisite is blocked, and so unavailable.
	for _, b := range s.all.Select(func(k bucketKey) bool { return k.availability == unavailable && !k.getStatus().isClosed() }) {
		for n := range b.ByCreation().All() {
			if length := lengths.getLength(n); length > maxLength || length == maxLength && last != nil && n.SequenceNumber < last.SequenceNumber {
				last, maxLength = n, length
			}
		}
	}
	for n := last; n != nil; n, _ = lengths.findLongestPrerequisite(n) {
		chain = append(chain, n)
	}
	slices.Reverse(chain)
	return chain
}

// chainLengths memoizes the length of the longest open chain that ends at a node.
type chainLengths map[*node]int

func (c chainLengths) getLength(n *node) int {
	switch {
	case n.Status.isClosed():
		return 0
	case n.unfinishedCount == 0 && n.openChildCount == 0:
		return 1
	case n.dependents.Len() > 0 || n.parent != nil: // any other node is visited once
		if c[n] == 0 {
			_, length := c.findLongestPrerequisite(n)
			c[n] = length + 1
		}
		return c[n]
	}
	_, length := c.findLongestPrerequisite(n)
	return length + 1
}

func (c chainLengths) findLongestPrerequisite(n *node) (longest *node, maxLength int) {
	for prerequisite := range n.yieldPrerequisites {
		if length := c.getLength(prerequisite); length > maxLength {
			longest, maxLength = prerequisite, length
		}
	}
	return longest, maxLength
}

// A nodeSelection is a set of at most limit nodes.
type nodeSelection struct {
	nodes []*node
	limit int
}

// addNode reports whether there is room for another node after n.
func (s *nodeSelection) addNode(n *node) bool {
	if len(s.nodes) < s.limit && !slices.Contains(s.nodes, n) {
		s.nodes = append(s.nodes, n)
	}
	return len(s.nodes) < s.limit
}

// addConnected searches breadth-first from roots. It continues past closed tasks only with expandsClosed.
func (s *nodeSelection) addConnected(roots []*node, expandsClosed bool) {
	first := len(s.nodes)
	for _, root := range roots {
		s.addNode(root)
	}
	for i := first; i < len(s.nodes); i++ {
		if n := s.nodes[i]; expandsClosed || !n.Status.isClosed() {
			n.yieldPrerequisites(s.addNode)
			n.dependents.All()(s.addNode)
			if n.parent != nil {
				s.addNode(n.parent)
			}
		}
	}
}

func (s *nodeSelection) addOverview(state *state, chain []*node) {
	s.addConnected(chain[:min(len(chain), max(0, s.limit/2))], false)
	for _, group := range [][]Status{{StatusInProgress}, {StatusReady, StatusPending}, {StatusDone, StatusCancelled}} {
		for n := range iterateByCreation(state.all.Select(func(k bucketKey) bool { return slices.Contains(group, k.getStatus()) })).All {
			if len(s.nodes) >= s.limit {
				return
			}
			s.addConnected([]*node{n}, false)
		}
	}
}
