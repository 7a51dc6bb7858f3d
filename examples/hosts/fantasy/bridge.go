// Package fantasy adapts a registry's tools to Charm's fantasy. Copy this file.
//
//	tools, err := Tools(registry)
//	agent := fantasy.NewAgent(model, fantasy.WithTools(tools...), fantasy.WithSystemPrompt(registry.Instructions()))
//
// To deliver a wake-up, run the agent again with wakeup.Message as its prompt.
//
// Fantasy validates a call before the registry receives it. It applies its own
// repairs to malformed JSON, and rejects an unknown tool or a misspelled
// required parameter. It has no step limit unless you pass
// fantasy.WithStopConditions; allow about two steps for each task of a plan.
package fantasy

import (
	"context"
	"encoding/json"

	"charm.land/fantasy"

	"github.com/agenda/agenda/tool"
)

// Tools returns the tools of registry. None is marked as parallel, so calls run sequentially.
func Tools(registry *tool.Registry) (tools []fantasy.AgentTool, err error) {
	for _, t := range registry.Tools() {
		definition := t.Definition()
		schema := struct {
			Properties map[string]any
			Required   []string
		}{Required: []string{}} // fantasy encodes nil as null, which OpenAI rejects
		if err := json.Unmarshal(definition.Parameters, &schema); err != nil {
			return nil, err
		}
		info := fantasy.ToolInfo{Name: definition.Name, Description: definition.Description, Parameters: schema.Properties, Required: schema.Required}
		tools = append(tools, &toolAdapter{registry: registry, info: info})
	}
	return tools, nil
}

// A toolAdapter implements [fantasy.AgentTool].
type toolAdapter struct {
	registry *tool.Registry
	info     fantasy.ToolInfo
	options  fantasy.ProviderOptions
}

// Run executes one call.
func (a *toolAdapter) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	result := a.registry.ExecuteCall(ctx, tool.Call{ID: call.ID, Name: a.info.Name, Arguments: json.RawMessage(call.Input)})
	if result.Status == tool.StatusError {
		return fantasy.NewTextErrorResponse("Error: " + result.Result), nil // OpenAI's API has no error flag
	}
	return fantasy.NewTextResponse(result.Result), nil
}

// Info returns the tool's definition.
func (a *toolAdapter) Info() fantasy.ToolInfo { return a.info }

// ProviderOptions returns the options of SetProviderOptions.
func (a *toolAdapter) ProviderOptions() fantasy.ProviderOptions { return a.options }

// SetProviderOptions sets options that are sent with the definition, such as a cache breakpoint.
func (a *toolAdapter) SetProviderOptions(options fantasy.ProviderOptions) { a.options = options }
