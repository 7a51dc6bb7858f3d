package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/clients"
	"github.com/agenda/agenda/pkg/internal/storelocation"
)

func newSetupCommand(o *globalOptions) *cobra.Command {
	var isDryRun, isRemoval bool
	command := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Set up claude, codex, gemini or opencode",
		Long: `Set up a coding client for all of your projects: claude, codex, gemini or opencode.

It adds the MCP server to the client's user configuration, approves agenda's
tools, and adds the hooks that brief the model and wake it. The rest of each
file stays as it is. --store, --scope and --agent are written into the commands.`,
		Example: "  agenda setup claude\n  agenda setup codex --dry-run\n  agenda setup gemini --remove",
		Args:    requireArguments(1, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return clients.ListNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			client, err := clients.Find(args[0])
			if err != nil {
				return usageError{err}
			}
			options, err := newSetupOptions(command, o)
			if err != nil {
				return err
			}
			options.Remove = isRemoval
			plan, err := client.PlanSetup(options)
			if err != nil {
				return fmt.Errorf("%w; nothing was changed", err)
			}
			return applyPlan(plan, isDryRun, isRemoval)
		},
	}
	command.Flags().BoolVar(&isDryRun, "dry-run", false, "print the changes, and write nothing")
	command.Flags().BoolVar(&isRemoval, "remove", false, "remove agenda from the client's configuration")
	return command
}

func newSetupOptions(command *cobra.Command, o *globalOptions) (options clients.SetupOptions, err error) {
	options.Flags = map[string]string{}
	for name, value := range map[string]string{"store": o.store, "scope": o.scope, "agent": o.agent} {
		if command.Flags().Changed(name) { // a variable applies only where it is set
			options.Flags[name] = value
		}
	}
	if value := options.Flags["store"]; value == storelocation.Memory {
		return options, newUsageError("the hooks cannot read a store in memory; omit --store, or name a file")
	} else if value != "" {
		t, err := resolveTarget(o)
		if err == nil && !t.location.IsPostgres() && !strings.HasPrefix(value, "~") {
			options.Flags["store"], err = filepath.Abs(value)
		}
		if err != nil {
			return options, err
		}
	}
	tools, err := getTools()
	if err != nil {
		return options, err
	}
	for _, t := range tools.Tools() {
		options.ToolNames = append(options.ToolNames, t.Definition().Name)
	}
	options.Program, err = findProgram()
	return options, err
}

// findProgram returns "agenda" if that is this program on PATH, which stays right after an upgrade, or else its absolute path.
func findProgram() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	path, lookupErr := exec.LookPath("agenda")
	pathInfo, pathErr := os.Stat(path)
	if info, err := os.Stat(executable); cmp.Or(lookupErr, pathErr, err) == nil && os.SameFile(info, pathInfo) {
		return "agenda", nil
	}
	return filepath.ToSlash(executable), nil
}

func applyPlan(plan clients.Plan, isDryRun, isRemoval bool) error {
	var lines []string
	if len(plan.Changes) == 0 {
		lines = []string{"Nothing to change."}
	}
	for _, change := range plan.Changes {
		line, err := applyChange(change, isDryRun, isRemoval)
		if err == nil {
			err = printOutput(line)
		}
		if err != nil {
			return err
		}
	}
	if !isRemoval && isDryRun {
		lines = append(lines, "Would allow "+plan.Allowed+".")
	} else if !isRemoval {
		lines = append(lines, "Allowed "+plan.Allowed+".")
		for _, step := range plan.Steps {
			lines = append(lines, "Next: "+step)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return printOutput(strings.Join(lines, "\n") + "\n")
}

// applyChange returns the text to print.
func applyChange(change clients.Change, isDryRun, isRemoval bool) (string, error) {
	switch {
	case isDryRun:
		return change.FormatDiff()
	case isRemoval:
		return fmt.Sprintf("Removed %s from %s.\n", change.Subject, change.Path), change.Apply()
	}
	return fmt.Sprintf("Wrote %s to %s.\n", change.Subject, change.Path), change.Apply()
}
