package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newAnswerCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:               "answer TASK TEXT",
		Short:             "Answer a task's question, which wakes the agent that asked",
		Example:           `  agenda answer api "Use REST."`,
		Args:              requireArguments(2, 2),
		ValidArgsFunction: completeTaskArguments(o, 1, task.Filter{HasQuestion: true}),
	}
	return newPersonCommand(o, storelocation.ReadWrite, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		t, err := pool.UpdateTask(ctx, args[0], task.Update{Answer: &args[1]})
		if err != nil {
			return err
		}
		return s.printChangedTask(ctx, pool, "Answered", t, false)
	}))
}
