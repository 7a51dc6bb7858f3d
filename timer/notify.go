package timer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/replica"
)

// handoffKey is the context key of the *atomic.Pointer[Inbox] that Inbox.Notify sets to accept the event.
type handoffKey struct{}

// An attempt is one call of Notify.
type attempt struct {
	deliveryID string
	eventTime  time.Time
	isFinished bool
	err        error
	inbox      *Inbox // where the service forwarded the event
}

// deliverDueTimers queues due timers in the pool's inbox, which needs no write, or else notifies the service.
func (p *Pool) deliverDueTimers() error {
	var needsWrite bool
	err := p.replica.View(p.ctx, func() error {
		directInbox, _ := p.service.(*Inbox)
		now := getCurrentTime()
		for {
			entries := p.scheduler.getDueSteps(now)
			for _, e := range entries {
				switch isReady, err := p.checkStep(e, now); {
				case err != nil:
					return err
				case !isReady:
				case directInbox != nil && !p.isClosed():
					p.setInbox(e, directInbox)
					e.recheckAt = now.Add(recheckInterval)
					p.rescheduleEntry(e)
				default:
					needsWrite = true
				}
			}
			if needsWrite || len(entries) == 0 {
				return nil
			}
		}
	})
	if err != nil || !needsWrite {
		return err
	}
	if err := p.retainHeartbeat(p.ctx); err != nil {
		return err
	}
	return p.update(p.ctx, p.notifyBatch)
}

// checkStep reports whether e's step can run now, and postpones it if not.
func (p *Pool) checkStep(e *entry, now time.Time) (isReady bool, err error) {
	if e.attempt != nil {
		return true, nil
	}
	isReady, err = p.isDeliverable(p.ctx, e)
	if heartbeat.IsUnconfirmed(err) { // waiting for the check would delay other timers
		isReady, err = false, nil
	}
	if isReady && e.inbox != nil { // the lease of the process that took it from the inbox has ended
		e.inbox.signal()
		isReady = false
	}
	if !isReady && err == nil {
		e.recheckAt = now.Add(recheckInterval)
		p.rescheduleEntry(e)
	}
	return isReady, err
}

// notifyBatch records the results of finished Notify calls and leases due timers, in one commit.
func (p *Pool) notifyBatch(tx *replica.Tx[*record]) error {
	now := getCurrentTime()
	var finished, leased []*entry
	for _, e := range p.scheduler.getDueSteps(now) {
		switch isReady, err := p.checkStep(e, now); {
		case err != nil:
			return err
		case e.attempt != nil:
			finished = append(finished, e)
			p.recordNotifyResult(tx, e, now)
		case isReady:
			leased = append(leased, e)
			r := p.withLease(e, delivery.Lease{Process: p.processID, Token: p.id})
			r.ReservedBy = p.id
			tx.Put(r)
		}
	}
	tx.OnCommit(func() {
		for _, e := range finished {
			p.clearAttempt(e)
		}
		for _, e := range leased {
			e.attempt = &attempt{deliveryID: e.DeliveryID, eventTime: now}
			p.rescheduleEntry(e)
			p.notifyCalls.Add(1)
			go p.callNotify(e, e.attempt, p.newEvent(e.record, now))
		}
	})
	return nil
}

func (p *Pool) recordNotifyResult(tx *replica.Tx[*record], e *entry, now time.Time) {
	a := e.attempt
	if a.deliveryID != e.DeliveryID || e.Token != p.id { // it was moved, or a wait took it
		return
	}
	r := p.withoutLease(e.record)
	switch {
	case a.err != nil:
	case a.inbox == nil:
		p.index.pruneEnded(tx, 1)
		r = r.withDelivery(a.eventTime, now)
	case r.Adopted: // its caller may take it from another pool's inbox
		r.ReservedBy, r.Process = "", ""
	}
	tx.Put(r)
}

// clearAttempt applies the local effects of an attempt whose result is committed.
func (p *Pool) clearAttempt(e *entry) {
	a := e.attempt
	e.attempt = nil
	switch {
	case e.hasEnded() || a.deliveryID != e.DeliveryID:
	case a.err != nil:
		e.failureCount++
		e.retryAt = getCurrentTime().Add(delivery.GetBackoff(e.failureCount))
	case a.inbox != nil && !p.isClosed():
		p.setInbox(e, a.inbox)
	}
	p.rescheduleEntry(e)
}

func (p *Pool) callNotify(e *entry, a *attempt, event Event) {
	var inbox atomic.Pointer[Inbox]
	err := errors.New("the goroutine exited")
	defer func() {
		defer p.notifyCalls.Done()
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		var isReleasing bool
		p.replica.RunLocked(func() {
			a.isFinished, a.err, a.inbox, isReleasing = true, err, inbox.Load(), p.scheduler.isReleasing
			p.rescheduleEntry(e)
		})
		if isReleasing {
			err = delivery.Retry(p.releaseReservations)
		} else if p.isClosed() {
			return
		}
		if err != nil {
			p.getLogger().Warn("agenda: a timer's delivery failed and will be retried", "timer", event.TimerID, "error", err)
		}
	}()
	err = p.service.Notify(context.WithValue(p.ctx, handoffKey{}, &inbox), event)
}
