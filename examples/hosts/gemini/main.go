// Gemini is a chat agent on Google's Gemini API.
//
//	GEMINI_API_KEY=... go run ./gemini
//
// GOOGLE_GEMINI_BASE_URL overrides the endpoint.
package main

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/genai"

	"github.com/agenda/agenda/examples/hosts/internal/chat"
	"github.com/agenda/agenda/tool/wire"
)

type content = *genai.Content

func main() { chat.RunProgram("gemini-3.8-flash", newHost) }

func newHost(ctx context.Context, config chat.HostConfig) (chat.Host[content], error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{Backend: genai.BackendGeminiAPI})
	if err != nil {
		return chat.Host[content]{}, err
	}

	tools, err := wire.Tools[*genai.Tool](wire.Gemini, config.Tools)
	runRound := func(ctx context.Context, history []content) (chat.Round[content], error) {
		reply, err := generateReply(ctx, client, config, tools, history)
		if err != nil {
			return chat.Round[content]{}, err
		}
		results, err := wire.Run[content](ctx, wire.Gemini, config.Tools, reply)
		return chat.Round[content]{Text: getText(reply), Reply: []content{reply}, Results: results}, err
	}

	return chat.Host[content]{NewUserMessage: newUserMessage, RunRound: runRound}, err
}

func generateReply(ctx context.Context, client *genai.Client, config chat.HostConfig, tools []*genai.Tool, history []content) (content, error) {
	requestConfig := &genai.GenerateContentConfig{SystemInstruction: newUserMessage(config.SystemPrompt), Tools: tools}
	response, err := client.Models.GenerateContent(ctx, config.Model, history, requestConfig)
	if err != nil {
		return nil, err
	}
	if len(response.Candidates) == 0 {
		return nil, errors.New("the prompt was blocked")
	}
	candidate := response.Candidates[0]
	if candidate.Content == nil || candidate.Content.Role == "" {
		return nil, fmt.Errorf("the reply has no content: %s", candidate.FinishReason)
	}
	return candidate.Content, nil
}

func newUserMessage(text string) content { return genai.NewContentFromText(text, genai.RoleUser) }

// getText replaces the SDK's Text method, which logs a warning for a reply that has calls.
func getText(reply content) (text string) {
	for _, part := range reply.Parts {
		if !part.Thought {
			text += part.Text
		}
	}
	return text
}
