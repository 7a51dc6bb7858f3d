package timer

import (
	"context"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/replica"
)

// getReservingProcess returns the process of the pool that has reserved r, or "".
func (r *record) getReservingProcess() string {
	if r.ReservedBy == "" {
		return ""
	}
	return r.Process
}

// isLeased reports whether any pool is delivering e. The token of a Notify's
// lease is the pool's id, so the pool recognizes a lease whose commit it saw fail.
func (p *Pool) isLeased(ctx context.Context, e *entry) (bool, error) {
	if e.Token == p.id {
		return e.attempt != nil && e.attempt.err == nil, nil
	}
	return e.IsActive(ctx, p.monitor)
}

// isReservedElsewhere reports whether another running pool has reserved e.
func (p *Pool) isReservedElsewhere(ctx context.Context, e *entry) (bool, error) {
	if e.ReservedBy == "" || e.ReservedBy == p.id {
		return false, nil
	}
	return p.monitor.ConfirmAlive(ctx, e.Process)
}

// isDeliverable reports whether this pool may begin to deliver a due timer.
func (p *Pool) isDeliverable(ctx context.Context, e *entry) (bool, error) {
	isBusy, err := p.isLeased(ctx, e)
	if !isBusy && err == nil {
		isBusy, err = p.isReservedElsewhere(ctx, e)
	}
	return !isBusy && e.waiterCount == 0, err
}

// withLease returns e's record as leased by this pool.
func (p *Pool) withLease(e *entry, lease delivery.Lease) *record {
	leased := *e.record
	if leased.Lease = lease; e.ReservedBy != p.id {
		leased.ReservedBy, leased.Adopted = "", true
	}
	return &leased
}

// withoutLease returns r with no lease. It keeps only this pool's reservation, and only while the pool is open.
func (p *Pool) withoutLease(r *record) *record {
	released := *r
	if released.Lease = (delivery.Lease{}); r.ReservedBy == p.id && !p.isClosed() {
		released.Process = p.processID
	} else {
		released.ReservedBy = ""
	}
	return &released
}

// A leasedEvent is a timer that was handed to a caller, with what its receipt needs.
type leasedEvent struct {
	taken     *record
	eventTime time.Time
	delivered *record // the record that acknowledged it, if any
}

// takeEntries hands out the timers that selectEntries returns under the write lock: see package delivery.
func (p *Pool) takeEntries(ctx context.Context, selectEntries func(now time.Time) ([]*entry, error)) ([]Event, error) {
	var events []Event
	err := delivery.Take(ctx, p.monitor, func(lease delivery.Lease) (delivery.Receipt, error) {
		var leasedEvents []leasedEvent
		err := p.update(ctx, func(tx *replica.Tx[*record]) error {
			events, leasedEvents = nil, nil
			now := getCurrentTime()
			entries, err := selectEntries(now)
			if err != nil || len(entries) == 0 {
				return err
			}
			p.index.pruneEnded(tx, len(entries))
			for _, e := range entries {
				events, leasedEvents = append(events, p.newEvent(e.record, now)), append(leasedEvents, leasedEvent{taken: e.record, eventTime: now})
				if lease.Token == "" {
					tx.Put(p.withoutLease(e.record).withDelivery(now, now))
				} else {
					tx.Put(p.withLease(e, lease))
				}
			}
			return nil
		})
		if leasedEvents == nil {
			return nil, err
		}
		return func(ctx context.Context, outcome delivery.Outcome) error {
			return p.commitOutcome(ctx, leasedEvents, lease, outcome)
		}, err
	})
	if err != nil {
		return nil, err
	}
	return events, nil
}

// commitOutcome ends the lease of leasedEvents. A timer that was cancelled or moved meanwhile stays as it is.
func (p *Pool) commitOutcome(ctx context.Context, leasedEvents []leasedEvent, lease delivery.Lease, outcome delivery.Outcome) error {
	err := p.replica.Update(ctx, func(tx *replica.Tx[*record]) error {
		now := getCurrentTime()
		for i := range leasedEvents {
			leased := &leasedEvents[i]
			current := p.index.GetRecord(leased.taken.ID)
			switch {
			case current == nil || current.Phase == phaseCancelled:
			case outcome == delivery.Revoked:
				if leased.delivered != nil && current.DeliveryID == leased.delivered.DeliveryID && current.Token == "" {
					tx.Put(p.withoutLease(leased.taken))
				}
			case current.DeliveryID != leased.taken.DeliveryID || current.hasEnded() || current.Token != lease.Token:
			case outcome == delivery.Delivered:
				leased.delivered = p.withoutLease(current).withDelivery(leased.eventTime, now)
				tx.Put(leased.delivered)
			default:
				tx.Put(p.withoutLease(current))
			}
		}
		return nil
	})
	if _, hasInbox := p.service.(*Inbox); hasInbox && outcome != delivery.Delivered {
		_ = p.deliverDueTimers() // so that the next call finds them in the inbox again; after an error the scheduler retries
	}
	return err
}
