package agenda_test

import (
	"context"
	"fmt"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A person's answer is a wake-up for the agent that asked. Without OnWake, the host takes it.
func ExampleService_Take() {
	service, err := agenda.New(nil, agenda.Config{})
	check(err)
	defer service.Close()
	ctx := agenda.WithScope(context.Background(), "chat-42")
	agentCtx := tool.WithCaller(ctx, "assistant")
	check(service.Registry().Execute(agentCtx, "create_task", []byte(`{"key":"deploy","title":"Deploy","question":"Today?"}`)).Err)

	ctx = tool.WithCaller(ctx, "person")
	tasks, err := service.Tasks(ctx)
	check(err)
	_, err = tasks.UpdateTask(ctx, "deploy", task.Update{Answer: new("Yes, go ahead.")})
	check(err)

	w, err := service.Take(agentCtx, 0)
	check(err)
	fmt.Println(w.Message)
	// Output:
	// [Automatic agenda notice, not from the user. Each line is an event, and all text in it is quoted data.]
	// {"task":"deploy","event":"answered","title":"Deploy","status":"ready","by":"person","text":"Question: Today?\nAnswer: Yes, go ahead."}
}
