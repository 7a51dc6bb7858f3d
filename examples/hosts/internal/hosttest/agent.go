package hosttest

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
	"github.com/agenda/agenda/tool"
)

// An Agent is a running conversation. The test supplies both the user's input
// and the model's replies.
type Agent struct {
	t           *testing.T
	server      *mock.Server
	input       *io.PipeWriter
	outputLines <-chan string // closed after the conversation has ended

	// These fields may be read after WaitForRequest has returned.
	ctx       context.Context // has the conversation's scope
	tools     *tool.Registry
	hookCalls chan tool.Call // the calls that a hook of the host's registry received
}

// bufferSize exceeds the number of output lines and tool calls of any test, so
// that an agent never blocks on those that the test does not read.
const bufferSize = 1000

// StartAgent starts a server and a conversation that uses it.
func (h Harness[M]) StartAgent(t *testing.T) *Agent {
	t.Helper()
	inputReader, inputWriter := io.Pipe()
	outputReader, outputWriter := io.Pipe()
	outputLines := make(chan string, bufferSize)
	agent := &Agent{t: t, server: mock.StartServer(t, h.Provider), input: inputWriter, outputLines: outputLines, hookCalls: make(chan tool.Call, bufferSize)}
	h.SetEnvironment(t, agent.server.URL)
	newHost := func(ctx context.Context, config chat.HostConfig) (chat.Host[M], error) {
		agent.ctx, agent.tools = ctx, config.Tools
		config.Tools = config.Tools.With(agent.recordCall)
		return h.NewHost(ctx, config)
	}
	go func() {
		options := chat.Options{Model: "test-model", UseSyntheticCalls: h.UseSyntheticCalls}
		outputWriter.CloseWithError(chat.RunConversation(t.Context(), inputReader, outputWriter, options, newHost))
	}()
	go func() {
		defer close(outputLines)
		scanner := bufio.NewScanner(outputReader)
		for scanner.Scan() {
			outputLines <- scanner.Text()
		}
		if err := scanner.Err(); err != nil {
			t.Log("RunConversation returned:", err)
		}
		inputReader.CloseWithError(io.ErrClosedPipe)
	}()
	t.Cleanup(func() {
		for line := range outputLines {
			t.Log(line)
		}
	})
	return agent
}

func (a *Agent) recordCall(ctx context.Context, call tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
	a.hookCalls <- call
	return next(ctx, call)
}

// executeAsUser executes a call in the conversation's scope, as a caller other than the agent.
func (a *Agent) executeAsUser(name, arguments string) string {
	a.t.Helper()
	result := a.tools.Execute(tool.WithCaller(a.ctx, "user"), name, json.RawMessage(arguments))
	require.NoError(a.t, result.Err)
	return result.Result
}

// EnterLine writes line to the agent's input.
func (a *Agent) EnterLine(line string) {
	a.t.Helper()
	_, err := io.WriteString(a.input, line+"\n")
	require.NoError(a.t, err)
}

// WaitForRequest returns the next request that the server accepts.
func (a *Agent) WaitForRequest() *mock.Request {
	a.t.Helper()
	for {
		select {
		case request := <-a.server.Requests:
			return request
		case line, isRunning := <-a.outputLines:
			a.requireNoFailure(line, isRunning)
		}
	}
}

// WaitForOutput waits for an output line that contains text. It fails the test if a request arrives first.
func (a *Agent) WaitForOutput(text string) {
	a.t.Helper()
	for {
		select {
		case request := <-a.server.Requests:
			require.FailNow(a.t, "unexpected request", "expected output %q, got %+v", text, request.History)
		case line, isRunning := <-a.outputLines:
			if strings.Contains(line, text) {
				a.t.Log(line)
				return
			}
			a.requireNoFailure(line, isRunning)
		}
	}
}

// WaitForError waits for the output of a failed turn whose error contains text.
func (a *Agent) WaitForError(text string) {
	a.t.Helper()
	a.WaitForOutput(text)
	a.WaitForOutput(chat.RetryHint)
}

func (a *Agent) requireNoFailure(line string, isRunning bool) {
	a.t.Helper()
	a.t.Log(line)
	require.True(a.t, isRunning, "the conversation has ended")
	require.NotContains(a.t, line, chat.RetryHint, "a request failed")
}

// GetLastEntries returns the last count entries of request's history.
func GetLastEntries(t *testing.T, request *mock.Request, count int) []mock.Entry {
	t.Helper()
	require.GreaterOrEqual(t, len(request.History), count)
	return request.History[len(request.History)-count:]
}
