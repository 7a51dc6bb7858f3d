// Package delivery is the protocol by which timers and tasks hand out wake-ups.
//
// A wake-up is part of the record that causes it, so both are committed
// together. Taking it commits its delivery at once, unless the context is from
// [Defer]. Then taking it commits a lease, and [Receipts.Settle] later commits
// the outcome. A lease has no expiry time: it lasts as long as the heartbeat of
// the process that took it.
package delivery

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/tool/store"
)

const (
	// MaxSleep bounds each sleep before a wake-up, because Go's timers stop while the machine is suspended.
	MaxSleep = 10 * time.Second

	minBackoff = time.Second
	maxBackoff = time.Minute
)

// A Source is a pool's wake-ups of type E, as the service uses them.
type Source[E any] interface {
	// Attach names the pool's scope, and leaves delivery to the caller. onWake,
	// which may be nil and must not block, gets the time of each wake-up that the pool commits.
	Attach(scope string, onWake func(time.Time))
	// Summarize describes the wake-ups that are due and not leased.
	Summarize(ctx context.Context) (Summary, error)
	// Take hands out the selected wake-ups that are due and not leased, oldest first.
	Take(ctx context.Context, selector Selector) ([]E, error)
}

// A Summary describes the wake-ups that are due, and the first two that are not.
type Summary struct {
	Recipients []string // may have duplicates
	Count      int
	Earliest   time.Time

	Next, AfterNext time.Time // zero for none
	NextRecipient   string
}

// AddDue counts a due wake-up.
func (s *Summary) AddDue(recipient string, at time.Time) {
	if s.Count == 0 || s.Recipients[len(s.Recipients)-1] != recipient {
		s.Recipients = append(s.Recipients, recipient)
	}
	s.Count, s.Earliest = s.Count+1, GetEarlier(s.Earliest, at)
}

// AddUpcoming notes a wake-up that is not due yet, and reports whether a later one could still matter.
func (s *Summary) AddUpcoming(recipient string, at time.Time) bool {
	if GetEarlier(s.Next, at).Equal(s.Next) {
		s.AfterNext = GetEarlier(s.AfterNext, at)
		return false
	}
	s.Next, s.AfterNext, s.NextRecipient = at, s.Next, recipient
	return true
}

// Merge adds other to s.
func (s *Summary) Merge(other Summary) {
	s.Recipients, s.Count = append(s.Recipients, other.Recipients...), s.Count+other.Count
	s.Earliest = GetEarlier(s.Earliest, other.Earliest)
	s.AddUpcoming(other.NextRecipient, other.Next)
	s.AfterNext = GetEarlier(s.AfterNext, other.AfterNext)
}

// GetEarlier returns the earlier of two times, where zero means never.
func GetEarlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// A Selector selects wake-ups by their recipient.
type Selector struct {
	Caller string
	// IncludeUnowned adds those with no recipient, or with a generated one that has ended.
	IncludeUnowned bool
	// IncludeAll adds those of every recipient.
	IncludeAll bool
	Limit      int
}

// Matches reports whether s selects recipient. Its error is that of heartbeat's ConfirmAlive.
func (s Selector) Matches(ctx context.Context, monitor *heartbeat.Monitor, recipient string) (bool, error) {
	switch {
	case s.IncludeAll || recipient == s.Caller:
		return true, nil
	case !s.IncludeUnowned || recipient == "":
		return s.IncludeUnowned, nil
	}
	return monitor.HasCallerEnded(ctx, recipient)
}

// A Lease marks a wake-up as being delivered. The zero value is no lease.
type Lease struct {
	Process string `json:"process,omitempty"`
	Token   string `json:"lease,omitempty"`
}

// IsActive reports whether l is a lease of a running process. Its error is that of heartbeat's ConfirmAlive.
func (l Lease) IsActive(ctx context.Context, monitor *heartbeat.Monitor) (bool, error) {
	if l.Token == "" {
		return false, nil
	}
	return monitor.ConfirmAlive(ctx, l.Process)
}

// Take runs commit, a pool's transaction that hands out wake-ups. commit
// records them under lease, or as delivered if that is zero. It returns their
// receipt if there are any, even when the store's commit fails.
func Take(ctx context.Context, monitor *heartbeat.Monitor, commit func(lease Lease) (Receipt, error)) error {
	receipts := GetReceipts(ctx)
	if receipts == nil {
		receipt, err := commit(Lease{})
		if receipt != nil && errors.Is(err, store.ErrUnknownOutcome) { // a duplicate is better than a loss
			_ = newSettlement(receipt).settle(Delivered) // it is retried in the background
			return nil
		}
		return err
	}
	process, err := monitor.Retain(ctx)
	if err != nil {
		return err
	}
	receipt, err := commit(Lease{process, NewID()})
	if receipt == nil {
		monitor.Release()
		return err
	}
	release := sync.OnceFunc(monitor.Release)
	s := newSettlement(func(ctx context.Context, outcome Outcome) error {
		err := receipt(ctx, outcome)
		if err == nil {
			release()
		}
		return err
	})
	if err != nil {
		_ = s.settle(Failed) // the lease may have been committed; this is retried in the background
		return err
	}
	receipts.add(s)
	return nil
}

// GetBackoff returns the delay after a number of consecutive failed deliveries.
func GetBackoff(failureCount int) time.Duration {
	return min(minBackoff<<min(failureCount-1, 10), maxBackoff)
}

// NewID returns nine random letters and digits, the only form of call id that Mistral accepts.
func NewID() string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	var id [9]byte
	for i, n := 0, rand.Uint64(); i < len(id); i, n = i+1, n/62 {
		id[i] = alphabet[n%62]
	}
	return string(id[:])
}
