package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func newServer(t *testing.T) (*mcp.Server, tooltest.Model) {
	tasks, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	inbox := timer.NewInbox()
	timers := timer.NewPool(inbox)
	t.Cleanup(func() { require.NoError(t, timers.Close()) })
	hostTool := tool.New("own", func() tool.Spec[int] { return tool.Spec[int]{} })
	m := tooltest.New(t, pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(timers, nil), tool.Set{hostTool})
	return mcpserver.New(m.Tools, mcpserver.Options{Inbox: inbox}), m
}

type client struct {
	*mcp.ClientSession
	t *testing.T
}

func connectClient(t *testing.T, server *mcp.Server, caller string) client {
	serverTransport, clientTransport := mcp.NewInMemoryTransports()
	go func() {
		assert.NoError(t, mcpserver.Serve(tool.WithCaller(context.Background(), caller), server, serverTransport))
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientTransport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return client{session, t}
}

// callTool returns the text blocks, with "error: " before a failure.
func (c client) callTool(name, arguments string) (blocks []string) {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err)
	for _, block := range result.Content {
		blocks = append(blocks, block.(*mcp.TextContent).Text)
	}
	if result.IsError {
		blocks[0] = "error: " + blocks[0]
	}
	return blocks
}

func TestInstructionsAnnotationsAndArguments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, m := newServer(t)
		c := connectClient(t, server, "")
		require.Equal(t, m.Tools.Instructions(), c.InitializeResult().Instructions)
		listed, err := c.ListTools(t.Context(), nil)
		require.NoError(t, err)
		namesByHints := map[string][]string{}
		for _, d := range listed.Tools {
			hints := fmt.Sprintf("read-only %t, destructive %t, open %t", d.Annotations.ReadOnlyHint, *d.Annotations.DestructiveHint, *d.Annotations.OpenWorldHint)
			namesByHints[hints] = append(namesByHints[hints], d.Name)
		}
		require.Equal(t, map[string][]string{
			"read-only true, destructive false, open false":  {"list_stopwatches", "list_timers", "read_task", "time", "timer_expired"},
			"read-only false, destructive false, open false": {"create_task", "get_timer", "start_stopwatch"},
			"read-only false, destructive true, open false":  {"cancel_timer", "start_timer", "stop_stopwatch", "update_task"},
			"read-only false, destructive true, open true":   {"own"},
		}, namesByHints)

		require.Contains(t, c.callTool("create_task", `{"Title":"t","steps":"one","priority":null}`)[0], "Task created")
		require.Contains(t, c.callTool("create_task", `{}`)[0], "error: title: is required")
	})
}

// A rawTool has a schema that package tool did not build, and returns its arguments.
type rawTool struct{ name, schema string }

func (r rawTool) Definition() tool.Definition {
	return tool.Definition{Name: r.name, Parameters: json.RawMessage(r.schema)}
}

func (r rawTool) Execute(_ context.Context, arguments json.RawMessage) tool.PartialToolResult {
	return tool.PartialToolResult{Result: string(arguments), Status: tool.StatusSuccess}
}

func TestToolList(t *testing.T) {
	tools := tooltest.New(t, tool.Set{rawTool{"no_schema", ""}, rawTool{"null_schema", "null"}, rawTool{"empty_schema", "{}"}, rawTool{"no_type", `{"properties":{}}`}}).Tools
	listed, err := connectClient(t, mcpserver.New(tools, mcpserver.Options{}), "").ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Positive(t, listed.TTLMs)
	var titles []string
	for _, listedTool := range listed.Tools {
		titles = append(titles, listedTool.Title)
		require.Equal(t, map[string]any{"type": "object", "properties": map[string]any{}}, listedTool.InputSchema)
	}
	require.ElementsMatch(t, []string{"No schema", "Null schema", "Empty schema", "No type"}, titles)
}

func TestClientKeysAreDroppedUnlessDeclared(t *testing.T) {
	tools := tooltest.New(t, tool.Set{rawTool{"echo", ""}, rawTool{"declares", `{"type":"object","properties":{"toolCallId":{"type":"string"}}}`}}).Tools
	c := connectClient(t, mcpserver.New(tools, mcpserver.Options{}), "")
	const arguments = `{"wait_for_previous":true,"a":{"toolCallId":1},"toolCallId":"x","b":9007199254740993}`
	require.Equal(t, []string{`{"a":{"toolCallId":1},"b":9007199254740993}`}, c.callTool("echo", arguments))
	require.Equal(t, []string{`{"a":{"toolCallId":1},"toolCallId":"x","b":9007199254740993}`}, c.callTool("declares", arguments))
}

func TestHooksGetTheCallIDAndTheTrimmedName(t *testing.T) {
	tools := tooltest.New(t, tool.Set{rawTool{"echo", ""}}).Tools.With(
		func(_ context.Context, call tool.Call, _ func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
			return tool.PartialToolResult{Result: call.ID + " " + call.Name}
		})
	s := startStream(t, mcpserver.New(tools, mcpserver.Options{}), "test")
	s.writeLine(formatCall(7, "echo<|channel|>commentary", "{}"))
	require.Contains(t, s.readLine(), `"text":"7 echo"`)
}

func TestExpiryIsAttachedToItsCallersNextResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, m := newServer(t)
		one, two := connectClient(t, server, "one"), connectClient(t, server, "two")
		for range 3 {
			one.callTool("start_timer", `{"time":"1s","reminder":"for one"}`)
		}
		m.Call("start_timer", `{"time":"1s","reminder":"for anyone"}`)
		time.Sleep(time.Minute)
		require.Regexp(t, `^\[\{"expired":false\} [^{]*\{"timer_id":"timer-4","expired":true,"reminder":"for anyone","late_by":"59s"\}\]$`,
			fmt.Sprint(two.callTool("timer_expired", "{}")))
		require.Len(t, two.callTool("cancel_timer", `{"id":"timer-3"}`), 1, "what is not attached is not delivered")

		blocks := one.callTool("get_timer", `{"id":"timer-1","wait":true}`)
		require.Len(t, blocks, 2, "what a wait returns is not attached too")
		require.Contains(t, blocks[0], "timer-1")
		require.Contains(t, blocks[1], "timer-2")
		require.Equal(t, []string{`{"timers":[]}`}, one.callTool("list_timers", "{}"))
	})
}

func TestWaitDoesNotDelayOtherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := newServer(t)
		c, waited := connectClient(t, server, ""), make(chan []string)
		c.callTool("start_timer", `{"time":"30s"}`)
		go func() { waited <- c.callTool("get_timer", `{"id":"timer-1","wait":true}`) }()
		synctest.Wait()
		require.Contains(t, c.callTool("list_timers", "{}")[0], `"remaining":"30s"`)
		require.Equal(t, []string{`{"timer_id":"timer-1","expired":true}`}, <-waited)
	})
}

func newRequest(ctx context.Context, body string) *http.Request {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return request
}

func postMessage(ctx context.Context, handler http.Handler, body string) string {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, newRequest(ctx, body))
	return recorder.Body.String()
}

func TestAbandonedWaitConsumesNoExpiry(t *testing.T) {
	const arguments = `{"id":"timer-1","wait":true}`
	wait := formatCall(7, "get_timer", arguments)
	postAndCancel := func(ctx context.Context, t *testing.T, server *mcp.Server, body string) {
		handler := mcpserver.Handler(server, "")
		context.AfterFunc(ctx, func() {
			postMessage(t.Context(), handler, formatCancellation(7))
		})
		postMessage(t.Context(), handler, body)
	}
	for name, abandonWait := range map[string]func(context.Context, *testing.T, *mcp.Server){
		"the HTTP client disconnects": func(ctx context.Context, _ *testing.T, server *mcp.Server) {
			postMessage(ctx, mcpserver.Handler(server, ""), wait)
		},
		"the HTTP client cancels": func(ctx context.Context, t *testing.T, server *mcp.Server) {
			postAndCancel(ctx, t, server, wait)
		},
		"the HTTP client cancels a wait whose arguments need repair": func(ctx context.Context, t *testing.T, server *mcp.Server) {
			postAndCancel(ctx, t, server, strings.Replace(wait, arguments, `{"input":{"id":"timer-1","Wait":"true"}}`, 1))
		},
		"a session cancels behind another call": func(ctx context.Context, t *testing.T, server *mcp.Server) {
			c := connectClient(t, server, "")
			time.AfterFunc(time.Millisecond, func() { c.callTool("time", "{}") })
			_, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "get_timer", Arguments: json.RawMessage(arguments)})
			require.ErrorIs(t, err, context.DeadlineExceeded)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, m := newServer(t)
				m.Call("start_timer", `{"time":"800ms"}`)
				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
				defer cancel()
				abandonWait(ctx, t, server)
				require.Error(t, ctx.Err(), "the request must have waited")
				time.Sleep(time.Minute)
				require.Len(t, connectClient(t, server, "").callTool("time", "{}"), 2)
			})
		})
	}
}
