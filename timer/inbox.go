package timer

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/delivery"
)

const (
	minResignalDelay = 10 * time.Millisecond
	maxResignalDelay = time.Second
)

// An Inbox is a [Service] that queues expiries until the host takes them, so
// that it can append them between requests. A timer counts as delivered only
// when taken: until then it can be cancelled, and in a store it survives a
// crash. Several pools may share an inbox. It is safe for concurrent use.
type Inbox struct {
	ready chan struct{}

	mu            sync.Mutex    // acquired inside a pool's lock, never around one
	expiryCounts  map[*Pool]int // how many expiries each pool has queued
	checkedBy     map[delivery.Selector]bool
	resignalDelay time.Duration
	resignalTimer *time.Timer
}

// NewInbox returns an empty inbox.
func NewInbox() *Inbox {
	return &Inbox{ready: make(chan struct{}, 1), expiryCounts: map[*Pool]int{}, checkedBy: map[delivery.Selector]bool{}}
}

// Notify lets a host's own service forward an event to the inbox. It needs
// the context that the pool gave that service. The event arrives once that
// service has returned nil, so wait for [Inbox.Ready] before you take it.
func (in *Inbox) Notify(ctx context.Context, _ Event) error {
	handoff, ok := ctx.Value(handoffKey{}).(*atomic.Pointer[Inbox])
	if !ok {
		return errors.New("an inbox accepts only events that a pool is delivering")
	}
	handoff.Store(in)
	return nil
}

// Ready receives when there may be something to take. Use it in a select, then
// call Take or TakeFor. Any number of goroutines may do so: a call that leaves
// expiries in the inbox passes the signal on.
func (in *Inbox) Ready() <-chan struct{} { return in.ready }

// Take removes and returns every caller's expiries, soonest first, without
// blocking for more. With an error it returns nothing, and nothing is lost.
func (in *Inbox) Take(ctx context.Context) ([]Expiry, error) {
	return in.takeSelected(ctx, delivery.Selector{IncludeAll: true, Limit: math.MaxInt})
}

// TakeFor is Take for a host with several agents. It returns up to limit
// expiries that are the caller's, that have no caller, or whose caller was a
// generated name that has ended.
func (in *Inbox) TakeFor(ctx context.Context, caller string, limit int) ([]Expiry, error) {
	return in.takeSelected(ctx, delivery.Selector{Caller: caller, IncludeUnowned: true, Limit: max(limit, 0)})
}

// Wait is Take, but blocks until there is an expiry or ctx ends.
func (in *Inbox) Wait(ctx context.Context) ([]Expiry, error) {
	for {
		if taken, err := in.Take(ctx); len(taken) > 0 || err != nil {
			return taken, err
		}
		select {
		case <-in.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (in *Inbox) takeSelected(ctx context.Context, selector delivery.Selector) (taken []Expiry, err error) {
	in.mu.Lock()
	pools := slices.Collect(maps.Keys(in.expiryCounts))
	in.mu.Unlock()
	remaining := selector
	for _, p := range pools {
		expiries, poolErr := p.takeExpiries(ctx, remaining, in)
		taken, remaining.Limit = append(taken, expiries...), remaining.Limit-len(expiries)
		if poolErr != nil && !errors.Is(poolErr, ErrClosed) {
			err = poolErr
		}
	}
	in.resignal(selector, len(taken) > 0)
	if taken == nil {
		return nil, err
	}
	slices.SortStableFunc(taken, func(a, b Expiry) int { return a.Deadline.Compare(b.Deadline) })
	return taken, nil
}

// setInbox moves e to another inbox, or with nil out of any.
func (p *Pool) setInbox(e *entry, inbox *Inbox) {
	if e.inbox != nil {
		e.inbox.addToCount(p, -1)
	}
	if e.inbox = inbox; inbox != nil {
		inbox.addToCount(p, +1)
		inbox.signal()
	}
}

func (in *Inbox) addToCount(p *Pool, delta int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.expiryCounts[p] += delta; in.expiryCounts[p] == 0 {
		delete(in.expiryCounts, p)
	}
}

// signal announces an expiry that no receiver has checked yet.
func (in *Inbox) signal() {
	in.mu.Lock()
	defer in.mu.Unlock()
	clear(in.checkedBy)
	in.resignalDelay = 0
	in.sendReady()
}

// resignal passes the signal on if expiries remain. Once it returns to a
// selector that has found nothing already, it backs off, so no receiver spins.
func (in *Inbox) resignal(selector delivery.Selector, tookAny bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case len(in.expiryCounts) == 0:
	case tookAny || !in.checkedBy[selector]:
		in.checkedBy[selector] = !tookAny
		in.sendReady()
	case in.resignalTimer == nil:
		in.resignalDelay = min(max(2*in.resignalDelay, minResignalDelay), maxResignalDelay)
		in.resignalTimer = time.AfterFunc(in.resignalDelay, func() {
			in.mu.Lock()
			defer in.mu.Unlock()
			if in.resignalTimer = nil; len(in.expiryCounts) > 0 {
				in.sendReady()
			}
		})
	}
}

func (in *Inbox) sendReady() {
	select {
	case in.ready <- struct{}{}:
	default:
	}
}
