package hosts_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
)

func checkError(err error) {
	if err != nil {
		panic(err)
	}
}

// The first request fails, so the service calls OnWake again with the same event.
func Example_retryWakeup() {
	attemptCount, isDelivered := 0, make(chan struct{})
	runTurn := func(_ context.Context, scope, _ string) error {
		if attemptCount++; attemptCount == 1 {
			return errors.New("the provider is unavailable")
		}
		fmt.Println("resumed", scope, "on attempt", attemptCount)
		close(isDelivered)
		return nil
	}

	service, err := agenda.New(nil, agenda.Config{
		OnWake: func(ctx context.Context, wakeup agenda.Wakeup) error {
			return runTurn(ctx, wakeup.Scope, wakeup.Message)
		},
		Logger: slog.New(slog.DiscardHandler),
	})
	checkError(err)
	defer service.Close()

	ctx := agenda.WithScope(context.Background(), "chat-42")
	checkError(service.Registry().Execute(ctx, "start_timer", json.RawMessage(`{"time":"1ms"}`)).Err)
	<-isDelivered
	// Output: resumed chat-42 on attempt 2
}

func Example_customTools() {
	service, err := agenda.New(nil, agenda.Config{})
	checkError(err)
	defer service.Close()
	versionTool := tool.New("get_version", func() tool.Spec[struct{}] {
		return tool.Spec[struct{}]{
			Description: "Get the deployed version.",
			Run:         func(context.Context, *struct{}) (string, error) { return "1.4.2", nil },
		}
	})

	tools, err := tool.NewRegistry(service.Registry(), tool.Set{versionTool})
	checkError(err)
	tools = tools.With(func(ctx context.Context, call tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
		fmt.Println(call.ID, call.Name, string(call.Arguments))
		return next(ctx, call)
	})

	ctx := agenda.WithScope(context.Background(), "chat-42")
	checkError(tools.ExecuteCall(ctx, tool.Call{ID: "call_1", Name: "get_version", Arguments: json.RawMessage(`{}`)}).Err)
	checkError(tools.ExecuteCall(ctx, tool.Call{ID: "call_2", Name: "create_task", Arguments: json.RawMessage(`{"Title":"Deploy"}`)}).Err)
	fmt.Println("has the service's instructions:", tools.Instructions() == service.Registry().Instructions())
	// Output:
	// call_1 get_version {}
	// call_2 create_task {"title":"Deploy"}
	// has the service's instructions: true
}
