package cli

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newEditCommand(o *globalOptions) *cobra.Command {
	var fields fieldFlags
	var removedDependencies, clearedFields []string
	command := &cobra.Command{
		Use:   "edit TASK",
		Short: "Change a task's fields, or split it",
		Long:  "Change a task's fields, or split it. --after and --subtask add to the task.\nThe other repeatable flags replace their whole list.",
		Example: `  agenda edit api --due "monday 9am" --priority high
  agenda edit api --subtask "Routes" --subtask "Tests"
  agenda edit api --clear due,assignee`,
		Args:              requireArguments(1, 1),
		ValidArgsFunction: completeTaskArguments(o, 1, task.Filter{All: true}),
	}
	command.Flags().StringVar(&fields.input.Title, "title", "", "the new title's `text`")
	command.Flags().StringSliceVar(&clearedFields, "clear", nil, "unset these `fields`")
	command.Flags().StringSliceVar(&removedDependencies, "drop-after", nil, "stop it depending on these `tasks`")
	fields.addFlags(o, command)
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		update, err := fields.getUpdate(s.GetNow())
		if err != nil {
			return err
		}
		update.RemoveDependencies, update.Clear = removedDependencies, clearedFields
		if reflect.ValueOf(update).IsZero() {
			return newUsageError("name a field to change, such as --title or --due")
		}
		edited, err := pool.UpdateTask(ctx, args[0], update)
		if err != nil {
			return err
		}
		return s.printChangedTask(ctx, pool, "Edited", edited, update.Subtasks != nil)
	}))
}
