package task

import (
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/replica"
)

// maxChangedIDs bounds the ids that are queued for a slow subscriber.
const maxChangedIDs = 256

// A Change tells a subscriber what to read again.
type Change struct {
	// IDs are the tasks that were created, deleted or now read differently.
	IDs []string
	// All replaces IDs after a Load, or when over 256 tasks changed.
	All bool
}

// Subscribe returns a channel of changes, which is closed once ctx ends.
// Changes by other processes arrive within a second, and so do those that a date
// or a lapsed claim causes. A slow subscriber blocks nobody and misses nothing:
// changes that it has not received are merged.
func (p *Pool) Subscribe(ctx context.Context) <-chan Change {
	changes := make(chan Change, 1)
	p.replica.RunLocked(func() {
		p.notifier.subscribers = append(p.notifier.subscribers, changes)
		p.scheduleClockRefresh()
	})
	stopFollowing := p.replica.Follow()
	context.AfterFunc(ctx, func() {
		stopFollowing()
		p.replica.RunLocked(func() {
			p.notifier.subscribers = slices.DeleteFunc(p.notifier.subscribers, func(c chan Change) bool { return c == changes })
			p.scheduleClockRefresh()
			close(changes)
		})
	})
	return changes
}

type changeNotifier struct {
	subscribers []chan Change
	clockTimer  *time.Timer
}

// settleChanges publishes the changed tasks if their changes were committed.
func (p *Pool) settleChanges(committed bool) {
	defer p.state.resetChanged()
	if !committed || len(p.notifier.subscribers) == 0 {
		return
	}
	p.scheduleClockRefresh()
	for _, subscriber := range p.notifier.subscribers {
		var merged Change
		select {
		case merged = <-subscriber:
		default:
		}
		for _, changed := range p.state.changed {
			merged.addID(changed.ID)
		}
		if p.state.wasReplaced {
			merged = Change{All: true}
		}
		if merged.All || merged.IDs != nil {
			subscriber <- merged // it has room: only this function sends
		}
	}
}

// scheduleClockRefresh makes subscribers hear of changes that no commit causes.
func (p *Pool) scheduleClockRefresh() {
	if p.notifier.clockTimer != nil {
		p.notifier.clockTimer.Stop()
	}
	first := p.state.clock.First()
	if len(p.notifier.subscribers) == 0 || !first.Valid() && len(p.state.generatedCallers) == 0 {
		return
	}
	delay := delivery.MaxSleep
	if first.Valid() {
		delay = min(delay, time.Until(first.Key().toTime()))
	}
	p.notifier.clockTimer = time.AfterFunc(delay, func() {
		if err := p.view(context.Background(), func() error { return nil }); err != nil {
			time.Sleep(replica.RetryDelay)
		}
		p.replica.RunLocked(p.scheduleClockRefresh)
	})
}

func (c *Change) addID(id string) {
	switch {
	case c.All || slices.Contains(c.IDs, id):
	case len(c.IDs) == maxChangedIDs:
		*c = Change{All: true}
	default:
		c.IDs = append(c.IDs, id)
	}
}
