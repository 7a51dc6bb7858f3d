package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
)

func newListCommand(o *globalOptions) *cobra.Command {
	var filter task.Filter
	var status, priority, taskType, since string
	command := &cobra.Command{
		Use:   "list [SEARCH]",
		Short: "List or search tasks",
		Long: `List the open tasks. --all, --status, --since and a search include closed ones.
A search matches any text of a task, literally or as a regular expression.`,
		Example: "  agenda list --available\n  agenda list --assignee me\n  agenda list --status done --since monday\n  agenda list login",
		Args:    requireArguments(0, 1),
	}
	flags := command.Flags()
	flags.BoolVar(&filter.All, "all", false, "include done and cancelled tasks")
	flags.BoolVar(&filter.Available, "available", false, "only what you can work on now, most urgent first")
	flags.BoolVar(&filter.Overdue, "overdue", false, "only open tasks past their due date")
	flags.StringVar(&status, "status", "", "only this `status`: pending, ready, in_progress, done or cancelled")
	flags.StringVar(&priority, "priority", "", "only this `level`: low, medium or high")
	flags.StringVar(&taskType, "type", "", "only this `kind`, such as bug")
	flags.StringVar(&filter.Milestone, "milestone", "", "only the milestone with this `name`")
	flags.StringVar(&filter.Parent, "parent", "", "only the descendants of this `task`")
	flags.StringVar(&filter.Assignee, "assignee", "", "only what this `caller`, or me, holds or is assigned")
	flags.StringVar(&since, "since", "", "only what changed since this `time`, such as 2h or monday")
	flags.StringVar(&filter.Query, "search", "", "the same `text` as SEARCH")
	flags.IntVar(&filter.Limit, "limit", 0, "list at most this `number` of tasks")
	registerFlagCompletions(o, command)
	return newPersonCommand(o, storelocation.ReadOnly, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) (err error) {
		if len(args) > 0 {
			if filter.Query != "" {
				return newUsageError("give either SEARCH or --search")
			}
			filter.Query = args[0]
		}
		filter.Priority, filter.Type = task.Priority(strings.ToLower(priority)), task.Type(strings.ToLower(taskType))
		if filter.Status = task.Status(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(status))); filter.Status == "all" {
			filter.Status, filter.All = "", true
		}
		if filter.Since, err = parseSince(since, s.GetNow()); err != nil {
			return err
		}
		page, err := pool.ListTasks(ctx, filter)
		switch {
		case err != nil:
			return err
		case s.isJSON:
			return printJSON(page.Tasks)
		case len(page.Tasks) == 0:
			return printOutput("No tasks match.\n")
		}
		if err := s.printTasks(ctx, pool, "", page.Tasks...); err != nil || page.More == 0 {
			return err
		}
		return printOutput(fmt.Sprintf("and %d more\n", page.More))
	}))
}

// parseSince returns the zero time for an empty value of --since.
func parseSince(value string, now time.Time) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	since, err := timeutil.ParseSince(value, now, nil)
	if err != nil {
		return time.Time{}, fmt.Errorf("--since: %w", err)
	}
	return since, nil
}
