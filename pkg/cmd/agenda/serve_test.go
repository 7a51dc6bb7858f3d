package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

const claimNext = `{"id":"next","status":"in_progress"}`

// A session is the official client, connected to a running binary.
type session struct {
	*mcp.ClientSession
	t      *testing.T
	server *exec.Cmd
}

func connectClient(t *testing.T, server *exec.Cmd, transport mcp.Transport) session {
	s, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() }) // the server may have been killed
	return session{s, t, server}
}

func (p project) startStdioServer(args ...string) session {
	server := p.newCommand(append(args, "serve")...)
	return connectClient(p.t, server, &mcp.CommandTransport{Command: server})
}

func (p project) startListener(args ...string) (server *exec.Cmd, url string) {
	server = p.newCommand(append(args, "serve", "--http", "127.0.0.1:0")...)
	stderr, err := server.StderrPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, server.Start())
	p.t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(p.t, err)
	return server, strings.TrimSpace(strings.TrimPrefix(line, "agenda: serving MCP on "))
}

type headerTransport map[string]string

func (h headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (p project) startHTTPServer() session {
	server, url := p.startListener()
	client := &http.Client{Transport: headerTransport{"Authorization": "Bearer s3cret", "Agenda-Agent": "agent-web"}}
	return connectClient(p.t, server, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client})
}

func (s session) callTool(name, arguments string) (text string) {
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	require.NoError(s.t, err)
	for _, block := range result.Content {
		text += block.(*mcp.TextContent).Text + "\n"
	}
	return text
}

func TestExpiryWaitsForItsCallerAcrossAKill(t *testing.T) {
	t.Parallel()
	for name, startServer := range map[string]func(project) session{
		"stdio": func(p project) session { return p.startStdioServer("--agent", "agent-web") }, "http": project.startHTTPServer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "AGENDA_TOKEN=s3cret")
			s := startServer(p)
			s.callTool("create_task", `{"key":"a","title":"First"}`)
			s.callTool("create_task", `{"key":"b","title":"Second","depends_on":["a"]}`)
			require.Contains(t, s.callTool("update_task", claimNext), `"owner":"agent-web"`)
			s.callTool("start_timer", `{"time":"500ms","reminder":"Look at a."}`)
			require.NoError(t, s.server.Process.Kill())
			p.runCommand("call", "start_timer", `{"time":"1ms","reminder":"From a shell."}`, "--agent", "agent-web")
			time.Sleep(500 * time.Millisecond)
			require.NotContains(t, p.startStdioServer("--agent", "other").callTool("time", "{}"), "expired")
			require.NotContains(t, p.startStdioServer().callTool("time", "{}"), "expired")

			s = startServer(p)
			result := s.callTool("read_task", `{"brief":true}`)
			require.Regexp(t, `(?s)a First @you.*b Second <- a\n.*"expired":true,"reminder":"Look at a."`, result)
			require.Contains(t, result, "From a shell.")
			require.Equal(t, "{\"timers\":[]}\n", s.callTool("list_timers", "{}"))
		})
	}
}

func TestTaskEventsAreAttachedToResults(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.startStdioServer()
	s.callTool("create_task", `{"key":"a","title":"t","question":"REST or gRPC?"}`)
	p.runCommand("answer", "a", "Use REST.")
	require.Regexp(t, `"event":"answered".*Use REST`, s.callTool("time", "{}"))
	require.NotContains(t, s.callTool("time", "{}"), "answered")
}

// initialization is the start of a session, for tests that write the protocol themselves.
const initialization = `{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestExpirySurvivesAReplyThatIsNotReceived(t *testing.T) {
	t.Parallel()
	const request = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"time"}}` + "\n"
	const cancellation = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}` + "\n"
	p := newProject(t, "AGENDA_AGENT=ann")
	p.runCommand("remind", "1ms", "Check the build.")
	runWithClosedOutput := func(command *exec.Cmd, input string) {
		stdin, err := command.StdinPipe()
		require.NoError(t, err)
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		defer writer.Close()
		if command.Stdout = writer; input == "" {
			require.NoError(t, reader.Close())
		}
		require.NoError(t, command.Start())
		if input != "" {
			fmt.Fprint(stdin, initialization)
			_, err = bufio.NewReader(reader).ReadString('\n')
			require.NoError(t, errors.Join(err, reader.Close()))
			fmt.Fprint(stdin, input)
			require.NoError(t, stdin.Close())
		}
		_ = command.Wait() // a server may treat the closed pipe as the session's end
		require.Contains(t, p.runCommand("timers"), "timer-1")
	}
	runWithClosedOutput(p.newCommand("serve"), request)
	runWithClosedOutput(p.newCommand("call", "get_timer", `{"id":"timer-1","wait":true}`), "")
	runWithClosedOutput(p.newCommand("wait"), "")

	server := p.newCommand("serve")
	server.Stdin = strings.NewReader(initialization + request + cancellation)
	require.NoError(t, server.Run())

	// No lease is left, which would delay this for ten seconds.
	require.Contains(t, p.runCommand("wait", "--timeout", "1ms"), "Check the build.")
	require.Equal(t, "No timers.\n", p.runCommand("timers"))
}

func TestEachStdioServerIsADistinctCaller(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	one, two, three := p.startStdioServer(), p.startStdioServer(), p.startStdioServer()
	one.callTool("create_task", `{"key":"a","title":"t"}`)
	require.Contains(t, one.callTool("update_task", claimNext), "Task updated")
	require.Contains(t, two.callTool("update_task", claimNext), "1 held")
	require.Contains(t, two.callTool("update_task", `{"id":"a","status":"in_progress"}`), "has held it")

	require.NoError(t, one.Close())
	require.Contains(t, two.callTool("update_task", claimNext), "Task updated", "the end of input releases claims")
	if runtime.GOOS == "windows" {
		return
	}
	require.NoError(t, two.server.Process.Signal(syscall.SIGTERM))
	require.NoError(t, two.Wait())
	require.NoError(t, two.Close())
	require.Contains(t, three.callTool("update_task", claimNext), "Task updated", "SIGTERM releases claims")
	require.NoError(t, three.server.Process.Signal(syscall.SIGHUP))
	require.NoError(t, three.Wait())
	require.Contains(t, p.runCommand("call", "update_task", claimNext), "Task updated", "closing the terminal releases claims")
}

func TestCallsSentTogetherRunInOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	input := initialization
	for i := range 200 {
		input += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"create_task","arguments":{"key":"k%d","title":"t","depends_on":[%s]}}}`+"\n",
			i, i, strings.Repeat(fmt.Sprintf(`"k%d"`, i-1), min(i, 1)))
	}
	server := p.newCommand("serve")
	server.Stdin = strings.NewReader(input)
	output, err := server.Output()
	require.NoError(t, err)
	require.Equal(t, 200, strings.Count(string(output), "Task created"))
}

func TestHTTPGuards(t *testing.T) {
	t.Parallel()
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_task","arguments":{"title":"t"}}}`
	p := newProject(t, "AGENDA_TOKEN=s3cret")
	server, url := p.startListener()
	postRequest := func(headers headerTransport, body string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if host := headers["Host"]; host != "" {
			request.Host = host
		}
		response, err := headers.RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	const auth, validToken = "Authorization", "Bearer s3cret"
	require.Equal(t, http.StatusUnauthorized, postRequest(headerTransport{}, body))
	require.Equal(t, http.StatusUnauthorized, postRequest(headerTransport{auth: "Bearer s3cre"}, body))
	require.Equal(t, http.StatusForbidden, postRequest(headerTransport{auth: validToken, "Origin": "https://example.com"}, body))
	require.Equal(t, http.StatusForbidden, postRequest(headerTransport{auth: validToken, "Host": "example.com", "Origin": "http://example.com"}, body))
	require.Equal(t, http.StatusBadRequest, postRequest(headerTransport{auth: validToken, "Agenda-Agent": strings.Repeat("a", 257)}, body))
	require.Equal(t, http.StatusRequestEntityTooLarge, postRequest(headerTransport{auth: validToken}, strings.Repeat(" ", 2<<20)+body))
	require.Equal(t, "[]\n", p.runCommand("call", "read_task"))
	require.Equal(t, http.StatusOK, postRequest(headerTransport{auth: validToken}, body))
	require.NotEqual(t, "[]\n", p.runCommand("call", "read_task"))

	if runtime.GOOS != "windows" {
		require.NoError(t, server.Process.Signal(syscall.SIGTERM))
		require.NoError(t, server.Wait())
	}
}

func TestAgentFlagIsTheDefaultCallerOverHTTP(t *testing.T) {
	t.Parallel()
	server, url := newProject(t).startListener("--agent", "ann")
	for expectedOwner, headers := range map[string]headerTransport{"ann": {}, "bob": {"Agenda-Agent": "bob"}} {
		s := connectClient(t, server, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: headers}})
		s.callTool("create_task", `{"title":"t"}`)
		require.Contains(t, s.callTool("update_task", claimNext), `"owner":"`+expectedOwner+`"`)
	}
}
