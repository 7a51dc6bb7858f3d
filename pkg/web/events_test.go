package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

// An eventRecorder passes on each write as one event.
type eventRecorder struct {
	*httptest.ResponseRecorder
	events chan string
}

func (r eventRecorder) WriteString(event string) (int, error) {
	r.events <- event
	return len(event), nil
}

// openEventStream returns a channel that is closed when the stream ends.
func (f *fixture) openEventStream(ctx context.Context) <-chan string {
	recorder := eventRecorder{httptest.NewRecorder(), make(chan string, 100)}
	go func() {
		defer close(recorder.events)
		f.handler.ServeHTTP(recorder, httptest.NewRequestWithContext(ctx, http.MethodGet, "/?events", nil))
	}()
	return recorder.events
}

// countChanges lets a second pass, and counts the change events of that second.
func countChanges(events <-chan string) (count int) {
	time.Sleep(time.Second)
	synctest.Wait()
	for range len(events) {
		count += strings.Count(<-events, "data: change\n\n")
	}
	return count
}

func TestEachKindOfChangeIsAnnouncedWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		ctx, cancel := context.WithCancel(t.Context())
		events := f.openEventStream(ctx)
		require.Equal(t, 1, countChanges(events), "the first event covers changes since the page was served")
		require.Zero(t, countChanges(events))

		f.addTask("a")
		require.Equal(t, 1, countChanges(events))
		f.startTimer("1h", "")
		require.Equal(t, 1, countChanges(events))
		f.updateTask("a", task.Update{Due: new(time.Now().Add(1500 * time.Millisecond))})
		require.Equal(t, 1, countChanges(events))
		require.Equal(t, 1, countChanges(events), "the task became overdue")

		for range 100 {
			f.updateTask("a", task.Update{History: new("x")})
		}
		require.Contains(t, []int{1, 2}, countChanges(events), "a burst is merged")
		require.Equal(t, ": keep-alive\n\n", <-events)

		cancel()
		require.Empty(t, <-events)
	})
}

func TestAStreamEndsWithItsScopeOrItsService(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for _, end := range []func() error{func() error { return f.boardService.DeleteScope(f.ctx, "test") }, f.boardService.Close} {
			events := f.openEventStream(t.Context())
			require.Equal(t, 1, countChanges(events))
			require.NoError(t, end())
			countChanges(events)
			require.Empty(t, <-events, "an open stream would send a keep-alive")
		}
	})
}
