package agenda

import (
	"cmp"
	"context"
	"time"

	"github.com/agenda/agenda/internal/delivery"
)

// pollInterval is how often the database is asked for other processes' wake-ups.
const pollInterval = 250 * time.Millisecond

// A dueState is what a poll found in one scope.
type dueState struct {
	count            int
	earliest, latest time.Time
}

// A poller schedules scans for the wake-ups that the database lists.
type poller struct {
	*dispatcher
	dueStates map[string]dueState // of the last poll
	horizon   time.Time           // up to which upcoming wake-ups were listed
}

func (d *dispatcher) pollDatabase() {
	p, s := poller{dispatcher: d}, d.service
	for isFailing, hadBacklog := false, false; ; {
		start, hasBacklog := time.Now(), d.hasBacklog()
		if !hasBacklog && !hadBacklog || start.After(p.horizon) { // during a burst, a poll is slow, and what it finds could not start
			err := cmp.Or(p.scanDueScopes(start), p.scanUpcomingScopes(start))
			if err != nil && !isFailing && s.ctx.Err() == nil {
				s.getLogger().Warn("agenda: wake-ups are paused until the database works again", "error", err)
			}
			isFailing = err != nil
		}
		hadBacklog = hasBacklog
		select {
		case <-time.After(max(pollInterval, 4*time.Since(start))): // a large result takes at most a fifth of the time
		case <-s.ctx.Done():
			return
		}
	}
}

func (p *poller) scanDueScopes(now time.Time) error {
	states, err := p.service.listDueScopes(p.service.ctx, time.Time{}, now)
	for name, state := range states {
		if state != p.dueStates[name] || !p.hasDeliveryJob(name) {
			p.scheduleJob(jobKey{scope: name}, state.earliest)
		}
	}
	p.dueStates = states
	return err
}

// scanUpcomingScopes lists each part of the future once. What is committed into it later is found when it is due.
func (p *poller) scanUpcomingScopes(now time.Time) error {
	after := now
	if p.horizon.After(now) {
		if after = p.horizon; after.Sub(now) > lookahead-time.Second {
			return nil
		}
	}
	p.horizon = now.Add(lookahead)
	states, err := p.service.listDueScopes(p.service.ctx, after, p.horizon)
	for name := range states {
		p.scheduleJob(jobKey{scope: name}, now)
	}
	return err
}

func (d *dispatcher) hasDeliveryJob(scope string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.deliveryCounts[scope] > 0
}

func (s *Service) listDueScopes(ctx context.Context, after, deadline time.Time) (map[string]dueState, error) {
	groups, err := s.db.ListDue(ctx, after, deadline)
	states := make(map[string]dueState, len(groups))
	for _, group := range groups {
		state := states[group.Scope]
		if state.count += group.Count; group.Latest.After(state.latest) {
			state.latest = group.Latest
		}
		state.earliest = delivery.GetEarlier(state.earliest, group.Earliest)
		states[group.Scope] = state
	}
	return states, err
}
