package mock

import (
	"cmp"

	"github.com/agenda/agenda/tool"
)

var (
	// OpenAIChat is OpenAI's Chat Completions API.
	OpenAIChat = newChatProvider(false)
	// DeepSeek is the same API, but it requires reasoning_content on every message that has calls.
	DeepSeek = newChatProvider(true)
)

type chatRequest struct {
	Tools []struct {
		Type     string
		Function openAIFunction
	}
	Messages []struct {
		Role       string
		Content    *textContent
		Reasoning  string `json:"reasoning_content"`
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

type openAIFunction struct {
	tool.Definition
	Strict *bool
}

func (r *Request) addOpenAITool(toolType string, function openAIFunction, isStrictByDefault bool) {
	r.checkRule(toolType == "function", "tool type %q is invalid", toolType)
	requiresAll := r.addTool(function.Definition)
	isStrict := *cmp.Or(function.Strict, &isStrictByDefault)
	r.checkRule(!isStrict || requiresAll, "%s: a strict schema must require every property", function.Name)
}

func newChatProvider(requiresReasoning bool) Provider {
	return Provider{
		pathSuffix:   "/chat/completions",
		parseRequest: func(r *Request, body []byte) { parseChatRequest(r, body, requiresReasoning) },
		buildReply: func(_ *Request, text string, calls []Call) jsonObject {
			return buildChatReply(text, calls, requiresReasoning)
		},
	}
}

func parseChatRequest(r *Request, body []byte, requiresReasoning bool) {
	var request chatRequest
	r.decodeBody(body, &request)
	for _, t := range request.Tools {
		r.addOpenAITool(t.Type, t.Function, false)
	}
	for _, m := range request.Messages {
		r.checkRule(m.Content != nil || len(m.ToolCalls) > 0, "a message has neither content nor calls")
		var content string
		if m.Content != nil {
			content = string(*m.Content)
		}
		if m.Role == "tool" {
			r.addTextResult(m.ToolCallID, content)
			continue
		}
		r.checkNoPendingCalls()
		switch m.Role {
		case "system", "developer":
			r.SystemPrompt = content
		case "user":
			r.addText(UserText, content)
		case "assistant":
			if content != "" {
				r.addText(ModelText, content)
			}
			for _, c := range m.ToolCalls {
				r.checkRule(c.Type == "function", "call type %q is invalid", c.Type)
				r.checkRule(len(c.ID) <= 40, "call id %q is too long", c.ID)
				r.checkRule(!requiresReasoning || m.Reasoning == reasoningSignature, "reasoning_content must be passed back")
				r.addCall(c.ID, c.Function.Name)
			}
		default:
			r.checkRule(false, "role %q is invalid", m.Role)
		}
	}
	r.checkNoPendingCalls()
}

func buildChatReply(text string, calls []Call, requiresReasoning bool) jsonObject {
	message, finishReason := jsonObject{"role": "assistant", "content": nil, "refusal": nil}, "stop"
	if text != "" {
		message["content"] = text
	}
	if requiresReasoning {
		message["reasoning_content"] = reasoningSignature
	}
	var toolCalls []jsonObject
	for _, c := range calls {
		toolCalls = append(toolCalls, jsonObject{"id": c.ID, "type": "function", "function": jsonObject{"name": c.Name, "arguments": c.Arguments}})
		message["tool_calls"], finishReason = toolCalls, "tool_calls"
	}
	return jsonObject{"id": "chatcmpl-1", "object": "chat.completion", "choices": []jsonObject{{"index": 0, "message": message, "finish_reason": finishReason}}}
}
