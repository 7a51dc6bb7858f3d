// Package tooltest lets tests call tools as a model does.
package tooltest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool"
)

// A Model calls tools, and fails its test on an outcome that it did not expect.
type Model struct {
	t     testing.TB
	ctx   context.Context
	Tools *tool.Registry
}

// New returns a model that has these packages, which are closed when the test ends.
func New(t testing.TB, packages ...tool.ToolPackage) Model {
	tools, err := tool.NewRegistry(packages...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, tools.Close()) })
	return Model{t, t.Context(), tools}
}

// As returns m as a named caller.
func (m Model) As(caller string) Model {
	m.ctx = tool.WithCaller(m.ctx, caller)
	return m
}

// Try makes a call. With values, arguments is a format whose each %s is replaced by one of them as JSON.
func (m Model) Try(name, arguments string, values ...any) tool.PartialToolResult {
	if len(values) > 0 {
		encoded := make([]any, len(values))
		for i, v := range values {
			b, err := json.Marshal(v)
			require.NoError(m.t, err)
			encoded[i] = b
		}
		arguments = fmt.Sprintf(arguments, encoded...)
	}
	return m.Tools.Execute(m.ctx, name, json.RawMessage(arguments))
}

// Call makes a call that must succeed, and returns its result.
func (m Model) Call(name, arguments string, values ...any) string {
	m.t.Helper()
	r := m.Try(name, arguments, values...)
	require.Equal(m.t, tool.PartialToolResult{Status: tool.StatusSuccess, Result: r.Result, Tool: name}, r, r.Result)
	return r.Result
}

// Fail makes a call that must fail with an error that matches sentinel, and returns its message.
func (m Model) Fail(sentinel error, name, arguments string, values ...any) string {
	m.t.Helper()
	r := m.Try(name, arguments, values...)
	require.Equal(m.t, tool.StatusError, r.Status, r.Result)
	require.Equal(m.t, name, r.Tool)
	require.ErrorIs(m.t, r.Err, sentinel)
	return r.Result
}

// Create calls create_task and returns the id.
func (m Model) Create(arguments string, values ...any) string {
	m.t.Helper()
	id, ok := strings.CutPrefix(m.Call("create_task", arguments, values...), "Task created with id: ")
	require.True(m.t, ok, id)
	return id
}

// Decode unmarshals JSON text as a T.
func Decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}
