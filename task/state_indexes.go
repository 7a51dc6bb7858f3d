package task

import (
	"cmp"
	"slices"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/task/internal/index"
)

type (
	taskIndex = index.Index[bucketKey, *node]
	bucket    = index.Bucket[bucketKey, *node]
	iterator  = index.Iterator[*node]
)

// An availability tells who may work on a task now.
type availability uint8

const (
	unavailable         availability = iota // closed or blocked
	availableFree                           // ready, or under a lapsed claim
	availableStarted                        // in progress with no owner
	availableToOwner                        // under a claim
	availableToAssignee                     // otherwise free, but assigned
)

// A bucketKey holds everything about a task that listings filter by.
type bucketKey struct {
	status                 uint8 // an index in statuses
	urgency                urgency
	taskType               int8 // an index in types, or -1
	availability           availability
	hasQuestion, isOverdue bool
	isOwner                bool // only in a caller's index: that caller is the owner
}

func (k bucketKey) getStatus() Status { return statuses[k.status] }

// indexes are the ordered views of a pool. Each task is in all, and in the
// indexes of its milestone, its owner, its assignee and its ancestors.
type indexes struct {
	all         taskIndex
	byMilestone map[string]*taskIndex
	byCaller    map[string]*taskIndex // "" has the tasks in progress with no owner
	// generatedCallers are the generated names in byCaller, and hasNewCaller is set when one is added.
	generatedCallers map[string]bool
	hasNewCaller     bool
	byUpdate         *orderedmap.Map[timestamp, *node] // nil until first used
}

// An indexEntry is where a node is in the indexes.
type indexEntry struct {
	buckets             []*bucket
	firstBucket         [1]*bucket // the initial array of buckets
	key                 bucketKey
	isUnowned           bool
	rankKey             int64
	clockKey, updateKey timestamp
}

func (n *node) GetSortKeys() (rank, sequenceNumber int64) { return n.rankKey, n.SequenceNumber }

func (s *state) computeKey(n *node) bucketKey {
	key := bucketKey{urgency: getUrgency(n.Priority), taskType: int8(slices.Index(types, n.Type))}
	status := n.Status
	switch {
	case status.isClosed():
	case n.unblockTime > s.now:
		if status == StatusReady {
			status = StatusPending
		}
	case s.isClaimed(n.record):
		key.availability = availableToOwner
	case s.getActiveAssignee(n.record) != "":
		key.availability = availableToAssignee
	case status == StatusInProgress && n.Owner == "":
		key.availability = availableStarted
	default:
		key.availability = availableFree
	}
	key.status, key.hasQuestion = uint8(slices.Index(statuses, status)), n.Question != ""
	key.isOverdue = !status.isClosed() && !n.Due.IsZero() && toTimestamp(n.Due) <= s.now
	return key
}

// getCallerKey returns n's key in caller's index, where a task reserved for another caller is unavailable.
func (n *node) getCallerKey(caller string) bucketKey {
	key := n.key
	key.isOwner = n.Owner == caller
	if key.availability == availableToOwner && !key.isOwner || key.availability == availableToAssignee && n.Assignee != caller {
		key.availability = unavailable
	}
	return key
}

// updateIndexes moves n to where its derived state puts it.
func (s *state) updateIndexes(n *node) {
	key, rankKey, isUnowned := s.computeKey(n), int64(0), n.Status == StatusInProgress && n.Owner == ""
	if key.availability != unavailable {
		rankKey = n.getRankKey()
	} else if n.Status.isClosed() {
		rankKey = n.getClosedRankKey()
	}
	if len(n.buckets) == 0 || key != n.key || rankKey != n.rankKey || isUnowned != n.isUnowned {
		s.removeFromBuckets(n)
		n.key, n.rankKey, n.isUnowned = key, rankKey, isUnowned
		s.addToBuckets(n)
	}
	moveInQueue(&s.clock, n, &n.clockKey, n.getNextTransition(s.now))
	if s.byUpdate != nil {
		moveInQueue(s.byUpdate, n, &n.updateKey, n.UpdatedAt)
	}
}

// getNextTransition returns the first time after now at which n's key may change, or 0.
func (n *node) getNextTransition(now timestamp) timestamp {
	next := forever
	if !n.Status.isClosed() {
		for _, t := range [...]timestamp{n.getInheritedBlockEnd(), toTimestamp(n.NotBefore), toTimestamp(n.Due), n.ClaimExpiresAt} {
			if t > now {
				next = min(next, t)
			}
		}
	}
	if next == forever {
		return 0
	}
	return next
}

// moveInQueue changes n's key in queue from *current to key. A key of 0 is not in the queue.
func moveInQueue(queue *orderedmap.Map[timestamp, *node], n *node, current *timestamp, key timestamp) {
	if *current == key {
		return
	}
	if *current != 0 {
		queue.Remove(*current, n.SequenceNumber)
	}
	if *current = key; key != 0 {
		queue.Add(key, n.SequenceNumber, n)
	}
}

func (s *state) addToBuckets(n *node) {
	if n.buckets == nil {
		n.buckets = n.firstBucket[:0]
	}
	n.buckets = append(n.buckets, s.all.Add(n.key, n))
	if n.Milestone != "" {
		n.buckets = append(n.buckets, getOrCreateIndex(&s.byMilestone, n.Milestone).Add(n.key, n))
	}
	if n.Status == StatusInProgress {
		s.addToCallerIndex(n, n.Owner)
	}
	if n.Assignee != "" && n.Assignee != n.Owner {
		s.addToCallerIndex(n, n.Assignee)
	}
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.descendants != nil {
			n.buckets = append(n.buckets, ancestor.descendants.Add(n.key, n))
		}
	}
}

func (s *state) addToCallerIndex(n *node, caller string) {
	n.buckets = append(n.buckets, getOrCreateIndex(&s.byCaller, caller).Add(n.getCallerKey(caller), n))
	if heartbeat.IsGenerated(caller) && !s.generatedCallers[caller] {
		if s.generatedCallers == nil {
			s.generatedCallers, s.endedCallers = map[string]bool{}, map[string]bool{}
		}
		s.generatedCallers[caller], s.hasNewCaller = true, true
	}
}

// getOrCreateIndex also deletes the empty indexes whenever their number reaches a power of two.
func getOrCreateIndex(byName *map[string]*taskIndex, name string) *taskIndex {
	if x := (*byName)[name]; x != nil {
		return x
	}
	if count := len(*byName); *byName == nil {
		*byName = map[string]*taskIndex{}
	} else if count >= 64 && count&(count-1) == 0 {
		for name, x := range *byName {
			if x.Len() == 0 {
				delete(*byName, name)
			}
		}
	}
	(*byName)[name] = new(taskIndex)
	return (*byName)[name]
}

func (s *state) removeFromBuckets(n *node) {
	for _, b := range n.buckets {
		b.Remove(n)
	}
	clear(n.buckets)
	n.buckets = n.buckets[:0]
}

func (s *state) removeFromIndexes(n *node) {
	s.removeFromBuckets(n)
	moveInQueue(&s.clock, n, &n.clockKey, 0)
	moveInQueue(s.byUpdate, n, &n.updateKey, 0)
}

// getIndex returns the index with this name, or an empty one.
func getIndex(byName map[string]*taskIndex, name string) *taskIndex {
	if x := byName[name]; x != nil {
		return x
	}
	return new(taskIndex)
}

func (n *node) getDescendantIndex() *taskIndex {
	if n.descendants == nil {
		n.descendants = new(taskIndex)
		for _, descendant := range n.appendDescendants(nil) {
			descendant.buckets = append(descendant.buckets, n.descendants.Add(descendant.key, descendant))
		}
	}
	return n.descendants
}

func (s *state) getUpdateOrder() *orderedmap.Map[timestamp, *node] {
	if s.byUpdate == nil {
		s.byUpdate = new(orderedmap.Map[timestamp, *node])
		nodes := slices.Collect(s.iterateAll().All)
		slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.UpdatedAt, b.UpdatedAt) })
		for _, n := range nodes {
			moveInQueue(s.byUpdate, n, &n.updateKey, n.UpdatedAt)
		}
	}
	return s.byUpdate
}

// iterateAll lists every task in creation order.
func (s *state) iterateAll() *iterator { return iterateByCreation(s.all.Buckets) }

func iterateByCreation(buckets []*bucket) *iterator {
	it := new(iterator)
	for _, b := range buckets {
		it.Add(b.ByCreation(), 0)
	}
	return it
}
