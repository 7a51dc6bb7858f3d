// Minimal is the smallest complete host: the program in the README.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/agenda/agenda/pkg/agenda"
)

func main() {
	woken := make(chan string)
	service, err := agenda.New(nil, agenda.Config{ // nil keeps everything in memory
		OnWake: func(_ context.Context, w agenda.Wakeup) error {
			woken <- w.Message // a real host resumes conversation w.Scope with it
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()

	// Give your model tools.Instructions() and tools.Tools(), and run its calls:
	tools, ctx := service.Registry(), agenda.WithScope(context.Background(), "chat-42")
	fmt.Println(tools.Execute(ctx, "create_task", []byte(`{"title":"Ship it","subtasks":["Build","Test"]}`)).Result)
	fmt.Println(tools.Execute(ctx, "start_timer", []byte(`{"time":"1s","reminder":"Check it."}`)).Result)
	fmt.Println(<-woken)
}
