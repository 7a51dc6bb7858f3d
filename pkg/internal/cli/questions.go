package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newQuestionsCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:     "questions",
		Short:   "List the questions that wait for an answer",
		Example: "  agenda questions\n  agenda answer api \"Use REST.\"",
		Args:    requireArguments(0, 0),
	}
	return newPersonCommand(o, storelocation.ReadOnly, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, _ []string) error {
		page, err := pool.ListTasks(ctx, task.Filter{HasQuestion: true})
		switch {
		case err != nil:
			return err
		case s.isJSON:
			return printJSON(page.Tasks)
		case len(page.Tasks) == 0:
			return printOutput("No open questions.\n")
		}
		_, tasks, err := outlineTasks(ctx, pool, page.Tasks)
		if err != nil {
			return err
		}
		return printRendered(s.FormatQuestions(tasks))
	}))
}
