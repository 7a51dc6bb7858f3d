package task

import (
	"fmt"
	"slices"

	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/task/internal/graph"
)

// A state is a pool's memory. Only ApplyChanges changes the records in it, at
// the cost of the tasks and edges that the changes touch.
type state struct {
	lookup
	indexes
	wakeupQueues
	now timestamp
	// clock orders tasks by the next time at which their derived state changes.
	clock        orderedmap.Map[timestamp, *node]
	endedCallers map[string]bool // generated names whose process has ended
	staleRanks   []*node
	searcher     graph.Searcher[vertex]
	longestChain *[]*node // nil until computed, and after a change to the graph

	// changed lists the tasks that read differently since changes were last settled.
	changed     []changedNode
	wasReplaced bool
	staleNodes  []*node // scratch space of ApplyChanges
}

type changedNode struct {
	*node
	previousUnblockTime timestamp
}

func (s *state) GetRecord(id string) *record {
	if n := s.findByRecordID(id); n != nil {
		return n.record
	}
	return nil
}

func (s *state) ApplyChanges(changes []replica.Change[*record], replace bool) error {
	if replace {
		*s = state{now: s.now, wasReplaced: true}
	}
	if s.byID == nil {
		s.byID = make(map[string]*node, len(changes))
	}
	defer func() { s.staleNodes = replica.ResetBuffer(s.staleNodes) }()
	for _, change := range changes {
		s.setRecord(change.Key, change.Record)
	}
	// Edges are linked in a second pass, since they may lead to tasks later in changes.
	for _, n := range s.staleNodes {
		if err := s.linkEdges(n); err != nil {
			return err
		}
	}
	for _, n := range s.staleNodes {
		if n.parent != nil && n.getDepth() > maxDepth {
			return fmt.Errorf("task %s is more than %d levels deep, or is its own ancestor", n.formatName(), maxDepth)
		}
	}
	for _, n := range s.staleNodes {
		s.refreshNode(n)
	}
	return nil
}

// setRecord replaces a task's record, or deletes the task if r is nil. It removes the edges that r lacks.
func (s *state) setRecord(id string, r *record) {
	n := s.findByRecordID(id)
	s.invalidateLongestChain(n, r)
	switch {
	case n == nil && r == nil:
		return
	case n == nil:
		n = &node{record: r}
		s.addToLookup(n)
		s.staleNodes = append(s.staleNodes, n)
	case r == nil:
		s.markChanged(n)
		s.removeFromWakeupQueues(n)
		s.removeFromIndexes(n)
		s.unlinkDependencies(n, 0)
		s.unlinkParent(n)
		s.removeFromLookup(n)
		n.isDeleted = true
		return
	default:
		s.staleNodes = append(s.staleNodes, n)
		s.removeFromWakeupQueues(n)
		s.replaceRecord(n, r)
	}
	s.addToWakeupQueues(n)
}

func (s *state) replaceRecord(n *node, r *record) {
	previous := n.record
	if previous.Owner != r.Owner || previous.Assignee != r.Assignee || previous.Milestone != r.Milestone {
		s.removeFromBuckets(n)
	}
	keptCount := 0
	for keptCount < min(len(n.dependencies), len(r.Dependencies)) && previous.Dependencies[keptCount] == r.Dependencies[keptCount] {
		keptCount++
	}
	s.unlinkDependencies(n, keptCount)
	if previous.ParentID != r.ParentID {
		s.unlinkParent(n)
		for _, moved := range n.appendDescendants([]*node{n}) { // their ancestors' indexes change
			s.removeFromBuckets(moved)
			s.staleNodes = append(s.staleNodes, moved)
		}
	}
	if previous.Status != r.Status && n.parent != nil {
		s.countChild(n.parent, previous.Status, -1)
		s.countChild(n.parent, r.Status, +1)
	}
	if previous.Key != r.Key {
		s.removeFromLookup(n)
		defer s.addToLookup(n)
	}
	n.record = r
	if isDone := r.Status == StatusDone; isDone != (previous.Status == StatusDone) {
		for dependent := range n.dependents.All() {
			if isDone {
				dependent.unfinishedCount--
			} else {
				dependent.unfinishedCount++
			}
			s.staleNodes = append(s.staleNodes, dependent)
		}
	}
}

func (s *state) countChild(parent *node, status Status, delta int32) {
	if status == StatusDone {
		parent.doneChildCount += delta
	} else if status != StatusCancelled {
		parent.openChildCount += delta
	}
	s.staleNodes = append(s.staleNodes, parent)
}

// linkEdges adds the edges that n's record has and n lacks.
func (s *state) linkEdges(n *node) error {
	if n.isDeleted {
		return nil
	}
	if n.ParentID != "" && n.parent == nil {
		if n.parent = s.findByID(n.ParentID); n.parent == nil {
			return fmt.Errorf("task %s has the parent %q, which is missing", n.formatName(), n.ParentID)
		}
		n.parent.children.Add(0, n.SequenceNumber, n)
		s.countChild(n.parent, n.Status, +1)
		s.addWaiter(n.parent, &n.parent.ranks.startWaiters, n.ranks.start, +1)
	}
	n.dependencies = slices.Grow(n.dependencies, len(n.Dependencies)-len(n.dependencies))
	for _, id := range n.Dependencies[len(n.dependencies):] {
		dependency := s.findByID(id)
		if dependency == nil {
			return fmt.Errorf("task %s depends on %q, which is missing", n.formatName(), id)
		}
		if slices.Contains(n.dependencies, dependency) {
			return fmt.Errorf("task %s lists the dependency %s twice", n.formatName(), id)
		}
		n.dependencies = append(n.dependencies, dependency)
		dependency.dependents.Add(0, n.SequenceNumber, n)
		s.addWaiter(dependency, &dependency.ranks.finishWaiters, n.ranks.start, +1)
		if dependency.Status != StatusDone {
			n.unfinishedCount++
		}
	}
	return nil
}

// unlinkDependencies removes all but n's first keptCount dependency edges.
func (s *state) unlinkDependencies(n *node, keptCount int) {
	for _, dependency := range n.dependencies[keptCount:] {
		dependency.dependents.Remove(0, n.SequenceNumber)
		s.addWaiter(dependency, &dependency.ranks.finishWaiters, n.ranks.start, -1)
		if dependency.Status != StatusDone {
			n.unfinishedCount--
		}
	}
	n.dependencies = slices.Delete(n.dependencies, keptCount, len(n.dependencies))
}

func (s *state) unlinkParent(n *node) {
	if parent := n.parent; parent != nil {
		n.parent = nil
		parent.children.Remove(0, n.SequenceNumber)
		s.countChild(parent, n.Status, -1)
		s.addWaiter(parent, &parent.ranks.startWaiters, n.ranks.start, -1)
	}
}

// refreshNode recomputes what is derived for n, and for the descendants that inherit a change.
func (s *state) refreshNode(n *node) {
	if n.isDeleted {
		return
	}
	s.markChanged(n)
	previousBlockEnd := n.subtreeBlockEnd
	n.subtreeBlockEnd, n.unblockTime = n.computeBlockEnds()
	s.refreshRanks(n)
	s.updateIndexes(n)
	if n.subtreeBlockEnd != previousBlockEnd {
		for child := range n.children.All() {
			s.refreshNode(child)
		}
	}
}

// advanceClock refreshes the tasks whose dates or claims have passed.
func (s *state) advanceClock(now timestamp) {
	s.now = now
	for c := s.clock.First(); c.Valid() && c.Key() <= now; c = s.clock.First() {
		s.refreshNode(c.Value())
	}
}

func (s *state) markChanged(n *node) {
	if !n.isChanged && !s.wasReplaced {
		n.isChanged = true
		s.changed = append(s.changed, changedNode{n, n.unblockTime})
	}
}

func (s *state) resetChanged() {
	for _, changed := range s.changed {
		changed.isChanged = false
	}
	s.changed, s.wasReplaced = replica.ResetBuffer(s.changed), false
}
