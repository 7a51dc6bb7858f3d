package mcpserver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func Example() {
	ctx := context.Background()
	transport, clientTransport := mcp.NewInMemoryTransports() // a real server has &mcp.StdioTransport{}

	inbox := timer.NewInbox()
	timers := timer.NewPool(inbox)
	defer timers.Close()
	tools, err := tool.NewRegistry(pkg.NewTimePackage(timers, nil))
	check(err)
	server := mcpserver.New(tools, mcpserver.Options{Inbox: inbox})
	go func() { check(mcpserver.Serve(ctx, server, transport)) }()

	session, err := mcp.NewClient(&mcp.Implementation{Name: "example"}, nil).Connect(ctx, clientTransport, nil)
	check(err)
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "start_stopwatch"})
	check(err)
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output: {"stopwatch_id":"stopwatch-1"}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
