package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/timer"
)

func newTimersCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:     "timers",
		Short:   "List every caller's timers, or cancel one",
		Example: "  agenda timers\n  agenda timers cancel timer-3",
		Args:    requireArguments(0, 0),
	}
	command.AddCommand(newCancelTimerCommand(o))
	return newPersonCommand(o, storelocation.ReadOnly, command, func(ctx context.Context, s *session, _ []string) error {
		timers, err := listTimers(ctx, s.service)
		switch {
		case err != nil:
			return err
		case s.isJSON:
			return printJSON(timers)
		case len(timers) == 0:
			return printOutput("No timers.\n")
		}
		return printRendered(s.FormatTimers(0, timers))
	})
}

func newCancelTimerCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{Use: "cancel TIMER", Short: "Cancel a timer", Example: "  agenda timers cancel timer-3", Args: requireArguments(1, 1)}
	return newPersonCommand(o, storelocation.ReadWrite, command, func(ctx context.Context, s *session, args []string) error {
		pool, err := s.service.Timers(ctx)
		if err != nil {
			return err
		}
		cancelled, err := pool.Get(ctx, args[0])
		if err != nil {
			return err
		}
		if err := pool.Cancel(ctx, cancelled.ID); err != nil {
			return err
		}
		return s.printTimer("Cancelled", cancelled)
	})
}

func (s *session) printTimer(heading string, t timer.Timer) error {
	if s.isJSON {
		return printJSON(outlineTimer(t))
	}
	return printRendered(s.formatHeading(heading) + s.FormatTimers(2, []render.Timer{outlineTimer(t)}))
}

func listTimers(ctx context.Context, service *agenda.Service) (outlines []render.Timer, err error) {
	pool, err := service.Timers(ctx)
	if err != nil {
		return nil, err
	}
	timers, err := pool.List(ctx)
	for _, t := range timers {
		outlines = append(outlines, outlineTimer(t))
	}
	return outlines, err
}

func outlineTimer(t timer.Timer) render.Timer {
	return render.Timer{ID: t.ID, Reminder: t.Reminder, Caller: t.Caller, Deadline: t.Deadline.UTC().Truncate(time.Millisecond), Repeat: t.Repeat}
}
