package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/clients"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/tool/store"
)

// exitRewake makes Claude Code start a turn. To a client, exit code 2 from any
// other hook means "block", so a hook reports every failure with exit code 0.
const exitRewake = 2

func newHookCommand(o *globalOptions) *cobra.Command {
	command := &cobra.Command{
		Use:   "hook CLIENT ACTION",
		Short: "Handle a coding client's event; setup writes these commands",
		Long: `Handle one event of a coding client, which it passes as JSON on standard input.
agenda setup writes these commands into the client's configuration.

On any failure, a hook prints one line to standard error and exits with 0. It
never creates a store.`,
		PersistentPreRun: func(*cobra.Command, []string) { o.isValid = true },
		RunE: func(command *cobra.Command, args []string) error {
			return reportHookError(command, runHook(command, o, args))
		},
	}
	command.SetFlagErrorFunc(reportHookError)
	return command
}

func reportHookError(_ *cobra.Command, err error) error {
	if err == nil || errors.Is(err, clients.ErrRewake) {
		return err
	}
	printDiagnostic(text.ToSingleLine(err.Error()))
	return nil
}

func runHook(command *cobra.Command, o *globalOptions, args []string) (err error) {
	defer func() {
		if value := recover(); value != nil { // a panic exits with 2
			err = fmt.Errorf("internal error: %v", value)
		}
	}()
	if err := requireArguments(2, 2)(command, args); err != nil {
		return err
	}
	client, err := clients.Find(args[0])
	if err != nil {
		return err
	}
	catchBrokenPipe()
	return client.RunHook(command.Context(), args[1], clients.Environment{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Agent: o.agent,
		WithProject: func(ctx context.Context, directory string, fn func(context.Context, clients.Project) error) error {
			if err := os.Chdir(directory); err != nil {
				return err
			}
			return withExistingProject(ctx, o, fn)
		},
	})
}

// withExistingProject treats a store that does not exist as an empty one.
func withExistingProject(ctx context.Context, o *globalOptions, fn func(context.Context, clients.Project) error) error {
	t, err := resolveTarget(o)
	if err != nil {
		return err
	}
	run := func(db store.DB) error {
		return t.runService(ctx, db, func(ctx context.Context, service *agenda.Service) error {
			return fn(ctx, clients.Project{Service: service, DB: db, Scope: t.scope})
		})
	}
	if err = t.withStore(ctx, storelocation.ReadWrite, run); errors.Is(err, store.ErrNotExist) {
		return run(nil)
	}
	return err
}
