package mcpserver_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/tool"
)

const reminder = "Check the build."

// runWithDueTimer runs test once for each way in which a reply carries an expiry. request has the id 1.
func runWithDueTimer(t *testing.T, name string, test func(t *testing.T, server *mcp.Server, request string)) {
	for carrier, request := range map[string]string{
		"attached": formatCall(1, "time", "{}"),
		"wait":     formatCall(1, "get_timer", `{"id":"timer-1","wait":true}`),
	} {
		t.Run(name+"/"+carrier, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, m := newServer(t)
				m.Call("start_timer", `{"time":"1s","reminder":"`+reminder+`"}`)
				time.Sleep(2 * time.Second)
				test(t, server, request)
			})
		})
	}
}

// countDeliveries returns how many of a new client's next calls carry the expiry.
func countDeliveries(t *testing.T, server *mcp.Server) (count int) {
	synctest.Wait()
	c := connectClient(t, server, "")
	for range 3 {
		count += len(c.callTool("time", "{}")) - 1
		time.Sleep(time.Minute)
	}
	return count
}

func TestDeliveryOverAStream(t *testing.T) {
	runWithDueTimer(t, "the reply is written", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request)
		require.Contains(t, s.readLine(), reminder)
		s.writeLine(formatCall(2, "list_timers", "{}"))
		require.NotContains(t, s.readLine(), "timer-1")
		require.Zero(t, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the write fails", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		require.NoError(t, s.responses.Close())
		s.writeLine(request)
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the write of a batch fails", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		require.NoError(t, s.responses.Close())
		s.writeLine("[" + request + "," + formatCall(2, "time", "{}") + "]")
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the client disconnects during the write", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request)
		synctest.Wait()
		s.disconnect()
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the server stops during the write", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request)
		synctest.Wait()
		s.stop()
		time.Sleep(time.Minute)
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the request is cancelled at once", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request + "\n" + formatCancellation(1))
		synctest.Wait()
		s.readLine()
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the request is cancelled just after the reply", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request)
		require.Contains(t, s.readLine(), reminder)
		time.Sleep(time.Second)
		s.writeLine(formatCancellation(1) + "\n" + formatCall(2, "time", "{}"))
		require.Contains(t, s.readLine(), reminder)
		require.Zero(t, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the request is cancelled long after the reply", func(t *testing.T, server *mcp.Server, request string) {
		s := startStream(t, server, "test")
		s.writeLine(request)
		require.Contains(t, s.readLine(), reminder)
		time.Sleep(time.Minute)
		s.writeLine(formatCancellation(1))
		require.Zero(t, countDeliveries(t, server))
	})
	// An unknown client is recognized from its second cancellation on.
	for clientName, expectedCount := range map[string]int{"opencode": 1, "unknown": 2} {
		runWithDueTimer(t, clientName+" cancels every request", func(t *testing.T, server *mcp.Server, request string) {
			s, count := startStream(t, server, clientName), 0
			for id := 1; id < 10; id++ {
				s.writeLine(request)
				count += strings.Count(s.readLine(), reminder)
				s.writeLine(formatCancellation(id))
				request = formatCall(id+1, "time", "{}")
			}
			require.Equal(t, expectedCount, count)
			require.Zero(t, countDeliveries(t, server))
		})
	}
}

// A flushFailer buffers writes, as net/http does, and fails when they are flushed.
type flushFailer struct{ http.ResponseWriter }

func (flushFailer) FlushError() error { return errors.New("broken pipe") }

func TestDeliveryOverHTTP(t *testing.T) {
	runWithDueTimer(t, "the reply is flushed", func(t *testing.T, server *mcp.Server, request string) {
		require.Contains(t, postMessage(t.Context(), mcpserver.Handler(server, ""), request), reminder)
		require.Zero(t, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the flush fails", func(t *testing.T, server *mcp.Server, request string) {
		mcpserver.Handler(server, "").ServeHTTP(flushFailer{httptest.NewRecorder()}, newRequest(t.Context(), request))
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the client has disconnected", func(t *testing.T, server *mcp.Server, request string) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		postMessage(ctx, mcpserver.Handler(server, ""), request)
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "the request is cancelled just after the reply", func(t *testing.T, server *mcp.Server, request string) {
		handler := mcpserver.Handler(server, "")
		require.Contains(t, postMessage(t.Context(), handler, request), reminder)
		postMessage(t.Context(), handler, formatCancellation(1))
		require.Equal(t, 1, countDeliveries(t, server))
	})
	runWithDueTimer(t, "another caller cancels the same id", func(t *testing.T, server *mcp.Server, request string) {
		handler := mcpserver.Handler(server, "")
		require.Contains(t, postMessage(t.Context(), handler, request), reminder)
		cancellation := newRequest(t.Context(), formatCancellation(1))
		cancellation.Header.Set("Agenda-Agent", "other")
		handler.ServeHTTP(httptest.NewRecorder(), cancellation)
		require.Zero(t, countDeliveries(t, server))
	})
}

func TestDeliveryWithTheSDKsOwnTransports(t *testing.T) {
	runWithDueTimer(t, "handler", func(t *testing.T, server *mcp.Server, request string) {
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
		require.Contains(t, postMessage(t.Context(), handler, request), reminder)
		require.Zero(t, countDeliveries(t, server))
	})
}

func TestServiceWakeupsAreAttachedByScope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, err := agenda.New(nil, agenda.Config{})
		require.NoError(t, err)
		defer service.Close()
		handler := mcpserver.Handler(mcpserver.New(service.Registry(), mcpserver.Options{Service: service}), "")
		ann := tool.WithCaller(agenda.WithScope(t.Context(), "one"), "ann")
		annElsewhere, bob := agenda.WithScope(ann, "two"), tool.WithCaller(ann, "bob")
		for range 9 {
			postMessage(ann, handler, formatCall(1, "start_timer", `{"time":"1s"}`))
		}
		time.Sleep(2 * time.Second)
		postMessage(bob, handler, formatCall(1, "create_task", `{"title":"t","assignee":"ann"}`))
		countWakeups := func(ctx context.Context) int {
			return strings.Count(postMessage(ctx, handler, formatCall(1, "time", "{}")), `"type":"text"`) - 1
		}

		require.Zero(t, countWakeups(annElsewhere))
		require.Zero(t, countWakeups(bob))
		require.Equal(t, 8, countWakeups(ann))
		postMessage(annElsewhere, handler, formatCancellation(1))
		require.Equal(t, 2, countWakeups(ann))
		postMessage(ann, handler, formatCancellation(1))
		require.Contains(t, postMessage(ann, handler, formatCall(2, "time", "{}")), "assigned")
		require.Zero(t, countWakeups(ann))
	})
}
