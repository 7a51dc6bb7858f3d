package eino

import (
	"context"
	"os"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

type message = *schema.Message

func TestEino(t *testing.T) {
	hosttest.Harness[message]{Provider: mock.OpenAIChat, NewHost: newHost, SetEnvironment: hosttest.SetOpenAIEnvironment}.RunSuite(t)
}

// newHost adapts eino's ReAct agent, which runs a whole turn in one call.
func newHost(ctx context.Context, config chat.HostConfig) (chat.Host[message], error) {
	model, err := openai.NewChatModel(ctx, &openai.ChatModelConfig{BaseURL: os.Getenv("OPENAI_BASE_URL"), Model: config.Model})
	if err != nil {
		return chat.Host[message]{}, err
	}
	agent, err := react.NewAgent(ctx, NewAgentConfig(model, config.Tools))
	runRound := func(ctx context.Context, history []message) (chat.Round[message], error) {
		futureOption, future := react.WithMessageFuture()
		finalReply, err := agent.Generate(ctx, append([]message{schema.SystemMessage(config.SystemPrompt)}, history...), futureOption)
		if err != nil {
			return chat.Round[message]{}, err
		}
		round := chat.Round[message]{Text: finalReply.Content}
		for messages := future.GetMessages(); ; {
			m, ok, err := messages.Next()
			if !ok || err != nil {
				return round, err
			}
			round.Reply = append(round.Reply, m)
		}
	}
	return chat.Host[message]{NewUserMessage: schema.UserMessage, RunRound: runRound}, err
}
