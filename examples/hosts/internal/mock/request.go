package mock

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/tool"
)

// A Request is a host's request in a provider-independent form.
type Request struct {
	Body         string
	SystemPrompt string
	Tools        []tool.Definition
	History      []Entry

	provider       Provider
	response       chan response
	pendingCallIDs []string // the calls that have no result yet
	violations     []string
}

// An Entry is a text, a tool call or a tool result in a request's history.
type Entry struct {
	Kind    Kind
	CallID  string
	Text    string // for a call, the tool's name
	IsError bool   // the result is marked as an error, in the provider's format
}

// A Kind is the type of an entry.
type Kind string

// The kinds of entry.
const (
	UserText   Kind = "user"
	ModelText  Kind = "model"
	ToolCall   Kind = "call"
	ToolResult Kind = "result"
)

// checkRule records a violation unless isSatisfied.
func (r *Request) checkRule(isSatisfied bool, format string, args ...any) {
	if !isSatisfied {
		r.violations = append(r.violations, fmt.Sprintf(format, args...))
	}
}

func (r *Request) decodeBody(body []byte, destination any) {
	err := json.Unmarshal(body, destination)
	r.checkRule(err == nil, "malformed request: %v", err)
}

func (r *Request) addText(kind Kind, text string) {
	r.History = append(r.History, Entry{Kind: kind, Text: text})
}

func (r *Request) addCall(id, name string) {
	r.checkRule(id != "", "a call has no id")
	r.checkRule(!slices.ContainsFunc(r.History, func(e Entry) bool { return e.CallID == id }), "call id %q is used twice", id)
	r.pendingCallIDs = append(r.pendingCallIDs, id)
	r.History = append(r.History, Entry{Kind: ToolCall, CallID: id, Text: name})
}

func (r *Request) addResult(callID, text string, isError bool) {
	r.checkRule(slices.Contains(r.pendingCallIDs, callID), "result %q matches no pending call", callID)
	r.pendingCallIDs = slices.DeleteFunc(r.pendingCallIDs, func(id string) bool { return id == callID })
	r.History = append(r.History, Entry{ToolResult, callID, text, isError})
}

// addTextResult is addResult for an API that has no error flag.
func (r *Request) addTextResult(callID, text string) {
	r.addResult(callID, text, strings.HasPrefix(text, "Error"))
}

func (r *Request) checkNoPendingCalls() {
	r.checkRule(len(r.pendingCallIDs) == 0, "calls %q have no result", r.pendingCallIDs)
	r.pendingCallIDs = nil
}

// A textContent is content that is encoded as a string or as a list of text parts.
type textContent string

// UnmarshalJSON decodes either encoding.
func (c *textContent) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += textContent(part.Text)
	}
	return nil
}
