package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newNextCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:     "next",
		Short:   "Start the first free task, and show it",
		Example: "  agenda next\n  agenda next --parent api",
		Args:    requireArguments(0, 0),
	}
	flags := command.Flags()
	milestone := flags.String("milestone", "", "select from the milestone with this `name`")
	parent := flags.String("parent", "", "select from the descendants of this `task`")
	registerFlagCompletions(o, command)
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, _ []string) error {
		started, err := pool.UpdateTask(ctx, task.Next, task.Update{
			Status: new(task.StatusInProgress), Milestone: getIfSet(flags, "milestone", *milestone), Parent: getIfSet(flags, "parent", *parent),
		})
		if err != nil {
			return err
		}
		return s.printTaskDetails(ctx, pool, started)
	}))
}
