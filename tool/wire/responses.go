package wire

import (
	"encoding/json"
	"errors"

	"github.com/agenda/agenda/tool"
)

// OpenAIResponses is OpenAI's Responses API. A reply is the whole response,
// and messages are input items. A call whose status is incomplete or
// in_progress fails without running. A notice is a synthetic call and its result.
//
// With openai-go, a tool is a responses.ToolUnionParam and a message is a
// responses.ResponseInputItemUnionParam.
var OpenAIResponses = Format{responses{}, responses{}}

type responses struct{ openAI }

type responsesTool struct {
	Type string `json:"type"`
	tool.Definition
	// Unless this is sent as false, models fill in every optional parameter.
	Strict bool `json:"strict"`
}

// responsesCall is written with a string for A, and read with any JSON. It has
// no item id, for which the API would require the reasoning item that led to it.
type responsesCall[A any] struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments A      `json:"arguments"`

	Status string          `json:"status,omitempty"`
	Caller responsesCaller `json:"caller,omitzero"`
}

// responsesCaller identifies the program that made a call. Its result must have the same value.
type responsesCaller struct {
	Type     string `json:"type"`
	CallerID string `json:"caller_id,omitempty"`
}

type responsesResult struct {
	Type   string          `json:"type"`
	CallID string          `json:"call_id"`
	Output string          `json:"output"`
	Caller responsesCaller `json:"caller,omitzero"`
}

func (responses) encodeTools(definitions []tool.Definition) []any {
	return encodeEach(definitions, func(d tool.Definition) responsesTool { return responsesTool{"function", d, false} })
}

func (r responses) decodeCalls(reply []byte) (invocations []invocation, err error) {
	var response struct {
		Output []responsesCall[json.RawMessage] `json:"output"`
	}
	if err := json.Unmarshal(reply, &response); err != nil {
		return nil, err
	}
	if response.Output == nil {
		return nil, errors.New("expected the whole response, with its output")
	}
	for _, item := range response.Output {
		if item.Type != "function_call" {
			continue
		}
		v := r.decodeCall(item.CallID, item.Name, item.Arguments)
		v.caller = item.Caller
		if item.Status != "completed" && item.Status != "" {
			v.rejectCall(errTruncatedCall)
		}
		invocations = append(invocations, v)
	}
	return invocations, nil
}

func (r responses) encodeResults(invocations []invocation) []any {
	return encodeEach(invocations, func(v invocation) responsesResult {
		return responsesResult{"function_call_output", v.ID, r.formatOutput(v), v.caller}
	})
}

func (responses) encodeCall(c tool.Call) any {
	return responsesCall[string]{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: string(c.Arguments)}
}

// encodeUserMessage includes the type, which the API infers but openai-go needs to decode an item.
func (responses) encodeUserMessage(text string) any {
	return struct {
		Type string `json:"type"`
		openAIUserMessage
	}{"message", openAIUserMessage{"user", text}}
}
