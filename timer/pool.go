package timer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

// closeTimeout bounds Close's wait for a Notify that ignores its context, or itself called Close.
const closeTimeout = 2 * time.Second

// A Pool holds timers and delivers them. It is safe for concurrent use.
type Pool struct {
	id                string
	scope             string
	service           Service // nil in a passive pool
	logger            *slog.Logger
	minRepeatInterval time.Duration
	monitor           *heartbeat.Monitor // nil without a store
	ctx               context.Context    // ends at Close
	cancel            context.CancelFunc
	stopFollowing     func()
	notifyCalls       sync.WaitGroup

	replica   replica.Replica[*record]
	index     index
	scheduler scheduler

	subscribers []chan struct{}
	// processID is not empty while the pool retains the heartbeat that its reservations refer to.
	processID string
}

// An Option configures a pool.
type Option func(*Pool)

// WithLogger sets the logger of failed deliveries and store errors. The default is slog.Default.
func WithLogger(logger *slog.Logger) Option { return func(p *Pool) { p.logger = logger } }

// WithMinRepeatInterval sets how often a timer may repeat. Unless d is positive, it is one minute.
func WithMinRepeatInterval(d time.Duration) Option {
	return func(p *Pool) { p.minRepeatInterval = cmp.Or(max(d, 0), p.minRepeatInterval) }
}

// NewPool returns an empty pool in memory. With a nil service, it logs expiries.
func NewPool(service Service, options ...Option) *Pool {
	p := newPool(service, options)
	if service == nil {
		p.service = ServiceFunc(func(ctx context.Context, e Event) error {
			p.getLogger().InfoContext(ctx, "agenda: timer expired", "timer", e.TimerID, "reminder", e.Reminder)
			return nil
		})
	}
	return p
}

// OpenPool returns a pool of the timers in scope, which other pools may share.
// It starts to deliver those that are overdue before it returns.
//
// With a nil service the pool is passive: it starts, lists and cancels timers,
// but leaves their delivery to other pools. That suits a short-lived process.
func OpenPool(ctx context.Context, scope store.Scope, service Service, options ...Option) (*Pool, error) {
	p := newPool(service, options)
	p.replica.Attach(scope, "timers", decodeRecord)
	p.scope, p.monitor = scope.Name(), heartbeat.GetMonitor(scope.Root())
	p.scheduler.isRunning = true // no step may run before the first one below
	if err := p.replica.Refresh(ctx); err != nil {
		p.cancel()
		return nil, err
	}
	p.replica.RunLocked(func() { p.scheduler.isRunning = false })
	if service != nil {
		p.stopFollowing = p.replica.Follow()
		p.runSteps()
	}
	return p, nil
}

func newPool(service Service, options []Option) *Pool {
	p := &Pool{id: delivery.NewID(), service: service, minRepeatInterval: time.Minute, stopFollowing: func() {}}
	for _, option := range options {
		option(p)
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.replica.Init(&p.index)
	p.replica.OnSettle = p.settleChanges
	return p
}

func (p *Pool) getLogger() *slog.Logger {
	logger := cmp.Or(p.logger, slog.Default())
	if p.scope != "" {
		return logger.With("scope", p.scope)
	}
	return logger
}

func (p *Pool) isClosed() bool { return p.ctx.Err() != nil }

// view is the replica's View for an open pool.
func (p *Pool) view(ctx context.Context, fn func() error) error {
	if p.isClosed() {
		return ErrClosed
	}
	return heartbeat.RetryUnconfirmed(ctx, func() error { return p.replica.View(ctx, fn) })
}

// update is the replica's Update for an open pool.
func (p *Pool) update(ctx context.Context, fn func(*replica.Tx[*record]) error) error {
	if p.isClosed() {
		return ErrClosed
	}
	return heartbeat.RetryUnconfirmed(ctx, func() error {
		return p.replica.Update(ctx, func(tx *replica.Tx[*record]) error {
			if p.isClosed() { // Close may have released the reservations already
				return ErrClosed
			}
			return fn(tx)
		})
	})
}

// retainHeartbeat must precede any transaction that reserves a timer.
func (p *Pool) retainHeartbeat(ctx context.Context) error {
	if p.monitor == nil || p.service == nil {
		return nil
	}
	processID, err := p.monitor.Retain(ctx)
	if err != nil {
		return err
	}
	p.replica.RunLocked(func() {
		if p.processID != "" || p.isClosed() {
			p.monitor.Release()
		} else {
			p.processID = processID
		}
	})
	return nil
}

// Get returns a timer that has not ended.
func (p *Pool) Get(ctx context.Context, id string) (t Timer, err error) {
	err = p.view(ctx, func() error {
		e, err := p.index.findEntry(id)
		if err == nil {
			t = e.getSnapshot(getCurrentTime())
		}
		return err
	})
	return t, err
}

// List returns the timers that have not ended, soonest first.
func (p *Pool) List(ctx context.Context) (timers []Timer, err error) {
	err = p.view(ctx, func() error {
		timers = slices.Collect(p.index.yieldSnapshots)
		return nil
	})
	return timers, err
}

// ListUpcoming returns the caller's first timers that are not due yet, or that
// repeat, up to limit. It also returns how many there are in all.
func (p *Pool) ListUpcoming(ctx context.Context, limit int) (timers []Timer, count int, err error) {
	err = p.view(ctx, func() error {
		queue, now := p.index.getRecipientQueues()[tool.Caller(ctx)], getCurrentTime()
		if queue == nil {
			return nil
		}
		count = queue.Len()
		for c := queue.First(); c.Valid() && len(timers) < limit; c.Next() {
			if e := c.Value(); now.Before(e.Deadline) || !e.isLastOccurrence() {
				timers = append(timers, e.getSnapshot(now))
			} else {
				count--
			}
		}
		return nil
	})
	return timers, count, err
}

// Cancel ends a timer, so that no further delivery of it begins. It succeeds
// while the timer is pending, between attempts or in an inbox. While the last
// occurrence is being delivered, it returns [ErrExpired].
func (p *Pool) Cancel(ctx context.Context, id string) error {
	return p.update(ctx, func(tx *replica.Tx[*record]) error {
		e, err := p.findChangeable(ctx, id)
		if err != nil {
			return err
		}
		p.index.pruneEnded(tx, 1)
		tx.Put(e.withEnd(phaseCancelled, getCurrentTime()))
		return nil
	})
}

// findChangeable is findEntry, but a timer whose last occurrence is being delivered counts as expired.
func (p *Pool) findChangeable(ctx context.Context, id string) (*entry, error) {
	e, err := p.index.findEntry(id)
	if err != nil || !e.isLastOccurrence() {
		return e, err
	}
	isLeased, err := p.isLeased(ctx, e)
	if isLeased && err == nil {
		err = newExpiredError(e)
	}
	return e, err
}

// Close stops all delivery and cancels the context of each running Notify,
// for which it waits up to two seconds. Timers in a store, those in an inbox
// included, pass to other pools at once; without a store they are lost.
func (p *Pool) Close() error {
	var wasClosed bool
	p.replica.RunLocked(func() {
		wasClosed = p.isClosed()
		p.cancel()
		p.scheduler.stopTimer()
		for e := range p.index.running.All() {
			p.setInbox(e, nil)
		}
	})
	if wasClosed {
		return nil
	}
	p.stopFollowing()
	finished := make(chan struct{})
	go func() {
		p.notifyCalls.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-time.After(closeTimeout):
	}
	return delivery.Retry(p.releaseReservations)
}

// releaseReservations commits a closed pool's last results, and frees its timers for other pools.
// A Notify that is still running keeps its lease, and calls this again when it returns.
func (p *Pool) releaseReservations() error {
	var hasReservations bool
	p.replica.RunLocked(func() { hasReservations, p.scheduler.isReleasing = p.processID != "", true })
	if !hasReservations {
		return nil
	}
	err := p.replica.Update(context.Background(), func(tx *replica.Tx[*record]) error {
		now, isNotifying := getCurrentTime(), false
		for _, e := range slices.Collect(p.index.running.All()) {
			if e.attempt != nil && e.attempt.isFinished {
				p.recordNotifyResult(tx, e, now)
			}
			switch {
			case e.attempt != nil && !e.attempt.isFinished:
				isNotifying = true
			case e.ReservedBy == p.id && (e.Token == "" || e.Token == p.id):
				released := *e.record
				released.ReservedBy, released.Lease = "", delivery.Lease{}
				tx.Put(&released)
			}
		}
		tx.OnCommit(func() {
			if !isNotifying && p.processID != "" {
				p.processID = ""
				p.monitor.Release()
			}
		})
		return nil
	})
	if err == nil || errors.Is(err, store.ErrClosed) {
		p.monitor.Flush()
	}
	return err
}
