package task

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

// A mergeGraphNode is the state of a task during repairTaskSet.
type mergeGraphNode struct {
	parent                 *mergeEntry
	children, dependencies []*mergeEntry // a dropped dependency is nil
	depth                  int           // 0 until visited, -1 while on the path
	start, finish          mergeVertex
	repairedAttributes     []*attribute
}

func (e *mergeEntry) markRepaired(a *attribute) {
	if !slices.Contains(e.repairedAttributes, a) {
		e.repairedAttributes = append(e.repairedAttributes, a)
	}
}

// repairTaskSet makes keys unique, and removes the edges that form cycles or exceed maxDepth.
func (m *merger) repairTaskSet() {
	entries := m.entries // in which the pool's tasks precede another tracker's
	if !m.isExternal() { // both pools must make the same repairs
		entries = slices.SortedFunc(slices.Values(entries), func(a, b *mergeEntry) int {
			return cmp.Or(cmp.Compare(a.merged.CreatedAt, b.merged.CreatedAt), cmp.Compare(a.merged.ID, b.merged.ID))
		})
	}
	if m.isExternal() {
		m.repairKeys(slices.SortedStableFunc(slices.Values(entries), func(a, b *mergeEntry) int { return a.getKeyRank() - b.getKeyRank() }))
	} else {
		m.repairKeys(entries)
	}
	for _, e := range entries {
		e.parent, e.start.entry, e.finish.entry = m.findEntry(e.merged.ParentID), e, e
		for _, id := range e.merged.Dependencies {
			e.dependencies = append(e.dependencies, m.findEntry(id))
		}
	}
	for _, e := range entries {
		m.repairAncestors(e)
	}
	for _, e := range entries {
		if e.parent != nil {
			e.parent.children = append(e.parent.children, e)
		}
	}
	for _, e := range entries {
		m.repairDependencies(e)
	}
}

// getKeyRank orders the tasks that compete for a key after another tracker's file was renumbered.
func (e *mergeEntry) getKeyRank() int {
	switch {
	case e.isRemoved():
		return 2
	case e.local == nil || e.merged.Key != e.local.Key:
		return 1
	}
	return 0
}

// repairKeys leaves each key to its first task, and gives the others a numeric suffix.
func (m *merger) repairKeys(entries []*mergeEntry) {
	isTaken := make(map[string]bool, len(entries))
	reserveKey := func(e *mergeEntry, key string) bool {
		if other := m.findEntry(key); isTaken[strings.ToLower(key)] || other != nil && other != e {
			return false
		}
		isTaken[strings.ToLower(key)] = true
		return true
	}
	duplicates := slices.DeleteFunc(slices.Clone(entries), func(e *mergeEntry) bool { return e.merged.Key == "" || reserveKey(e, e.merged.Key) })
	lastSuffixes := map[string]int{}
	for _, e := range duplicates {
		key := e.merged.Key
		for isReserved := false; !isReserved; isReserved = reserveKey(e, e.merged.Key) {
			lastSuffixes[strings.ToLower(key)]++
			suffix := "-" + strconv.Itoa(lastSuffixes[strings.ToLower(key)]+1)
			if e.merged.Key = key[:min(len(key), maxKeyLength-len(suffix))] + suffix; validateKey(e.merged.Key) != nil {
				e.merged.Key = "id-" + key[:min(len(key), maxKeyLength-len(suffix)-len("id-"))] + suffix
			}
		}
		e.markRepaired(keyAttribute)
		m.addWarning(WarningRenamed, e.merged, "renamed, because another task has the key %s", text.Quote(key))
	}
}

// repairAncestors sets the depths of e and its ancestors.
func (m *merger) repairAncestors(e *mergeEntry) {
	var path []*mergeEntry
	ancestor := e
	for ; ancestor != nil && ancestor.depth == 0; ancestor = ancestor.parent {
		ancestor.depth, path = -1, append(path, ancestor)
	}
	if ancestor != nil && ancestor.depth < 0 {
		cycle := path[slices.Index(path, ancestor):]
		child := slices.MinFunc(cycle, func(a, b *mergeEntry) int {
			return m.getEdgeWeight(a, parentAttribute, a.parent).compareTo(m.getEdgeWeight(b, parentAttribute, b.parent))
		})
		m.addWarning(WarningDroppedEdge, child.merged, "dropped the parent %s, which forms a cycle", child.parent.describeTask())
		child.setParent(nil)
		for _, visited := range path {
			visited.depth = 0
		}
		for _, visited := range path {
			m.repairAncestors(visited)
		}
		return
	}
	for _, child := range slices.Backward(path) {
		if parent := child.parent; parent != nil && parent.depth == maxDepth {
			m.addWarning(WarningDroppedEdge, child.merged, "moved from the parent %s to %s, because a tree is at most %d levels deep",
				parent.describeTask(), parent.parent.describeTask(), maxDepth)
			child.setParent(parent.parent)
		}
		if child.depth = 1; child.parent != nil {
			child.depth += child.parent.depth
		}
	}
}

func (e *mergeEntry) setParent(parent *mergeEntry) {
	if e.parent, e.merged.ParentID = parent, ""; parent != nil {
		e.merged.ParentID = parent.merged.ID
	}
	e.markRepaired(parentAttribute)
}

// An edgeWeight selects the edge of a cycle to drop: one that the merge adds, and of those the newest.
type edgeWeight struct {
	existingCount int // of the sides that have the edge
	changedAt     timestamp
}

func (w edgeWeight) compareTo(other edgeWeight) int {
	return cmp.Or(cmp.Compare(w.existingCount, other.existingCount), cmp.Compare(other.changedAt, w.changedAt))
}

func (m *merger) getEdgeWeight(e *mergeEntry, a *attribute, target *mergeEntry) (weight edgeWeight) {
	for _, side := range [...]*record{e.local, e.incoming} {
		if side == nil || side == e.incoming && m.isExternal() {
			continue
		}
		if a == parentAttribute && side.ParentID == target.merged.ID || a != parentAttribute && slices.Contains(side.Dependencies, target.merged.ID) {
			weight.existingCount++
			weight.changedAt = max(weight.changedAt, a.getRevision(side).changedAt, side.CreatedAt)
		}
	}
	return weight
}

// A mergeVertex is a [vertex] of the wait-for graph, with the state of a depth-first search.
type mergeVertex struct {
	entry             *mergeEntry
	edgeIndex         int // the edges before it lead to no cycle
	isOnPath, isClean bool
}

// getTarget returns the end of the edge at v.edgeIndex, which is nil if that edge is absent.
func (v *mergeVertex) getTarget() (target *mergeVertex, hasEdges bool) {
	e, isStart := v.entry, v == &v.entry.start
	switch {
	case isStart && v.edgeIndex == 0 && e.parent != nil:
		return &e.parent.start, true
	case isStart && v.getDependency() != nil:
		return &v.getDependency().finish, true
	case isStart:
		return nil, v.edgeIndex <= len(e.dependencies)
	case v.edgeIndex == 0:
		return &e.start, true
	case v.edgeIndex <= len(e.children):
		return &e.children[v.edgeIndex-1].finish, true
	}
	return nil, false
}

// getDependency returns nil unless the edge at v.edgeIndex is a dependency.
func (v *mergeVertex) getDependency() *mergeEntry {
	if v != &v.entry.start || v.edgeIndex == 0 || v.edgeIndex > len(v.entry.dependencies) {
		return nil
	}
	return v.entry.dependencies[v.edgeIndex-1]
}

// maxCycleSearchLength bounds the vertices of a cycle that are considered for removal, which keeps
// the search linear. It exceeds the longest path without a dependency, which is 2*maxDepth.
const maxCycleSearchLength = 64

// repairDependencies drops one dependency from each cycle that is reachable from e.
// graph.FindCycle would need a pass over the whole graph for each cycle.
func (m *merger) repairDependencies(e *mergeEntry) {
	for path := []*mergeVertex{&e.finish}; len(path) > 0; {
		v := path[len(path)-1]
		v.isOnPath = true
		switch target, hasEdges := v.getTarget(); {
		case !hasEdges:
			v.isOnPath, v.isClean, path = false, true, path[:len(path)-1]
		case target == nil || target.isClean:
			v.edgeIndex++
		case !target.isOnPath:
			path = append(path, target)
		default:
			length := m.dropWeakestDependency(path, target) + 1
			for _, abandoned := range path[length:] {
				abandoned.isOnPath = false
			}
			path = path[:length]
		}
	}
}

// dropWeakestDependency breaks the cycle from first to the end of path, and returns the index of the dependent's vertex.
func (m *merger) dropWeakestDependency(path []*mergeVertex, first *mergeVertex) int {
	weakestIndex, weakest := -1, edgeWeight{}
	for i := len(path) - 1; i >= len(path)-maxCycleSearchLength; i-- {
		if dependency := path[i].getDependency(); dependency != nil {
			if weight := m.getEdgeWeight(path[i].entry, dependenciesAttribute, dependency); weakestIndex < 0 || weight.compareTo(weakest) < 0 {
				weakestIndex, weakest = i, weight
			}
		}
		if path[i] == first {
			break
		}
	}
	v := path[weakestIndex]
	e, dependency := v.entry, v.getDependency()
	e.dependencies[v.edgeIndex-1] = nil
	e.merged.Dependencies = slices.DeleteFunc(slices.Clone(e.merged.Dependencies), func(id string) bool { return m.findEntry(id) == dependency })
	if len(e.merged.Dependencies) == 0 {
		e.merged.Dependencies = nil
	}
	e.markRepaired(dependenciesAttribute)
	m.addWarning(WarningDroppedEdge, e.merged, "dropped the dependency %s, which forms a cycle", dependency.describeTask())
	return weakestIndex
}
