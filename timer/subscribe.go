package timer

import (
	"context"
	"slices"
)

// Subscribe returns a channel that receives when the timers may have changed,
// and is closed once ctx ends. Changes by other processes arrive within a
// second. A slow subscriber blocks nobody: its notifications are merged.
func (p *Pool) Subscribe(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	p.replica.RunLocked(func() { p.subscribers = append(p.subscribers, changes) })
	stopFollowing := p.replica.Follow()
	context.AfterFunc(ctx, func() {
		stopFollowing()
		p.replica.RunLocked(func() {
			p.subscribers = slices.DeleteFunc(p.subscribers, func(c chan struct{}) bool { return c == changes })
			close(changes)
		})
	})
	return changes
}

func (p *Pool) notifySubscribers() {
	for _, subscriber := range p.subscribers {
		select {
		case subscriber <- struct{}{}:
		default:
		}
	}
}

// ListFirst is List, but returns at most limit timers.
func (p *Pool) ListFirst(ctx context.Context, limit int) (timers []Timer, err error) {
	err = p.view(ctx, func() error {
		timers = nil
		for t := range p.index.yieldSnapshots {
			if len(timers) >= limit {
				break
			}
			timers = append(timers, t)
		}
		return nil
	})
	return timers, err
}
