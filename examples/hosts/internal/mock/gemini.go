package mock

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/agenda/agenda/tool"
)

// Gemini is Google's generateContent API, with a model that signs its thoughts.
// Unlike that API, it also requires the signatures of earlier turns.
var Gemini = Provider{":generateContent", parseGeminiRequest, buildGeminiReply}

type geminiRequest struct {
	SystemInstruction struct{ Parts textContent }
	Tools             []struct {
		FunctionDeclarations []struct {
			Name, Description                string
			Parameters, ParametersJSONSchema json.RawMessage
		}
	}
	Contents []struct {
		Role  string
		Parts []geminiPart
	}
}

type geminiPart struct {
	Text, ThoughtSignature string
	Thought                bool
	FunctionCall           *struct{ ID, Name string }
	FunctionResponse       *struct {
		ID, Name string
		Response *struct{ Output, Error string }
	}
}

func parseGeminiRequest(r *Request, body []byte) {
	var request geminiRequest
	r.decodeBody(body, &request)
	r.SystemPrompt = string(request.SystemInstruction.Parts)
	for _, t := range request.Tools {
		r.checkRule(len(t.FunctionDeclarations) > 0, "a tool is empty")
		for _, d := range t.FunctionDeclarations {
			r.checkRule(d.Parameters == nil || d.ParametersJSONSchema == nil, "parameters and parametersJsonSchema are mutually exclusive")
			r.addTool(tool.Definition{Name: d.Name, Description: d.Description, Parameters: slices.Concat(d.Parameters, d.ParametersJSONSchema)})
		}
	}
	previousRole := ""
	for _, c := range request.Contents {
		r.checkRule(c.Role == "user" || c.Role == "model", "role %q is invalid", c.Role)
		r.checkRule(len(c.Parts) > 0, "a turn has no parts")
		if c.Role == "user" {
			parseGeminiUserMessage(r, c.Parts)
		} else {
			parseGeminiModelMessage(r, c.Parts, previousRole)
		}
		previousRole = c.Role
	}
	r.checkRule(previousRole == "user", "the conversation must end with a user turn")
}

func parseGeminiUserMessage(r *Request, parts []geminiPart) {
	hasPendingCalls := len(r.pendingCallIDs) > 0
	for _, p := range parts {
		f := p.FunctionResponse
		if f == nil {
			r.checkRule(!hasPendingCalls, "a turn of function responses must contain no other part")
			r.checkRule(p.Text != "", "a part has no data")
			r.addText(UserText, p.Text)
			continue
		}
		r.checkRule(slices.Contains(r.History, Entry{Kind: ToolCall, CallID: f.ID, Text: f.Name}), "response %q must name its function", f.ID)
		r.checkRule(f.Response != nil, "response %q has no response object", f.ID)
		if f.Response != nil {
			r.addResult(f.ID, cmp.Or(f.Response.Error, f.Response.Output), f.Response.Error != "")
		}
	}
	r.checkNoPendingCalls()
}

func parseGeminiModelMessage(r *Request, parts []geminiPart, previousRole string) {
	r.checkNoPendingCalls()
	for _, p := range parts {
		if f := p.FunctionCall; f != nil {
			r.checkRule(previousRole == "user", "a function call must follow a user turn or a function response")
			r.checkRule(len(r.pendingCallIDs) > 0 || p.ThoughtSignature == reasoningSignature, "call %q has no thought signature", f.ID)
			r.addCall(f.ID, f.Name)
		} else if !p.Thought {
			r.addText(ModelText, p.Text)
		}
	}
}

func buildGeminiReply(_ *Request, text string, calls []Call) jsonObject {
	var parts []jsonObject
	if text != "" {
		parts = append(parts, jsonObject{"text": reasoningText, "thought": true}, jsonObject{"text": text})
	}
	for i, c := range calls {
		part := jsonObject{"functionCall": jsonObject{"id": c.ID, "name": c.Name, "args": json.RawMessage(c.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = reasoningSignature
		}
		parts = append(parts, part)
	}
	return jsonObject{"candidates": []jsonObject{{"content": jsonObject{"role": "model", "parts": parts}, "finishReason": "STOP"}}}
}
