package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// A session is one run of a command for people.
type session struct {
	render.Terminal
	service *agenda.Service
	isJSON  bool
}

// A sessionFunc is the body of a command for people. ctx carries the scope and the caller.
type sessionFunc func(ctx context.Context, s *session, args []string) error

// A taskFunc is a sessionFunc that needs the task pool.
type taskFunc func(ctx context.Context, s *session, pool *task.Pool, args []string) error

func withTaskPool(run taskFunc) sessionFunc {
	return func(ctx context.Context, s *session, args []string) error {
		pool, err := s.service.Tasks(ctx)
		if err != nil {
			return err
		}
		return run(ctx, s, pool, args)
	}
}

// newPersonCommand completes command with --json, and makes it run as the person.
// In the mode ReadOnly, a store that does not exist reads as an empty one.
func newPersonCommand(o *globalOptions, mode storelocation.Mode, command *cobra.Command, run sessionFunc) *cobra.Command {
	var s session
	command.Flags().BoolVar(&s.isJSON, "json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		t, err := resolveTarget(o)
		if err != nil {
			return err
		}
		if s.Terminal, err = newTerminal(); err != nil {
			return err
		}
		open := t.withServiceOrEmpty
		if mode != storelocation.ReadOnly {
			open = func(ctx context.Context, fn serviceFunc) error { return t.withService(ctx, mode, fn) }
		}
		return open(tool.WithCaller(command.Context(), o.getPersonName()), func(ctx context.Context, service *agenda.Service) error {
			s.service = service
			return s.rewordError(ctx, command, run(ctx, &s, args))
		})
	}
	return command
}

// getPersonName returns --agent, or else the operating system's user.
func (o *globalOptions) getPersonName() string {
	if o.agent != "" {
		return o.agent
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid-", os.Getuid()) // a container's user may have no name
}

// flagsByParam has the flags whose name is not that of the tool parameter with dashes.
var flagsByParam = map[string]string{
	"depends_on": "after", "remove_dependencies": "drop-after", "history": "note", "query": "search",
	"subtasks": "subtask", "steps": "step", "links": "link", "constraints": "constraint",
	"edge_cases": "edge-case", "acceptance_criteria": "criterion",
}

// rewordError names flags and commands in place of the tool parameters in a pool's error.
func (s *session) rewordError(ctx context.Context, command *cobra.Command, err error) error {
	if _, ok := errors.AsType[*validation.ParamError](err); !ok {
		return err
	}
	list, isList := errors.AsType[validation.List](err)
	if !isList {
		list = validation.List{err}
	}
	var lines []string
	for _, item := range list {
		line := item.Error()
		if e, ok := errors.AsType[*validation.ParamError](item); ok {
			param, _, _ := strings.Cut(e.Param, "[")
			flag := flagsByParam[param]
			if flag == "" {
				flag = strings.ReplaceAll(param, "_", "-")
			}
			if command.Flags().Changed(flag) {
				line = "--" + flag + ": " + e.Message
			} else if param == "id" {
				line = e.Message
			}
			line += suggestTasks(ctx, s.service, e.Message)
		}
		if problem, _, found := strings.Cut(line, "; set its status to ready"); found {
			line = problem + "; run agenda reopen first"
		}
		if errors.Is(item, task.ErrHeld) {
			line += "; add --takeover to override that"
		}
		lines = append(lines, line)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// printTasks prints a heading, unless it is empty, and a row for each task.
func (s *session) printTasks(ctx context.Context, pool *task.Pool, heading string, tasks ...task.Task) error {
	_, rows, err := outlineTasks(ctx, pool, tasks)
	if err != nil {
		return err
	}
	return printRendered(s.formatSection(heading, rows))
}

func (s *session) formatSection(heading string, tasks []*render.Task) string {
	switch {
	case len(tasks) == 0:
		return ""
	case heading == "":
		return s.FormatTaskList(0, tasks)
	}
	return s.formatHeading(heading) + s.FormatTaskList(2, tasks)
}

func (s *session) formatHeading(heading string) string {
	return s.FormatParagraph(0, render.Span{Text: heading, Style: render.Bold})
}

// outlineTasks returns the pool's plan, and the entries of it that correspond to tasks.
func outlineTasks(ctx context.Context, pool *task.Pool, tasks []task.Task) (plan render.Plan, selected []*render.Task, err error) {
	plan, err = pool.Outline(ctx)
	entries := make(map[string]*render.Task, len(plan))
	for _, entry := range plan {
		entries[entry.ShortID] = entry
	}
	for _, t := range tasks {
		if entry := entries[t.ShortID]; entry != nil { // another process may have deleted it since
			selected = append(selected, entry)
			delete(entries, t.ShortID) // a task may be named twice
		}
	}
	return plan, selected, err
}

// printChangedTask prints the result of a command that changed one task.
func (s *session) printChangedTask(ctx context.Context, pool *task.Pool, heading string, t task.Task, withSubtasks bool) error {
	if s.isJSON {
		return printJSON(t)
	}
	tasks := []task.Task{t}
	if withSubtasks {
		page, err := pool.ListTasks(ctx, task.Filter{Parent: t.ID})
		if err != nil {
			return err
		}
		tasks = append(tasks, page.Tasks...)
	}
	return s.printTasks(ctx, pool, heading, tasks...)
}
