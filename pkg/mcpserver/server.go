// Package mcpserver serves a registry with the official Go SDK for the Model Context Protocol.
//
// [New] returns the SDK's server, with the registry's tools and instructions.
// Run it with [Serve] on standard input and output, or mount its [Handler].
//
// Over MCP itself, only a tool result reaches a model. So a model either calls
// get_timer with wait, or finds its wake-ups attached to the result of its next
// call. For the second, set [Options.Service] or [Options.Inbox]. To wake an
// idle model, the command's setup uses each coding client's own hooks.
//
// Under Serve and Handler, a wake-up counts as delivered once the reply that
// carries it was written and its request was not cancelled. Under the SDK's own
// Run and handlers, which do not report writes, it counts when the call returns.
package mcpserver

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// toolListTTL is how long a client may cache the tool list. A registry's tools never change.
const toolListTTL = time.Hour

// Options configure a server. The zero value is valid.
type Options struct {
	// Name and Version identify the server to clients. The default name is "agenda".
	Name, Version string
	// Service, if set, has the wake-ups to attach to results: task events as well as expiries.
	// A call's scope is that of the context given to [Serve], or of the HTTP request's context.
	Service *agenda.Service
	// Inbox, if set, holds the expiries to attach to results, as [timer.Inbox.TakeFor] selects them.
	Inbox *timer.Inbox
	// Logger receives the errors that no client is told of. The default is [slog.Default].
	Logger *slog.Logger
}

// New returns a server of the registry's tools. The SDK does not validate their
// arguments: the registry receives what the model sent, without the keys that
// some clients add to every call.
func New(tools *tool.Registry, options Options) *mcp.Server {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	server := mcp.NewServer(
		&mcp.Implementation{Name: cmp.Or(options.Name, "agenda"), Version: cmp.Or(options.Version, "0")},
		&mcp.ServerOptions{
			Instructions: tools.Instructions(),
			Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
			SetCacheable: markToolListCacheable,
		},
	)
	server.AddReceivingMiddleware(trimToolName)
	for _, t := range tools.Tools() {
		definition := t.Definition()
		schema := parseSchema(definition.Parameters)
		handler := &toolHandler{options: options, name: definition.Name, tools: tools, droppedKeys: schema.getUndeclaredClientKeys()}
		if definition.Name == "get_timer" {
			handler.tools = tools.With(detectWait)
		}
		server.AddTool(&mcp.Tool{
			Name:        definition.Name,
			Title:       formatTitle(definition.Name),
			Description: definition.Description,
			InputSchema: schema.raw,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:    definition.Effect == tool.EffectRead,
				IdempotentHint:  definition.Effect == tool.EffectRead,
				DestructiveHint: new(definition.Effect <= tool.EffectModify),
				OpenWorldHint:   new(definition.Effect == tool.EffectUnknown),
			},
		}, handler.handleCall)
	}
	return server
}

// formatTitle turns "create_task" into "Create task".
func formatTitle(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + strings.ReplaceAll(name[size:], "_", " ")
}

func markToolListCacheable(_ context.Context, request mcp.Request, cache *mcp.Cacheable) {
	if _, ok := request.(*mcp.ListToolsRequest); ok {
		// Private, because the list may be behind a bearer token.
		*cache = mcp.Cacheable{TTLMs: int(toolListTTL.Milliseconds()), CacheScope: "private"}
	}
}

// trimToolName cuts a name such as "read_task<|channel|>commentary" at the
// model's control token, before the SDK looks the tool up.
func trimToolName(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok {
			if end := strings.IndexAny(call.Params.Name, "<["); end > 0 { // MCP allows neither in a name
				call.Params.Name = strings.TrimSpace(call.Params.Name[:end])
			}
		}
		return next(ctx, method, request)
	}
}
