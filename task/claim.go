package task

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// Me stands for the caller, as an assignee or in a filter.
const Me = "me"

// callerCheckInterval is how often a pool asks whether generated callers have ended.
const callerCheckInterval = 500 * time.Millisecond

// A claim is a caller's exclusive hold on a task in progress. Its timeout
// stops while the task is blocked by a subtask, a question or a date.
type claim struct {
	Owner     string    `json:"owner"`
	ClaimedAt timestamp `json:"claimedAt"`
	// ClaimExpiresAt is 0 while the timeout is stopped until some commit.
	ClaimExpiresAt timestamp `json:"claimExpiresAt"`
	// ClaimRemainingMillis is what was left of the timeout when it stopped, or 0 if it has not.
	ClaimRemainingMillis int64 `json:"claimRemainingMs"`
}

func (c *claim) getRemainingMillis(now timestamp) int64 {
	switch untilExpiry := int64(c.ClaimExpiresAt - now); {
	case c.ClaimRemainingMillis == 0:
		return untilExpiry
	case c.ClaimExpiresAt == 0:
		return c.ClaimRemainingMillis
	default:
		return min(untilExpiry, c.ClaimRemainingMillis)
	}
}

func (c *claim) describeOwner() string {
	return fmt.Sprintf("%s has held it since %s", text.Quote(c.Owner), c.ClaimedAt)
}

// isClaimed reports whether r has a claim that has not lapsed.
func (s *state) isClaimed(r *record) bool {
	return r.Owner != "" && r.getRemainingMillis(s.now) > 0 && !s.endedCallers[r.Owner]
}

// getActiveAssignee returns r's assignee, unless that is a generated name that has ended.
func (s *state) getActiveAssignee(r *record) string {
	if r.Assignee == "" || s.endedCallers[r.Assignee] {
		return ""
	}
	return r.Assignee
}

// getAdjustedClaim returns n's claim with its timeout stopped or restarted as n's blocks require.
func (s *state) getAdjustedClaim(n *node) claim {
	c := n.claim
	remaining, notBefore := c.getRemainingMillis(s.now), toTimestamp(n.NotBefore)
	switch {
	case c.Owner == "" || remaining <= 0:
	case n.openChildCount > 0 || n.Question != "":
		c.ClaimExpiresAt, c.ClaimRemainingMillis = 0, remaining
	case notBefore > s.now:
		c.ClaimExpiresAt, c.ClaimRemainingMillis = notBefore+timestamp(remaining), remaining
	default:
		c.ClaimExpiresAt, c.ClaimRemainingMillis = s.now+timestamp(remaining), 0
	}
	return c
}

// checkReservation checks a change of status against another caller's claim or assignment, and decides a takeover.
func (tx *transaction) checkReservation(e *edit) error {
	r, takeover := e.before, e.request.Takeover
	hasOtherOwner, assignee := r.Owner != "" && r.Owner != tx.caller, tx.getActiveAssignee(r)
	isClaimed := tx.isClaimed(r)
	// A host with no caller name may finish an assigned task, as it may a claimed one.
	isTaking := e.status == StatusInProgress && (tx.caller != "" || r.Status != e.status) || e.status == StatusDone && tx.caller != "" && r.Status != e.status
	isTakingAssigned := isTaking && assignee != "" && assignee != tx.caller && (r.Owner == "" || hasOtherOwner && !isClaimed)
	switch {
	case takeover && e.isEmpty() && r.Status != StatusInProgress:
		return validation.Invalid("takeover", "the task is not in progress, so nobody holds it; to start it, send status in_progress")
	case takeover && hasOtherOwner:
		e.takenFrom = r.Owner
	case takeover && isTakingAssigned:
		e.takenFrom = assignee
	case hasOtherOwner && isClaimed && tx.caller != "" && e.status != "":
		return validation.WithHint(validation.New(ErrHeld, "status", "%s", r.describeOwner()),
			"take another task, or send takeover: true if that agent is gone")
	case isTakingAssigned:
		return validation.WithHint(validation.New(ErrHeld, "status", "it is assigned to %s", text.Quote(assignee)),
			"take another task, or send takeover: true")
	default:
		e.isClaimedByAnother = hasOtherOwner && isClaimed
	}
	return nil
}

// moveClaim gives the draft the claim that follows from the update.
func (tx *transaction) moveClaim(e *edit) {
	r := e.after
	if e.takenFrom != "" {
		tx.logTakeover(r, e.takenFrom)
		if r.Assignee != "" && r.Assignee != tx.caller && r.Assignee == e.before.Assignee {
			previous := r.Fields
			r.editFields().Assignee = ""
			tx.applyFieldChanges(r, previous)
		}
	}
	if r.Status != StatusInProgress || e.isClaimedByAnother {
		return
	}
	if (e.status != "" || e.request.Takeover) && (r.Owner != tx.caller || e.isSelectedByNext) {
		if r.claim = (claim{}); tx.caller != "" {
			r.claim = claim{Owner: tx.caller, ClaimedAt: tx.now}
			tx.addActivity(r, ActivityClaimed, "")
		}
	}
	if r.Owner != "" && r.Owner == tx.caller {
		r.ClaimExpiresAt, r.ClaimRemainingMillis = tx.now+timestamp(tx.config.ClaimTimeout.Milliseconds()), 0
	}
}

func (tx *transaction) logTakeover(r *record, previousCaller string) {
	entry := takeoverPrefix + text.Quote(previousCaller)
	if tx.caller != "" {
		entry += " by " + text.Quote(tx.caller)
	}
	tx.appendEntry(r, entry+".")
	tx.addActivity(r, ActivityTakenOver, previousCaller)
}

// ReleaseClaims lapses a caller's claims, as when its session ends. The tasks
// stay in progress, and are free for whoever takes them next.
func (p *Pool) ReleaseClaims(ctx context.Context, caller string) error {
	return p.update(ctx, func(tx *transaction) {
		for _, n := range slices.Collect(tx.iterateOwned(caller).All) {
			if n.Owner != "" && n.getRemainingMillis(tx.now) > 0 {
				r := *n.record
				r.ClaimExpiresAt, r.ClaimRemainingMillis = tx.now, 0
				tx.Put(&r)
			}
		}
	})
}

// RenewClaims restarts the timeout of a caller's claims, lapsed or not, as when
// its session resumes. A task that another caller has taken stays with that caller.
func (p *Pool) RenewClaims(ctx context.Context, caller string) error {
	return p.update(ctx, func(tx *transaction) {
		for _, n := range slices.Collect(tx.iterateOwned(caller).All) {
			if n.Owner != "" {
				r := *n.record
				r.ClaimExpiresAt, r.ClaimRemainingMillis = tx.now+timestamp(tx.config.ClaimTimeout.Milliseconds()), 0
				tx.Put(&r)
			}
		}
		tx.finishChanges() // which stops the timeout of a blocked task
	})
}

// iterateOwned lists the tasks in progress whose owner is caller.
func (s *state) iterateOwned(caller string) *iterator {
	return iterateByCreation(getIndex(s.byCaller, caller).Select(func(k bucketKey) bool { return k.isOwner }))
}

// checkGeneratedCallers lapses the claims and assignments of generated names whose process has ended.
func (p *Pool) checkGeneratedCallers(ctx context.Context) error {
	s := &p.state
	if len(s.generatedCallers) == 0 || !s.hasNewCaller && time.Since(p.callersCheckedAt) < callerCheckInterval {
		return nil
	}
	for caller := range s.generatedCallers {
		x := getIndex(s.byCaller, caller)
		if x.Len() == 0 {
			delete(s.generatedCallers, caller)
			delete(s.endedCallers, caller)
			continue
		}
		hasEnded, err := p.monitor.HasCallerEnded(ctx, caller)
		if err != nil {
			return err
		}
		if hasEnded != s.endedCallers[caller] {
			s.endedCallers[caller] = hasEnded
			for _, n := range slices.Collect(iterateByCreation(x.Buckets).All) {
				s.refreshNode(n)
			}
		}
	}
	s.hasNewCaller, p.callersCheckedAt = false, time.Now()
	return nil
}
