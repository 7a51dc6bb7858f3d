package wire

import (
	"encoding/json"
	"errors"

	"github.com/agenda/agenda/tool"
)

// Gemini is Google's generateContent API. A reply is the content of a
// candidate, and all definitions come in one tool. A notice is a user message:
// Gemini rejects a call that has no thought signature or follows a model's turn.
//
// With genai, a tool is a *genai.Tool and a message is a *genai.Content.
var Gemini = Format{codec: gemini{}}

type gemini struct{}

type geminiTool struct {
	Declarations []geminiDeclaration `json:"functionDeclarations"`
}

type geminiDeclaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parametersJsonSchema"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text   string        `json:"text,omitempty"`
	Call   *geminiCall   `json:"functionCall,omitempty"`
	Result *geminiResult `json:"functionResponse,omitempty"`
}

type geminiCall struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type geminiResult struct {
	ID       string         `json:"id,omitempty"` // older models give their calls none
	Name     string         `json:"name"`
	Response geminiResponse `json:"response"`
}

type geminiResponse struct {
	Output *string `json:"output,omitempty"`
	Error  *string `json:"error,omitempty"`
}

func (gemini) encodeTools(definitions []tool.Definition) []any {
	var combined geminiTool
	for _, d := range definitions {
		combined.Declarations = append(combined.Declarations, geminiDeclaration{d.Name, d.Description, d.Parameters})
	}
	return []any{combined}
}

func (gemini) decodeCalls(reply []byte) (invocations []invocation, err error) {
	var content geminiContent
	if err := json.Unmarshal(reply, &content); err != nil {
		return nil, err
	}
	if content.Role != "model" {
		return nil, errors.New("expected the model's content, as in candidates[0].content")
	}
	for _, part := range content.Parts {
		if c := part.Call; c != nil {
			invocations = append(invocations, newInvocation(c.ID, c.Name, c.Args))
		}
	}
	return invocations, nil
}

// encodeResults returns one message for all calls, as the API requires.
func (gemini) encodeResults(invocations []invocation) []any {
	content := geminiContent{Role: "user"}
	for _, v := range invocations {
		response := geminiResponse{Output: &v.result.Result}
		if v.hasFailed() {
			response = geminiResponse{Error: &v.result.Result}
		}
		content.Parts = append(content.Parts, geminiPart{Result: &geminiResult{v.ID, v.Name, response}})
	}
	return []any{content}
}

func (gemini) encodeUserMessage(text string) any {
	return geminiContent{"user", []geminiPart{{Text: text}}}
}
