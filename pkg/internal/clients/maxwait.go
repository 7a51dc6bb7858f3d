package clients

import (
	"context"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/timer"
)

// ExtendMaxWait is MCP middleware that lets get_timer wait as long as a known client allows, and describes it so.
func ExtendMaxWait(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		maxWait := findMaxWait(request)
		if maxWait == 0 {
			return next(ctx, method, request)
		}
		result, err := next(delivery.WithMaxWait(ctx, maxWait), method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			describeMaxWait(list, maxWait)
		}
		return result, err
	}
}

// findMaxWait returns 0 for an unknown client.
func findMaxWait(request mcp.Request) time.Duration {
	if request, ok := request.(interface{ ClientInfo() *mcp.Implementation }); ok && request.ClientInfo() != nil {
		for _, client := range listClients() {
			if client.mcpName == request.ClientInfo().Name {
				return client.maxWait
			}
		}
	}
	return 0
}

func describeMaxWait(list *mcp.ListToolsResult, maxWait time.Duration) {
	for _, t := range timer.NewTools(nil, timer.ToolConfig{MaxWait: maxWait}) {
		definition := t.Definition()
		index := slices.IndexFunc(list.Tools, func(listed *mcp.Tool) bool { return listed.Name == definition.Name })
		if definition.Name == "get_timer" && index >= 0 {
			described := *list.Tools[index] // the server owns the original
			described.InputSchema, list.Tools[index] = definition.Parameters, &described
		}
	}
}
