package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

var harness = hosttest.Harness[message]{Provider: mock.OpenAIChat, NewHost: newHost, SetEnvironment: hosttest.SetOpenAIEnvironment}

func TestOpenAI(t *testing.T) { harness.RunSuite(t) }

func TestSyntheticCalls(t *testing.T) {
	h := harness
	h.UseSyntheticCalls = true
	h.RunWakeupTests(t)
}

func TestDeepSeekWithDefaultOptions(t *testing.T) {
	h := harness
	h.Provider = mock.DeepSeek
	h.RunSuite(t)
}

func TestLocalServerNeedsNoKey(t *testing.T) {
	h := harness
	h.SetEnvironment = func(t *testing.T, serverURL string) {
		hosttest.SetOpenAIEnvironment(t, serverURL)
		require.NoError(t, os.Unsetenv("OPENAI_API_KEY"))
	}
	agent := h.StartAgent(t)
	agent.EnterLine("Hello")
	agent.WaitForRequest().SendReply("Good day.")
	agent.WaitForOutput("Good day.")
}

func TestMalformedArgumentsReturnErrorToModel(t *testing.T) {
	agent := harness.StartAgent(t)
	agent.EnterLine("Plan it")
	agent.WaitForRequest().SendReply("", mock.NewCall("a", "create_task", `{"title": "Comp`))
	result := hosttest.GetLastEntries(t, agent.WaitForRequest(), 1)[0]
	assert.True(t, result.IsError)
	assert.Contains(t, result.Text, "not valid JSON")
}

func TestCompletionWithoutChoices(t *testing.T) {
	agent := harness.StartAgent(t)
	agent.EnterLine("Hello")
	agent.WaitForRequest().SendJSON(`{"choices":[]}`)
	agent.WaitForError("no choices")
}

func TestRunAcceptsStreamedReply(t *testing.T) {
	var stream openai.ChatCompletionAccumulator
	for _, delta := range []string{
		`{"role":"assistant","tool_calls":[{"index":0,"id":"call_a","type":"function","function":{"name":"start_timer","arguments":"{\"time\":"}}]}`,
		`{"tool_calls":[{"index":0,"function":{"arguments":"\"1h\"}"}}]}`,
	} {
		var chunk openai.ChatCompletionChunk
		require.NoError(t, json.Unmarshal([]byte(`{"id":"1","choices":[{"index":0,"delta":`+delta+`}]}`), &chunk))
		require.True(t, stream.AddChunk(chunk))
	}
	tools, err := tool.NewRegistry(pkg.NewTimerPackage(nil))
	require.NoError(t, err)
	defer func() { assert.NoError(t, tools.Close()) }()

	results, err := wire.Run[message](t.Context(), wire.OpenAIChat, tools, stream.Choices[0].Message)
	require.NoError(t, err)
	require.Len(t, results, 1)
	assert.Equal(t, "call_a", results[0].OfTool.ToolCallID)
	assert.Contains(t, results[0].OfTool.Content.OfString.Value, "scheduled_end_at")
}
