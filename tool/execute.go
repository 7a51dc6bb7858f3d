package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
)

// A Hook runs around a call, to log, approve or modify it. It returns next's
// result to allow the call, or a [Failure] to reject it.
//
// A hook receives the call as the tool will interpret it. Name is the
// registered name. For a tool from [New], Arguments is one compact JSON object
// with the schema's keys, types and enum values at every level, and without
// the parameters that count as absent. Arguments that cannot be decoded, and
// those of other tools, are passed unchanged.
type Hook func(ctx context.Context, call Call, next func(context.Context, Call) PartialToolResult) PartialToolResult

// Execute is [Registry.ExecuteCall] for a call with no ID.
func (r *Registry) Execute(ctx context.Context, name string, arguments json.RawMessage) PartialToolResult {
	return r.ExecuteCall(ctx, Call{Name: name, Arguments: arguments})
}

// ExecuteCall runs one call through the hooks and its tool.
func (r *Registry) ExecuteCall(ctx context.Context, call Call) (result PartialToolResult) {
	if r.logger != nil {
		ctx = context.WithValue(ctx, loggerKey{}, r.logger)
	}
	defer recoverToolPanic(ctx, call.Name, &result)
	return r.runHooks(ctx, call, r.hooks)
}

func (r *Registry) runHooks(ctx context.Context, call Call, hooks []Hook) PartialToolResult {
	t, name := r.findTool(call.Name)
	if len(hooks) == 0 {
		return r.runTool(ctx, t, Call{call.ID, name, call.Arguments})
	}
	canonical := normalizeArguments(t, call.Arguments)
	snapshot := string(canonical) // the hook may modify canonical in place
	return hooks[0](ctx, Call{call.ID, name, canonical}, func(ctx context.Context, forwarded Call) PartialToolResult {
		if forwarded.Name == name && string(forwarded.Arguments) == snapshot {
			// Only the original has the empty values that Spec.Ignored reports.
			forwarded.Arguments = call.Arguments
		}
		return r.runHooks(ctx, forwarded, hooks[1:])
	})
}

func (r *Registry) runTool(ctx context.Context, t Tool, call Call) (result PartialToolResult) {
	switch t := t.(type) {
	case nil:
		return Failure(call.Name, r.newUnknownToolError(call.Name))
	case registeredTool:
		return t.registry.ExecuteCall(ctx, call) // its hooks need the call's ID too
	default:
		result = t.Execute(ctx, call.Arguments)
		result.Tool = call.Name
		return result
	}
}

// findTool returns the tool for name and its registered name, or nil and name.
// It ignores a control token that a model left after the name, and the text
// after that, as in "read_task<|channel|>commentary" or "read_task[ARGS]".
func (r *Registry) findTool(name string) (t Tool, registeredName string) {
	index := slices.Index(r.names, name)
	if index < 0 {
		if end := strings.IndexAny(name, "<["); end >= 0 {
			index = slices.Index(r.names, strings.TrimSpace(name[:end]))
		}
	}
	if index < 0 {
		return nil, name
	}
	return r.tools[index], r.names[index]
}

// loggerKey is the context key of the *slog.Logger set by [Registry.WithLogger].
type loggerKey struct{}

// recoverToolPanic, when deferred, logs a panic and stores a failure in result.
func recoverToolPanic(ctx context.Context, toolName string, result *PartialToolResult) {
	cause := recover()
	if cause == nil {
		return
	}
	logger, ok := ctx.Value(loggerKey{}).(*slog.Logger)
	if !ok {
		logger = slog.Default()
	}
	logger.ErrorContext(ctx, "agenda: a tool panicked", "tool", toolName, "panic", cause, "stack", string(debug.Stack()))
	*result = Failure(toolName, fmt.Errorf("%s failed with an internal error, which the host has logged", toolName))
}
