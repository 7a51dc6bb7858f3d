// Anthropic is a chat agent on Anthropic's Messages API.
//
//	ANTHROPIC_API_KEY=... go run ./anthropic
//
// ANTHROPIC_BASE_URL overrides the endpoint.
package main

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

type message = anthropic.MessageParam

func main() { chat.RunProgram(anthropic.ModelClaudeSonnet5_5, newHost) }

func newHost(_ context.Context, config chat.HostConfig) (chat.Host[message], error) {
	client := anthropic.NewClient()

	tools, err := wire.Tools[anthropic.ToolUnionParam](wire.Anthropic, config.Tools)
	runRound := func(ctx context.Context, history []message) (chat.Round[message], error) {
		reply, err := client.Messages.New(ctx, newRequest(config, tools, history))
		if err != nil {
			return chat.Round[message]{}, err
		}
		results, err := wire.Run[message](ctx, wire.Anthropic, config.Tools, reply)
		return chat.Round[message]{Text: getText(reply), Reply: []message{reply.ToParam()}, Results: results}, err
	}
	convertNotice := func(n tool.Notice) ([]message, error) { return wire.Notice[message](wire.Anthropic, n) }

	return chat.Host[message]{NewUserMessage: newUserMessage, ConvertNotice: convertNotice, RunRound: runRound}, err
}

func newRequest(config chat.HostConfig, tools []anthropic.ToolUnionParam, history []message) anthropic.MessageNewParams {
	return anthropic.MessageNewParams{
		Model:     config.Model,
		MaxTokens: 16000,
		System:    []anthropic.TextBlockParam{{Text: config.SystemPrompt}},
		Messages:  history,
		Tools:     tools,
	}
}

func newUserMessage(text string) message {
	return anthropic.NewUserMessage(anthropic.NewTextBlock(text))
}

func getText(reply *anthropic.Message) (text string) {
	for _, block := range reply.Content {
		text += block.Text
	}
	return text
}
