package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/tool/store"
)

// A replica reports these steps of each delivery on its standard output.
const (
	stepStarted  = "started"
	stepFailed   = "failed"
	stepFinished = "finished"
)

func openDatabase(ctx context.Context, location string) (store.DB, error) {
	if strings.HasPrefix(location, "postgres") {
		return postgres.Open(ctx, location)
	}
	return sqlite.Open(ctx, location)
}

// runReplica delivers wake-ups until its standard input ends.
func runReplica(ctx context.Context, location string) error {
	db, err := openDatabase(ctx, location)
	if err != nil {
		return err
	}
	defer db.Close()
	service, err := agenda.New(db, agenda.Config{
		OnWake: resumeConversation,
		Logger: slog.New(slog.DiscardHandler), // the failures are deliberate, and the reports count them
	})
	if err != nil {
		return err
	}
	defer service.Close()
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// resumeConversation stands for a host that sends w.Message to its model, which is slow and sometimes unavailable.
func resumeConversation(_ context.Context, w agenda.Wakeup) error {
	fmt.Println(os.Getpid(), stepStarted, w.Scope)
	time.Sleep(500 * time.Millisecond)
	if rand.IntN(10) == 0 {
		fmt.Println(os.Getpid(), stepFailed, w.Scope)
		return errors.New("the model is unavailable")
	}
	fmt.Println(os.Getpid(), stepFinished, w.Scope)
	return nil
}
