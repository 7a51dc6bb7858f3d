// Package hosttest is the test suite that every host must pass, through its
// real SDK, against a server that enforces its provider's rules.
package hosttest

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

// A Harness is a host and the mock provider to test it against.
type Harness[M any] struct {
	Provider mock.Provider
	NewHost  chat.HostFactory[M]
	// SetEnvironment sets the environment variables that direct the SDK to serverURL.
	SetEnvironment    func(t *testing.T, serverURL string)
	UseSyntheticCalls bool
	// TransformSchema, if set, is the change that the host is expected to make to each schema.
	TransformSchema func(schema map[string]any)
	// DecodeResult, if set, undoes the host's encoding of a tool result.
	DecodeResult func(result mock.Entry) mock.Entry
}

// SetOpenAIEnvironment is the SetEnvironment of OpenAI clients.
func SetOpenAIEnvironment(t *testing.T, serverURL string) {
	t.Setenv("OPENAI_BASE_URL", serverURL+"/v1")
	t.Setenv("OPENAI_API_KEY", "test")
}

// SetAnthropicEnvironment is the SetEnvironment of Anthropic clients.
func SetAnthropicEnvironment(t *testing.T, serverURL string) {
	t.Setenv("ANTHROPIC_BASE_URL", serverURL)
	t.Setenv("ANTHROPIC_API_KEY", "test")
}

// RunSuite runs all tests.
func (h Harness[M]) RunSuite(t *testing.T) {
	t.Run("definitions are sent unchanged", h.testDefinitions)
	t.Run("parallel calls run in order", h.testParallelCalls)
	t.Run("hooks receive the call id", h.testCallID)
	t.Run("arguments are repaired", h.testArgumentRepair)
	t.Run("errors are returned to the model", h.testErrorResults)
	t.Run("an empty reply is omitted from the history", h.testEmptyReply)
	t.Run("the 40-task plan is completed", h.testPlan)
	h.RunWakeupTests(t)
}

// getResults returns the last count entries of request's history, decoded as tool results.
func (h Harness[M]) getResults(t *testing.T, request *mock.Request, count int) []mock.Entry {
	t.Helper()
	results := slices.Clone(GetLastEntries(t, request, count))
	if h.DecodeResult != nil {
		for i, result := range results {
			results[i] = h.DecodeResult(result)
		}
	}
	return results
}

func (h Harness[M]) testDefinitions(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("Hello")
	request := agent.WaitForRequest()
	assert.Contains(t, request.SystemPrompt, agent.tools.Instructions())
	assert.Equal(t, []mock.Entry{{Kind: mock.UserText, Text: "Hello"}}, request.History)
	require.Len(t, request.Tools, 12)
	for i, registered := range agent.tools.Tools() {
		expected, actual := registered.Definition(), request.Tools[i]
		assert.Equal(t, expected.Name, actual.Name)
		assert.Equal(t, expected.Description, actual.Description)
		expectedSchema := normalizeSchema(t, expected.Parameters)
		if h.TransformSchema != nil {
			h.TransformSchema(expectedSchema)
		}
		assert.Equal(t, expectedSchema, normalizeSchema(t, actual.Parameters), expected.Name)
	}
	request.SendReply("Good day.")
	agent.WaitForOutput("Good day.")
}

// normalizeSchema decodes schema and sorts its required list, which frameworks reorder, or add when it is absent.
func normalizeSchema(t *testing.T, schema json.RawMessage) (keywords map[string]any) {
	t.Helper()
	var root struct{ Required []string }
	require.NoError(t, json.Unmarshal(schema, &keywords))
	require.NoError(t, json.Unmarshal(schema, &root))
	keywords["required"] = slices.Sorted(slices.Values(root.Required))
	return keywords
}

func (h Harness[M]) testParallelCalls(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("Plan it")
	// Each call depends on the previous one.
	calls := []mock.Call{
		mock.NewCall("a", "create_task", `{"title":"Parse <input> & validate","key":"parse"}`),
		mock.NewCall("b", "create_task", `{"title":"Compile","key":"compile","depends_on":["parse"]}`),
		mock.NewCall("c", "create_task", `{"title":"Link","depends_on":["compile"]}`),
		mock.NewCall("d", "read_task", `{"brief":true}`),
	}
	agent.WaitForRequest().SendReply("Planning.", calls...)

	request := agent.WaitForRequest()
	results := h.getResults(t, request, len(calls))
	for i, result := range results {
		assert.Equal(t, mock.Entry{Kind: mock.ToolResult, CallID: calls[i].ID, Text: result.Text}, result)
	}
	assert.Contains(t, results[3].Text, "Parse <input> & validate")
	assert.Contains(t, results[3].Text, "Link")
	request.SendReply("Planned.")
	agent.WaitForOutput("Planned.")

	agent.EnterLine("Thanks")
	expected := append(slices.Clone(request.History), mock.Entry{Kind: mock.ModelText, Text: "Planned."}, mock.Entry{Kind: mock.UserText, Text: "Thanks"})
	assert.Equal(t, expected, agent.WaitForRequest().History)
}

func (h Harness[M]) testCallID(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("List them")
	calls := []mock.Call{mock.NewCall("a", "list_timers", `{}`), mock.NewCall("b", "read_task", `{}`)}
	agent.WaitForRequest().SendReply("", calls...)
	agent.WaitForRequest()
	require.Len(t, agent.hookCalls, len(calls))
	for _, expected := range calls {
		actual := <-agent.hookCalls
		assert.Equal(t, expected, mock.Call{ID: actual.ID, Name: actual.Name, Arguments: string(actual.Arguments)})
	}
}

// A framework that validated this call against the schema would reject it.
func (h Harness[M]) testArgumentRepair(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("Add it")
	agent.WaitForRequest().SendReply("", mock.NewCall("a", "create_task", `{"title":"Compile","priority":"HIGH","steps":null}`))
	result := h.getResults(t, agent.WaitForRequest(), 1)[0]
	assert.False(t, result.IsError, result)
	assert.Contains(t, agent.executeAsUser("read_task", `{}`), `"priority":"high"`)
}

func (h Harness[M]) testErrorResults(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("Try it")
	agent.WaitForRequest().SendReply("",
		mock.NewCall("a", "start_timer", `{"time":"soonish"}`), mock.NewCall("b", "no_such_tool", `{}`), mock.NewCall("c", "list_timers", `{}`))
	results := h.getResults(t, agent.WaitForRequest(), 3)
	assert.True(t, results[0].IsError, results[0])
	assert.Contains(t, results[0].Text, "soonish")
	assert.Contains(t, results[1].Text, "start_timer", "the error for an unknown tool lists the registered tools")
	assert.False(t, results[2].IsError, results[2])
}

func (h Harness[M]) testEmptyReply(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("One")
	agent.WaitForRequest().SendReply("")
	agent.WaitForOutput("reply was empty")
	agent.EnterLine("Two")
	assert.Equal(t, []mock.Entry{{Kind: mock.UserText, Text: "One"}, {Kind: mock.UserText, Text: "Two"}}, agent.WaitForRequest().History)
}

// AssertTruncatedCallIsNotRun checks that the call in responseBody, a reply that
// ended at the token limit, returns an error to the model without being executed.
func (h Harness[M]) AssertTruncatedCallIsNotRun(t *testing.T, responseBody string) {
	t.Helper()
	agent := h.StartAgent(t)
	agent.EnterLine("Plan it")
	agent.WaitForRequest().SendJSON(responseBody)
	result := h.getResults(t, agent.WaitForRequest(), 1)[0]
	assert.True(t, result.IsError, result)
	assert.Contains(t, result.Text, "not run")
	assert.Empty(t, agent.hookCalls)
}

// Response bodies for [Harness.AssertTruncatedCallIsNotRun].
const (
	TruncatedAnthropicReply = `{"role":"assistant","stop_reason":"max_tokens","content":[
		{"type":"tool_use","id":"toolu_1","name":"create_task","input":{"title":"Compile"}}]}`
	TruncatedOpenAIChatReply = `{"choices":[{"finish_reason":"length","message":{"role":"assistant","tool_calls":[
		{"id":"call_1","type":"function","function":{"name":"create_task","arguments":"{\"title\":\"Compile\"}"}}]}}]}`
)
