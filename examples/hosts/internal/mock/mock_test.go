package mock

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An invalidMutation is a replacement that makes a valid request invalid.
type invalidMutation struct{ from, to, expectedError string }

// parameters has a list of objects, and properties without a description.
const parameters = `{"type":"object","properties":{"ids":{"type":"array","items":{"type":"string"}},"subtasks":{"type":"array","items":
	{"type":"object","properties":{"title":{"type":"string","description":"Title"},"priority":{"type":"string","enum":["low"]}},"required":["title"]}}},"required":[]}`

// definitionMutations are rejected by every provider.
var definitionMutations = []invalidMutation{
	{`"name":"get_item","description"`, `"name":"get item","description"`, "tool name"},
	{`"type":"object"`, `"type":"string"`, "of type object"},
	{`"required":[]`, `"required":null`, "must be an array"},
	{`"required":["title"]`, `"required":null`, "subtasks[]: required must be an array"},
	{`"required":["title"]`, `"required":["key"]`, "is not defined"},
	{`,"items":{"type":"string"}`, ``, "has no items"},
	{`"items":{"type":"string"}`, `"items":{"type":"object"}`, "has no properties"},
	{`"items":{"type":"string"}`, `"items":{}`, `ids[]: type`},
	{`"type":"string","enum"`, `"type":"integer","enum"`, "enum requires type string"},
	{`["low"]`, `[1]`, "priority/enum"},
	{`"type":"string","description"`, `"type":["string","null"],"description"`, "title/type"},
	{`"required":[]`, `"anyOf":[{}]`, "anyOf"},
	{`"description":"Title"`, `"oneOf":[{}]`, "oneOf"},
	{`"description":"Title"`, `"$ref":"#"`, "$ref"},
	{`"description":"Title"`, `"format":"date"`, "format"},
	{`"description":"Title"`, `"maxLength":200`, "maxLength"},
	{`"type":"array"`, `"type":"array","maxItems":200`, "maxItems"},
}

func postRequest(t *testing.T, provider Provider, body string) (status int, responseBody string) {
	t.Helper()
	server := StartServer(t, provider)
	go func() {
		select {
		case request := <-server.Requests:
			request.SendReply("OK.")
		case <-t.Context().Done():
		}
	}()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/v1"+provider.pathSuffix, strings.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(data)
}

// assertRejectsMutations checks that provider accepts validRequest, and rejects
// it after each of mutations and definitionMutations.
func assertRejectsMutations(t *testing.T, provider Provider, validRequest string, mutations ...invalidMutation) {
	t.Helper()
	status, responseBody := postRequest(t, provider, validRequest)
	require.Equal(t, http.StatusOK, status, responseBody)
	for _, mutation := range slices.Concat(definitionMutations, mutations) {
		require.Contains(t, validRequest, mutation.from)
		status, responseBody := postRequest(t, provider, strings.ReplaceAll(validRequest, mutation.from, mutation.to))
		assert.Equal(t, http.StatusBadRequest, status, mutation)
		assert.Contains(t, responseBody, mutation.expectedError, mutation)
	}
}

const validChatRequest = `{"tools":[{"type":"function","function":{"name":"get_item","description":"","parameters":` + parameters + `}}],"messages":[
	{"role":"user","content":"Hi"},
	{"role":"assistant","reasoning_content":"` + reasoningSignature + `","tool_calls":[
		{"id":"call_1","type":"function","function":{"name":"get_item","arguments":"{}"}},
		{"id":"call_2","type":"function","function":{"name":"get_item","arguments":"{}"}}]},
	{"role":"tool","tool_call_id":"call_1","content":"a"},
	{"role":"tool","tool_call_id":"call_2","content":"b"}]}`

func TestOpenAIChatRejectsInvalidRequests(t *testing.T) {
	assertRejectsMutations(t, OpenAIChat, validChatRequest,
		invalidMutation{`"description":""`, `"strict":true`, "require every property"},
		invalidMutation{`"tool_call_id":"call_2"`, `"tool_call_id":"call_3"`, "matches no pending call"},
		invalidMutation{`"role":"tool","tool_call_id":"call_2"`, `"role":"user"`, "have no result"},
		invalidMutation{`"content":"a"},`, `"content":"a"},{"role":"user","content":"Now"},`, "have no result"},
		invalidMutation{`call_2`, `call_1`, "used twice"},
		invalidMutation{`call_2`, strings.Repeat("x", 41), "too long"},
		invalidMutation{`"arguments":"{}"`, `"arguments":{}`, "malformed"},
		invalidMutation{`"content":"Hi"},`, `"content":"Hi"},{"role":"assistant","content":null},`, "neither content nor calls"},
		invalidMutation{`"role":"user"`, `"role":"model"`, "is invalid"},
	)
}

func TestDeepSeekRejectsInvalidRequests(t *testing.T) {
	assertRejectsMutations(t, DeepSeek, validChatRequest, invalidMutation{`"reasoning_content"`, `"x"`, "must be passed back"})
}

func TestOpenAIResponsesRejectsInvalidRequests(t *testing.T) {
	const reasoning = `{"type":"reasoning","id":"rs_1","encrypted_content":"` + reasoningSignature + `"},`
	assertRejectsMutations(t, OpenAIResponses, `{"tools":[{"type":"function","name":"get_item","description":"","strict":false,"parameters":`+parameters+`}],"input":[
		{"role":"user","content":"Hi"},`+reasoning+`
		{"type":"function_call","id":"fc_1","call_id":"call_1","name":"get_item","arguments":"{}"},
		{"type":"function_call_output","call_id":"call_1","output":"a"},
		{"type":"function_call","call_id":"Ab3dEf6hI","name":"get_item","arguments":"{}"},
		{"type":"function_call_output","call_id":"Ab3dEf6hI","output":"b"}]}`,
		invalidMutation{`"strict":false,`, ``, "require every property"},
		invalidMutation{reasoning, ``, "without its reasoning item"},
		invalidMutation{`"id":"fc_1",`, ``, "without its following item"},
		invalidMutation{`"id":"fc_1"`, `"id":"call_1"`, "must begin with fc"},
		invalidMutation{`"encrypted_content"`, `"x"`, "is not stored"},
		invalidMutation{`"type":"function_call","call_id"`, `"type":"function_call","id":"fc_2","call_id"`, "without its reasoning item"},
		invalidMutation{`"call_id":"call_1","output"`, `"call_id":"fc_1","output"`, "matches no pending call"},
		invalidMutation{`{"type":"function_call_output","call_id":"call_1","output":"a"},`, ``, "have no result"},
		invalidMutation{`"role":"user"`, `"role":"tool"`, "is invalid"},
	)
}

func TestAnthropicRejectsInvalidRequests(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"` + reasoningText + `","signature":"` + reasoningSignature + `"},`
	assertRejectsMutations(t, Anthropic, `{"max_tokens":9,"tools":[{"name":"get_item","description":"","input_schema":`+parameters+`}],"messages":[
		{"role":"user","content":[{"type":"text","text":"Hi"}]},
		{"role":"assistant","content":[`+thinking+`
			{"type":"tool_use","id":"call_1","name":"get_item","input":{}},
			{"type":"tool_use","id":"call_2","name":"get_item","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1"},{"type":"tool_result","tool_use_id":"call_2"}]}]}`,
		invalidMutation{`"input_schema"`, `"parameters"`, "of type object"},
		invalidMutation{thinking, ``, "without its thinking block"},
		invalidMutation{reasoningSignature, `modified`, "was modified"},
		invalidMutation{`call_2`, `call.2`, "is invalid"},
		invalidMutation{`call_2`, `call_1`, "used twice"},
		invalidMutation{`"input":{}`, `"input":null`, "must be an object"},
		invalidMutation{`"text":"Hi"`, `"text":" "`, "is blank"},
		invalidMutation{`{"type":"text","text":"Hi"}`, ``, "has no content"},
		invalidMutation{`"tool_use_id":"call_2"`, `"tool_use_id":"call_3"`, "matches no pending call"},
		invalidMutation{`[{"type":"tool_result"`, `[{"type":"text","text":"Now"},{"type":"tool_result"`, "have no result"},
		invalidMutation{`"call_1"},{`, `"call_1"}]},{"role":"user","content":[{`, "have no result"},
		invalidMutation{`"call_2"}]}`, `"call_2"}]},{"role":"assistant","content":[{"type":"text","text":"So"}]}`, "must end with a user"},
	)
}

func TestGeminiRejectsInvalidRequests(t *testing.T) {
	const secondResponse = `,{"functionResponse":{"id":"call_2","name":"get_item","response":{"error":"b"}}}`
	assertRejectsMutations(t, Gemini, `{"tools":[{"functionDeclarations":[{"name":"get_item","description":"","parametersJsonSchema":`+parameters+`}]}],"contents":[
		{"role":"user","parts":[{"text":"Hi"}]},
		{"role":"model","parts":[
			{"functionCall":{"id":"call_1","name":"get_item"},"thoughtSignature":"`+reasoningSignature+`"},
			{"functionCall":{"id":"call_2","name":"get_item"}}]},
		{"role":"user","parts":[{"functionResponse":{"id":"call_1","name":"get_item","response":{"output":"a"}}}`+secondResponse+`]}]}`,
		invalidMutation{`"description":""`, `"parameters":{}`, "mutually exclusive"},
		invalidMutation{`"thoughtSignature"`, `"x"`, "no thought signature"},
		invalidMutation{`"Hi"}]},`, `"Hi"}]},{"role":"model","parts":[{"text":"Bye"}]},`, "must follow a user turn"},
		invalidMutation{secondResponse, ``, "have no result"},
		invalidMutation{secondResponse, `]},{"role":"user","parts":[` + secondResponse[1:], "have no result"},
		invalidMutation{secondResponse, secondResponse + `,{"text":"Now"}`, "must contain no other part"},
		invalidMutation{secondResponse, secondResponse + `]},{"role":"model","parts":[{"text":"So"}`, "must end with a user"},
		invalidMutation{`"name":"get_item","response"`, `"response"`, "must name its function"},
		invalidMutation{`{"output":"a"}`, `"a"`, "malformed"},
		invalidMutation{`{"text":"Hi"}`, ``, "has no parts"},
		invalidMutation{`"role":"model"`, `"role":"assistant"`, "is invalid"},
	)
}
