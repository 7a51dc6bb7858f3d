package wire

import (
	"encoding/json"
	"errors"

	"github.com/agenda/agenda/tool"
)

// OpenAIChat is OpenAI's Chat Completions API, which Ollama, vLLM, Mistral and
// many others also serve. A reply is the message of a choice. A notice is a
// synthetic call and its result, which DeepSeek and Gemini 3 reject: unless the
// endpoint is known to accept it, use [Format.WithUserNotices].
//
// With openai-go, a tool is an openai.ChatCompletionToolUnionParam and a
// message is an openai.ChatCompletionMessageParamUnion.
var OpenAIChat = Format{chat{}, chat{}}

type chat struct{ openAI }

type chatTool struct {
	Type     string          `json:"type"`
	Function tool.Definition `json:"function"`
}

// chatAssistant has no content: some servers reject an empty one beside calls.
type chatAssistant[A any] struct {
	Role      string        `json:"role"`
	ToolCalls []chatCall[A] `json:"tool_calls"`
}

// chatCall is written with a string for A, and read with any JSON.
type chatCall[A any] struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function chatFunction[A] `json:"function"`
}

type chatFunction[A any] struct {
	Name      string `json:"name"`
	Arguments A      `json:"arguments"`
}

type chatResult struct {
	Role       string `json:"role"`
	ToolCallID string `json:"tool_call_id"`
	Content    string `json:"content"`
}

func (chat) encodeTools(definitions []tool.Definition) []any {
	return encodeEach(definitions, func(d tool.Definition) chatTool { return chatTool{"function", d} })
}

func (c chat) decodeCalls(reply []byte) (invocations []invocation, err error) {
	var message chatAssistant[json.RawMessage]
	if err := json.Unmarshal(reply, &message); err != nil {
		return nil, err
	}
	if message.Role != "assistant" {
		return nil, errors.New("expected the assistant's message, as in choices[0].message")
	}
	for _, call := range message.ToolCalls {
		if call.Type == "function" || call.Type == "" {
			invocations = append(invocations, c.decodeCall(call.ID, call.Function.Name, call.Function.Arguments))
		}
	}
	return invocations, nil
}

func (c chat) encodeResults(invocations []invocation) []any {
	return encodeEach(invocations, func(v invocation) chatResult { return chatResult{"tool", v.ID, c.formatOutput(v)} })
}

func (chat) encodeCall(c tool.Call) any {
	call := chatCall[string]{c.ID, "function", chatFunction[string]{c.Name, string(c.Arguments)}}
	return chatAssistant[string]{"assistant", []chatCall[string]{call}}
}
