package delivery

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool/store"
)

// An Outcome is the result of an attempt to deliver leased wake-ups.
type Outcome int

// The outcomes.
const (
	// Delivered removes the wake-ups.
	Delivered Outcome = iota
	// Failed ends the lease, so that the wake-ups are due again.
	Failed
	// Revoked follows Delivered, and makes the wake-ups due again under the same delivery ids.
	Revoked
)

// A Receipt commits the outcome of one lease. It is idempotent, and calls to it never overlap.
type Receipt func(ctx context.Context, outcome Outcome) error

// Receipts collects the leases that were taken under a context from [Defer].
// It is safe for concurrent use.
type Receipts struct {
	mu      sync.Mutex
	pending []*settlement
}

type receiptsKey struct{}

// Defer returns a context under which a pool leases the wake-ups that it hands
// out, instead of recording them as delivered. The caller must call Settle
// with Delivered or Failed once every call under that context has returned.
func Defer(ctx context.Context) (context.Context, *Receipts) {
	receipts := new(Receipts)
	return context.WithValue(ctx, receiptsKey{}, receipts), receipts
}

// GetReceipts returns the Receipts of ctx, or nil if ctx is not from [Defer].
func GetReceipts(ctx context.Context) *Receipts {
	receipts, _ := ctx.Value(receiptsKey{}).(*Receipts)
	return receipts
}

func (r *Receipts) add(s *settlement) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = append(r.pending, s)
}

// IsEmpty reports whether no lease was taken.
func (r *Receipts) IsEmpty() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pending) == 0
}

// Settle commits outcome for every lease. After an error it retries in the
// background until it succeeds or the store is closed, so the caller only logs the error.
func (r *Receipts) Settle(outcome Outcome) (err error) {
	r.mu.Lock()
	pending := slices.Clone(r.pending)
	r.mu.Unlock()
	for _, s := range pending {
		err = errors.Join(err, s.settle(outcome))
	}
	return err
}

// A settlement commits the outcomes of one receipt in order.
type settlement struct {
	lock     replica.Lock
	receipt  Receipt
	outcomes []Outcome // not yet committed
}

func newSettlement(receipt Receipt) *settlement {
	return &settlement{lock: replica.NewLock(), receipt: receipt}
}

func (s *settlement) settle(outcome Outcome) error {
	s.lock.Acquire()
	s.outcomes = append(s.outcomes, outcome)
	s.lock.Release()
	return Retry(func() error {
		s.lock.Acquire()
		defer s.lock.Release()
		for ; len(s.outcomes) > 0; s.outcomes = s.outcomes[1:] {
			if err := s.receipt(context.Background(), s.outcomes[0]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Retry calls commit and returns its error. After an error it calls commit
// again in the background, until that succeeds or the store is closed.
func Retry(commit func() error) error {
	err := commit()
	if err != nil && !errors.Is(err, store.ErrClosed) {
		time.AfterFunc(replica.RetryDelay, func() { _ = Retry(commit) }) // the caller has the first error
	}
	return err
}
