package mcpserver_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/tool"
)

const maxLineLength = 4096

// A stream is a client that writes and reads the lines of a session itself.
// Its pipes have no buffer, so the server's write blocks until readLine.
type stream struct {
	t         *testing.T
	requests  *io.PipeWriter
	responses *io.PipeReader
	reader    *bufio.Reader
	stop      context.CancelFunc // cancels Serve's context
}

func startStream(t *testing.T, server *mcp.Server, clientName string) *stream {
	requestReader, requestWriter := io.Pipe()
	responseReader, responseWriter := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	s := &stream{t, requestWriter, responseReader, bufio.NewReader(responseReader), stop}
	served := make(chan struct{})
	go func() {
		defer close(served)
		// Serve returns an error where a test breaks the pipe.
		_ = mcpserver.Serve(ctx, server, &mcp.IOTransport{Reader: requestReader, Writer: responseWriter, MaxLineLength: maxLineLength})
	}()
	t.Cleanup(func() {
		s.disconnect()
		<-served
	})
	s.writeLine(`{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"` + clientName + `","version":"1"}}}`)
	s.readLine()
	s.writeLine(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

func (s *stream) writeLine(line string) {
	_, err := io.WriteString(s.requests, line+"\n")
	require.NoError(s.t, err)
}

func (s *stream) readLine() string {
	line, err := s.reader.ReadString('\n')
	require.NoError(s.t, err)
	return line
}

func (s *stream) disconnect() {
	require.NoError(s.t, s.responses.Close())
	require.NoError(s.t, s.requests.Close())
}

func formatCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

func formatCancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func TestSessionContinuesAfterAnyLine(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	const pong = `"id":1,"result":\{\}`
	for _, test := range []struct{ name, line, expected string }{
		{"trailing space", ping + " \t", pong},
		{"CRLF", ping + "\r", pong},
		{"blank lines", "\n \r\n" + ping, pong},
		{"byte order mark", "\uFEFF" + ping, pong},
		{"text", "hello", `"code":-32700.*"id":null`},
		{"truncated", ping[:20], `"code":-32700`},
		{"two values", ping + ping, `"code":-32700`},
		{"invalid UTF-8", "\xff\x00", `"code":-32700`},
		{"number", "42", `"code":-32600`},
		{"null", "null", `"code":-32600`},
		{"no version", `{"id":1,"method":"ping"}`, `"id":1,.*"code":-32600`},
		{"no method", `{"jsonrpc":"2.0","id":1}`, `"id":1,.*"code":-32600`},
		{"null id", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, `"code":-32600.*"id":null`},
		{"object id", `{"jsonrpc":"2.0","id":{},"method":"ping"}`, `"code":-32600.*"id":null`},
		{"unknown method", `{"jsonrpc":"2.0","id":1,"method":"launch"}`, `"id":1,.*"code":-32601`},
		{"no params", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, `"id":1,"error"`},
		{"null params", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`, `"id":1,"error"`},
		{"too long", formatCall(1, "time", `"`+strings.Repeat("x", 100_000)+`"`), `"id":1,.*"code":-32600.*longer than 4096`},
		{"empty batch", "[]", `"code":-32600`},
		{"invalid batch", "[1]", `"code":-32600`},
		{"batch", "[" + ping + "," + formatCall(2, "time", "{}") + "]", `^\[.*` + pong + `.*"id":2,"result".*\]`},
		{"call without an id", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"time"}}` + "\n" + ping, pong},
		{"unsolicited response", `{"jsonrpc":"2.0","id":5,"result":{}}` + "\n" + ping, pong},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, _ := newServer(t)
				s := startStream(t, server, "test")
				s.writeLine(test.line)
				require.Regexp(t, test.expected, s.readLine())
				s.writeLine(formatCall(9, "read_task", "{}"))
				require.Contains(t, s.readLine(), `"id":9,"result"`)
			})
		})
	}
}

func TestIDOfARunningRequestIsRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, m := newServer(t)
		m.Call("start_timer", `{"time":"10s"}`)
		s := startStream(t, server, "test")
		s.writeLine(formatCall(1, "get_timer", `{"id":"timer-1","wait":true}`))
		s.writeLine(formatCall(1, "time", "{}"))
		require.Regexp(t, `in use.*"id":null`, s.readLine())
		require.Regexp(t, `"id":1,.*expired`, s.readLine())
	})
}

func TestRequestOrdering(t *testing.T) {
	const listen = `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}`
	for request, expectedDelay := range map[string]time.Duration{formatCall(1, "block", "{}"): time.Second, listen: 0} {
		synctest.Test(t, func(t *testing.T) {
			server := mcpserver.New(tooltest.New(t, tool.Set{rawTool{"block", ""}}).Tools, mcpserver.Options{})
			server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
				return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
					if method == "tools/call" || method == "subscriptions/listen" {
						<-t.Context().Done()
					}
					return next(ctx, method, request)
				}
			})
			s, start := startStream(t, server, "test"), time.Now()
			s.writeLine(request)
			s.writeLine(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
			require.Contains(t, s.readLine(), `"id":2`)
			require.Equal(t, expectedDelay, time.Since(start))
		})
	}
}
