package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/timeutil"
)

func newWaitCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:   "wait",
		Short: "Wait for a timer, an answer or another wake-up",
		Long: `Wait until the caller has a wake-up, and print it: a timer, an answer, a date,
an assignment, or a change to its task. It counts as delivered once it is printed.
At the timeout, the exit code is 1.`,
		Example: "  agenda wait\n  agenda wait --agent builder --timeout 10m --json",
		Args:    requireArguments(0, 0),
	}
	var timeout durationFlag
	command.Flags().Var(&timeout, "timeout", "give up after this `duration`, such as 30s or 2h")
	return newPersonCommand(o, storelocation.Create, command, func(ctx context.Context, s *session, _ []string) error {
		return deliverByPrinting(ctx, func(ctx context.Context) error {
			// What is due already is printed, however short the timeout.
			wakeup, err := s.service.Take(ctx, 0)
			if err == nil && len(wakeup.Events) == 0 {
				waitCtx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(timeout), timeutil.MaxDuration))
				defer cancel()
				wakeup, err = s.service.Wait(waitCtx)
			}
			switch {
			case errors.Is(err, context.DeadlineExceeded):
				return fmt.Errorf("no wake-up within %s", &timeout)
			case err != nil:
				return err
			}
			return s.printWakeup(wakeup)
		})
	})
}

// An eventSummary is an event of a wake-up as wait prints it.
type eventSummary struct {
	DeliveryID string    `json:"delivery_id"`
	Time       time.Time `json:"time"`
	Event      string    `json:"event"`
	TimerID    string    `json:"timer_id,omitempty"`
	Reminder   string    `json:"reminder,omitempty"`
	Occurrence int       `json:"occurrence,omitzero"`
	Missed     int       `json:"missed,omitzero"`
	NextAt     time.Time `json:"next_at,omitzero"`
	Task       string    `json:"task,omitempty"`
	Title      string    `json:"title,omitempty"`
	By         string    `json:"by,omitempty"`
	Text       string    `json:"text,omitempty"`
	Caller     string    `json:"caller,omitempty"` // to whom it was addressed
}

func summarizeEvent(event agenda.Event) eventSummary {
	summary := eventSummary{DeliveryID: event.DeliveryID, Time: event.Time.UTC().Truncate(time.Millisecond)}
	if e := event.Timer; e != nil {
		summary.Event, summary.TimerID, summary.Reminder, summary.Caller = "expired", e.TimerID, e.Reminder, e.Caller
		summary.Occurrence, summary.Missed, summary.NextAt = e.Occurrence, e.Missed, e.NextAt.UTC().Truncate(time.Millisecond)
	} else {
		e := event.Task
		summary.Event, summary.Task, summary.Title = string(e.Kind), e.Task.ShortID, e.Task.Title
		summary.By, summary.Text, summary.Caller = e.By, e.Text, e.Caller
	}
	return summary
}

func (s *session) printWakeup(wakeup agenda.Wakeup) error {
	var events []eventSummary
	var rows []render.Row
	for _, event := range wakeup.Events {
		summary := summarizeEvent(event)
		events, rows = append(events, summary), append(rows, s.newWakeupRow(summary, wakeup.Caller))
	}
	if !s.isJSON {
		return printRendered(s.FormatTable(0, rows))
	}
	return printJSON(struct {
		Scope   string         `json:"scope"`
		Caller  string         `json:"caller"`
		Message string         `json:"message"`
		Events  []eventSummary `json:"events"`
	}{wakeup.Scope, wakeup.Caller, wakeup.Message, events})
}

func (s *session) newWakeupRow(e eventSummary, caller string) render.Row {
	row := render.Row{
		Cells: []render.Span{{Text: e.TimerID + e.Task, Style: render.Cyan}, {Text: strings.ReplaceAll(e.Event, "_", " "), Style: render.Yellow}},
		Title: e.Reminder + e.Title, WrapsTitle: true, Body: render.Span{Text: e.Text},
	}
	addDetail := func(isShown bool, detail string) {
		if isShown {
			row.Details = append(row.Details, render.Span{Text: detail, Style: render.Dim})
		}
	}
	addDetail(true, s.FormatTime(e.Time))
	addDetail(e.By != "", "by "+e.By)
	addDetail(e.Caller != "" && e.Caller != caller, "addressed to "+e.Caller)
	addDetail(e.Missed > 0, fmt.Sprint(e.Missed, " missed"))
	addDetail(!e.NextAt.IsZero(), "next "+s.FormatTime(e.NextAt))
	return row
}
