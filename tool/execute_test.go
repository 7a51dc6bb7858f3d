package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/tool"
)

type nextFunc = func(context.Context, tool.Call) tool.PartialToolResult

func newRecordingHook(calls *[]tool.Call) tool.Hook {
	return func(ctx context.Context, call tool.Call, next nextFunc) tool.PartialToolResult {
		*calls = append(*calls, call)
		return next(ctx, call)
	}
}

func TestHooksRunInOrder(t *testing.T) {
	var log []string
	denied := errors.New("not approved")
	m := tooltest.New(t, tool.Set{stubTool("a"), stubTool("b")})
	unhooked := m
	m.Tools = m.Tools.With(func(ctx context.Context, c tool.Call, next nextFunc) tool.PartialToolResult {
		r := next(ctx, c)
		log = append(log, c.Name+" "+string(r.Status))
		return r
	}).With(func(ctx context.Context, c tool.Call, next nextFunc) tool.PartialToolResult {
		if c.Name == "b" {
			return tool.Failure(c.Name, denied)
		}
		return next(ctx, c)
	})
	m.Call("a", "")
	m.Fail(denied, "b", "")
	require.ErrorIs(t, m.Tools.Tools()[1].Execute(t.Context(), nil).Err, denied, "a listed tool must not bypass approval")
	unhooked.Call("b", "")
	require.Equal(t, []string{"a success", "b error", "b error"}, log)
}

func TestHooksReceiveCanonicalCall(t *testing.T) {
	for _, c := range []argumentCase{
		{`{"input":{"Items":"bolt","STATE":"completed"}}`, `{"state":"done","items":[{"name":"bolt"}]}`},
		{`{"items":[{"parts":[{"State":"Done","sku":7}],"name":"a"}]}`, `{"items":[{"name":"a","parts":[{"name":"7","state":"done"}]}]}`},
		{`{"weight":"1.50","tags":[],"state":null}`, `{"weight":1.5}`},
		{`{"tags":[]}`, `{"tags":[]}`},
		{`{"State": "unknown"}`, `{"State": "unknown"}`},
		{`{"state":`, `{"state":`},
	} {
		var calls []tool.Call
		unhooked := tooltest.New(t, tool.Set{orderTool}).Tools
		inner := unhooked.With(newRecordingHook(&calls), newRecordingHook(&calls))
		outer := tooltest.New(t, tool.Set(inner.Tools())).Tools.With(newRecordingHook(&calls))
		call := tool.Call{ID: "call_1", Name: "order<|channel|>commentary", Arguments: json.RawMessage(c.arguments)}

		require.Equal(t, unhooked.ExecuteCall(t.Context(), call), outer.ExecuteCall(t.Context(), call), c.arguments)
		expected := tool.Call{ID: "call_1", Name: "order", Arguments: json.RawMessage(c.expected)}
		require.Equal(t, slices.Repeat([]tool.Call{expected}, 3), calls, c.arguments)
	}
}

func TestHookModifiesCall(t *testing.T) {
	var calls []tool.Call
	m := tooltest.New(t, tool.Set{orderTool})
	m.Tools = m.Tools.With(func(ctx context.Context, call tool.Call, next nextFunc) tool.PartialToolResult {
		copy(call.Arguments, `{"Weight":2}`)
		return next(ctx, call)
	}, newRecordingHook(&calls))
	require.JSONEq(t, `{"Weight":2}`, m.Call("order", `{"weight":"1"}`))
	require.Equal(t, `{"weight":2}`, string(calls[0].Arguments))
}

func TestToolNameEndsAtControlToken(t *testing.T) {
	m := tooltest.New(t, tool.Set{stubTool("read"), stubTool("read[0]")})
	for name, expected := range map[string]string{"read<|channel|>commentary": "read", "read [ARGS]": "read", "read<｜tool▁sep｜>": "read", "read[0]": "read[0]"} {
		require.Equal(t, tool.PartialToolResult{Status: tool.StatusSuccess, Tool: expected}, m.Try(name, ""))
	}
	m.Fail(tool.ErrUnknownTool, "write<|channel|>read", "")
}

func TestPanicIsLoggedAndBecomesFailure(t *testing.T) {
	typed := tool.New("typed", func() tool.Spec[int] {
		return tool.Spec[int]{Run: func(context.Context, *int) (string, error) { panic("a secret") }}
	})
	var log strings.Builder
	registry := tooltest.New(t, tool.Set{stubTool("panics"), typed}).Tools.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))
	for _, panickingTool := range registry.Tools() {
		result := panickingTool.Execute(t.Context(), nil)
		require.Equal(t, tool.StatusError, result.Status)
		require.NotContains(t, result.Result, "secret")
		require.Contains(t, log.String(), "tool="+result.Tool+` panic="a secret"`)
	}

	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewJSONHandler(&log, nil)))
	require.Equal(t, tool.StatusError, typed.Execute(t.Context(), nil).Status)
	require.Contains(t, log.String(), `"tool":"typed"`)
}
