package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newRemoveCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:               "rm TASK...",
		Short:             "Delete tasks permanently, all or none",
		Long:              "Delete tasks permanently, all or none, which frees their keys.\nA task's subtasks and dependents must be deleted with it.",
		Example:           "  agenda rm logo",
		Args:              requireArguments(1, anyCount),
		ValidArgsFunction: completeTaskArguments(o, anyCount, task.Filter{All: true}),
	}
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		var tasks []task.Task
		var ids []string
		for _, name := range args {
			t, err := pool.GetTask(ctx, name)
			if err != nil {
				return err
			}
			tasks, ids = append(tasks, t), append(ids, t.ID)
		}
		_, rows, err := outlineTasks(ctx, pool, tasks)
		if err != nil {
			return err
		}
		if err := pool.DeleteTasks(ctx, ids...); err != nil {
			return err
		}
		if s.isJSON {
			return printJSON(tasks)
		}
		return printRendered(s.formatSection("Deleted", rows))
	}))
}
