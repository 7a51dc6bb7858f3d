package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/timer"
)

func newRemindCommand(o *globalOptions) *cobra.Command {
	var input timer.ScheduleInput
	command := &cobra.Command{
		Use:   "remind WHEN TEXT",
		Short: "Start a timer",
		Long: `Start a timer. WHEN is a duration, a date, a clock time, an interval, a calendar
rule or a cron expression. agenda wait prints the reminder when it is due.
With --agent, the timer wakes that agent instead.`,
		Example: `  agenda remind 20m "Check the build."
  agenda remind "every weekday 9am" "Review the board."
  agenda remind 5pm "Report progress." --agent builder`,
		Args: requireArguments(2, 2),
	}
	command.Flags().StringVar(&input.Timezone, "timezone", "", "read WHEN in this IANA `zone`")
	command.Flags().IntVar(&input.Count, "count", 0, "end a repeating timer after this `number` of deliveries")
	return newPersonCommand(o, storelocation.Create, command, func(ctx context.Context, s *session, args []string) error {
		pool, err := s.service.Timers(ctx)
		if err != nil {
			return err
		}
		input.Time, input.Reminder = args[0], args[1]
		started, err := pool.Schedule(ctx, input)
		if err != nil {
			return err
		}
		return s.printTimer("Started", started)
	})
}
