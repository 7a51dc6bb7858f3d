// Package langchaingo adapts a registry's tools to langchaingo. Copy this file.
//
// It uses llms.Model directly, because langchaingo's agents replace each tool's
// schema with one string parameter. Call [NewTools] once, then repeat this
// until results is empty:
//
//	response, err := model.GenerateContent(ctx, history, llms.WithTools(tools))
//	results := ExecuteCalls(ctx, registry, response)
//	history = append(append(history, response.AssistantMessage()), results...)
//
// To deliver a wake-up, append llms.TextParts(llms.ChatMessageTypeHuman,
// wakeup.Message) to the history between requests.
package langchaingo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/agenda/agenda/tool"
)

// NewTools returns the definitions of registry, for llms.WithTools.
func NewTools(registry *tool.Registry) (tools []llms.Tool, err error) {
	for _, t := range registry.Tools() {
		definition := t.Definition()
		var schema map[string]any // the googleai provider accepts no other type
		if err := json.Unmarshal(definition.Parameters, &schema); err != nil {
			return nil, err
		}
		describeEnums(schema)
		function := &llms.FunctionDefinition{Name: definition.Name, Description: definition.Description, Parameters: schema}
		tools = append(tools, llms.Tool{Type: "function", Function: function})
	}
	return tools, nil
}

// describeEnums appends the values of each enum in schema to its description,
// because the googleai provider drops the enum keyword.
func describeEnums(schema map[string]any) {
	if values, ok := schema["enum"].([]any); ok {
		description, _ := schema["description"].(string)
		schema["description"] = strings.TrimSpace(fmt.Sprintf("%s (one of %q)", description, values))
	}
	if items, ok := schema["items"].(map[string]any); ok {
		describeEnums(items)
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, property := range properties {
		if property, ok := property.(map[string]any); ok {
			describeEnums(property)
		}
	}
}

// completeStopReasons are the providers' stop reasons for a complete reply.
// After any other, such as a token limit or a refusal, arguments may be truncated.
var completeStopReasons = []string{"", "stop", "tool_calls", "tool_use", "end_turn", "FinishReasonStop"}

// ExecuteCalls executes the tool calls of response sequentially, and returns the
// messages that contain their results. It returns nil if there are no calls.
func ExecuteCalls(ctx context.Context, registry *tool.Registry, response *llms.ContentResponse) (messages []llms.MessageContent) {
	for _, part := range response.AssistantMessage().Parts {
		call, ok := part.(llms.ToolCall)
		if !ok {
			continue
		}
		// The OpenAI-style providers, which set call.Type, require one message for
		// each result. Anthropic and googleai require one message for all results.
		if call.Type != "" || messages == nil {
			messages = append(messages, llms.MessageContent{Role: llms.ChatMessageTypeTool})
		}
		content := executeCall(ctx, registry, call, response.Choices[0].StopReason)
		message := &messages[len(messages)-1]
		message.Parts = append(message.Parts, llms.ToolCallResponse{ToolCallID: call.ID, Name: call.FunctionCall.Name, Content: content})
	}
	return messages
}

func executeCall(ctx context.Context, registry *tool.Registry, call llms.ToolCall, stopReason string) string {
	if !slices.Contains(completeStopReasons, stopReason) {
		return fmt.Sprintf("Error: the call was not run, because the reply ended with stop reason %q", stopReason)
	}
	result := registry.ExecuteCall(ctx, tool.Call{ID: call.ID, Name: call.FunctionCall.Name, Arguments: json.RawMessage(call.FunctionCall.Arguments)})
	if result.Status == tool.StatusError {
		return "Error: " + result.Result // llms.ToolCallResponse has no error flag
	}
	return result.Result
}
