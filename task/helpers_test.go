package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// A fixture is a pool and a model that has its tools.
type fixture struct {
	tooltest.Model
	*task.Pool
	t *testing.T
}

func newFixture(t *testing.T, config task.Config) fixture {
	p, err := task.NewPool(config)
	require.NoError(t, err)
	return wrapPool(t, p)
}

func wrapPool(t *testing.T, p *task.Pool) fixture {
	return fixture{tooltest.New(t, tool.Set(task.Tools(p))), p, t}
}

func (f fixture) withCaller(caller string) fixture {
	f.Model = f.As(caller)
	return f
}

// addTask creates a task whose key is its title, and returns its id.
func (f fixture) addTask(key string, dependsOn ...string) string {
	f.t.Helper()
	return f.Create(`{"key":%s,"title":%s,"depends_on":%s}`, key, key, dependsOn)
}

func (f fixture) setStatus(id, status string) string {
	f.t.Helper()
	return f.Call("update_task", `{"id":%s,"status":%s}`, id, status)
}

func (f fixture) getTask(id string) task.Task {
	f.t.Helper()
	found, err := f.GetTask(f.t.Context(), id)
	require.NoError(f.t, err)
	return found
}

func (f fixture) listAll() []task.Task {
	f.t.Helper()
	page, err := f.ListTasks(f.t.Context(), task.Filter{All: true})
	require.NoError(f.t, err)
	return page.Tasks
}

// requireRejected is Fail, and checks that nothing changed.
func (f fixture) requireRejected(kind error, name, arguments string, values ...any) string {
	f.t.Helper()
	before := f.listAll()
	message := f.Fail(kind, name, arguments, values...)
	require.Equal(f.t, before, f.listAll())
	return message
}

// A row is an element of a listing.
type row struct {
	task.Task
	LastEntry string
	More      int
	Cursor    string
}

func (f fixture) listRows(arguments string, values ...any) []row {
	f.t.Helper()
	return tooltest.Decode[[]row](f.t, f.Call("read_task", arguments, values...))
}

func (f fixture) listTitles(arguments string, values ...any) (titles []string) {
	f.t.Helper()
	for _, r := range f.listRows(arguments, values...) {
		if r.More == 0 {
			titles = append(titles, r.Title)
		}
	}
	return titles
}
