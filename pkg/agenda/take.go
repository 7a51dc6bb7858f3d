package agenda

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// Take removes and returns the wake-ups of ctx's scope and caller, for a host
// that appends them between requests. It also returns those that have no caller,
// or whose caller was a generated name that has ended. It returns at most limit
// events unless that is 0, and none if nothing is due. With an error, nothing is lost.
func (s *Service) Take(ctx context.Context, limit int) (Wakeup, error) {
	sc, err := s.getScope(ctx)
	if err != nil {
		return Wakeup{}, err
	}
	w, err := s.takeWakeup(ctx, sc, delivery.Selector{Caller: tool.Caller(ctx), IncludeUnowned: true, Limit: cmp.Or(max(limit, 0), math.MaxInt)})
	s.counters.delivered.Add(int64(len(w.Events)))
	return w, err
}

// Wait is Take with no limit, but blocks until there is an event or ctx ends.
func (s *Service) Wait(ctx context.Context) (Wakeup, error) {
	for {
		sc, err := s.getScope(ctx)
		if err != nil {
			return Wakeup{}, err
		}
		signal := sc.getWakeSignal()
		if w, err := s.Take(ctx, 0); len(w.Events) > 0 || err != nil {
			return w, err
		}
		summary, err := s.summarize(ctx, sc)
		if err != nil {
			return Wakeup{}, err
		}
		sleep := delivery.MaxSleep
		if s.db != nil || summary.Count > 0 { // one of those may have come due since Take
			sleep = pollInterval
		}
		if !summary.Next.IsZero() {
			sleep = min(sleep, time.Until(summary.Next))
		}
		select {
		case <-time.After(sleep):
		case <-signal:
		case <-s.ctx.Done():
		case <-ctx.Done():
			return Wakeup{}, ctx.Err()
		}
	}
}

func (sc *scope) getWakeSignal() <-chan struct{} {
	for {
		if signal := sc.wakeSignal.Load(); signal != nil {
			return *signal
		}
		sc.wakeSignal.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// signalWaiters makes each Wait on the scope check again.
func (sc *scope) signalWaiters() {
	if signal := sc.wakeSignal.Swap(nil); signal != nil {
		close(*signal)
	}
}

// getSources opens the pools that have wake-ups. In memory, one that was never used is nil.
func (s *Service) getSources(ctx context.Context, sc *scope) (timers delivery.Source[timer.Expiry], tasks delivery.Source[task.Event], err error) {
	if s.db != nil || sc.timers.pool.Load() != nil {
		pool, err := s.openTimers(ctx, sc)
		if err != nil {
			return nil, nil, err
		}
		timers = pool.Wakeups()
	}
	if s.db != nil || sc.tasks.pool.Load() != nil {
		pool, err := s.openTasks(ctx, sc)
		if err != nil {
			return nil, nil, err
		}
		tasks = pool.Wakeups()
	}
	return timers, tasks, nil
}

func (s *Service) summarize(ctx context.Context, sc *scope) (summary delivery.Summary, err error) {
	timers, tasks, err := s.getSources(ctx, sc)
	if timers != nil {
		summary, err = timers.Summarize(ctx)
	}
	if tasks != nil && err == nil {
		var taskSummary delivery.Summary
		taskSummary, err = tasks.Summarize(ctx)
		summary.Merge(taskSummary)
	}
	return summary, err
}

// takeWakeup returns an error only if it took nothing.
func (s *Service) takeWakeup(ctx context.Context, sc *scope, selector delivery.Selector) (w Wakeup, err error) {
	timers, tasks, err := s.getSources(ctx, sc)
	var expiries []timer.Expiry
	var taskEvents []task.Event
	if timers != nil {
		expiries, err = timers.Take(ctx, selector)
	}
	if selector.Limit -= len(expiries); tasks != nil && err == nil && selector.Limit > 0 {
		taskEvents, err = tasks.Take(ctx, selector)
	}
	if len(expiries)+len(taskEvents) == 0 {
		return Wakeup{}, err
	}
	return newWakeup(sc.name, selector.Caller, expiries, taskEvents), nil
}
