package mock

import (
	"encoding/json"
	"strings"

	"github.com/agenda/agenda/tool"
)

// Anthropic is Anthropic's Messages API, with adaptive thinking. Unlike that API,
// it requires the thinking block of every reply that has calls.
var Anthropic = Provider{"/v1/messages", parseAnthropicRequest, buildAnthropicReply}

type anthropicRequest struct {
	MaxTokens int `json:"max_tokens"`
	System    textContent
	Tools     []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content []anthropicBlock
	}
}

type anthropicBlock struct {
	Type, Text, ID, Name, Thinking, Signature string
	Input                                     map[string]json.RawMessage
	ToolUseID                                 string `json:"tool_use_id"`
	IsError                                   bool   `json:"is_error"`
	Content                                   textContent
}

func parseAnthropicRequest(r *Request, body []byte) {
	var request anthropicRequest
	r.decodeBody(body, &request)
	r.checkRule(request.MaxTokens > 0, "max_tokens is required")
	r.SystemPrompt = string(request.System)
	for _, t := range request.Tools {
		r.addTool(tool.Definition{Name: t.Name, Description: t.Description, Parameters: t.InputSchema})
	}
	role := ""
	for _, m := range request.Messages {
		role = m.Role
		r.checkRule(role == "user" || role == "assistant", "role %q is invalid", role)
		r.checkRule(len(m.Content) > 0, "a message has no content")
		if role == "user" {
			parseAnthropicUserMessage(r, m.Content)
		} else {
			parseAnthropicAssistantMessage(r, m.Content)
		}
	}
	r.checkRule(role == "user", "the conversation must end with a user message")
}

func parseAnthropicUserMessage(r *Request, blocks []anthropicBlock) {
	for _, b := range blocks {
		if b.Type == "tool_result" {
			r.addResult(b.ToolUseID, string(b.Content), b.IsError)
			continue
		}
		r.checkNoPendingCalls() // results must precede text
		parseAnthropicText(r, UserText, b)
	}
	r.checkNoPendingCalls()
}

func parseAnthropicAssistantMessage(r *Request, blocks []anthropicBlock) {
	r.checkNoPendingCalls()
	for _, b := range blocks {
		switch b.Type {
		case "thinking":
			r.checkRule(b.Thinking == reasoningText && b.Signature == reasoningSignature, "a thinking block was modified")
		case "tool_use":
			r.checkRule(identifierPattern.MatchString(b.ID), "call id %q is invalid", b.ID)
			r.checkRule(b.Input != nil, "a call's input must be an object")
			r.checkRule(!strings.HasPrefix(b.ID, modelCallIDPrefix) || blocks[0].Type == "thinking", "call %q was sent without its thinking block", b.ID)
			r.addCall(b.ID, b.Name)
		default:
			parseAnthropicText(r, ModelText, b)
		}
	}
}

func parseAnthropicText(r *Request, kind Kind, b anthropicBlock) {
	r.checkRule(b.Type == "text", "a %s block is not allowed in this message", b.Type)
	r.checkRule(strings.TrimSpace(b.Text) != "", "a text block is blank")
	r.addText(kind, b.Text)
}

func buildAnthropicReply(_ *Request, text string, calls []Call) jsonObject {
	content, stopReason := []jsonObject{}, "end_turn"
	if text != "" || len(calls) > 0 {
		content = append(content, jsonObject{"type": "thinking", "thinking": reasoningText, "signature": reasoningSignature})
	}
	if text != "" {
		content = append(content, jsonObject{"type": "text", "text": text})
	}
	for _, c := range calls {
		content, stopReason = append(content, jsonObject{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(c.Arguments)}), "tool_use"
	}
	return jsonObject{"id": "msg_1", "type": "message", "role": "assistant", "content": content, "stop_reason": stopReason}
}
