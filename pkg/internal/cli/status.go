package cli

import (
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

// anyCount is the maximum of a command that takes any number of arguments.
const anyCount = math.MaxInt

func newStartCommand(o *globalOptions) *cobra.Command {
	return newStatusCommand(o, task.StatusInProgress, "Started", 1, &cobra.Command{
		Use:     "start TASK",
		Short:   "Start a task, and claim it",
		Example: "  agenda start api\n  agenda start api --takeover",
	})
}

func newDoneCommand(o *globalOptions) *cobra.Command {
	return newStatusCommand(o, task.StatusDone, "Finished", anyCount, &cobra.Command{
		Use:     "done TASK...",
		Short:   "Mark tasks done, all or none",
		Example: "  agenda done api\n  agenda done routes tests api --note \"Merged.\"",
	})
}

func newCancelCommand(o *globalOptions) *cobra.Command {
	return newStatusCommand(o, task.StatusCancelled, "Cancelled", anyCount, &cobra.Command{
		Use:     "cancel TASK...",
		Short:   "Cancel tasks and their open subtasks, all or none",
		Example: `  agenda cancel logo --note "We keep the old one."`,
	})
}

func newReopenCommand(o *globalOptions) *cobra.Command {
	return newStatusCommand(o, task.StatusReady, "Reopened", 1, &cobra.Command{
		Use:     "reopen TASK",
		Short:   "Reopen a closed task, or release one in progress",
		Example: `  agenda reopen api --note "It fails on Windows."`,
	})
}

// newStatusCommand completes a command that gives up to maxCount tasks a status.
func newStatusCommand(o *globalOptions, status task.Status, heading string, maxCount int, command *cobra.Command) *cobra.Command {
	note := command.Flags().String("note", "", "add this `text` to the history")
	takeover := command.Flags().Bool("takeover", false, "override another caller's claim or assignment")
	command.Args = requireArguments(1, maxCount)
	command.ValidArgsFunction = completeTaskArguments(o, maxCount, task.Filter{All: status == task.StatusReady})
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		update := task.Update{Status: &status, History: getIfSet(command.Flags(), "note", *note), Takeover: *takeover}
		before, err := pool.Outline(ctx)
		if err != nil {
			return err
		}
		tasks, err := pool.UpdateTasks(ctx, args, update)
		switch {
		case err != nil:
			return err
		case s.isJSON && maxCount == 1:
			return printJSON(tasks[0])
		case s.isJSON:
			return printJSON(tasks)
		}
		after, named, err := outlineTasks(ctx, pool, tasks)
		if err != nil {
			return err
		}
		others := slices.DeleteFunc(after.ListStatusChanges(before), func(t *render.Task) bool { return slices.Contains(named, t) })
		return printRendered(s.formatSection(heading, named) + s.formatSection("As a result", others))
	}))
}
