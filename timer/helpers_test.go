package timer_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

// A fixture is a pool, which is closed when the test ends, and a model that has its tools.
type fixture struct {
	tooltest.Model
	*timer.Pool
}

func wrapPool(t *testing.T, p *timer.Pool) fixture {
	t.Cleanup(func() { _ = p.Close() }) // it may fail on a store that a test has broken
	return fixture{tooltest.New(t, tool.Set(timer.Tools(p, timer.ToolConfig{Location: time.UTC}))), p}
}

func newFixture(t *testing.T, service timer.Service) fixture {
	return wrapPool(t, timer.NewPool(service))
}

func openFixture(t *testing.T, scope store.Scope, service timer.Service) fixture {
	p, err := timer.OpenPool(t.Context(), scope, service)
	require.NoError(t, err)
	return wrapPool(t, p)
}

// advanceClock advances fake time, and waits for the goroutines that this starts.
func advanceClock(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A recorder is a service that keeps its events.
type recorder struct {
	mu      sync.Mutex
	events  []timer.Event
	respond func(ctx context.Context, attempt int) error
}

func (r *recorder) Notify(ctx context.Context, e timer.Event) error {
	r.mu.Lock()
	r.events = append(r.events, e)
	attempt := len(r.events)
	r.mu.Unlock()
	if r.respond == nil {
		return nil
	}
	return r.respond(ctx, attempt)
}

func (r *recorder) getEvents() []timer.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]timer.Event(nil), r.events...)
}

func blockUntilClosed(ctx context.Context, _ int) error {
	<-ctx.Done()
	return ctx.Err()
}

func takeAll(t *testing.T, inbox *timer.Inbox) []timer.Expiry {
	taken, err := inbox.Take(t.Context())
	require.NoError(t, err)
	return taken
}

func takeFor(t *testing.T, inbox *timer.Inbox, caller string) []timer.Expiry {
	taken, err := inbox.TakeFor(t.Context(), caller, 100)
	require.NoError(t, err)
	return taken
}

const (
	timer1        = `{"id":"timer-1"}`
	waitForTimer1 = `{"id":"timer-1","wait":true}`
)
