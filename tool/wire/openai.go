package wire

import "encoding/json"

// openAI has the methods that OpenAI's two APIs share.
type openAI struct{}

type openAIUserMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (openAI) encodeUserMessage(text string) any { return openAIUserMessage{"user", text} }

// formatOutput marks a failure in its text: these APIs have no flag for one.
func (openAI) formatOutput(v invocation) string {
	if v.hasFailed() {
		return "Error: " + v.result.Result
	}
	return v.result.Result
}

// decodeCall accepts arguments as OpenAI sends them, in a string that may contain
// any text, or as the bare object that some compatible servers send.
func (openAI) decodeCall(id, name string, arguments json.RawMessage) invocation {
	var text string
	if json.Unmarshal(arguments, &text) == nil {
		arguments = json.RawMessage(text)
	}
	return newInvocation(id, name, arguments)
}
