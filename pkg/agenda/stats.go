package agenda

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/delivery"
)

// Stats is a snapshot of a service's work.
type Stats struct {
	OpenScopes int // in this process's memory
	// Due counts the timers and tasks, in all scopes, with a wake-up that is due and not being delivered.
	Due int
	// OldestDueAge is how long the first of those has been due.
	OldestDueAge time.Duration
	// Delivered counts the events that this process has delivered, and Retried those for which OnWake failed.
	Delivered, Retried int64
}

type counters struct{ delivered, retried atomic.Int64 }

// Stats returns a snapshot. With a database, it makes one query.
func (s *Service) Stats(ctx context.Context) (Stats, error) {
	scopes := s.scopes.listAll()
	stats := Stats{OpenScopes: len(scopes), Delivered: s.counters.delivered.Load(), Retried: s.counters.retried.Load()}
	var oldest time.Time
	if s.db != nil {
		states, err := s.listDueScopes(ctx, time.Time{}, time.Now())
		if err != nil {
			return Stats{}, err
		}
		for _, state := range states {
			stats.Due, oldest = stats.Due+state.count, delivery.GetEarlier(oldest, state.earliest)
		}
	} else {
		for _, sc := range scopes {
			summary, err := s.summarize(ctx, sc)
			if err != nil && s.scopes.find(sc.name) == sc { // else it was deleted meanwhile
				return Stats{}, err
			}
			stats.Due, oldest = stats.Due+summary.Count, delivery.GetEarlier(oldest, summary.Earliest)
		}
	}
	if stats.Due > 0 {
		stats.OldestDueAge = time.Since(oldest)
	}
	return stats, nil
}
