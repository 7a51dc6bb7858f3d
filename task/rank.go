package task

import "github.com/agenda/agenda/internal/replica"

// An urgency is a priority as a number. A task ranks at the highest urgency
// among itself and the open tasks that wait for it, directly or not.
type urgency uint8

const maxUrgency = 3

var prioritiesByUrgency = [maxUrgency + 1]Priority{PriorityLow, "", PriorityMedium, PriorityHigh}

func getUrgency(p Priority) urgency {
	for u, priority := range prioritiesByUrgency {
		if p == priority {
			return urgency(u)
		}
	}
	return 0 // an invalid value, in a transaction that is rolled back
}

// waiterCounts counts the direct waiters of a vertex by their urgency.
type waiterCounts [maxUrgency + 1]int32

func (v *waiterCounts) getMax() urgency {
	u := urgency(maxUrgency)
	for u > 0 && v[u] == 0 {
		u--
	}
	return u
}

// A rankState holds the urgency of a task's two vertices in the wait-for
// graph. A change can reach every task, so it propagates only when a call needs the order.
type rankState struct {
	finishWaiters waiterCounts // of the dependents' starts
	startWaiters  waiterCounts // of the subtasks' starts
	finish, start urgency
	isStale       bool
}

func (n *node) computeRanks() (finish, start urgency) {
	if n.Status.isClosed() {
		return 0, 0
	}
	finish = max(getUrgency(n.Priority), n.ranks.finishWaiters.getMax())
	if n.parent != nil {
		finish = max(finish, n.parent.ranks.finish)
	}
	return finish, max(finish, n.ranks.startWaiters.getMax())
}

// getRankKey orders available tasks: by urgency, then by the earliest due date.
func (n *node) getRankKey() int64 {
	const noDueDate = 1<<48 - 1 // after the year 9999
	due := int64(toTimestamp(n.Due))
	if n.Due.IsZero() {
		due = noDueDate
	}
	return int64(maxUrgency-n.ranks.finish)<<48 | due
}

func (s *state) addWaiter(n *node, v *waiterCounts, u urgency, delta int32) {
	if v[u] += delta; u > 0 && v[u] <= 1 {
		s.markRanksStale(n)
	}
}

func (s *state) markRanksStale(n *node) {
	if finish, start := n.computeRanks(); !n.ranks.isStale && (finish != n.ranks.finish || start != n.ranks.start) {
		n.ranks.isStale = true
		s.staleRanks = append(s.staleRanks, n)
	}
}

// refreshRanks updates n's own ranks, and marks the neighbors that they affect as stale.
func (s *state) refreshRanks(n *node) {
	previousFinish, previousStart := n.ranks.finish, n.ranks.start
	n.ranks.finish, n.ranks.start = n.computeRanks()
	if n.ranks.finish != previousFinish {
		for child := range n.children.All() {
			s.markRanksStale(child)
		}
	}
	if n.ranks.start == previousStart {
		return
	}
	moveWaiter := func(target *node, v *waiterCounts) {
		v[previousStart]--
		v[n.ranks.start]++
		s.markRanksStale(target)
	}
	for _, dependency := range n.dependencies {
		moveWaiter(dependency, &dependency.ranks.finishWaiters)
	}
	if n.parent != nil {
		moveWaiter(n.parent, &n.parent.ranks.startWaiters)
	}
}

// propagateRanks must precede any use of the rank order.
func (s *state) propagateRanks() {
	for i := 0; i < len(s.staleRanks); i++ {
		n := s.staleRanks[i]
		if n.ranks.isStale = false; !n.isDeleted {
			s.refreshRanks(n)
			s.updateIndexes(n)
		}
	}
	s.staleRanks = replica.ResetBuffer(s.staleRanks)
}
