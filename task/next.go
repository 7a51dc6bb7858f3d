package task

import (
	"fmt"
	"strings"

	"github.com/agenda/agenda/internal/validation"
)

// Next is the id that, in an update to in_progress, stands for the first free
// task. A task is free if it is unblocked, ready or under a lapsed claim, and
// not assigned to another caller. Those that are assigned to the caller, or are
// under a task that it holds, come first. Then the order is that of [Filter.Available].
const Next = "next"

func isNext(id string) bool { return strings.EqualFold(strings.TrimSpace(id), Next) }

// selectNext returns the task that an update of Next applies to, or nil after an error.
func (tx *transaction) selectNext(u *updateRequest, status Status) *node {
	if status != StatusInProgress {
		if u.Status == nil || status != "" { // an invalid status has its own error
			tx.errs.Add(validation.Invalid("id", `"next" needs status in_progress; to finish a task, send its key or id`))
		}
		return nil
	}
	q := query{Filter: &Filter{Milestone: getValue(u.Milestone), Parent: getValue(u.Parent)}, caller: tx.caller}
	if err := tx.resolveQuery(&q); err != nil {
		tx.errs.Add(err)
		return nil
	}
	tx.propagateRanks()
	var best *node
	if own := tx.byCaller[tx.caller]; own != nil && tx.caller != "" {
		best = q.findFirst(nil, own, availableToAssignee)
		blockedOwned := own.Select(func(k bucketKey) bool { return k.isOwner && k.availability == unavailable })
		for held := range iterateByCreation(blockedOwned).All {
			if held.openChildCount > 0 {
				best = q.findFirst(best, held.getDescendantIndex(), availableFree)
			}
		}
	}
	if best == nil {
		best = q.findFirst(nil, q.base, availableFree)
	}
	if best == nil {
		tx.errs.Add(tx.newNoneFreeError(&q))
	}
	return best
}

// findFirst returns the first by rank of best and the matching tasks in x with this availability.
func (q *query) findFirst(best *node, x *taskIndex, a availability) *node {
	for _, b := range x.Buckets {
		if b.Key.availability != a || b.ByCreation().Len() == 0 {
			continue
		}
		for n := range b.ByRank().All() {
			if best != nil && (n.rankKey > best.rankKey || n.rankKey == best.rankKey && n.SequenceNumber > best.SequenceNumber) {
				break
			}
			if q.matchesGroups(n) {
				best = n
				break
			}
		}
	}
	return best
}

func (s *state) newNoneFreeError(q *query) error {
	x := q.base
	if q.groupCount > 1 {
		x = filterIndex(x.Buckets, q.matchesGroups)
	}
	blockedCount := x.Count(func(k bucketKey) bool { return k.availability == unavailable && !k.getStatus().isClosed() })
	heldCount := x.Count(func(k bucketKey) bool {
		return k.availability == availableStarted || k.availability == availableToOwner
	})
	assignedCount := x.Count(func(k bucketKey) bool { return k.availability == availableToAssignee })
	questionCount := x.Count(func(k bucketKey) bool { return k.hasQuestion })
	counts := fmt.Sprintf("%d blocked, %d held", blockedCount, heldCount)
	if assignedCount > 0 {
		counts += fmt.Sprintf(", %d assigned to others", assignedCount)
	}
	var hints []string
	if questionCount > 0 {
		hints = append(hints, fmt.Sprintf("%d wait for a person's answer", questionCount))
	}
	switch {
	case heldCount+assignedCount > 0:
		hints = append(hints, "read_task with brief shows who has them. Finish your own, wait, or use takeover on the task of an agent that is gone")
	case blockedCount > 0:
		hints = append(hints, "read_task with brief shows what blocks each. Wait for a date or an answer; reopen a cancelled dependency, or drop it with remove_dependencies")
	default:
		hints = append(hints, "nothing is left to do")
	}
	return validation.WithHint(validation.New(ErrNoneFree, "id", "no task is free: %s", counts), strings.Join(hints, "; "))
}
