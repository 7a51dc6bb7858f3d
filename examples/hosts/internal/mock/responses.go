package mock

import (
	"slices"
	"strings"
)

// OpenAIResponses is OpenAI's Responses API, with store set to false. It rejects
// a tool that omits strict, which that API silently treats as strict.
var OpenAIResponses = Provider{"/responses", parseResponsesRequest, buildResponsesReply}

type responsesRequest struct {
	Instructions string
	Tools        []struct {
		Type string
		openAIFunction
	}
	Input []struct {
		Type, ID, Role, Name, Arguments string
		CallID                          string `json:"call_id"`
		EncryptedContent                string `json:"encrypted_content"`
		Content, Output                 textContent
	}
}

func parseResponsesRequest(r *Request, body []byte) {
	var request responsesRequest
	r.decodeBody(body, &request)
	r.SystemPrompt = request.Instructions
	for _, t := range request.Tools {
		r.addOpenAITool(t.Type, t.openAIFunction, true)
	}
	followsReasoning := false // every item since the last reasoning item has an id
	for i, item := range request.Input {
		if item.Type != "reasoning" {
			r.checkRule(item.ID == "" || followsReasoning, "item %q was sent without its reasoning item", item.ID)
			followsReasoning = followsReasoning && item.ID != ""
		}
		switch item.Type {
		case "reasoning":
			r.checkRule(item.EncryptedContent == reasoningSignature, "reasoning item %q is not stored", item.ID)
			r.checkRule(i+1 < len(request.Input) && request.Input[i+1].ID != "", "reasoning item %q was sent without its following item", item.ID)
			followsReasoning = true
		case "function_call":
			r.checkRule(item.ID == "" || strings.HasPrefix(item.ID, "fc"), "item id %q must begin with fc", item.ID)
			r.addCall(item.CallID, item.Name)
		case "function_call_output":
			r.addTextResult(item.CallID, string(item.Output))
		case "message", "":
			r.checkRule(slices.Contains([]string{"user", "assistant", "system", "developer"}, item.Role), "role %q is invalid", item.Role)
			if item.Role == "assistant" {
				r.addText(ModelText, string(item.Content))
			} else {
				r.addText(UserText, string(item.Content))
			}
		default:
			r.checkRule(false, "item type %q is invalid", item.Type)
		}
	}
	r.checkNoPendingCalls()
}

func buildResponsesReply(r *Request, text string, calls []Call) jsonObject {
	reasoning := jsonObject{"type": "reasoning", "id": "rs_1", "summary": []jsonObject{}}
	if strings.Contains(r.Body, `"reasoning.encrypted_content"`) {
		reasoning["encrypted_content"] = reasoningSignature
	}
	output := []jsonObject{reasoning}
	if text != "" {
		content := []jsonObject{{"type": "output_text", "text": text, "annotations": []jsonObject{}}}
		output = append(output, jsonObject{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content})
	}
	for _, c := range calls {
		output = append(output, jsonObject{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": c.Arguments})
	}
	return jsonObject{"id": "resp_1", "object": "response", "status": "completed", "output": output}
}
