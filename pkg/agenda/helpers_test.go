package agenda_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

// runOnEachBackend runs test on fake time, in memory and on a database.
func runOnEachBackend(t *testing.T, test func(t *testing.T, db store.DB)) {
	t.Run("memory", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, nil) }) })
	t.Run("database", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newDB(t)) }) })
}

func newDB(t *testing.T) *memstore.DB {
	db := memstore.NewDB()
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// A host is a service, which is closed when the test ends, and the wake-ups that it has delivered.
type host struct {
	*agenda.Service
	t *testing.T

	mu      sync.Mutex
	wakeups []agenda.Wakeup
}

func newHost(t *testing.T, db store.DB, config agenda.Config) *host {
	service, err := agenda.New(db, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, service.Close()) })
	return &host{Service: service, t: t}
}

func newRecordingHost(t *testing.T, db store.DB) (h *host) {
	h = &host{t: t}
	h.Service = newHost(t, db, agenda.Config{Location: time.UTC, OnWake: func(_ context.Context, w agenda.Wakeup) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.wakeups = append(h.wakeups, w)
		return nil
	}}).Service
	return h
}

func newContext(t *testing.T, scope, caller string) context.Context {
	return tool.WithCaller(agenda.WithScope(t.Context(), scope), caller)
}

func (h *host) callIn(scope, caller, name, arguments string) string {
	h.t.Helper()
	result := h.Registry().Execute(newContext(h.t, scope, caller), name, []byte(arguments))
	require.NoError(h.t, result.Err)
	return result.Result
}

func (h *host) call(caller, name, arguments string) string {
	h.t.Helper()
	return h.callIn("chat", caller, name, arguments)
}

// collectWakeups advances the clock, and returns the wake-ups since the last call.
func (h *host) collectWakeups(d time.Duration) (wakeups []agenda.Wakeup) {
	advanceClock(d)
	h.mu.Lock()
	defer h.mu.Unlock()
	wakeups, h.wakeups = h.wakeups, nil
	return wakeups
}

func advanceClock(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// describeWakeups returns a string such as "one: note a, timer-1" for each wake-up.
func describeWakeups(wakeups ...agenda.Wakeup) (descriptions []string) {
	for _, w := range wakeups {
		var events []string
		for _, e := range w.Events {
			if e.Timer != nil {
				events = append(events, e.Timer.TimerID)
			} else {
				events = append(events, string(e.Task.Kind)+" "+e.Task.Task.Key)
			}
		}
		if events != nil {
			descriptions = append(descriptions, w.Caller+": "+strings.Join(events, ", "))
		}
	}
	return descriptions
}
