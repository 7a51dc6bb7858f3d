package timer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/delivery"
)

// Wakeups returns the pool's expiries as package agenda delivers them. Hosts have no use for it.
func (p *Pool) Wakeups() delivery.Source[Expiry] { return source{p} }

type source struct{ *Pool }

func (s source) Attach(scope string, onWake func(time.Time)) {
	s.replica.RunLocked(func() { s.scope, s.service, s.replica.OnWake = scope, nil, onWake })
}

func (s source) Summarize(ctx context.Context) (summary delivery.Summary, err error) {
	err = s.view(ctx, func() error {
		summary = delivery.Summary{}
		now := getCurrentTime()
		for recipient, queue := range s.index.getRecipientQueues() {
			for e := range queue.All() {
				if at := e.getDeliveryTime(); now.Before(at) {
					if !summary.AddUpcoming(recipient, at) && !e.Awaited {
						break
					}
				} else if isDeliverable, err := s.isDeliverable(ctx, e); err != nil {
					return err
				} else if isDeliverable {
					summary.AddDue(recipient, e.Deadline)
				}
			}
		}
		return nil
	})
	return summary, err
}

func (s source) Take(ctx context.Context, selector delivery.Selector) ([]Expiry, error) {
	return s.takeExpiries(ctx, selector, nil)
}

// takeExpiries hands out the selected timers that are due and in inbox, which is nil for a passive pool.
func (p *Pool) takeExpiries(ctx context.Context, selector delivery.Selector, inbox *Inbox) ([]Expiry, error) {
	var isAnyDue bool
	err := p.view(ctx, func() error { // most calls find nothing, and so need no write lock
		entries, err := p.selectDue(ctx, selector, inbox, getCurrentTime())
		isAnyDue = len(entries) > 0
		return err
	})
	if err != nil || !isAnyDue {
		return nil, err
	}
	events, err := p.takeEntries(ctx, func(now time.Time) ([]*entry, error) { return p.selectDue(ctx, selector, inbox, now) })
	var expiries []Expiry
	for _, event := range events {
		expiries = append(expiries, newExpiry(event, !selector.IncludeAll && event.Caller != selector.Caller))
	}
	return expiries, err
}

func (p *Pool) selectDue(ctx context.Context, selector delivery.Selector, inbox *Inbox, now time.Time) (entries []*entry, err error) {
	hasDueEntry := func(queue *entryQueue) bool {
		first := queue.First()
		return first.Valid() && first.Key() <= now.UnixNano()
	}
	if !hasDueEntry(&p.index.running) {
		return nil, nil
	}
	for recipient, queue := range p.index.getRecipientQueues() {
		if !hasDueEntry(queue) {
			continue
		}
		if isSelected, err := selector.Matches(ctx, p.monitor, recipient); err != nil {
			return nil, err
		} else if !isSelected {
			continue
		}
		if entries, err = p.appendDeliverable(ctx, entries, queue, inbox, selector.Limit, now); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(a.Deadline.Compare(b.Deadline), cmp.Compare(a.SequenceNumber, b.SequenceNumber))
	})
	return entries[:min(len(entries), selector.Limit)], nil
}

func (p *Pool) appendDeliverable(ctx context.Context, entries []*entry, queue *entryQueue, inbox *Inbox, limit int, now time.Time) ([]*entry, error) {
	for c := queue.First(); c.Valid() && c.Key() <= now.UnixNano() && limit > 0; c.Next() {
		e := c.Value()
		if e.inbox != inbox || now.Before(e.getDeliveryTime()) {
			continue
		}
		if isDeliverable, err := p.isDeliverable(ctx, e); err != nil {
			return nil, err
		} else if isDeliverable {
			entries, limit = append(entries, e), limit-1
		}
	}
	return entries, nil
}
