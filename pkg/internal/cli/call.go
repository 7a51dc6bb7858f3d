package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// maxArgumentBytes is the registry's limit. Reading one byte more lets the registry report it.
const maxArgumentBytes = 1 << 20

func newCallCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Run one tool, as a model would",
		Args:  requireArguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return runCall(command.Context(), o, args[0], []byte(strings.Join(args[1:], "")))
		},
	}
	command.SetHelpFunc(func(command *cobra.Command, _ []string) {
		o.helpErr = printToolHelp(command.Flags().Args())
	})
	return command
}

func runCall(ctx context.Context, o *globalOptions, name string, arguments []byte) (err error) {
	if _, err := getTools(name); err != nil { // before a store is created
		return err
	}
	if string(arguments) == "-" {
		if arguments, err = io.ReadAll(io.LimitReader(os.Stdin, maxArgumentBytes+1)); err != nil {
			return err
		}
	}
	t := memoryTarget
	if name != "time" { // which needs no store
		if t, err = resolveTarget(o); err != nil {
			return err
		}
	}
	t.config.MaxWait = timeutil.MaxDuration
	return t.withService(tool.WithCaller(ctx, o.agent), storelocation.Create, func(ctx context.Context, service *agenda.Service) error {
		return deliverByPrinting(ctx, func(ctx context.Context) error { return printResult(service.Registry().Execute(ctx, name, arguments)) })
	})
}

// printResult returns a failure as an error with the text that a model would read, including its hints.
func printResult(result tool.PartialToolResult) error {
	if result.Status == tool.StatusError {
		return errors.New(result.Result)
	}
	return printOutput(result.Result + "\n")
}
