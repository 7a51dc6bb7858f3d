package timer

import (
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/replica"
)

const (
	// recheckInterval is how often a due timer that is reserved or leased elsewhere is checked again.
	recheckInterval = time.Second
	// maxBatchSize bounds a transaction, so that other calls get the lock during a burst of expiries.
	maxBatchSize = maxRetainedTimers / 2
)

// A scheduler runs the steps of a pool that has a service, with one runtime
// timer. A step is the next thing that the pool must do for an entry.
type scheduler struct {
	steps       entryQueue
	timer       *time.Timer
	timerKey    int64     // the step that timer is set for, or 0
	pausedUntil time.Time // the end of the delay after a store error
	isRunning   bool
	isReleasing bool // Close has stopped waiting for Notify calls
}

func (s *scheduler) stopTimer() {
	if s.timerKey = 0; s.timer != nil {
		s.timer.Stop()
	}
}

// getDueSteps returns the first entries whose step is due.
func (s *scheduler) getDueSteps(now time.Time) (entries []*entry) {
	for c := s.steps.First(); c.Valid() && c.Key() <= now.UnixNano() && len(entries) < maxBatchSize; c.Next() {
		entries = append(entries, c.Value())
	}
	return entries
}

// settleChanges runs only once changes are final, so a rollback leaves the entries' local state intact.
func (p *Pool) settleChanges(bool) {
	for _, e := range p.index.unsettled {
		if previous := e.settled; previous != e.record {
			e.settled = e.record
			p.handleChange(e, previous)
		}
	}
	p.index.unsettled = replica.ResetBuffer(p.index.unsettled)
}

// handleChange resets the local state that applied to e's previous record.
func (p *Pool) handleChange(e *entry, previous *record) {
	p.notifySubscribers()
	if e.changed != nil {
		close(e.changed)
		e.changed = nil
	}
	if previous != nil && (e.hasEnded() || e.DeliveryID != previous.DeliveryID) {
		e.failureCount, e.retryAt = 0, time.Time{}
		p.setInbox(e, nil)
	} else if e.inbox != nil && e.Token == "" {
		e.inbox.signal()
	}
	e.recheckAt = time.Time{}
	p.rescheduleEntry(e)
}

// getStepTime returns when this pool must next act on e, or zero if it need not.
func (p *Pool) getStepTime(e *entry) time.Time {
	switch {
	case p.service == nil || e.hasEnded():
		return time.Time{}
	case e.attempt != nil && e.attempt.isFinished:
		return e.attempt.eventTime
	case e.attempt != nil, e.waiterCount > 0, e.inbox != nil && e.Token == "":
		return time.Time{}
	}
	return getLater(e.getDeliveryTime(), getLater(e.retryAt, e.recheckAt))
}

// rescheduleEntry must follow every change to an entry.
func (p *Pool) rescheduleEntry(e *entry) {
	if e.stepKey != 0 {
		p.scheduler.steps.Remove(e.stepKey, e.SequenceNumber)
		e.stepKey = 0
	}
	if at := p.getStepTime(e); !at.IsZero() {
		e.stepKey = at.UnixNano()
		p.scheduler.steps.Add(e.stepKey, e.SequenceNumber, e)
	}
	p.resetTimer()
}

// resetTimer sets the runtime timer for the first step. One that is set too early stays, and finds no step due.
func (p *Pool) resetTimer() {
	s := &p.scheduler
	switch first := s.steps.First(); {
	case !first.Valid() || s.isRunning || p.isClosed():
		s.stopTimer()
	case s.timerKey == 0 || first.Key() < s.timerKey:
		s.timerKey = first.Key()
		sleep := min(time.Until(getLater(time.Unix(0, s.timerKey), s.pausedUntil)), delivery.MaxSleep)
		if s.timer == nil {
			s.timer = time.AfterFunc(sleep, p.runSteps)
		} else {
			s.timer.Reset(sleep)
		}
	}
}

// runSteps runs the steps that are due, unless another goroutine is doing so.
func (p *Pool) runSteps() {
	s, isOwner := &p.scheduler, false
	p.replica.RunLocked(func() {
		first := s.steps.First()
		isOwner = !s.isRunning && !p.isClosed() && first.Valid() && first.Key() <= getCurrentTime().UnixNano()
		s.isRunning = s.isRunning || isOwner
		s.stopTimer()
		p.resetTimer()
	})
	if !isOwner {
		return
	}
	err := p.deliverDueTimers()
	var isFirstError bool
	p.replica.RunLocked(func() {
		isFirstError = err != nil && s.pausedUntil.IsZero() && !p.isClosed()
		if s.pausedUntil = (time.Time{}); err != nil {
			s.pausedUntil = getCurrentTime().Add(replica.RetryDelay)
		}
		s.isRunning = false
		p.resetTimer()
	})
	if isFirstError {
		p.getLogger().Warn("agenda: timer delivery is paused until the store works again", "error", err)
	}
}
