package fantasy

import (
	"context"
	"os"
	"testing"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/tool"
)

type message = fantasy.Message

func TestFantasy(t *testing.T) {
	hosttest.Harness[message]{Provider: mock.Anthropic, NewHost: newHost, SetEnvironment: hosttest.SetAnthropicEnvironment}.RunSuite(t)
}

func TestRequiredIsNeverNull(t *testing.T) {
	registry, err := tool.NewRegistry(pkg.NewStopwatchPackage(nil))
	require.NoError(t, err)
	tools, err := Tools(registry)
	require.NoError(t, err)
	require.Len(t, tools, 3)
	for _, agentTool := range tools {
		assert.NotNil(t, agentTool.Info().Required, agentTool.Info().Name)
	}
}

// newHost adapts fantasy's agent, which runs a whole turn in one call.
func newHost(ctx context.Context, config chat.HostConfig) (host chat.Host[message], err error) {
	provider, err := anthropic.New(anthropic.WithBaseURL(os.Getenv("ANTHROPIC_BASE_URL")), anthropic.WithAPIKey(os.Getenv("ANTHROPIC_API_KEY")))
	if err != nil {
		return host, err
	}
	model, err := provider.LanguageModel(ctx, config.Model)
	if err != nil {
		return host, err
	}
	tools, err := Tools(config.Tools)
	agent := fantasy.NewAgent(model, fantasy.WithTools(tools...), fantasy.WithSystemPrompt(config.SystemPrompt))
	host.NewUserMessage = func(text string) message { return fantasy.NewUserMessage(text) }
	host.RunRound = func(ctx context.Context, history []message) (round chat.Round[message], err error) {
		result, err := agent.Generate(ctx, fantasy.AgentCall{Messages: history})
		if err != nil {
			return round, err
		}
		for _, step := range result.Steps {
			round.Text, round.Reply = step.Content.Text(), append(round.Reply, step.Messages...)
		}
		return round, nil
	}
	return host, err
}
