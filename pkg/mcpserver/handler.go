package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/tool"
)

// maxAttachedWakeups keeps a result within the size that clients accept. Further wake-ups go with the next result.
const maxAttachedWakeups = 8

// A callTracker is a transport that reports whether each reply was written.
// Serve and Handler put one in the context under callTrackerKey.
type callTracker interface {
	// trackCall returns the call of the request id, which the tracker finishes.
	trackCall(id jsonrpc.ID) *call
}

type (
	callTrackerKey struct{}
	callKey        struct{} // the context key of the running *call
)

// A toolHandler runs the calls of one tool.
type toolHandler struct {
	options     Options
	name        string
	tools       *tool.Registry
	droppedKeys []string
}

func (h *toolHandler) handleCall(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var c *call
	if tracker, ok := ctx.Value(callTrackerKey{}).(callTracker); ok {
		c = tracker.trackCall(request.ID)
	} else {
		c = new(client).startCall(ctx, request.ID)
		defer c.finish(true)
	}
	// The SDK passes on the values of a connection's context, but not its cancellation.
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callKey{}, c))
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	ctx, receipts := delivery.Defer(ctx)

	executed := h.tools.ExecuteCall(ctx, tool.Call{
		ID: fmt.Sprint(request.ID.Raw()), Name: h.name, Arguments: dropKeys(request.Params.Arguments, h.droppedKeys),
	})
	result := &mcp.CallToolResult{IsError: executed.Status == tool.StatusError, Content: []mcp.Content{&mcp.TextContent{Text: executed.Result}}}
	if !c.isAbandoned() && delivery.AllowsAttachments(ctx) {
		messages, err := h.takeWakeups(ctx)
		if err != nil && ctx.Err() == nil {
			h.options.Logger.WarnContext(ctx, "agenda: cannot take wake-ups; they stay due for a later call", "error", err)
		}
		for _, message := range messages {
			result.Content = append(result.Content, &mcp.TextContent{Text: message})
		}
	}
	if !c.setResult(receipts, cancelsEveryRequest(request), h.options.Logger) {
		return nil, context.Canceled // result has wake-ups that are due again
	}
	return result, nil
}

// takeWakeups leases the due wake-ups of ctx's caller, and returns their messages.
func (h *toolHandler) takeWakeups(ctx context.Context) (messages []string, _ error) {
	if inbox := h.options.Inbox; inbox != nil {
		expiries, err := inbox.TakeFor(ctx, tool.Caller(ctx), maxAttachedWakeups)
		if err != nil {
			return nil, err
		}
		for _, expiry := range expiries {
			messages = append(messages, expiry.Message)
		}
	}
	if h.options.Service == nil || len(messages) == maxAttachedWakeups {
		return messages, nil
	}
	wakeup, err := h.options.Service.Take(ctx, maxAttachedWakeups-len(messages))
	for _, notice := range wakeup.Notices {
		messages = append(messages, notice.Message)
	}
	return messages, err
}

// cancelsEveryRequest reports whether the client is known to send notifications/cancelled after every reply.
func cancelsEveryRequest(request *mcp.CallToolRequest) bool {
	info := request.ClientInfo()
	return info != nil && info.Name == "opencode"
}

// detectWait is a hook on get_timer, so that it reads "wait" after the registry has repaired the arguments.
func detectWait(ctx context.Context, toolCall tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
	var arguments struct{ Wait bool }
	if c, ok := ctx.Value(callKey{}).(*call); ok && json.Unmarshal(toolCall.Arguments, &arguments) == nil && arguments.Wait {
		c.markWait()
	}
	return next(ctx, toolCall)
}
