package timer

import (
	"context"
	"errors"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool"
)

// Wait blocks until a timer is due and returns its event. That is the
// delivery: the service is not notified, and an expiry in an inbox is removed.
// For a timer that has already expired it returns at once. If ctx ends first,
// Wait returns its error and has taken nothing.
//
// Wait returns the event without delivering it if the timer is another named
// caller's, or if the pool is passive and another pool is about to deliver it.
func (p *Pool) Wait(ctx context.Context, id string) (Event, error) {
	event, _, err := p.waitUntil(ctx, id, time.Time{})
	return event, err
}

// A waiter is one call of Wait.
type waiter struct {
	pool      *Pool
	id        string
	timeoutAt time.Time // zero for none
	// registered is the entry whose waiterCount includes this waiter, which keeps the pool from delivering it.
	registered *entry
}

// A waitState is what a waiter found.
type waitState struct {
	event           *Event // the result, if there is nothing to take
	mustTake        bool
	mustMarkAwaited bool
	pending         Timer
	changed         <-chan struct{}
}

// waitUntil is Wait, but returns the timer as pending if it is not due at timeoutAt.
func (p *Pool) waitUntil(ctx context.Context, id string, timeoutAt time.Time) (_ Event, pending *Timer, err error) {
	w := &waiter{pool: p, id: id, timeoutAt: timeoutAt}
	defer p.replica.RunLocked(func() { w.register(nil) })
	if p.service == nil {
		defer p.replica.Follow()()
	}
	for {
		var state waitState
		err := p.view(ctx, func() (err error) {
			state, err = w.inspect(ctx, getCurrentTime())
			return err
		})
		switch {
		case err != nil:
			return Event{}, nil, err
		case state.event != nil:
			return *state.event, nil, nil
		case state.mustTake:
			if events, err := w.takeEvent(ctx); err != nil {
				return Event{}, nil, err
			} else if events != nil {
				return events[0], nil, nil
			}
		case !timeoutAt.IsZero() && !getCurrentTime().Before(timeoutAt):
			return Event{}, &state.pending, nil
		case state.mustMarkAwaited:
			if err := w.markAwaited(ctx); err != nil {
				return Event{}, nil, err
			}
		default:
			w.sleep(ctx, state)
		}
	}
}

func (w *waiter) inspect(ctx context.Context, now time.Time) (state waitState, err error) {
	p := w.pool
	e, err := p.index.findEntry(w.id)
	if errors.Is(err, ErrExpired) {
		return waitState{event: new(p.newEvent(e.record, e.EndedAt))}, nil
	} else if err != nil {
		return state, err
	}
	isRecipient, err := delivery.Selector{Caller: tool.Caller(ctx), IncludeUnowned: true}.Matches(ctx, p.monitor, e.getRecipient())
	if err != nil {
		return state, err
	}
	if isRecipient {
		w.register(e)
	}
	isPending := now.Before(e.Deadline)
	if !isPending && !e.isLastOccurrence() { // if this occurrence is being delivered, the wait is for the next
		if isPending, err = p.isLeased(ctx, e); err != nil {
			return state, err
		}
	}
	if isPending {
		if e.changed == nil {
			e.changed = make(chan struct{})
		}
		isImminent := now.Before(e.Deadline) && e.Deadline.Sub(now) <= delivery.MaxSleep && (w.timeoutAt.IsZero() || !e.Deadline.After(w.timeoutAt))
		isVisibleToDeliverer := e.Awaited || e.ReservedBy == p.id || !p.replica.HasStore()
		return waitState{pending: e.getSnapshot(now), changed: e.changed, mustMarkAwaited: isRecipient && isImminent && !isVisibleToDeliverer}, nil
	}
	state.mustTake = isRecipient
	if isRecipient && p.service == nil && !e.Awaited {
		isReserved, err := p.isReservedElsewhere(ctx, e)
		if err != nil {
			return state, err
		}
		state.mustTake = !isReserved
	}
	if !state.mustTake {
		state.event = new(p.newEvent(e.record, now))
	}
	return state, nil
}

// register moves the waiter's registration to e, or with nil ends it.
func (w *waiter) register(e *entry) {
	p, previous := w.pool, w.registered
	if w.registered = e; e == previous {
		return
	}
	if e != nil {
		e.waiterCount++
		p.rescheduleEntry(e)
	}
	if previous != nil {
		previous.waiterCount--
		p.rescheduleEntry(previous)
		if previous.inbox != nil {
			previous.inbox.signal()
		}
		if wake, _ := previous.GetWake(); !wake.IsZero() && p.replica.OnWake != nil {
			p.replica.OnWake(wake)
		}
	}
}

// takeEvent delivers the timer, even during a Notify, which may yet fail. It returns nil if the timer has changed.
func (w *waiter) takeEvent(ctx context.Context) ([]Event, error) {
	return w.pool.takeEntries(ctx, func(now time.Time) ([]*entry, error) {
		if state, err := w.inspect(ctx, now); err != nil || !state.mustTake {
			return nil, err
		}
		return []*entry{w.registered}, nil
	})
}

// markAwaited asks other pools to leave the timer to this wait for waiterGracePeriod.
func (w *waiter) markAwaited(ctx context.Context) error {
	return w.pool.update(ctx, func(tx *replica.Tx[*record]) error {
		state, err := w.inspect(ctx, getCurrentTime())
		if state.mustMarkAwaited {
			awaited := *w.registered.record
			awaited.Awaited = true
			tx.Put(&awaited)
		}
		return err
	})
}

func (w *waiter) sleep(ctx context.Context, state waitState) {
	wakeAt := state.pending.Deadline
	if state.pending.Remaining == 0 { // a lease ends without a commit if its process dies
		wakeAt = getCurrentTime().Add(recheckInterval)
	}
	duration := time.Until(delivery.GetEarlier(wakeAt, w.timeoutAt))
	if duration > delivery.MaxSleep { // wake in time to mark the timer as awaited
		duration = min(duration-delivery.MaxSleep/2, delivery.MaxSleep)
	}
	select {
	case <-time.After(duration):
	case <-state.changed:
	case <-ctx.Done():
	case <-w.pool.ctx.Done():
	}
}
