package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agenda/agenda/tool"
)

// Anthropic is Anthropic's Messages API. A reply is the returned message.
//
// Its calls run if its stop_reason is tool_use, end_turn or absent. After a
// token limit, a call in the last block fails without running. After any other
// reason, such as refusal, every call does. Calls before a fallback block
// belong to a model that declined, and get no result.
//
// A notice is a synthetic call and its result, which suits thinking that is
// disabled or adaptive; with a thinking budget, use [Format.WithUserNotices].
//
// With anthropic-sdk-go, a tool is an anthropic.ToolUnionParam and a message
// is an anthropic.MessageParam.
var Anthropic = Format{anthropic{}, anthropic{}}

type anthropic struct{}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type anthropicMessage[Block any] struct {
	Role    string  `json:"role"`
	Content []Block `json:"content"`
}

type anthropicText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type anthropicCall struct {
	Type  string          `json:"type"`
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

type anthropicResult struct {
	Type      string          `json:"type"`
	ToolUseID string          `json:"tool_use_id"`
	Content   []anthropicText `json:"content"`
	IsError   bool            `json:"is_error,omitempty"`
}

func (anthropic) encodeTools(definitions []tool.Definition) []any {
	return encodeEach(definitions, func(d tool.Definition) anthropicTool {
		return anthropicTool{d.Name, d.Description, d.Parameters}
	})
}

func (anthropic) decodeCalls(reply []byte) (invocations []invocation, err error) {
	var message struct {
		anthropicMessage[anthropicCall]
		StopReason string `json:"stop_reason"`
	}
	if err := json.Unmarshal(reply, &message); err != nil {
		return nil, err
	}
	if message.Role != "assistant" {
		return nil, errors.New("expected the assistant's message")
	}
	for i, block := range message.Content {
		switch block.Type {
		case "fallback": // the earlier calls are removed from the history, so a result would have no call
			invocations = nil
		case "tool_use":
			v := newInvocation(block.ID, block.Name, block.Input)
			if err := checkStopReason(message.StopReason, i == len(message.Content)-1); err != nil {
				v.rejectCall(err)
			}
			invocations = append(invocations, v)
		}
	}
	return invocations, nil
}

// checkStopReason returns the reason that a call must not run, or nil.
func checkStopReason(stopReason string, isLastBlock bool) error {
	switch stopReason {
	case "tool_use", "end_turn", "": // a request type has no stop_reason
		return nil
	case "max_tokens", "model_context_window_exceeded":
		if isLastBlock { // a truncated input is still valid JSON, so the decoder would accept it
			return errTruncatedCall
		}
		return nil
	}
	return fmt.Errorf("the reply ended with stop_reason %q", stopReason)
}

// encodeResults returns one message for all calls, as the API requires.
func (anthropic) encodeResults(invocations []invocation) []any {
	message := anthropicMessage[anthropicResult]{Role: "user"}
	for _, v := range invocations {
		text := v.result.Result
		if strings.TrimSpace(text) == "" { // the API rejects a blank block
			text = string(v.result.Status)
		}
		message.Content = append(message.Content, anthropicResult{"tool_result", v.ID, []anthropicText{{"text", text}}, v.hasFailed()})
	}
	return []any{message}
}

func (anthropic) encodeUserMessage(text string) any {
	return anthropicMessage[anthropicText]{"user", []anthropicText{{"text", text}}}
}

func (anthropic) encodeCall(c tool.Call) any {
	return anthropicMessage[anthropicCall]{"assistant", []anthropicCall{{"tool_use", c.ID, c.Name, c.Arguments}}}
}
