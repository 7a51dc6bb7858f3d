package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/orderedmap"
)

// A wakeupRef is an element of a node's Wakeups.
type wakeupRef struct {
	node *node
	*wakeup
}

type wakeupQueue = orderedmap.Map[timestamp, wakeupRef]

// wakeupQueues orders each recipient's undelivered events by time.
type wakeupQueues struct {
	byRecipient map[string]*wakeupQueue
}

// visitWakeups calls visit with each event that applies to n, and a number that is unique to that event.
func (n *node) visitWakeups(visit func(recipient string, w *wakeup, sequenceNumber int64)) {
	for i := range n.Wakeups {
		if recipient, ok := n.getRecipient(&n.Wakeups[i]); ok {
			visit(recipient, &n.Wakeups[i], n.SequenceNumber<<8+int64(i))
		}
	}
}

func (q *wakeupQueues) addToWakeupQueues(n *node) {
	n.visitWakeups(func(recipient string, w *wakeup, sequenceNumber int64) {
		if q.byRecipient == nil {
			q.byRecipient = map[string]*wakeupQueue{}
		}
		if q.byRecipient[recipient] == nil {
			q.byRecipient[recipient] = new(wakeupQueue)
		}
		q.byRecipient[recipient].Add(w.At, sequenceNumber, wakeupRef{n, w})
	})
}

func (q *wakeupQueues) removeFromWakeupQueues(n *node) {
	n.visitWakeups(func(recipient string, w *wakeup, sequenceNumber int64) {
		if q.byRecipient[recipient].Remove(w.At, sequenceNumber); q.byRecipient[recipient].Len() == 0 {
			delete(q.byRecipient, recipient)
		}
	})
}

// Wakeups returns the pool's events as package agenda delivers them. Hosts have no use for it.
func (p *Pool) Wakeups() delivery.Source[Event] { return source{p} }

type source struct{ *Pool }

func (s source) Attach(scope string, onWake func(time.Time)) {
	s.replica.RunLocked(func() { s.scope, s.replica.OnWake = scope, onWake })
}

func (s source) Summarize(ctx context.Context) (summary delivery.Summary, err error) {
	err = s.view(ctx, func() error {
		summary = delivery.Summary{}
		for recipient, queue := range s.state.byRecipient {
			for ref := range queue.All() {
				if ref.At > s.state.now {
					if summary.AddUpcoming(recipient, ref.At.toTime()) {
						continue
					}
					break
				}
				if isLeased, err := ref.IsActive(ctx, s.monitor); err != nil {
					return err
				} else if !isLeased {
					summary.AddDue(recipient, ref.At.toTime())
				}
			}
		}
		return nil
	})
	return summary, err
}

func (s source) selectDue(ctx context.Context, selector delivery.Selector) (refs []wakeupRef, err error) {
	for recipient, queue := range s.state.byRecipient {
		if first := queue.First(); first.Key() > s.state.now {
			continue
		}
		if isSelected, err := selector.Matches(ctx, s.monitor, recipient); err != nil {
			return nil, err
		} else if !isSelected {
			continue
		}
		for c, count := queue.First(), 0; c.Valid() && c.Key() <= s.state.now && count < selector.Limit; c.Next() {
			ref := c.Value()
			isOwnCall := recipient != selector.Caller && ref.By != "" && ref.By == selector.Caller
			if isLeased, err := ref.IsActive(ctx, s.monitor); err != nil {
				return nil, err
			} else if !isLeased && !isOwnCall {
				refs, count = append(refs, ref), count+1
			}
		}
	}
	slices.SortStableFunc(refs, func(a, b wakeupRef) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.node.SequenceNumber, b.node.SequenceNumber))
	})
	return refs[:min(len(refs), selector.Limit)], nil
}

// A leasedEvent is an event that was handed to a caller.
type leasedEvent struct {
	taskID string
	wakeup
}

func (s source) Take(ctx context.Context, selector delivery.Selector) (events []Event, err error) {
	var isAnyDue bool
	err = s.view(ctx, func() error { // most calls find nothing, and so need no write lock
		refs, err := s.selectDue(ctx, selector)
		isAnyDue = len(refs) > 0
		return err
	})
	if err != nil || !isAnyDue {
		return nil, err
	}
	err = delivery.Take(ctx, s.monitor, func(lease delivery.Lease) (delivery.Receipt, error) {
		var leasedEvents []leasedEvent
		err := s.update(ctx, func(tx *transaction) {
			refs, err := s.selectDue(ctx, selector)
			tx.errs.Add(err)
			events, leasedEvents = nil, nil
			for _, ref := range refs {
				events, leasedEvents = append(events, s.newEvent(ref)), append(leasedEvents, leasedEvent{ref.node.ID, *ref.wakeup})
			}
			for _, leased := range leasedEvents {
				updated := leased.wakeup
				if updated.Lease = lease; lease.Token == "" {
					tx.replaceWakeup(leased, leased.Token, nil)
				} else {
					tx.replaceWakeup(leased, leased.Token, &updated)
				}
			}
		})
		if leasedEvents == nil {
			return nil, err
		}
		return func(ctx context.Context, outcome delivery.Outcome) error {
			return s.update(ctx, func(tx *transaction) { tx.recordOutcome(leasedEvents, lease, outcome) })
		}, err
	})
	if err != nil {
		return nil, err
	}
	return events, nil
}

func (s source) newEvent(ref wakeupRef) Event {
	recipient, _ := ref.node.getRecipient(ref.wakeup)
	return Event{
		Kind: ref.Kind, DeliveryID: ref.ID, Time: ref.At.toTime(), Caller: recipient, By: ref.By, Text: ref.Text,
		Task: s.getSnapshot(ref.node, false),
	}
}

func (tx *transaction) recordOutcome(leasedEvents []leasedEvent, lease delivery.Lease, outcome delivery.Outcome) {
	for _, leased := range leasedEvents {
		leased.Lease = delivery.Lease{}
		n := tx.findByID(leased.taskID)
		switch {
		case outcome == delivery.Delivered:
			tx.replaceWakeup(leased, lease.Token, nil)
		case outcome == delivery.Failed:
			tx.replaceWakeup(leased, lease.Token, &leased.wakeup)
		case n != nil && !slices.ContainsFunc(n.Wakeups, func(w wakeup) bool { return w.ID == leased.ID }):
			r := *n.record
			r.Wakeups = withWakeup(r.Wakeups, leased.wakeup)
			tx.Put(&r)
		}
	}
}

// replaceWakeup replaces or, with nil, deletes leased's event, if that still has this lease token.
func (tx *transaction) replaceWakeup(leased leasedEvent, token string, replacement *wakeup) {
	n := tx.findByID(leased.taskID)
	if n == nil {
		return
	}
	isMatch := func(w wakeup) bool { return w.ID == leased.ID && w.Token == token }
	i := slices.IndexFunc(n.Wakeups, isMatch)
	if i < 0 {
		return
	}
	r := *n.record
	if replacement == nil {
		r.Wakeups = withoutWakeups(r.Wakeups, isMatch)
	} else {
		r.Wakeups = slices.Clone(r.Wakeups)
		r.Wakeups[i] = *replacement
	}
	tx.Put(&r)
}
