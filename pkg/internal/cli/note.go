package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newNoteCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:               "note TASK TEXT",
		Short:             "Add a note to a task's history, which wakes its owner",
		Example:           `  agenda note api "Keep the old routes working."`,
		Args:              requireArguments(2, 2),
		ValidArgsFunction: completeTaskArguments(o, 1, task.Filter{}),
	}
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		t, err := pool.UpdateTask(ctx, args[0], task.Update{History: &args[1]})
		if err != nil {
			return err
		}
		return s.printChangedTask(ctx, pool, "Added a note to", t, false)
	}))
}
