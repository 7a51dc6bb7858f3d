// Package graph finds paths and cycles in a directed graph that its caller stores.
package graph

import "slices"

// A Direction selects a vertex's outgoing or incoming edges.
type Direction int

// The directions.
const (
	Outgoing Direction = iota
	Incoming
)

// A Vertex gives access to its edges.
type Vertex[V any] interface {
	comparable
	CountEdges(Direction) int
	AppendNeighbors([]V, Direction) []V
	// GetMark returns storage that only one Searcher uses, and that is initially zero.
	GetMark() *uint64
}

// A Searcher answers reachability queries without allocating. The zero value is ready to use.
type Searcher[V Vertex[V]] struct {
	epoch  uint64
	queues [2][]V
}

// HasPath reports whether there is a path between two distinct vertices. It
// searches from both, always on the side that has cost less, and stops when
// either is exhausted. So extending a chain at either end takes constant time.
func (s *Searcher[V]) HasPath(from, to V) bool {
	s.epoch += 2
	*from.GetMark(), *to.GetMark() = s.epoch+uint64(Outgoing), s.epoch+uint64(Incoming)
	s.queues = [2][]V{append(s.queues[Outgoing][:0], from), append(s.queues[Incoming][:0], to)}
	defer func() {
		clear(s.queues[Outgoing])
		clear(s.queues[Incoming])
	}()
	var heads, costs [2]int
	for heads[Outgoing] < len(s.queues[Outgoing]) && heads[Incoming] < len(s.queues[Incoming]) {
		next := [2]int{
			costs[Outgoing] + s.queues[Outgoing][heads[Outgoing]].CountEdges(Outgoing),
			costs[Incoming] + s.queues[Incoming][heads[Incoming]].CountEdges(Incoming),
		}
		direction := Outgoing
		if next[Incoming] < next[Outgoing] {
			direction = Incoming
		}
		if s.expandVertex(s.queues[direction][heads[direction]], direction) {
			return true
		}
		heads[direction], costs[direction] = heads[direction]+1, next[direction]
	}
	return false
}

// expandVertex queues v's unvisited neighbors, and reports whether the other side has visited one.
func (s *Searcher[V]) expandVertex(v V, direction Direction) (haveMet bool) {
	ownMark, otherMark := s.epoch+uint64(direction), s.epoch+uint64(1-direction)
	length := len(s.queues[direction])
	queue := v.AppendNeighbors(s.queues[direction], direction)
	for _, neighbor := range queue[length:] {
		mark := neighbor.GetMark()
		if haveMet = haveMet || *mark == otherMark; *mark != ownMark {
			*mark, queue[length] = ownMark, neighbor
			length++
		}
	}
	clear(queue[length:])
	s.queues[direction] = queue[:length]
	return haveMet
}

// FindPath returns a shortest path, with both ends. There must be one.
func FindPath[V Vertex[V]](from, to V) []V {
	successors := map[V]V{to: to}
	for queue := []V{to}; queue[0] != from; queue = queue[1:] {
		for _, predecessor := range queue[0].AppendNeighbors(nil, Incoming) {
			if _, isVisited := successors[predecessor]; !isVisited {
				successors[predecessor], queue = queue[0], append(queue, predecessor)
			}
		}
	}
	path := []V{from}
	for v := from; v != to; v = successors[v] {
		path = append(path, successors[v])
	}
	return path
}

// FindCycle returns a cycle whose first vertex is repeated at its end, or nil.
// vertices must be the whole graph.
func FindCycle[V Vertex[V]](vertices []V) []V {
	remainingDegree := make(map[V]int, len(vertices))
	var zeroDegreeQueue, neighbors []V
	for _, v := range vertices {
		if remainingDegree[v] = v.CountEdges(Outgoing); remainingDegree[v] == 0 {
			zeroDegreeQueue = append(zeroDegreeQueue, v)
		}
	}
	for ; len(zeroDegreeQueue) > 0; zeroDegreeQueue = zeroDegreeQueue[1:] {
		neighbors = zeroDegreeQueue[0].AppendNeighbors(neighbors[:0], Incoming)
		for _, predecessor := range neighbors {
			if remainingDegree[predecessor]--; remainingDegree[predecessor] == 0 {
				zeroDegreeQueue = append(zeroDegreeQueue, predecessor)
			}
		}
	}
	// Every remaining vertex has a remaining successor, so a walk over them repeats one.
	var walk []V
	positions := map[V]int{}
	for candidates := vertices; ; {
		i := slices.IndexFunc(candidates, func(v V) bool { return remainingDegree[v] > 0 })
		if i < 0 {
			return nil
		}
		v := candidates[i]
		if start, isRepeated := positions[v]; isRepeated {
			return append(walk[start:], v)
		}
		positions[v], walk, candidates = len(walk), append(walk, v), v.AppendNeighbors(nil, Outgoing)
	}
}
