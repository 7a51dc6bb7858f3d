// Openai is a chat agent on OpenAI's Chat Completions API, or any that is compatible.
//
//	OPENAI_API_KEY=... go run ./openai
//	OPENAI_BASE_URL=http://localhost:11434/v1 go run ./openai -model qwen3
//
// From GPT-5.6 on, OpenAI's models cannot combine reasoning and tool calls on
// this API. Use the responses program for those.
package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

type message = openai.ChatCompletionMessageParamUnion

func main() { chat.RunProgram(openai.ChatModelGPT5_4, newHost) }

func newHost(_ context.Context, config chat.HostConfig) (chat.Host[message], error) {
	client := openai.NewClient()

	tools, err := wire.Tools[openai.ChatCompletionToolUnionParam](wire.OpenAIChat, config.Tools)
	runRound := func(ctx context.Context, history []message) (chat.Round[message], error) {
		reply, err := createCompletion(ctx, client, config, tools, history)
		if err != nil {
			return chat.Round[message]{}, err
		}
		results, err := wire.Run[message](ctx, wire.OpenAIChat, config.Tools, reply)
		return chat.Round[message]{Text: reply.Content + reply.Refusal, Reply: convertReply(reply), Results: results}, err
	}
	convertNotice := func(n tool.Notice) ([]message, error) { return wire.Notice[message](wire.OpenAIChat, n) }

	return chat.Host[message]{NewUserMessage: openai.UserMessage[string], ConvertNotice: convertNotice, RunRound: runRound}, err
}

func createCompletion(ctx context.Context, client openai.Client, config chat.HostConfig, tools []openai.ChatCompletionToolUnionParam, history []message) (*openai.ChatCompletionMessage, error) {
	completion, err := client.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{
		Model:    config.Model,
		Messages: append([]message{openai.SystemMessage(config.SystemPrompt)}, history...),
		Tools:    tools,
	})
	if err != nil {
		return nil, err
	}
	if len(completion.Choices) == 0 {
		return nil, errors.New("the completion has no choices")
	}
	return &completion.Choices[0].Message, nil
}

// convertReply preserves the fields that ToParam drops and some servers require, such as DeepSeek's reasoning_content.
func convertReply(reply *openai.ChatCompletionMessage) []message {
	return []message{param.Override[message](json.RawMessage(reply.RawJSON()))}
}
