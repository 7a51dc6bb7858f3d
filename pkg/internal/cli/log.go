package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newLogCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:               "log [TASK]",
		Short:             "Show who did what, when, and how long it took",
		Long:              "Show who did what, when, and how long it took, oldest first.\nEach task keeps its newest 200 events.",
		Example:           "  agenda log --since yesterday\n  agenda log api",
		Args:              requireArguments(0, 1),
		ValidArgsFunction: completeTaskArguments(o, 1, task.Filter{All: true}),
	}
	sinceValue := command.Flags().String("since", "", "only events since this `time`, such as 1d or monday")
	return newPersonCommand(o, storelocation.ReadOnly, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		since, err := parseSince(*sinceValue, s.GetNow())
		if err != nil {
			return err
		}
		events, err := pool.ListActivity(ctx, strings.Join(args, ""), since)
		switch {
		case err != nil:
			return err
		case s.isJSON:
			return printJSON(events)
		case len(events) == 0:
			return printOutput("No activity.\n")
		}
		page, err := pool.ListTasks(ctx, task.Filter{All: true, Since: since})
		if err != nil {
			return err
		}
		tasksByID := make(map[string]*task.Task, len(page.Tasks))
		for i, t := range page.Tasks {
			tasksByID[t.ID] = &page.Tasks[i]
		}
		return printRendered(s.formatLog(events, tasksByID))
	}))
}

// formatLog returns a heading for each day, and a row for each event.
func (s *session) formatLog(events []task.Activity, tasksByID map[string]*task.Task) string {
	var days []string
	var rows []render.Row
	getDate := func(event task.Activity) string { return event.Time.In(s.Location).Format("Monday 2006-01-02") }
	for i, event := range events {
		// Starting a task also claims it, which is no news.
		isImplied := i > 0 && event.Kind == task.ActivityClaimed && events[i-1].Status == task.StatusInProgress &&
			events[i-1].TaskID == event.TaskID && events[i-1].Time.Equal(event.Time)
		if t := tasksByID[event.TaskID]; t != nil && !isImplied {
			rows = append(rows, s.newEventRow(event, t))
		}
		if i == len(events)-1 || getDate(events[i+1]) != getDate(event) {
			days, rows = append(days, s.formatTableSection(getDate(event), rows)), nil
		}
	}
	return strings.Join(days, "\n")
}

var (
	verbsByKind = map[task.ActivityKind]render.Span{
		task.ActivityCreated: {Text: "added"}, task.ActivityNote: {Text: "noted"}, task.ActivityTakenOver: {Text: "took over", Style: render.Yellow},
	}
	verbsByStatus = map[task.Status]render.Span{
		task.StatusInProgress: {Text: "started", Style: render.Yellow}, task.StatusDone: {Text: "finished", Style: render.Green},
		task.StatusCancelled: {Text: "cancelled"}, task.StatusReady: {Text: "reopened"},
	}
)

func (s *session) newEventRow(event task.Activity, t *task.Task) render.Row {
	verb := cmp.Or(verbsByStatus[event.Status], verbsByKind[event.Kind], render.Span{Text: string(event.Kind)})
	row := render.Row{Title: t.Title, Body: render.Span{Text: event.Text}}
	addDetail := func(detail string) { row.Details = append(row.Details, render.Span{Text: detail, Style: render.Dim}) }
	for _, field := range event.Fields {
		addDetail(strings.ReplaceAll(field, "_", " "))
	}
	if event.PreviousOwner != "" {
		addDetail("from " + event.PreviousOwner)
	}
	if event.Status == task.StatusDone && event.Time.Equal(t.ClosedAt) && !t.StartedAt.IsZero() {
		addDetail("took " + render.FormatDuration(t.TimeSpent))
	}
	addDetail(s.FormatRelativeTime(event.Time))
	row.Cells = []render.Span{
		{Text: event.Time.In(s.Location).Format("15:04"), Style: render.Dim}, {Text: cmp.Or(event.Caller, "-")}, verb, {Text: t.ShortID, Style: render.Cyan},
	}
	return row
}
