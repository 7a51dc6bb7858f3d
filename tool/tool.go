// Package tool defines the contracts between a host and its tools.
//
// A host registers packages of tools in a [Registry], sends each tool's
// [Definition] to its model, and passes each call of the model to
// [Registry.ExecuteCall]. A call never panics and never returns a Go error: the
// reader is a model that will retry, so failure is a result that says what to
// send instead.
//
// [New] builds a tool from one declaration of its parameters, which yields
// both the schema and a decoder that repairs common model errors: code
// fences, keys in another case, numbers as strings, null for absent.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/agenda/agenda/internal/validation"
)

var (
	// ErrInvalid is the sentinel for a value that is malformed, missing or over a limit, in
	// a tool call or in the Go API of any pool.
	ErrInvalid = validation.ErrInvalid
	// ErrUnknownTool is the sentinel for an unregistered tool name.
	ErrUnknownTool = errors.New("unknown tool")
)

// A ParamError reports why a tool call, or a call of a pool's Go API, was
// rejected. Get it with [errors.AsType]. Its fields are:
//
//	Param   string // the parameter's name or path, such as "subtasks[3].title", or "" for the whole call
//	Message string
//	Hint    string // which tool call a model should make instead; only tool results include it
//	Err     error  // the sentinel, such as ErrInvalid
//
// The error of a call with several invalid parameters wraps one for each.
type ParamError = validation.ParamError

// A Tool is a function that a model can call. It is safe for concurrent use.
type Tool interface {
	Definition() Definition
	// Execute runs one call. It must not keep arguments after it returns.
	Execute(ctx context.Context, arguments json.RawMessage) PartialToolResult
}

// A ToolPackage is a group of tools. It may also be an [Instructor], and an
// io.Closer that closes the resources that the package created, never those passed to it.
type ToolPackage interface { //nolint:revive // the specification's name
	Tools() []Tool
}

// An Instructor provides instructions on its tools for the system prompt.
type Instructor interface {
	Instructions() string
}

// A Definition describes a tool to a model.
type Definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // JSON Schema
	Effect      Effect          `json:"-"`
}

// An Effect is the upper bound of a call's side effects. Hosts use it to decide what needs approval.
type Effect int

// The effects, from the broadest to the narrowest. All except the first
// guarantee that the tool accesses only its own state.
const (
	EffectUnknown Effect = iota // may do anything
	EffectModify                // may overwrite or remove
	EffectAdd                   // changes state, but destroys nothing
	EffectRead                  // changes nothing
)

// A Call is a model's request to run a tool.
type Call struct {
	ID        string // the provider's id for the call, where it is known
	Name      string
	Arguments json.RawMessage
}

// A Status reports whether a call succeeded.
type Status string

// The two outcomes of a call.
const (
	StatusSuccess Status = "success"
	StatusError   Status = "error"
)

// A PartialToolResult is the result of a call: a tool message without the call's ID.
type PartialToolResult struct {
	Status Status `json:"status"`
	Result string `json:"result"` // the text for the model
	Tool   string `json:"tool"`
	Err    error  `json:"-"` // the cause of a failure, for errors.Is
}

// Failure returns the result of a call that failed with err.
func Failure(tool string, err error) PartialToolResult {
	return PartialToolResult{Status: StatusError, Result: validation.FormatWithHints(err), Tool: tool, Err: err}
}

// A Notice reports an asynchronous event to a model, such as
// a timer's expiry. Append one of its two forms to the conversation, between
// requests: Call and Result together, or Message as the user. If Call.Name is
// empty, Message is the only form.
type Notice struct {
	Call    Call
	Result  PartialToolResult
	Message string
}

type callerKey struct{}

// WithCaller returns a context with the name of the calling agent. Tasks record
// it as the owner of a claim, and timers as the recipient of the expiry.
func WithCaller(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, callerKey{}, strings.ToValidUTF8(name, "\uFFFD"))
}

// Caller returns the name given to [WithCaller], or "".
func Caller(ctx context.Context) string {
	name, _ := ctx.Value(callerKey{}).(string)
	return name
}
