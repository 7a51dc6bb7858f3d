package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/tool"
)

func Example_service() {
	ctx, resumed := context.Background(), make(chan string, 1)
	resumeChat := func(_ context.Context, scope, _ string) error {
		resumed <- scope
		return nil
	}
	directory, err := os.MkdirTemp("", "agenda")
	check(err)
	defer os.RemoveAll(directory)

	db, err := sqlite.Open(ctx, filepath.Join(directory, "agenda.db"))
	check(err)
	defer db.Close()
	service, err := agenda.New(db, agenda.Config{
		OnWake: func(ctx context.Context, w agenda.Wakeup) error { return resumeChat(ctx, w.Scope, w.Message) },
	})
	check(err)
	defer service.Close()

	ctx = tool.WithCaller(agenda.WithScope(ctx, "chat-42"), "assistant")
	result := service.Registry().Execute(ctx, "start_timer", []byte(`{"time":"1ms","reminder":"Check the build."}`))
	check(result.Err)
	fmt.Println("resumed", <-resumed)
	// Output: resumed chat-42
}
