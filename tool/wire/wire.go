package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agenda/agenda/tool"
)

// A Format is one provider's JSON. Use [OpenAIChat], [OpenAIResponses],
// [Anthropic] or [Gemini]: the zero value is invalid, and panics.
type Format struct {
	codec          codec
	syntheticCalls syntheticCallEncoder // nil if a notice is a user message
}

// A codec decodes one provider's replies, and builds values that marshal to its JSON.
type codec interface {
	encodeTools([]tool.Definition) []any
	// decodeCalls rejects a value that is not a reply, such as a whole
	// completion, which would otherwise decode as a reply without calls.
	decodeCalls(reply []byte) ([]invocation, error)
	encodeResults([]invocation) []any
	encodeUserMessage(text string) any
}

// A syntheticCallEncoder encodes a call that the model did not make as the model's message.
type syntheticCallEncoder interface {
	encodeCall(tool.Call) any
}

// An invocation is a call and its result. decodeCalls sets the result of a call that must not run.
type invocation struct {
	tool.Call
	result tool.PartialToolResult
	caller responsesCaller // only in OpenAIResponses
}

var errTruncatedCall = errors.New("the reply was truncated inside it; send it again")

func newInvocation(id, name string, arguments json.RawMessage) invocation {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	return invocation{ID: id, Name: name, Arguments: arguments}
}

func (v *invocation) hasFailed() bool { return v.result.Status == tool.StatusError }

func (v *invocation) rejectCall(cause error) {
	v.result = tool.Failure(v.Name, fmt.Errorf("this call was not run: %w", cause))
}

// WithUserNotices returns f with every [Notice] as one user message, which
// every endpoint accepts. Use it when the endpoint is configurable. DeepSeek
// and Gemini 3's OpenAI-compatible endpoint reject every request whose history
// contains a synthetic call, and with Anthropic's manual extended thinking, a
// synthetic call can disable thinking.
func (f Format) WithUserNotices() Format { return Format{codec: f.codec} }

// Tools returns the registry's definitions, to send as a request's tools.
func Tools[T any](f Format, registry *tool.Registry) ([]T, error) {
	var definitions []tool.Definition
	for _, t := range registry.Tools() {
		d := t.Definition()
		if len(d.Parameters) == 0 {
			d.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		definitions = append(definitions, d)
	}
	if definitions == nil {
		return nil, nil
	}
	return convertValues[T](f.codec.encodeTools(definitions))
}

// Run executes the calls of a model's reply in order, and returns the messages
// with their results. Append the reply itself first, then these. For a reply
// without calls it returns nil: the model's turn is over.
//
// The reply is JSON, as bytes or a string, or an SDK's value. Of a value with a
// RawJSON method, Run reads what the provider sent, not later edits.
//
// Every call gets a result. Malformed arguments and unknown tools are failures
// for the model to read. So are the calls that Run does not execute, because
// the provider did not complete them or ctx is done. An error means that reply
// or M does not match f, and is returned before any call runs.
func Run[M any](ctx context.Context, f Format, registry *tool.Registry, reply any) ([]M, error) {
	invocations, err := f.decodeReply(reply)
	if len(invocations) == 0 {
		return nil, err
	}
	// Check M first: a later error would lose the results of calls that took effect.
	if _, err := convertValues[M](f.codec.encodeResults(invocations)); err != nil {
		return nil, err
	}
	for i := range invocations {
		switch v := &invocations[i]; {
		case v.hasFailed(): // rejected by decodeCalls
		case ctx.Err() != nil:
			v.rejectCall(context.Cause(ctx))
		default:
			v.result = registry.ExecuteCall(ctx, v.Call)
		}
	}
	return convertValues[M](f.codec.encodeResults(invocations))
}

// Notice returns the messages that report n, such as a timer's expiry, to a
// model. They are a synthetic call and its result if n.Call has a Name and f
// uses synthetic calls, and otherwise one user message. Append them between
// requests, when every call has its result. See [Format.WithUserNotices] for
// the endpoints that reject synthetic calls.
func Notice[M any](f Format, n tool.Notice) ([]M, error) {
	if f.syntheticCalls == nil || n.Call.Name == "" {
		return convertValues[M]([]any{f.codec.encodeUserMessage(n.Message)})
	}
	v := newInvocation(n.Call.ID, n.Call.Name, n.Call.Arguments)
	v.result = n.Result
	return convertValues[M](append([]any{f.syntheticCalls.encodeCall(v.Call)}, f.codec.encodeResults([]invocation{v})...))
}

func (f Format) decodeReply(reply any) (invocations []invocation, err error) {
	data, err := getReplyJSON(reply)
	if err == nil {
		invocations, err = f.codec.decodeCalls(data)
	}
	for _, other := range []Format{OpenAIChat, Anthropic} { // their replies differ only in the calls
		if err == nil && invocations == nil && other.codec != f.codec {
			if otherInvocations, _ := other.codec.decodeCalls(data); otherInvocations != nil {
				err = errors.New("its calls are in another provider's format")
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("wire: reading a %T as the reply: %w", reply, err)
	}
	return invocations, nil
}

func encodeEach[T, V any](items []T, encodeItem func(T) V) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = encodeItem(item)
	}
	return values
}
