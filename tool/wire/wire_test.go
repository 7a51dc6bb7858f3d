package wire_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

const schema = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"integer"}}}`

// echoTool returns its arguments, and records them.
type echoTool struct {
	parameters        string
	receivedArguments []string
	afterCall         func()
}

func (e *echoTool) Definition() tool.Definition {
	return tool.Definition{Name: "echo", Description: "a < b", Parameters: json.RawMessage(e.parameters), Effect: tool.EffectRead}
}

func (e *echoTool) Execute(_ context.Context, arguments json.RawMessage) tool.PartialToolResult {
	e.receivedArguments = append(e.receivedArguments, string(arguments))
	if e.afterCall != nil {
		e.afterCall()
	}
	if string(arguments) == `{"z":"fail"}` {
		return tool.Failure("echo", errors.New("failed"))
	}
	return tool.PartialToolResult{Status: tool.StatusSuccess, Result: string(arguments)}
}

func newRegistry(t *testing.T, tools ...tool.Tool) *tool.Registry {
	t.Helper()
	registry, err := tool.NewRegistry(tool.Set(tools))
	require.NoError(t, err)
	return registry
}

func toStrings(messages []json.RawMessage) (texts []string) {
	for _, m := range messages {
		texts = append(texts, string(m))
	}
	return texts
}

var notice = tool.Notice{
	Call:    tool.Call{ID: "Ab3dEf6hI", Name: "timer_expired", Arguments: json.RawMessage(`{"id":"t1"}`)},
	Result:  tool.PartialToolResult{Status: tool.StatusSuccess, Result: "tea & cake"},
	Message: "[timer] tea & cake",
}

// Each reply has three calls: one that succeeds, one that fails and one without arguments.
var formats = map[string]struct {
	format            wire.Format
	tool, reply, user string
	noCalls, nonReply string
	results, notice   []string
}{
	"chat": {
		format: wire.OpenAIChat,
		tool:   `{"type":"function","function":{"name":"echo","description":"a < b","parameters":` + schema + `}}`,
		reply: `{"role":"assistant","content":null,"tool_calls":[
			{"id":"c1","type":"function","function":{"name":"echo","arguments":"{\"z\": \"<\", \"a\": 9007199254740993}"}},
			{"id":"cx","type":"custom","custom":{"name":"echo","input":"free text"}},
			{"id":"c2","function":{"name":"echo","arguments":{"z":"fail"}}},
			{"id":"c3","type":"function","function":{"name":"echo","arguments":""}}]}`,
		results: []string{
			`{"role":"tool","tool_call_id":"c1","content":"{\"z\": \"<\", \"a\": 9007199254740993}"}`,
			`{"role":"tool","tool_call_id":"c2","content":"Error: failed"}`,
			`{"role":"tool","tool_call_id":"c3","content":"{}"}`,
		},
		notice: []string{
			`{"role":"assistant","tool_calls":[{"id":"Ab3dEf6hI","type":"function","function":{"name":"timer_expired","arguments":"{\"id\":\"t1\"}"}}]}`,
			`{"role":"tool","tool_call_id":"Ab3dEf6hI","content":"tea & cake"}`,
		},
		user:     `{"role":"user","content":"[timer] tea & cake"}`,
		noCalls:  `{"role":"assistant","content":"Done."}`,
		nonReply: `{"choices":[{"message":{"role":"assistant"}}]}`,
	},
	"responses": {
		format: wire.OpenAIResponses,
		tool:   `{"type":"function","name":"echo","description":"a < b","parameters":` + schema + `,"strict":false}`,
		reply: `{"output":[
			{"type":"reasoning","id":"rs_1","summary":[]},
			{"type":"function_call","id":"fc_1","call_id":"c1","name":"echo","arguments":"{\"z\": \"<\", \"a\": 9007199254740993}"},
			{"type":"mcp_call","id":"mcp_1","name":"echo","arguments":"{}"},
			{"type":"function_call","id":"fc_2","call_id":"c2","name":"echo","arguments":"{\"z\":\"fail\"}"},
			{"type":"function_call","id":"fc_3","call_id":"c3","name":"echo"}]}`,
		results: []string{
			`{"type":"function_call_output","call_id":"c1","output":"{\"z\": \"<\", \"a\": 9007199254740993}"}`,
			`{"type":"function_call_output","call_id":"c2","output":"Error: failed"}`,
			`{"type":"function_call_output","call_id":"c3","output":"{}"}`,
		},
		notice: []string{
			`{"type":"function_call","call_id":"Ab3dEf6hI","name":"timer_expired","arguments":"{\"id\":\"t1\"}"}`,
			`{"type":"function_call_output","call_id":"Ab3dEf6hI","output":"tea & cake"}`,
		},
		user:     `{"type":"message","role":"user","content":"[timer] tea & cake"}`,
		noCalls:  `{"output":[]}`,
		nonReply: `{"type":"function_call","call_id":"c1","name":"echo"}`,
	},
	"anthropic": {
		format: wire.Anthropic,
		tool:   `{"name":"echo","description":"a < b","input_schema":` + schema + `}`,
		reply: `{"role":"assistant","stop_reason":"tool_use","content":[
			{"type":"thinking","thinking":"Hm.","signature":"s"},
			{"type":"tool_use","id":"c1","name":"echo","input":{"z": "<", "a": 9007199254740993}},
			{"type":"server_tool_use","id":"cx","name":"echo","input":{}},
			{"type":"tool_use","id":"c2","name":"echo","input":{"z":"fail"}},
			{"type":"tool_use","id":"c3","name":"echo","input":{}}]}`,
		results: []string{`{"role":"user","content":[` +
			`{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"{\"z\": \"<\", \"a\": 9007199254740993}"}]},` +
			`{"type":"tool_result","tool_use_id":"c2","content":[{"type":"text","text":"failed"}],"is_error":true},` +
			`{"type":"tool_result","tool_use_id":"c3","content":[{"type":"text","text":"{}"}]}]}`},
		notice: []string{
			`{"role":"assistant","content":[{"type":"tool_use","id":"Ab3dEf6hI","name":"timer_expired","input":{"id":"t1"}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"Ab3dEf6hI","content":[{"type":"text","text":"tea & cake"}]}]}`,
		},
		user:     `{"role":"user","content":[{"type":"text","text":"[timer] tea & cake"}]}`,
		noCalls:  `{"role":"assistant","content":[{"type":"text","text":"Done."}]}`,
		nonReply: `{"type":"tool_use","id":"c1","name":"echo","input":{}}`,
	},
	"gemini": {
		format: wire.Gemini,
		tool:   `{"functionDeclarations":[{"name":"echo","description":"a < b","parametersJsonSchema":` + schema + `}]}`,
		reply: `{"role":"model","parts":[
			{"text":"Hm.","thought":true},
			{"functionCall":{"id":"c1","name":"echo","args":{"z": "<", "a": 9007199254740993}},"thoughtSignature":"cw=="},
			{"functionCall":{"id":"c2","name":"echo","args":{"z":"fail"}}},
			{"functionCall":{"name":"echo"}}]}`,
		results: []string{`{"role":"user","parts":[` +
			`{"functionResponse":{"id":"c1","name":"echo","response":{"output":"{\"z\": \"<\", \"a\": 9007199254740993}"}}},` +
			`{"functionResponse":{"id":"c2","name":"echo","response":{"error":"failed"}}},` +
			`{"functionResponse":{"name":"echo","response":{"output":"{}"}}}]}`},
		notice:   []string{`{"role":"user","parts":[{"text":"[timer] tea & cake"}]}`},
		user:     `{"role":"user","parts":[{"text":"[timer] tea & cake"}]}`,
		noCalls:  `{"role":"model","parts":[{"text":"Done."}]}`,
		nonReply: `{"candidates":[{"content":{"role":"model"}}]}`,
	},
}

func TestTools(t *testing.T) {
	for name, f := range formats {
		t.Run(name, func(t *testing.T) {
			tools, err := wire.Tools[json.RawMessage](f.format, newRegistry(t, &echoTool{parameters: schema}))
			require.NoError(t, err)
			assert.Equal(t, []string{f.tool}, toStrings(tools))

			tools, err = wire.Tools[json.RawMessage](f.format, newRegistry(t, &echoTool{}))
			require.NoError(t, err)
			assert.Contains(t, string(tools[0]), `{"type":"object","properties":{}}`, "a tool with no schema")

			tools, err = wire.Tools[json.RawMessage](f.format, newRegistry(t))
			require.NoError(t, err)
			assert.Nil(t, tools, "providers reject an empty list")

			_, err = wire.Tools[json.RawMessage](f.format, newRegistry(t, &echoTool{parameters: `{"type":`}))
			assert.Error(t, err, "a schema that is not JSON")
		})
	}
}

func TestRunExecutesCallsInOrder(t *testing.T) {
	for name, f := range formats {
		t.Run(name, func(t *testing.T) {
			e := &echoTool{}
			results, err := wire.Run[json.RawMessage](t.Context(), f.format, newRegistry(t, e), f.reply)
			require.NoError(t, err)
			assert.Equal(t, []string{`{"z": "<", "a": 9007199254740993}`, `{"z":"fail"}`, `{}`}, e.receivedArguments)
			assert.Equal(t, f.results, toStrings(results))
		})
	}
}

func TestRunWithoutCalls(t *testing.T) {
	for name, f := range formats {
		results, err := wire.Run[json.RawMessage](t.Context(), f.format, newRegistry(t), f.noCalls)
		require.NoError(t, err, name)
		assert.Nil(t, results, name)
	}
}

func TestRunRejectsNonReply(t *testing.T) {
	for name, f := range formats {
		for _, reply := range []any{f.nonReply, "{", "[]", nil, (*sdkReply)(nil), func() {}} {
			_, err := wire.Run[json.RawMessage](t.Context(), f.format, newRegistry(t), reply)
			assert.ErrorContains(t, err, "as the reply", "%s, %#v", name, reply)
		}
	}
}

func TestRunRejectsCallsOfAnotherFormat(t *testing.T) {
	for name, f := range formats {
		for otherName, other := range formats {
			_, err := wire.Run[json.RawMessage](t.Context(), f.format, newRegistry(t), other.reply)
			assert.Equal(t, name != otherName, err != nil, "%s as %s: %v", otherName, name, err)
		}
	}
}

func TestRunRejectsWrongTypeBeforeAnyCall(t *testing.T) {
	for name, f := range formats {
		e := &echoTool{}
		_, err := wire.Run[struct{ Role string }](t.Context(), f.format, newRegistry(t, e), f.reply)
		require.ErrorContains(t, err, "struct { Role string } does not match", name)
		assert.Empty(t, e.receivedArguments, name)
	}
}

func TestRunFailsRemainingCallsAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e, f := &echoTool{afterCall: cancel}, formats["chat"]
	results, err := wire.Run[json.RawMessage](ctx, f.format, newRegistry(t, e), f.reply)
	require.NoError(t, err)
	assert.Len(t, e.receivedArguments, 1)
	assert.Equal(t, []string{
		f.results[0],
		`{"role":"tool","tool_call_id":"c2","content":"Error: this call was not run: context canceled"}`,
		`{"role":"tool","tool_call_id":"c3","content":"Error: this call was not run: context canceled"}`,
	}, toStrings(results))
}

func TestRunPassesInvalidCallsToRegistry(t *testing.T) {
	e := &echoTool{}
	results, err := wire.Run[json.RawMessage](t.Context(), wire.OpenAIChat, newRegistry(t, e), `{"role":"assistant","tool_calls":[
		{"id":"c1","function":{"name":"echo","arguments":"{\"z\": \"cut of"}},
		{"id":"c2","function":{"name":"ehco","arguments":"{}"}}]}`)
	require.NoError(t, err)
	assert.Equal(t, []string{`{"z": "cut of`}, e.receivedArguments)
	require.Len(t, results, 2)
	assert.Contains(t, string(results[1]), "Error: no tool is named")
}

// sdkReply is a reply as the SDKs of OpenAI and Anthropic represent one.
type sdkReply struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	raw     string
}

func (r sdkReply) RawJSON() string { return r.raw }

func TestRunAcceptsEachReplyType(t *testing.T) {
	const content = `[{"type":"tool_use","id":"c1","name":"echo","input":{"z":"<"}}]`
	const reply = `{"role":"assistant","content":` + content + `}`
	for name, form := range map[string]any{
		"bytes":        []byte(reply),
		"raw message":  json.RawMessage(reply),
		"with RawJSON": &sdkReply{raw: reply},
		"accumulated":  sdkReply{Role: "assistant", Content: json.RawMessage(content)},
	} {
		e := &echoTool{}
		_, err := wire.Run[json.RawMessage](t.Context(), wire.Anthropic, newRegistry(t, e), form)
		require.NoError(t, err, name)
		assert.Equal(t, []string{`{"z":"<"}`}, e.receivedArguments, name)
	}
}

func TestAnthropicRejectsTruncatedCall(t *testing.T) {
	for _, reason := range []string{"max_tokens", "model_context_window_exceeded"} {
		e := &echoTool{}
		results, err := wire.Run[json.RawMessage](t.Context(), wire.Anthropic, newRegistry(t, e),
			`{"role":"assistant","stop_reason":"`+reason+`","content":[
			{"type":"tool_use","id":"c1","name":"echo","input":{"a":1}},
			{"type":"tool_use","id":"c2","name":"echo","input":{"a":2}}]}`)
		require.NoError(t, err)
		assert.Equal(t, []string{`{"a":1}`}, e.receivedArguments)
		assert.Contains(t, string(results[0]), `inside it; send it again"}],"is_error":true`)
	}
}

func TestAnthropicRejectsCallsAfterAbnormalStop(t *testing.T) {
	for _, reason := range []string{"refusal", "schema_enforcement_failed", "server_timeout", "pause_turn", "stop_sequence", "future_reason"} {
		e := &echoTool{}
		results, err := wire.Run[json.RawMessage](t.Context(), wire.Anthropic, newRegistry(t, e),
			strings.Replace(formats["anthropic"].reply, `"stop_reason":"tool_use"`, `"stop_reason":"`+reason+`"`, 1))
		require.NoError(t, err)
		assert.Empty(t, e.receivedArguments, reason)
		assert.Equal(t, 3, strings.Count(string(results[0]), `stop_reason \"`+reason+`\""}],"is_error":true`), reason)
	}
}

func TestAnthropicSkipsCallsBeforeLastFallback(t *testing.T) {
	e := &echoTool{}
	results, err := wire.Run[json.RawMessage](t.Context(), wire.Anthropic, newRegistry(t, e), `{"role":"assistant","stop_reason":"tool_use","content":[
		{"type":"tool_use","id":"c1","name":"echo","input":{"a":1}}, {"type":"fallback"},
		{"type":"tool_use","id":"c2","name":"echo","input":{"a":2}}, {"type":"fallback"},
		{"type":"tool_use","id":"c3","name":"echo","input":{"a":3}}]}`)
	require.NoError(t, err)
	assert.Equal(t, []string{`{"a":3}`}, e.receivedArguments)
	assert.Equal(t, []string{`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c3","content":[{"type":"text","text":"{\"a\":3}"}]}]}`}, toStrings(results))
}

func TestResponsesRejectsIncompleteCallAndCopiesCaller(t *testing.T) {
	e := &echoTool{}
	results, err := wire.Run[json.RawMessage](t.Context(), wire.OpenAIResponses, newRegistry(t, e), `{"output":[
		{"type":"function_call","call_id":"c1","name":"echo","status":"completed","caller":{"type":"program","caller_id":"p1"}},
		{"type":"function_call","call_id":"c2","name":"echo","status":"completed","caller":null},
		{"type":"function_call","call_id":"c3","name":"echo","status":"incomplete","caller":{"type":"direct"}}]}`)
	require.NoError(t, err)
	assert.Len(t, e.receivedArguments, 2)
	assert.Equal(t, []string{
		`{"type":"function_call_output","call_id":"c1","output":"{}","caller":{"type":"program","caller_id":"p1"}}`,
		`{"type":"function_call_output","call_id":"c2","output":"{}"}`,
		`{"type":"function_call_output","call_id":"c3","output":"Error: this call was not run: the reply was truncated inside it; send it again","caller":{"type":"direct"}}`,
	}, toStrings(results))
}

func TestRunPassesCallIDToHooks(t *testing.T) {
	for name, f := range formats {
		var ids []string
		registry := newRegistry(t, &echoTool{}).With(func(ctx context.Context, call tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
			ids = append(ids, call.ID)
			return next(ctx, call)
		})
		_, err := wire.Run[json.RawMessage](t.Context(), f.format, registry, f.reply)
		require.NoError(t, err, name)
		assert.Equal(t, []string{"c1", "c2"}, ids[:2], name)
	}
}

func TestNotice(t *testing.T) {
	for name, f := range formats {
		messages, err := wire.Notice[json.RawMessage](f.format, notice)
		require.NoError(t, err, name)
		assert.Equal(t, f.notice, toStrings(messages), name)

		messages, err = wire.Notice[json.RawMessage](f.format.WithUserNotices(), notice)
		require.NoError(t, err, name)
		assert.Equal(t, []string{f.user}, toStrings(messages), name)

		messages, err = wire.Notice[json.RawMessage](f.format, tool.Notice{Message: notice.Message})
		require.NoError(t, err, name)
		assert.Equal(t, []string{f.user}, toStrings(messages), "%s, without a call", name)
	}
}

func TestAnthropicEncodesNoBlankValues(t *testing.T) {
	messages, err := wire.Notice[json.RawMessage](wire.Anthropic, tool.Notice{
		Call:   tool.Call{ID: "c1", Name: "ping"},
		Result: tool.PartialToolResult{Status: tool.StatusSuccess, Result: " "},
	})
	require.NoError(t, err)
	assert.Contains(t, string(messages[0]), `"input":{}`)
	assert.Contains(t, string(messages[1]), `"text":"success"`)
}
