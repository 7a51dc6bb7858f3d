package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// stepInterval is the time between two agents' steps.
const stepInterval = 5 * time.Second

// A team stands in for models. Its agents change tasks only through the tools, as models do.
type team struct {
	service        *agenda.Service
	pool           *task.Pool
	remainingNotes map[string][]string
}

// updateArguments are those of update_task.
type updateArguments struct {
	ID      string      `json:"id"`
	Status  task.Status `json:"status,omitempty"`
	History string      `json:"history,omitempty"`
}

func newTeam(ctx context.Context) (t *team, err error) {
	t = &team{remainingNotes: listNotes()}
	if t.service, err = agenda.New(nil, agenda.Config{OnWake: t.handleWakeup}); err != nil {
		return nil, err
	}
	if t.pool, err = t.service.Tasks(ctx); err != nil {
		return nil, err
	}
	return t, t.replayPastCalls(ctx, listPastCalls())
}

// runAgents lets the agents take a step in turn, until ctx ends.
func (t *team) runAgents(ctx context.Context) {
	for turn := 0; ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(stepInterval):
		}
		if err := t.takeStep(tool.WithCaller(ctx, agents[turn%len(agents)])); err != nil && !errors.Is(err, task.ErrNoneFree) {
			log.Print(err) // the person may have changed the task meanwhile
		}
	}
}

// takeStep reports on the caller's task, finishes it, or claims the next one.
func (t *team) takeStep(ctx context.Context) error {
	own, err := t.pool.ListTasks(ctx, task.Filter{Available: true, Assignee: task.Me, Status: task.StatusInProgress, Limit: 1})
	if err != nil {
		return err
	}
	if len(own.Tasks) == 0 {
		return t.updateTask(ctx, updateArguments{ID: task.Next, Status: task.StatusInProgress})
	}
	id := own.Tasks[0].ShortID
	if notes := t.remainingNotes[id]; len(notes) > 0 {
		t.remainingNotes[id] = notes[1:]
		return t.updateTask(ctx, updateArguments{ID: id, History: notes[0]})
	}
	return t.updateTask(ctx, updateArguments{ID: id, Status: task.StatusDone})
}

// handleWakeup acknowledges answers and notes. A real host sends w.Message to its model.
func (t *team) handleWakeup(ctx context.Context, w agenda.Wakeup) error {
	if !slices.Contains(agents, w.Caller) {
		return nil
	}
	log.Printf("%s wakes up: %s", w.Caller, strings.ReplaceAll(w.Message, "\n", " "))
	replies := map[task.EventKind]string{task.EventAnswered: "Your answer woke me. I am continuing with it.", task.EventNote: "Your note woke me. I have read it."}
	for _, event := range w.Events {
		if event.Task != nil && replies[event.Task.Kind] != "" {
			if err := t.updateTask(ctx, updateArguments{ID: event.Task.Task.ID, History: replies[event.Task.Kind]}); err != nil {
				log.Print(err) // a retry would fail again
			}
		}
	}
	return nil
}

func (t *team) updateTask(ctx context.Context, arguments updateArguments) error {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	return t.service.Registry().Execute(ctx, "update_task", encoded).Err
}
