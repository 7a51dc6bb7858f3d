package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

const (
	maxSuggestionCount = 5
	minSearchLength    = 3 // bytes; a shorter name is part of most titles
)

// commandsBySynonym has the commands that people look for under another name.
var commandsBySynonym = map[string]string{
	"delete": "rm", "remove": "rm", "finish": "done", "complete": "done", "close": "done", "create": "add", "new": "add",
	"ls": "list", "search": "list", "status": "board", "update": "edit", "comment": "note",
	"split": "edit --subtask", "ask": "edit --question", "assign": "edit --assignee",
}

// suggestTasks returns a clause to append to a message of the form `task "name" not found`. It lists
// the tasks whose id starts with name, or whose key or title contains it, and is "" if there are none.
func suggestTasks(ctx context.Context, service *agenda.Service, message string) string {
	var name string
	if _, err := fmt.Sscanf(strings.ToLower(message), "task %q not found", &name); err != nil || len(name) < minSearchLength {
		return ""
	}
	name = strings.TrimSuffix(name, "...") // the message truncates a long name
	pool, err := service.Tasks(ctx)
	if err != nil {
		return ""
	}
	tasks, _ := listAllTasks(ctx, pool) // the message is complete without suggestions
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
		return !strings.HasPrefix(strings.ToLower(t.ID), name) && !strings.Contains(strings.ToLower(t.Key+"\n"+t.Title), name)
	})
	if len(tasks) == 0 {
		return ""
	}
	return "; did you mean " + text.Join(len(tasks), maxSuggestionCount, func(i int) string {
		return tasks[i].ShortID + " " + text.Quote(tasks[i].Title)
	}) + "?"
}

// suggestScopes names the store's other scopes on standard error if scope has no tasks. db is nil for a store in memory.
func suggestScopes(ctx context.Context, db store.DB, service *agenda.Service, scope string) error {
	pool, err := service.Tasks(ctx)
	if err != nil || db == nil {
		return err
	}
	if page, err := pool.ListTasks(ctx, task.Filter{All: true, Limit: 1}); err != nil || len(page.Tasks) > 0 {
		return err
	}
	scopes, err := db.Scopes(ctx)
	if scopes = slices.DeleteFunc(scopes, func(other string) bool { return other == scope }); len(scopes) > 0 {
		printDiagnostic(fmt.Sprintf("scope %q has no tasks; --scope selects another: %s", scope,
			text.Join(len(scopes), maxSuggestionCount, func(i int) string { return text.Quote(scopes[i]) })))
	}
	return err
}
