package task_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestKeys(t *testing.T) {
	f := newFixture(t, task.Config{})
	id := f.addTask("Fix-login_2.0")
	for _, name := range []string{id, strings.ToUpper(id), id[:8], id[:20], "FIX-LOGIN_2.0", " fix-login_2.0 "} {
		require.Equal(t, id, f.getTask(name).ID, name)
	}
	require.Contains(t, f.requireRejected(task.ErrNotFound, "read_task", `{"id":%s}`, id[:7]), "not found")
	require.Contains(t, f.requireRejected(task.ErrExists, "create_task", `{"title":"t","key":"fix-LOGIN_2.0"}`), id)
	for _, key := range []string{"next", "NEXT", "null", "None", "deadbeef", "12345678", "1234abcd-ef", "a b", "é", strings.Repeat("k", 41)} {
		require.Contains(t, f.requireRejected(tool.ErrInvalid, "create_task", `{"title":"t","key":%s}`, key), "key: ")
	}
	f.addTask("deadbee")
	f.addTask(strings.Repeat("k", 40))
}

func TestPrefixesThatCollide(t *testing.T) {
	const first, second = "aaaaaaaa-1111-4000-8000-000000000000", "aaaaaaaa-1122-4000-8000-000000000000"
	f := newFixture(t, task.Config{})
	require.NoError(t, f.loadString(`{"tasks":[{"id":"`+first+`","title":"One"},{"id":"`+second+`","title":"Two"}]}`))
	require.Regexp(t, "ambiguous.*"+first+".*"+second, f.requireRejected(task.ErrNotFound, "read_task", `{"id":"aaaaaaaa"}`))
	require.Equal(t, "2 ready\n# ready\naaaaaaaa-111 One\naaaaaaaa-112 Two", f.Call("read_task", `{"brief":true}`))
	require.Equal(t, second, f.getTask("aaaaaaaa-112").ID)
}
