package timer

import (
	"strings"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// maxRetainedTimers is how many ended timers a pool keeps, to report how each ended.
const maxRetainedTimers = 1000

// An entry is a timer's record, which all pools share, and this pool's own state for it.
type entry struct {
	*record
	settled      *record  // the record as of the last commit or rollback; nil before the first
	attempt      *attempt // the Notify call that is running, or whose result is not yet committed
	inbox        *Inbox   // where the timer is queued
	failureCount int
	retryAt      time.Time // the end of the backoff after a failed Notify
	recheckAt    time.Time // when to check again whether another pool's reservation has ended
	waiterCount  int
	changed      chan struct{} // made for waiters, and closed when the record changes
	stepKey      int64         // its key in scheduler.steps, or 0
}

// An entryQueue orders entries by a time in Unix nanoseconds, then by sequence number.
type entryQueue = orderedmap.Map[int64, *entry]

// An index is a pool's memory.
type index struct {
	byID           map[string]*entry
	running        entryQueue             // by deadline
	ended          entryQueue             // by end time
	byRecipient    map[string]*entryQueue // running timers by deadline; nil until first used
	repeatingCount int

	unsettled []*entry // changed since the last commit or rollback
}

func (x *index) GetRecord(id string) *record {
	if e := x.byID[id]; e != nil {
		return e.record
	}
	return nil
}

func (x *index) ApplyChanges(changes []replica.Change[*record], replace bool) error {
	if x.byID == nil {
		x.byID = map[string]*entry{}
	}
	if replace { // timers that remain keep their entries, and so their deliveries
		remaining := map[string]bool{}
		for _, change := range changes {
			remaining[change.Key] = true
		}
		for id := range x.byID {
			if !remaining[id] {
				x.setRecord(id, nil)
			}
		}
	}
	for _, change := range changes {
		x.setRecord(change.Key, change.Record)
	}
	return nil
}

// setRecord replaces the record of the timer with this id, or deletes the timer if r is nil.
func (x *index) setRecord(id string, r *record) {
	e := x.byID[id]
	switch {
	case e != nil:
		x.removeFromQueues(e)
	case r == nil:
		return
	default:
		e = new(entry)
		x.byID[id] = e
	}
	if r == nil {
		delete(x.byID, id)
		e.record = e.withEnd(phaseCancelled, time.Time{}) // for a Notify or a wait that still has the entry
	} else {
		e.record = r
		x.addToQueues(e)
	}
	x.unsettled = append(x.unsettled, e)
}

func (x *index) addToQueues(e *entry) {
	if e.hasEnded() {
		x.ended.Add(e.EndedAt.UnixNano(), e.SequenceNumber, e)
		return
	}
	x.running.Add(e.Deadline.UnixNano(), e.SequenceNumber, e)
	if e.Recurrence != nil {
		x.repeatingCount++
	}
	if x.byRecipient != nil {
		x.addToRecipientQueue(e)
	}
}

func (x *index) removeFromQueues(e *entry) {
	if e.hasEnded() {
		x.ended.Remove(e.EndedAt.UnixNano(), e.SequenceNumber)
		return
	}
	x.running.Remove(e.Deadline.UnixNano(), e.SequenceNumber)
	if e.Recurrence != nil {
		x.repeatingCount--
	}
	if queue := x.byRecipient[e.getRecipient()]; queue != nil {
		if queue.Remove(e.Deadline.UnixNano(), e.SequenceNumber); queue.Len() == 0 {
			delete(x.byRecipient, e.getRecipient())
		}
	}
}

func (x *index) addToRecipientQueue(e *entry) {
	recipient := e.getRecipient()
	if x.byRecipient[recipient] == nil {
		x.byRecipient[recipient] = new(entryQueue)
	}
	x.byRecipient[recipient].Add(e.Deadline.UnixNano(), e.SequenceNumber, e)
}

func (x *index) getRecipientQueues() map[string]*entryQueue {
	if x.byRecipient == nil {
		x.byRecipient = map[string]*entryQueue{}
		for e := range x.running.All() {
			x.addToRecipientQueue(e)
		}
	}
	return x.byRecipient
}

// pruneEnded deletes the oldest ended timers beyond maxRetainedTimers. Call it
// before a transaction's last write, so that a burst is retained until the next one.
func (x *index) pruneEnded(tx *replica.Tx[*record], endingCount int) {
	for x.ended.Len() > max(0, maxRetainedTimers-endingCount) {
		oldest := x.ended.First()
		tx.Delete(oldest.Value().ID)
	}
}

// findEntry returns the entry with this id if there is one, and an error unless the timer is running.
func (x *index) findEntry(id string) (*entry, error) {
	switch e := x.byID[strings.TrimSpace(id)]; {
	case e == nil:
		return nil, validation.WithHint(validation.New(ErrNotFound, "timer_id", "there is no timer %s", text.Quote(id)),
			"list_timers shows the running ones")
	case e.Phase == phaseCancelled:
		return e, validation.New(ErrCancelled, "timer_id", "%s was cancelled at %s", e.ID, jsonx.AppendTimestamp(nil, e.EndedAt))
	case e.Phase == phaseDelivered:
		return e, newExpiredError(e)
	default:
		return e, nil
	}
}

func newExpiredError(e *entry) error {
	return validation.New(ErrExpired, "timer_id", "%s already expired at %s", e.ID, jsonx.AppendTimestamp(nil, e.Deadline))
}

func (x *index) yieldSnapshots(yield func(Timer) bool) {
	now := getCurrentTime()
	for e := range x.running.All() {
		if !yield(e.getSnapshot(now)) {
			return
		}
	}
}
