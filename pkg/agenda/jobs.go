package agenda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/tool"
)

// errLocked reports that another replica is waking the same caller.
var errLocked = errors.New("the caller is locked")

// findScope returns nil for a scope in memory that was deleted.
func (d *dispatcher) findScope(name string) *scope {
	if d.service.db == nil {
		return d.service.scopes.find(name)
	}
	return d.service.scopes.getOrAdd(name)
}

func (d *dispatcher) scanScope(name string) error {
	sc := d.findScope(name)
	if sc == nil {
		return nil
	}
	summary, err := d.service.summarize(d.service.ctx, sc)
	for _, caller := range summary.Recipients {
		// It precedes the scans of the same burst, so that the scope is still open.
		d.scheduleJob(jobKey{name, caller, true}, summary.Earliest.Add(-pollInterval))
	}
	nextScan := summary.Next
	if summary.Count == 0 && !nextScan.IsZero() && time.Until(nextScan) <= lookahead && d.scheduleJob(jobKey{name, summary.NextRecipient, true}, nextScan) {
		nextScan = summary.AfterNext
	}
	if !nextScan.IsZero() {
		d.handleWake(name, nextScan)
	}
	return err
}

func (d *dispatcher) wakeCaller(name, caller string) error {
	s, sc := d.service, d.findScope(name)
	if sc == nil {
		return nil
	}
	turnCtx, cancelTurn := context.WithCancelCause(s.ctx)
	defer cancelTurn(nil)
	unlock, err := s.monitor.TryLock(s.ctx, name+"\x00"+caller, cancelTurn)
	if unlock == nil {
		return cmp.Or(err, errLocked)
	}
	ctx, receipts := delivery.Defer(s.ctx)
	outcome := delivery.Failed
	defer func() { d.finishDelivery(name, receipts, outcome, unlock) }()
	w, err := s.takeWakeup(ctx, sc, delivery.Selector{Caller: caller, Limit: math.MaxInt})
	if len(w.Events) == 0 {
		return err
	}
	if slices.ContainsFunc(w.Events, func(e Event) bool { return e.Task != nil }) {
		go d.scanRepeatedly(turnCtx, name)
	}
	if err := d.callOnWake(turnCtx, w); err != nil {
		s.counters.retried.Add(int64(len(w.Events)))
		return err
	}
	outcome = delivery.Delivered
	s.counters.delivered.Add(int64(len(w.Events)))
	s.getLogger().Debug("agenda: a wake-up was delivered", "scope", name, "caller", caller, "events", len(w.Events))
	return nil
}

// finishDelivery commits the outcome, and then unlocks. While other jobs are waiting
// to start, it postpones an acknowledgement, so that a burst gets the database first.
func (d *dispatcher) finishDelivery(scope string, receipts *delivery.Receipts, outcome delivery.Outcome, unlock func()) {
	commitOutcome := func() {
		defer unlock()
		if err := receipts.Settle(outcome); err != nil {
			d.service.getLogger().Warn("agenda: the outcome of a wake-up could not be stored, and will be retried", "scope", scope, "error", err)
		}
	}
	if outcome != delivery.Delivered || d.service.db == nil || !d.hasBacklog() {
		commitOutcome()
		return
	}
	d.workers.Go(func() {
		select {
		case <-time.After(acknowledgementDelay):
		case <-d.service.ctx.Done():
		}
		commitOutcome()
	})
}

// scanRepeatedly stands in for the poll, from which a task's lease hides its later events for other callers.
func (d *dispatcher) scanRepeatedly(ctx context.Context, scope string) {
	for d.service.db != nil {
		select {
		case now := <-time.After(time.Second):
			d.scheduleJob(jobKey{scope: scope}, now)
		case <-ctx.Done():
			return
		}
	}
}

func (d *dispatcher) callOnWake(ctx context.Context, w Wakeup) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("OnWake panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return d.service.config.OnWake(tool.WithCaller(WithScope(ctx, w.Scope), w.Caller), w)
}
