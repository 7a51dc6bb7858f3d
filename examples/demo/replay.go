package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agenda/agenda/tool"
)

// timestampLayout is that of a saved file.
const timestampLayout = "2006-01-02T15:04:05.000Z"

// replayPastCalls makes the calls now, and then backdates their timestamps in a
// saved copy of the pool, so that the board opens with a history.
func (t *team) replayPastCalls(ctx context.Context, calls []pastCall) error {
	var replacements []string
	for _, call := range calls {
		start := time.Now().UTC().Truncate(time.Millisecond)
		if err := t.service.Registry().Execute(tool.WithCaller(ctx, call.agent), call.tool, []byte(call.arguments)).Err; err != nil {
			return fmt.Errorf("%s %s: %w", call.tool, call.arguments, err)
		}
		for at := start; !at.After(time.Now()); at = at.Add(time.Millisecond) {
			backdated := start.Add(-time.Duration(call.minutesAgo) * time.Minute)
			replacements = append(replacements, at.Format(timestampLayout), backdated.Format(timestampLayout))
		}
		time.Sleep(time.Millisecond) // so that no two calls share a timestamp
	}

	directory, err := os.MkdirTemp("", "agenda-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	path := filepath.Join(directory, "tasks.json")
	if err := t.pool.Save(ctx, path); err != nil {
		return err
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(strings.NewReplacer(replacements...).Replace(string(saved))), 0o600); err != nil {
		return err
	}
	return t.pool.Load(ctx, path)
}
