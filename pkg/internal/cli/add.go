package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newAddCommand(o *globalOptions) *cobra.Command {
	var fields fieldFlags
	command := &cobra.Command{
		Use:   "add TITLE",
		Short: "Add a task",
		Example: `  agenda add "Add the API" --key api --priority high --due friday
  agenda add "Write the docs" --after api --assignee me
  agenda add "Release" --subtask "Tag it" --subtask "Announce it"`,
		Args: requireArguments(1, 1),
	}
	command.Flags().StringVar(&fields.input.Key, "key", "", "a short unique `name` by which to refer to it")
	fields.addFlags(o, command)
	return newPersonCommand(o, storelocation.Create, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		fields.input.Title = args[0]
		input, err := fields.getCreateInput(s.GetNow())
		if err != nil {
			return err
		}
		id, err := pool.CreateTask(ctx, input)
		if err != nil {
			return err
		}
		added, err := pool.GetTask(ctx, id)
		if err != nil {
			return err
		}
		return s.printChangedTask(ctx, pool, "Added", added, input.Subtasks != nil)
	}))
}
