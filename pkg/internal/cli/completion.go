package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

// completeTaskArguments completes the first maxCount arguments with the tasks that match filter.
func completeTaskArguments(o *globalOptions, maxCount int, filter task.Filter) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= maxCount {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completeTasks(command.Context(), o, filter, prefix, args), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeTasks returns the short ids that start with prefix and are not in excludedIDs.
// It returns none after an error, which a shell would not show.
func completeTasks(ctx context.Context, o *globalOptions, filter task.Filter, prefix string, excludedIDs []string) (completions []cobra.Completion) {
	t, err := resolveTarget(o)
	if err != nil || t.location.HasLegacyStore() { // nobody would see the message of a move
		return nil
	}
	_ = t.withTaskPool(ctx, storelocation.ReadOnly, func(pool *task.Pool) error {
		page, err := pool.ListTasks(ctx, filter)
		for _, t := range page.Tasks {
			if strings.HasPrefix(t.ShortID, prefix) && !slices.Contains(excludedIDs, t.ShortID) {
				completions = append(completions, cobra.CompletionWithDesc(t.ShortID, text.ToSingleLine(t.Title)))
			}
		}
		return err
	})
	return completions
}

// registerFlagCompletions completes those of the flags that command has.
func registerFlagCompletions(o *globalOptions, command *cobra.Command) {
	completeTask := func(command *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return completeTasks(command.Context(), o, task.Filter{}, prefix, nil), cobra.ShellCompDirectiveNoFileComp
	}
	completeChoice := func(choices ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	}
	for name, complete := range map[string]cobra.CompletionFunc{
		"parent": completeTask, "after": completeTask, "drop-after": completeTask,
		"priority": completeChoice("low", "medium", "high"),
		"type":     completeChoice("feature", "bug", "refactor", "chore", "research"),
		"status":   completeChoice("pending", "ready", "in_progress", "done", "cancelled", "all"),
	} {
		_ = command.RegisterFlagCompletionFunc(name, complete) // it fails for a flag that command lacks
	}
}
