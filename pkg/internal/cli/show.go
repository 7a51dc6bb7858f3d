package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newShowCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:               "show TASK",
		Short:             "Show all of a task",
		Long:              "Show all of a task. TASK is its key, its id, or the short id that list prints.",
		Example:           "  agenda show api\n  agenda show api --json",
		Args:              requireArguments(1, 1),
		ValidArgsFunction: completeTaskArguments(o, 1, task.Filter{All: true}),
	}
	return newPersonCommand(o, storelocation.ReadOnly, command, withTaskPool(func(ctx context.Context, s *session, pool *task.Pool, args []string) error {
		t, err := pool.GetTask(ctx, args[0])
		if err != nil {
			return err
		}
		return s.printTaskDetails(ctx, pool, t)
	}))
}

func (s *session) printTaskDetails(ctx context.Context, pool *task.Pool, t task.Task) error {
	if s.isJSON {
		return printJSON(t)
	}
	plan, entries, err := outlineTasks(ctx, pool, []task.Task{t})
	if err != nil || len(entries) == 0 {
		return cmp.Or(err, task.ErrNotFound)
	}
	entry := entries[0]
	sections := []string{
		s.FormatParagraph(0, render.Span{Text: t.ShortID + "  " + t.Title, Style: render.Bold}) + s.FormatTable(2, s.listProperties(t, entry)),
		s.formatTextSection("Question", t.Question),
		s.formatTextSection("Description", t.Description),
		s.formatListSection("Acceptance criteria", t.AcceptanceCriteria),
		s.formatListSection("Steps", t.Steps),
		s.formatListSection("Context", t.Context),
		s.formatListSection("Constraints", t.Constraints),
		s.formatListSection("Out of scope", t.OutOfScope),
		s.formatListSection("Verification", t.Verification),
		s.formatListSection("Edge cases", t.EdgeCases),
		s.formatListSection("Links", t.Links),
		s.formatSection("Subtasks", entry.Subtasks),
		s.formatSection("Depends on", entry.Dependencies),
		s.formatSection("Needed by", slices.DeleteFunc(plan, func(other *render.Task) bool { return !slices.Contains(other.Dependencies, entry) })),
		s.formatHistory(t),
	}
	return printRendered(strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n"))
}

func (s *session) listProperties(t task.Task, entry *render.Task) (rows []render.Row) {
	addRow := func(name, value string) {
		if value != "" {
			rows = append(rows, render.Row{Cells: []render.Span{{Text: name, Style: render.Dim}}, Title: value, WrapsTitle: true})
		}
	}
	addTime := func(name string, at time.Time, suffix string) {
		if !at.IsZero() {
			addRow(name, s.FormatTime(at)+suffix)
		}
	}
	var reasons []string
	for _, reason := range t.BlockedBy {
		reasons = append(reasons, strings.ReplaceAll(string(reason), "_", " "))
	}
	addRow("Status", render.GetStatusSpan(string(t.Status)).Text)
	addRow("Blocked by", strings.Join(reasons, ", "))
	addRow("Priority", string(t.Priority))
	addRow("Type", string(t.Type))
	addRow("Milestone", t.Milestone)
	addRow("Parent", t.Parent)
	if entry.IsClaimed {
		addRow("Owner", t.Owner+", since "+s.FormatTime(t.ClaimedAt))
	} else if t.Owner != "" {
		addRow("Owner", t.Owner+", whose claim has lapsed")
	}
	addRow("Assignee", t.Assignee)
	addTime("Not before", t.NotBefore, "")
	if t.Overdue {
		addTime("Due", t.Due, ", overdue")
	} else {
		addTime("Due", t.Due, "")
	}
	addTime("Created", t.CreatedAt, "")
	addTime("Started", t.StartedAt, "")
	addTime("Closed", t.ClosedAt, strings.TrimSuffix(" by "+t.ClosedBy, " by "))
	if t.TimeSpent > 0 {
		addRow("Time spent", render.FormatDuration(t.TimeSpent))
	}
	addRow("ID", t.ID)
	return rows
}

func (s *session) formatTextSection(heading, text string) string {
	if text == "" {
		return ""
	}
	return s.formatHeading(heading) + s.FormatParagraph(2, render.Span{Text: text})
}

func (s *session) formatListSection(heading string, items []string) string {
	var rows []render.Row
	for _, item := range items {
		rows = append(rows, render.Row{Cells: []render.Span{{Text: "-"}}, Title: item, WrapsTitle: true})
	}
	return s.formatTableSection(heading, rows)
}

func (s *session) formatHistory(t task.Task) string {
	var rows []render.Row
	for _, entry := range t.ListHistory() {
		at := render.Span{Style: render.Dim}
		if !entry.Time.IsZero() {
			at.Text = s.FormatLocalTime(entry.Time)
		}
		rows = append(rows, render.Row{Cells: []render.Span{at}, Title: entry.Text, WrapsTitle: true})
	}
	return s.formatTableSection("History", rows)
}

func (s *session) formatTableSection(heading string, rows []render.Row) string {
	if rows == nil {
		return ""
	}
	return s.formatHeading(heading) + s.FormatTable(2, rows)
}
