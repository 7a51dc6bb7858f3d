package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/tool"
)

// stubTool implements Tool without New.
type stubTool string

func (p stubTool) Definition() tool.Definition { return tool.Definition{Name: string(p)} }

func (p stubTool) Execute(ctx context.Context, arguments json.RawMessage) tool.PartialToolResult {
	if p == "panics" {
		panic("a secret")
	}
	return tool.PartialToolResult{Status: tool.StatusSuccess, Result: tool.Caller(ctx) + string(arguments)}
}

type closablePackage struct {
	tool.Set
	instructions string
	closeError   error
}

func (p closablePackage) Instructions() string { return p.instructions }
func (p closablePackage) Close() error         { return p.closeError }

func getToolNames(r *tool.Registry) (names []string) {
	for _, t := range r.Tools() {
		names = append(names, t.Definition().Name)
	}
	return names
}

func TestRegistryKeepsOrderAndRejectsDuplicates(t *testing.T) {
	m := tooltest.New(t, tool.Set{stubTool("b"), stubTool("a")}, tool.Set{stubTool("c")})
	require.Equal(t, []string{"b", "a", "c"}, getToolNames(m.Tools))
	require.Equal(t, "me{}", m.As("me").Call("a", "{}"))
	require.Equal(t, `no tool is named "d"; the tools are b, a, c`, m.Fail(tool.ErrUnknownTool, "d", "{}"))

	_, err := tool.NewRegistry(tool.Set{stubTool("a")}, tool.Set{stubTool("a")})
	require.EqualError(t, err, `two tools are named "a"`)
}

func TestOnly(t *testing.T) {
	m := tooltest.New(t, closablePackage{Set: tool.Set{stubTool("a"), stubTool("b")}, instructions: "AB"}, closablePackage{Set: tool.Set{stubTool("c")}, instructions: "C"})
	require.Equal(t, "AB\n\nC", m.Tools.Instructions())

	subset, err := m.Tools.Only("c", "a")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "c"}, getToolNames(subset))
	require.Equal(t, "C", subset.Instructions(), "instructions must not name a missing tool")
	require.ErrorIs(t, subset.Execute(t.Context(), "b", nil).Err, tool.ErrUnknownTool)

	_, err = m.Tools.Only("z")
	require.ErrorIs(t, err, tool.ErrUnknownTool)
}

func TestCloseJoinsErrorsOfAllPackages(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	r, err := tool.NewRegistry(closablePackage{closeError: first}, tool.Set{}, closablePackage{closeError: second})
	require.NoError(t, err)
	err = r.Close()
	require.ErrorIs(t, err, first)
	require.ErrorIs(t, err, second)
}
