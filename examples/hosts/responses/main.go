// Responses is a chat agent on OpenAI's Responses API. It sends the whole
// history with each request, and sets store to false.
//
//	OPENAI_API_KEY=... go run ./responses
//
// OPENAI_BASE_URL overrides the endpoint.
package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

type item = responses.ResponseInputItemUnionParam

func main() { chat.RunProgram(openai.ChatModelGPT5_6Terra, newHost) }

func newHost(_ context.Context, config chat.HostConfig) (chat.Host[item], error) {
	client := openai.NewClient()

	tools, err := wire.Tools[responses.ToolUnionParam](wire.OpenAIResponses, config.Tools)
	runRound := func(ctx context.Context, history []item) (chat.Round[item], error) {
		reply, err := createResponse(ctx, client, config, tools, history)
		if err != nil {
			return chat.Round[item]{}, err
		}
		results, err := wire.Run[item](ctx, wire.OpenAIResponses, config.Tools, reply)
		return chat.Round[item]{Text: getText(reply), Reply: convertReply(reply), Results: results}, err
	}
	convertNotice := func(n tool.Notice) ([]item, error) { return wire.Notice[item](wire.OpenAIResponses, n) }

	return chat.Host[item]{NewUserMessage: newUserMessage, ConvertNotice: convertNotice, RunRound: runRound}, err
}

func createResponse(ctx context.Context, client openai.Client, config chat.HostConfig, tools []responses.ToolUnionParam, history []item) (*responses.Response, error) {
	reply, err := client.Responses.New(ctx, responses.ResponseNewParams{
		Model:        config.Model,
		Instructions: openai.String(config.SystemPrompt),
		Input:        responses.ResponseNewParamsInputUnion{OfInputItemList: history},
		Tools:        tools,
		Store:        openai.Bool(false),
		Include:      []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
	})
	if err == nil && reply.Status == responses.ResponseStatusFailed {
		err = errors.New(reply.Error.Message)
	}
	return reply, err
}

func newUserMessage(text string) item {
	return responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser)
}

// getText is like the SDK's OutputText, but includes refusals.
func getText(reply *responses.Response) (text string) {
	for _, output := range reply.Output {
		if output.Type == "message" {
			for _, part := range output.Content {
				text += part.Text + part.Refusal
			}
		}
	}
	return text
}

// convertReply converts output items to input items unchanged, because the API
// requires each call to be sent back with its reasoning item.
func convertReply(reply *responses.Response) (items []item) {
	for _, output := range reply.Output {
		items = append(items, param.Override[item](json.RawMessage(output.RawJSON())))
	}
	return items
}
