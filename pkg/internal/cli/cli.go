// Package cli implements the agenda command.
//
// Each subcommand is one file with a constructor, which [subcommands] lists.
// A subcommand parses its flags, calls the pools and prints: it owns no rule.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/clients"
	"github.com/agenda/agenda/pkg/internal/storelocation"
)

const version = "0.2.0"

// The exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// A constructor returns a subcommand. The options are set by the time that it runs.
type constructor func(*globalOptions) *cobra.Command

// subcommands lists every subcommand under its heading in the help.
var subcommands = []struct {
	heading      string
	constructors []constructor
}{
	{"Read the plan:", []constructor{newBoardCommand, newListCommand, newShowCommand, newLogCommand}},
	{"Change it:", []constructor{
		newAddCommand, newEditCommand, newNoteCommand, newStartCommand, newNextCommand,
		newDoneCommand, newCancelCommand, newReopenCommand, newRemoveCommand,
	}},
	{"Questions and timers:", []constructor{newQuestionsCommand, newAnswerCommand, newRemindCommand, newTimersCommand, newWaitCommand}},
	{"Connect agents:", []constructor{newSetupCommand, newServeCommand, newCallCommand, newHookCommand}},
	{"Move tasks between stores:", []constructor{newExportCommand, newImportCommand}},
}

// A usageError reports an invalid command line.
type usageError struct{ error }

func newUsageError(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command with args, which exclude the program's name, and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var options globalOptions
	root := newRootCommand(&options)
	root.SetArgs(normalizeArguments(root, args))
	command, err := root.ExecuteContextC(ctx)
	switch err = cmp.Or(err, options.helpErr); {
	case err == nil:
		return exitSuccess
	case errors.Is(err, clients.ErrRewake):
		return exitRewake
	case !options.isValid, errors.As(err, new(usageError)), errors.Is(err, storelocation.ErrInvalid):
		printDiagnostic(fmt.Sprintf("%v; see %s --help", err, command.CommandPath()))
		return exitUsage
	}
	printDiagnostic(err.Error())
	return exitFailure
}

func newRootCommand(options *globalOptions) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "agenda",
		Long: `agenda gives LLM agents a task list and a sense of time.

The default store is agenda/agenda.db in a git repository's .git directory, which
its worktrees share. Elsewhere it is in the nearest .agenda directory.

The exit code is 0 on success, 1 on failure and 2 on incorrect usage.`,
		Args:              cobra.ArbitraryArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return options.validate(command) },
		RunE: func(root *cobra.Command, args []string) error {
			if options.printVersion {
				return printOutput("agenda " + version + "\n")
			}
			return newUnknownCommandError(root, args)
		},
		SuggestionsMinimumDistance: 2,
	}
	options.addFlags(root.PersistentFlags())
	for _, group := range subcommands {
		root.AddGroup(&cobra.Group{ID: group.heading, Title: group.heading})
		for _, newCommand := range group.constructors {
			command := newCommand(options)
			command.GroupID = group.heading
			root.AddCommand(command)
		}
	}
	return root
}

func newUnknownCommandError(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return newUsageError("a command is required, such as board or serve")
	}
	suggestions := root.SuggestionsFor(args[0])
	if command, ok := commandsBySynonym[args[0]]; ok {
		suggestions = []string{command}
	}
	if len(suggestions) > 0 {
		return newUsageError("unknown command %q; the closest is %s", args[0], suggestions[0])
	}
	return newUsageError("unknown command %q; a tool runs as agenda call TOOL", args[0])
}
