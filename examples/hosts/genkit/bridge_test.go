package genkit

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/firebase/genkit/go/plugins/compat_oai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/tool"
)

type message = *ai.Message

var harness = hosttest.Harness[message]{Provider: mock.OpenAIChat, NewHost: newHost, SetEnvironment: hosttest.SetOpenAIEnvironment, DecodeResult: decodeResult}

// decodeResult unquotes a result that Genkit has encoded as a JSON string.
func decodeResult(result mock.Entry) mock.Entry {
	if json.Unmarshal([]byte(result.Text), &result.Text) == nil {
		result.IsError = strings.HasPrefix(result.Text, "Error: ")
	}
	return result
}

func TestGenkit(t *testing.T) { harness.RunSuite(t) }

func TestTruncatedCallIsNotRun(t *testing.T) {
	harness.AssertTruncatedCallIsNotRun(t, hosttest.TruncatedOpenAIChatReply)
}

func TestToolRunsDirectlyAndReturnsJSON(t *testing.T) {
	registry, err := tool.NewRegistry(pkg.NewStopwatchPackage(nil))
	require.NoError(t, err)
	g := genkit.Init(t.Context())
	_, err = DefineTools(g, registry)
	require.NoError(t, err)
	output, err := genkit.LookupTool(g, "start_stopwatch").RunRaw(t.Context(), struct{}{})
	require.NoError(t, err)
	require.IsType(t, map[string]any{}, output, "a JSON result must not be encoded twice")
	assert.Contains(t, output, "stopwatch_id")
}

func newHost(ctx context.Context, config chat.HostConfig) (chat.Host[message], error) {
	plugin := &compat_oai.OpenAICompatible{Provider: "mock", BaseURL: os.Getenv("OPENAI_BASE_URL")}
	g := genkit.Init(ctx, genkit.WithPlugins(plugin), genkit.WithDefaultModel("mock/"+config.Model))
	options, err := DefineTools(g, config.Tools)
	systemMessage := ai.NewSystemTextMessage(config.SystemPrompt)
	runRound := func(ctx context.Context, history []message) (chat.Round[message], error) {
		history = append([]message{systemMessage}, history...)
		response, err := genkit.Generate(ctx, g, append(options, ai.WithMessages(history...))...)
		if err != nil {
			return chat.Round[message]{}, err
		}
		results := ExecuteCalls(ctx, config.Tools, response)
		return chat.Round[message]{Text: response.Text(), Reply: []message{response.Message}, Results: results}, nil
	}
	return chat.Host[message]{NewUserMessage: ai.NewUserTextMessage, RunRound: runRound}, err
}
