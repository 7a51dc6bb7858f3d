package replica

import (
	"context"
	"time"
)

// Follow applies other processes' commits as they happen, until stop is called.
// It holds no goroutine between them.
func (r *Replica[T]) Follow() (stop func()) {
	if !r.HasStore() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	scheduled := make(chan struct{}, 1)
	var refresh func()
	scheduleRefresh := func(delay time.Duration) {
		select {
		case scheduled <- struct{}{}:
			time.AfterFunc(delay, refresh)
		default:
		}
	}
	refresh = func() {
		<-scheduled
		if r.Refresh(ctx) != nil && ctx.Err() == nil {
			scheduleRefresh(RetryDelay)
		}
	}
	stopWatch := r.scope.Watch(r.kind, func() { scheduleRefresh(0) })
	scheduleRefresh(0) // for commits between the last refresh and the watch
	return func() {
		stopWatch()
		cancel()
	}
}
