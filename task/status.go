package task

import (
	"math"
	"slices"

	"github.com/agenda/agenda/internal/validation"
)

// A Status is a task's stage of work.
type Status string

// The statuses. A task is open unless it is done or cancelled.
const (
	StatusPending    Status = "pending"
	StatusReady      Status = "ready"
	StatusInProgress Status = "in_progress"
	StatusDone       Status = "done"
	StatusCancelled  Status = "cancelled"
)

var (
	statuses         = []Status{StatusPending, StatusReady, StatusInProgress, StatusDone, StatusCancelled}
	settableStatuses = statuses[1:]
)

func (s Status) isClosed() bool { return s == StatusDone || s == StatusCancelled }

// A BlockReason tells why an open task is not available.
type BlockReason string

// The reasons. The first two reject a change to in_progress or done, the third
// rejects a change to done, and the others reject nothing.
const (
	BlockedByDependency BlockReason = "dependency" // a dependency is not done
	BlockedByParent     BlockReason = "parent"     // an ancestor is blocked by anything but its subtasks
	BlockedBySubtask    BlockReason = "subtask"    // a subtask is open
	BlockedByNotBefore  BlockReason = "not_before" // NotBefore is in the future
	BlockedByQuestion   BlockReason = "question"   // Question is unanswered
)

// forever is the end of a block that the clock alone does not end.
const forever timestamp = math.MaxInt64

// yieldBlockReasons yields what blocks n at now.
func (n *node) yieldBlockReasons(now timestamp, yield func(BlockReason) bool) {
	_ = n.unblockTime > now &&
		(n.unfinishedCount == 0 || yield(BlockedByDependency)) &&
		(n.getInheritedBlockEnd() <= now || yield(BlockedByParent)) &&
		(n.openChildCount == 0 || yield(BlockedBySubtask)) &&
		(toTimestamp(n.NotBefore) <= now || yield(BlockedByNotBefore)) &&
		(n.Question == "" || yield(BlockedByQuestion))
}

func (n *node) getInheritedBlockEnd() timestamp {
	if n.parent == nil {
		return 0
	}
	return n.parent.subtreeBlockEnd
}

// computeBlockEnds returns until when n blocks its descendants, and until when it
// is blocked itself. Neither depends on the current time, so time passing propagates nothing.
func (n *node) computeBlockEnds() (subtreeBlockEnd, unblockTime timestamp) {
	switch {
	case n.Status.isClosed():
		return n.getInheritedBlockEnd(), 0
	case n.unfinishedCount > 0 || n.Question != "":
		return forever, forever
	}
	subtreeBlockEnd = max(n.getInheritedBlockEnd(), toTimestamp(n.NotBefore))
	if n.openChildCount > 0 {
		return subtreeBlockEnd, forever
	}
	return subtreeBlockEnd, subtreeBlockEnd
}

// getStatus returns the status that n reads as.
func (n *node) getStatus() Status { return statuses[n.key.status] }

// checkStatusChange reports the block reason, if any, that rejects a change of n to status.
func (tx *transaction) checkStatusChange(n *node, status Status, gainsDependencies bool) error {
	isStarting := status != n.Status && (status == StatusInProgress || status == StatusDone)
	isNoOp := status == StatusReady && n.Status == StatusReady && !gainsDependencies // it would stay pending
	switch {
	case n.unfinishedCount > 0 && (isStarting || isNoOp):
		return validation.WithHint(validation.New(ErrDependency, "status", "cannot be %s with unfinished dependencies: %s",
			status, formatTaskList(slices.Collect(n.yieldUnfinishedDependencies))), "finish them, or drop them with remove_dependencies")
	case isStarting && n.getInheritedBlockEnd() > tx.now:
		ancestor := n.parent
		for ancestor.getInheritedBlockEnd() > tx.now {
			ancestor = ancestor.parent
		}
		var reason BlockReason
		ancestor.yieldBlockReasons(tx.now, func(r BlockReason) bool {
			reason = r
			return r == BlockedBySubtask
		})
		return validation.New(ErrDependency, "status", "cannot be %s while its parent or ancestor %s is blocked by its %s", status, ancestor.formatName(), reason)
	case isStarting && status == StatusDone && n.openChildCount > 0:
		open := slices.DeleteFunc(slices.Collect(n.children.All()), func(child *node) bool { return child.Status.isClosed() })
		return validation.New(ErrDependency, "status", "cannot be done with open subtasks: %s; finish or cancel them first", formatTaskList(open))
	}
	return nil
}

// setStatus changes r's stored status, and what follows from it.
func (tx *transaction) setStatus(r *record, status Status) {
	if status == r.Status {
		return
	}
	r.TimeSpentMillis, r.InProgressSince = r.getTimeSpentMillis(tx.now), 0
	r.ClosedAt, r.ClosedBy = 0, ""
	if status == StatusInProgress {
		if r.InProgressSince = tx.now; r.StartedAt == 0 {
			r.StartedAt = tx.now
		}
	} else {
		r.claim = claim{}
	}
	if status.isClosed() {
		r.ClosedAt, r.ClosedBy = tx.now, tx.caller
		r.removeQuestion()
	}
	tx.dropOutdatedWakeups(r, status)
	r.Status = status
	tx.addActivity(r, ActivityStatus, string(status))
}

func (r *record) getTimeSpentMillis(now timestamp) int64 {
	if r.InProgressSince == 0 {
		return r.TimeSpentMillis
	}
	return r.TimeSpentMillis + int64(max(0, now-r.InProgressSince))
}
