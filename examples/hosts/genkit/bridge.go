// Package genkit adapts a registry's tools to Genkit. Copy this file.
//
// It replaces Genkit's tool loop, which runs calls concurrently, stops after
// five turns, and aborts on an unknown tool or on arguments that do not match
// the schema. Call [DefineTools] once, then repeat this until results is empty:
//
//	response, err := genkit.Generate(ctx, g, append(options, ai.WithMessages(history...))...)
//	results := ExecuteCalls(ctx, registry, response)
//	history = append(append(history, response.Message), results...)
//
// To deliver a wake-up, append ai.NewUserTextMessage(wakeup.Message) to the
// history between requests.
package genkit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/agenda/agenda/tool"
)

// DefineTools registers the tools of registry with g, and returns the options
// that each genkit.Generate call needs. Those include ai.WithMiddleware, which
// Genkit accepts only once, so pass any other middleware here.
func DefineTools(g *genkit.Genkit, registry *tool.Registry, middleware ...ai.ModelMiddleware) ([]ai.GenerateOption, error) {
	var tools []ai.ToolRef
	indexByName := map[string]int{}
	for index, t := range registry.Tools() {
		definition := t.Definition()
		var schema map[string]any
		if err := json.Unmarshal(definition.Parameters, &schema); err != nil {
			return nil, err
		}
		// Genkit calls runTool only when the tool is run directly, as in its developer UI.
		runTool := func(ctx *ai.ToolContext, input any) (any, error) {
			return executeCall(ctx, registry, &ai.ToolRequest{Name: definition.Name, Input: input}), nil
		}
		tools = append(tools, genkit.DefineTool(g, definition.Name, definition.Description, runTool, ai.WithInputSchema(schema)))
		indexByName[definition.Name] = index
	}
	// Genkit lists tools in map iteration order, which invalidates a provider's prompt cache.
	sortTools := func(next ai.ModelFunc) ai.ModelFunc {
		return func(ctx context.Context, request *ai.ModelRequest, callback ai.ModelStreamCallback) (*ai.ModelResponse, error) {
			slices.SortFunc(request.Tools, func(a, b *ai.ToolDefinition) int { return cmp.Compare(indexByName[a.Name], indexByName[b.Name]) })
			return next(ctx, request, callback)
		}
	}
	middleware = append([]ai.ModelMiddleware{sortTools}, middleware...)
	return []ai.GenerateOption{ai.WithTools(tools...), ai.WithReturnToolRequests(true), ai.WithMiddleware(middleware...)}, nil
}

// ExecuteCalls executes the tool calls of response sequentially, and returns one
// message that contains their results. It returns nil if there are no calls.
func ExecuteCalls(ctx context.Context, registry *tool.Registry, response *ai.ModelResponse) []*ai.Message {
	var parts []*ai.Part
	for _, call := range response.ToolRequests() {
		result := &ai.ToolResponse{Name: call.Name, Ref: call.Ref}
		if reason := response.FinishReason; reason == ai.FinishReasonStop || reason == "" {
			result.Output = executeCall(ctx, registry, call)
		} else { // after a token limit or a refusal, the arguments may be truncated
			result.Output = fmt.Sprintf("Error: the call was not run, because the reply ended with finish reason %q", reason)
		}
		parts = append(parts, ai.NewToolResponsePart(result))
	}
	if parts == nil {
		return nil
	}
	return []*ai.Message{{Role: ai.RoleTool, Content: parts}}
}

// executeCall returns the output of call. Genkit encodes an output as JSON, so a
// result that is already JSON is returned as a json.RawMessage, not as a string.
func executeCall(ctx context.Context, registry *tool.Registry, call *ai.ToolRequest) any {
	arguments, err := json.Marshal(call.Input)
	if err != nil {
		return "Error: " + err.Error()
	}
	result := registry.ExecuteCall(ctx, tool.Call{ID: call.Ref, Name: call.Name, Arguments: arguments})
	if result.Status == tool.StatusError {
		return "Error: " + result.Result
	}
	if output := json.RawMessage(result.Result); json.Valid(output) {
		return output
	}
	return result.Result
}
