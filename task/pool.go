package task

import (
	"context"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

// A Pool holds tasks. It is safe for concurrent use, and needs no closing.
type Pool struct {
	config    Config
	scope     string
	monitor   *heartbeat.Monitor // nil without a store
	saveMutex sync.Mutex         // keeps an older snapshot from overwriting a newer one

	// The replica's lock guards the rest.
	replica          replica.Replica[*record]
	state            state
	notifier         changeNotifier
	fieldsCache      []cachedFields
	callersCheckedAt time.Time
	transaction      transaction // reused, so that a call does not allocate one
	scratchFields    Fields
}

// NewPool returns an empty pool in memory. It reads the environment now, and never again.
func NewPool(config Config) (*Pool, error) {
	config, err := config.resolve()
	if err != nil {
		return nil, err
	}
	p := &Pool{config: config, state: state{now: getCurrentTimestamp()}}
	p.replica.Init(&p.state)
	p.replica.OnSettle = p.settleChanges
	return p, nil
}

// OpenPool returns a pool of the tasks in scope, which other pools may share.
// Every rule holds across them, and a read sees every write acknowledged before it began.
func OpenPool(ctx context.Context, scope store.Scope, config Config) (*Pool, error) {
	p, err := NewPool(config)
	if err != nil {
		return nil, err
	}
	p.replica.Attach(scope, "tasks", decodeRecord)
	p.scope, p.monitor = scope.Name(), heartbeat.GetMonitor(scope.Root())
	if err := p.replica.Refresh(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// Config returns the limits in force, with no field unset.
func (p *Pool) Config() Config { return p.config }

// GetTask returns one task, with the summaries of its subtasks and dependencies.
func (p *Pool) GetTask(ctx context.Context, id string) (t Task, err error) {
	err = p.view(ctx, func() error {
		n, err := p.state.resolveName("id", id)
		if err == nil {
			t = p.getSnapshot(n, true)
		}
		return err
	})
	return t, err
}

// A transaction is one call that changes a pool. Its function may be run more
// than once, so it must not depend on what an earlier run wrote to its input.
type transaction struct {
	*state
	*replica.Tx[*record]
	writer
	calledAt timestamp // before the wait for any lock, during which a date in the call may pass
	errs     validation.List
}

// view calls fn under the lock, with the state up to date.
func (p *Pool) view(ctx context.Context, fn func() error) error {
	return heartbeat.RetryUnconfirmed(ctx, func() error {
		return p.replica.View(ctx, func() error {
			if err := p.refreshState(ctx); err != nil {
				return err
			}
			return fn()
		})
	})
}

// update commits the changes of fn, unless it adds to tx.errs.
func (p *Pool) update(ctx context.Context, fn func(tx *transaction)) error {
	calledAt := getCurrentTimestamp()
	return heartbeat.RetryUnconfirmed(ctx, func() error {
		return p.replica.Update(ctx, func(tx *replica.Tx[*record]) error { return p.runTransaction(ctx, tx, calledAt, fn) })
	})
}

// dryRun returns the errors that update would, and changes nothing.
func (p *Pool) dryRun(ctx context.Context, fn func(tx *transaction)) error {
	return heartbeat.RetryUnconfirmed(ctx, func() error {
		return p.replica.DryRun(ctx, func(tx *replica.Tx[*record]) error { return p.runTransaction(ctx, tx, getCurrentTimestamp(), fn) })
	})
}

func (p *Pool) runTransaction(ctx context.Context, replicaTx *replica.Tx[*record], calledAt timestamp, fn func(tx *transaction)) error {
	if err := p.refreshState(ctx); err != nil {
		return err
	}
	p.transaction = transaction{state: &p.state, Tx: replicaTx, config: &p.config, caller: tool.Caller(ctx), calledAt: calledAt}
	fn(&p.transaction)
	return p.transaction.errs.Err()
}

// finishChanges applies the rules that follow from what a transaction did to
// other tasks than those it named. It is the last step of every change to tasks.
func (tx *transaction) finishChanges() {
	if tx.errs != nil {
		return
	}
	for _, changed := range tx.changed {
		n := changed.node
		if n.isDeleted || n.Status != StatusInProgress && n.Assignee == "" && n.Wakeups == nil {
			continue
		}
		c, wakeups := tx.getAdjustedClaim(n), tx.getUnblockWakeups(n, changed.previousUnblockTime)
		if c != n.claim || !isSameList(wakeups, n.Wakeups) {
			r := *n.record
			r.claim, r.Wakeups = c, wakeups
			tx.Put(&r)
		}
	}
}

// refreshState applies what changes without a commit: the clock, and the ends of generated callers.
func (p *Pool) refreshState(ctx context.Context) error {
	s := &p.state
	s.advanceClock(getCurrentTimestamp())
	if len(s.staleRanks) > 2*len(s.byID)+64 { // it may hold deleted tasks
		s.propagateRanks()
	}
	err := p.checkGeneratedCallers(ctx)
	if len(s.changed) > 0 {
		p.settleChanges(true)
	}
	return err
}
