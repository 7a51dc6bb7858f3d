package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/task"
)

func Example() {
	ctx := context.Background()
	db, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"))
	exitOnError(err)
	defer db.Close()
	tasks, err := task.OpenPool(ctx, db.Scope("chat-42"), task.Config{})
	exitOnError(err)
	_, err = tasks.CreateTask(ctx, task.CreateInput{Title: "Be seen by every replica"})
	exitOnError(err)
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
