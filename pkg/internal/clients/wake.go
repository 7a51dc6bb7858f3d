package clients

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

const (
	// maxHold is how long a hook keeps a turn open for a timer, where the client has no other way to wake.
	maxHold = 5 * time.Minute
	// maxBackgroundWait is the timeout of a hook that waits in the background.
	maxBackgroundWait = 7 * 24 * time.Hour
	pollInterval      = 250 * time.Millisecond
	// retryInterval is the delay after a failed poll or delivery.
	retryInterval = 5 * time.Second
	// maxEventCount bounds one message, since clients truncate a hook's output. Further events go in the next.
	maxEventCount = 8
	// foreignDueTTL is how long hooks trust foreignDueEntry.
	foreignDueTTL = 30 * time.Second
)

// A sendFunc passes a message to a client. Returning nil counts its wake-ups as delivered.
type sendFunc func(message string) error

// A receiver delivers the wake-ups of one conversation. The context of each method names its caller.
type receiver struct {
	Project
	state stateDirectory
}

// describeDue summarises the due wake-ups of all callers in the scope, and returns "" if there are none. It opens no pool.
func (r receiver) describeDue(ctx context.Context) (string, error) {
	if r.DB == nil {
		return "", nil
	}
	groups, err := r.DB.ListDue(ctx, time.Time{}, time.Now())
	if groups = slices.DeleteFunc(groups, func(group store.DueGroup) bool { return group.Scope != r.Scope }); len(groups) == 0 {
		return "", err
	}
	return fmt.Sprint(groups), err
}

// deliverDue sends the caller's due wake-ups, if it has any. isSent is true once send has succeeded.
func (r receiver) deliverDue(ctx context.Context, send sendFunc) (isSent bool, err error) {
	if description, err := r.describeDue(ctx); description == "" && r.DB != nil {
		return false, err
	}
	ctx, receipts := delivery.Defer(ctx)
	wakeup, err := r.Service.Take(ctx, maxEventCount)
	if err == nil && len(wakeup.Events) > 0 {
		if err = send(wakeup.Message); err == nil {
			return true, receipts.Settle(delivery.Delivered)
		}
	}
	return false, errors.Join(err, receipts.Settle(delivery.Failed))
}

// deliverDuringTurn is deliverDue for a hook that runs after every tool call.
// An absent caller's wake-up can stay due for weeks, and must not make each of those open the pools.
func (r receiver) deliverDuringTurn(ctx context.Context, send sendFunc) error {
	description, err := r.describeDue(ctx)
	age, _ := r.state.getEntryAge(foreignDueEntry)
	if description == "" || description == r.state.readEntry(foreignDueEntry) && age < foreignDueTTL {
		return err
	}
	if isSent, err := r.deliverDue(ctx, send); isSent || err != nil {
		return err
	}
	return r.state.writeEntry(foreignDueEntry, description)
}

// A waiter is the one process that waits for a conversation's wake-ups. A newer one replaces it.
type waiter struct {
	receiver
	token string
	// hasClientExited is checked before each poll.
	hasClientExited func() bool
}

func (r receiver) startWaiter(hasClientExited func() bool) (waiter, error) {
	w := waiter{r, delivery.NewID(), hasClientExited}
	return w, r.state.writeEntry(waiterEntry, w.token)
}

func (w waiter) isActive(ctx context.Context) bool {
	return ctx.Err() == nil && w.state.readEntry(waiterEntry) == w.token && !w.hasClientExited()
}

// waitAndDeliver sends the next wake-ups, unless the waiter ends first. It
// takes none while busyEntry exists, and retries after an error.
func (w waiter) waitAndDeliver(ctx context.Context, send sendFunc) (isSent bool, err error) {
	for w.isActive(ctx) {
		if !w.state.hasEntry(busyEntry) {
			if isSent, err = w.deliverDue(ctx, send); isSent {
				return true, err
			}
		}
		delay := pollInterval
		if err != nil {
			delay = retryInterval
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return false, err
}

// holdAndDeliver is waitAndDeliver for a hook that keeps the turn open. It
// waits only while one of the caller's timers expires within maxHold of its
// start. A repeating timer does not count, or the turn would never end.
func (w waiter) holdAndDeliver(ctx context.Context, send sendFunc) (isSent bool, err error) {
	pool, err := w.Service.Timers(ctx)
	if err != nil {
		return false, err
	}
	holdEnd := time.Now().Add(maxHold)
	isAwaited := func(t timer.Timer) bool {
		return t.Caller == tool.Caller(ctx) && t.Repeat == "" && t.Remaining > 0 && !t.Deadline.After(holdEnd)
	}
	for w.isActive(ctx) {
		timers, err := pool.List(ctx) // first, so that a timer cannot expire unnoticed between the two
		if err != nil {
			return false, err
		}
		if isSent, err = w.deliverDue(ctx, send); isSent || err != nil || !slices.ContainsFunc(timers, isAwaited) {
			return isSent, err
		}
		time.Sleep(pollInterval)
	}
	return false, nil
}

// runWaiter makes the hook the conversation's waiter for as long as fn runs. It does nothing in a project with no store.
func (v *invocation) runWaiter(ctx context.Context, fn func(context.Context, waiter) error) error {
	return v.withProject(ctx, func(ctx context.Context, p Project) error {
		if p.DB == nil {
			return nil
		}
		w, err := receiver{p, v.state}.startWaiter(func() bool { return isReaderClosed(v.Stdout) })
		if err != nil {
			return err
		}
		return fn(ctx, w)
	})
}
