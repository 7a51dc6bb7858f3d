package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// A fixture is a board, and an agent whose own service shares the board's store.
type fixture struct {
	t            *testing.T
	boardDB      *memstore.DB
	boardService *agenda.Service
	handler      http.Handler // serves the scope "test", with no caller

	ctx          context.Context // of the caller "agent"
	agentService *agenda.Service
	tasks        *task.Pool
	timers       *timer.Pool
}

func newService(t *testing.T, db *memstore.DB) *agenda.Service {
	service, err := agenda.New(db, agenda.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, service.Close()) })
	return service
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, boardDB: memstore.NewDB(), ctx: tool.WithCaller(agenda.WithScope(t.Context(), "test"), "agent")}
	f.boardService, f.agentService = newService(t, f.boardDB), newService(t, f.boardDB.NewClient())
	board := web.NewHandler(f.boardService)
	f.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		board.ServeHTTP(w, r.WithContext(agenda.WithScope(r.Context(), "test")))
	})
	var err error
	f.tasks, err = f.agentService.Tasks(f.ctx)
	require.NoError(t, err)
	f.timers, err = f.agentService.Timers(f.ctx)
	require.NoError(t, err)
	return f
}

// addTask creates a task whose title is "Title of " and its key, and returns its id.
func (f *fixture) addTask(key string, dependsOn ...string) string {
	f.t.Helper()
	id, err := f.tasks.CreateTask(f.ctx, task.CreateInput{Key: key, Title: "Title of " + key, DependsOn: dependsOn})
	require.NoError(f.t, err)
	return id
}

func (f *fixture) updateTask(key string, update task.Update) {
	f.t.Helper()
	_, err := f.tasks.UpdateTask(f.ctx, key, update)
	require.NoError(f.t, err)
}

func (f *fixture) getTask(key string) task.Task {
	f.t.Helper()
	found, err := f.tasks.GetTask(f.ctx, key)
	require.NoError(f.t, err)
	return found
}

func (f *fixture) startTimer(when, reminder string) timer.Timer {
	f.t.Helper()
	started, err := f.timers.Schedule(f.ctx, timer.ScheduleInput{Time: when, Reminder: reminder})
	require.NoError(f.t, err)
	return started
}

// takeWakeup returns the message of the agent's due wake-ups.
func (f *fixture) takeWakeup() string {
	f.t.Helper()
	wakeup, err := f.agentService.Take(f.ctx, 0)
	require.NoError(f.t, err)
	return wakeup.Message
}

func (f *fixture) sendRequest(r *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	f.handler.ServeHTTP(recorder, r)
	return recorder
}

func (f *fixture) getPage(query string) *httptest.ResponseRecorder {
	return f.sendRequest(httptest.NewRequestWithContext(agenda.WithLocation(f.t.Context(), time.UTC), http.MethodGet, "/?"+query, nil))
}

func newFormRequest(ctx context.Context, form url.Values) *http.Request {
	r := httptest.NewRequestWithContext(agenda.WithLocation(ctx, time.UTC), http.MethodPost, "/", strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

// postForm takes alternating names and values.
func (f *fixture) postForm(pairs ...string) *httptest.ResponseRecorder {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return f.sendRequest(newFormRequest(f.t.Context(), form))
}
