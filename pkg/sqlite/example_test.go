package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/task"
)

func Example() {
	ctx := context.Background()
	directory, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(directory)

	db, err := sqlite.Open(ctx, filepath.Join(directory, "agenda.db"))
	check(err)
	defer db.Close()
	tasks, err := task.OpenPool(ctx, db.Scope("chat-42"), task.Config{})
	check(err)
	_, err = tasks.CreateTask(ctx, task.CreateInput{Title: "Survive a crash"})
	check(err)

	fmt.Println(db.Scopes(ctx))
	// Output: [chat-42] <nil>
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
