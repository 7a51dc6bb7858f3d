package langchaingo

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

type message = llms.MessageContent

func TestOpenAI(t *testing.T) {
	harness := hosttest.Harness[message]{
		Provider:        mock.OpenAIChat,
		SetEnvironment:  hosttest.SetOpenAIEnvironment,
		TransformSchema: describeEnums,
		NewHost: func(_ context.Context, config chat.HostConfig) (chat.Host[message], error) {
			model, err := openai.New(openai.WithBaseURL(os.Getenv("OPENAI_BASE_URL")), openai.WithModel(config.Model))
			if err != nil {
				return chat.Host[message]{}, err
			}
			return newHost(model, config)
		},
	}
	harness.RunSuite(t)
	harness.AssertTruncatedCallIsNotRun(t, hosttest.TruncatedOpenAIChatReply)
}

func TestAnthropic(t *testing.T) {
	harness := hosttest.Harness[message]{
		Provider:        mock.Anthropic,
		SetEnvironment:  hosttest.SetAnthropicEnvironment,
		TransformSchema: describeEnums,
		DecodeResult: func(result mock.Entry) mock.Entry {
			result.IsError = strings.HasPrefix(result.Text, "Error: ") // langchaingo cannot set is_error
			return result
		},
		NewHost: func(_ context.Context, config chat.HostConfig) (chat.Host[message], error) {
			model, err := anthropic.New(anthropic.WithBaseURL(os.Getenv("ANTHROPIC_BASE_URL")+"/v1"), anthropic.WithModel(config.Model))
			if err != nil {
				return chat.Host[message]{}, err
			}
			return newHost(model, config)
		},
	}
	harness.RunSuite(t)
	harness.AssertTruncatedCallIsNotRun(t, hosttest.TruncatedAnthropicReply)
}

func TestEnumValuesAreAppendedToDescriptions(t *testing.T) {
	var schema map[string]any
	require.NoError(t, json.Unmarshal([]byte(`{"properties":{
		"enum":{"description":"Not an enum"},
		"status":{"description":"A filter","enum":["ready","done"]},
		"subtasks":{"items":{"properties":{"priority":{"enum":["low"]}}}}}}`), &schema))
	describeEnums(schema)
	actual, err := json.Marshal(schema)
	require.NoError(t, err)
	assert.JSONEq(t, `{"properties":{
		"enum":{"description":"Not an enum"},
		"status":{"description":"A filter (one of [\"ready\" \"done\"])","enum":["ready","done"]},
		"subtasks":{"items":{"properties":{"priority":{"description":"(one of [\"low\"])","enum":["low"]}}}}}}`, string(actual))
}

func newHost(model llms.Model, config chat.HostConfig) (chat.Host[message], error) {
	tools, err := NewTools(config.Tools)
	systemMessage := llms.TextParts(llms.ChatMessageTypeSystem, config.SystemPrompt)
	runRound := func(ctx context.Context, history []message) (round chat.Round[message], err error) {
		response, err := model.GenerateContent(ctx, append([]message{systemMessage}, history...), llms.WithTools(tools))
		if errors.Is(err, anthropic.ErrEmptyResponse) {
			return round, nil
		} else if err != nil {
			return round, err
		}
		for _, choice := range response.Choices {
			round.Text += choice.Content
		}
		round.Reply, round.Results = []message{response.AssistantMessage()}, ExecuteCalls(ctx, config.Tools, response)
		return round, nil
	}
	newUserMessage := func(text string) message { return llms.TextParts(llms.ChatMessageTypeHuman, text) }
	return chat.Host[message]{NewUserMessage: newUserMessage, RunRound: runRound}, err
}
