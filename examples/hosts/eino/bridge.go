// Package eino adapts a registry's tools to CloudWeGo's eino. Copy this file.
//
//	agent, err := react.NewAgent(ctx, NewAgentConfig(chatModel, registry))
//
// To deliver a wake-up, append schema.UserMessage(wakeup.Message) to the
// history and run the agent again.
package eino

import (
	"context"
	"encoding/json"

	"github.com/cloudwego/eino/components/model"
	einotool "github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/agenda/agenda/tool"
)

// maxToolRounds limits the rounds of tool calls in one run. A plan takes about
// two for each task, and eino's default aborts the run after six.
const maxToolRounds = 200

// NewAgentConfig returns the configuration of a ReAct agent that has the tools of registry.
func NewAgentConfig(chatModel model.ToolCallingChatModel, registry *tool.Registry) *react.AgentConfig {
	return &react.AgentConfig{
		ToolCallingModel: chatModel,
		ToolsConfig:      Tools(registry),
		MaxStep:          2*maxToolRounds + 1, // a round is a model step and a tools step; the final reply is one more
	}
}

// Tools returns the configuration of a tools node. A graph or agent that uses
// it needs a higher step limit than eino's default, as in [NewAgentConfig].
func Tools(registry *tool.Registry) compose.ToolsNodeConfig {
	executeCall := func(ctx context.Context, name, arguments string) (string, error) {
		result := registry.ExecuteCall(ctx, tool.Call{ID: compose.GetToolCallID(ctx), Name: name, Arguments: json.RawMessage(arguments)})
		if result.Status == tool.StatusError {
			return "Error: " + result.Result, nil // a Go error would abort the run
		}
		return result.Result, nil
	}
	// Calls run sequentially, because one may refer to a task that the previous one created.
	config := compose.ToolsNodeConfig{ExecuteSequentially: true, UnknownToolsHandler: executeCall}
	for _, t := range registry.Tools() {
		config.Tools = append(config.Tools, toolAdapter{t.Definition(), executeCall})
	}
	return config
}

// A toolAdapter implements [einotool.InvokableTool].
type toolAdapter struct {
	tool.Definition
	executeCall func(ctx context.Context, name, arguments string) (string, error)
}

// Info returns the tool's definition.
func (a toolAdapter) Info(context.Context) (*schema.ToolInfo, error) {
	var parameters jsonschema.Schema
	if err := json.Unmarshal(a.Parameters, &parameters); err != nil {
		return nil, err
	}
	return &schema.ToolInfo{Name: a.Name, Desc: a.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&parameters)}, nil
}

// InvokableRun executes one call.
func (a toolAdapter) InvokableRun(ctx context.Context, arguments string, _ ...einotool.Option) (string, error) {
	return a.executeCall(ctx, a.Name, arguments)
}
