package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agenda/agenda/timeutil"
)

// globalOptions are the flags that every subcommand takes.
type globalOptions struct {
	store, scope, agent string // empty if neither the flag nor its variable is set
	printVersion        bool
	// isValid is set once cobra has accepted the command line. Any earlier error is a usage error.
	isValid bool
	// helpErr is the error of a help function, which cobra gives no way to return.
	helpErr error
}

func (o *globalOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.store, "store", "", "a SQLite `path`, postgres:// URL, or memory (AGENDA_STORE)")
	flags.StringVar(&o.scope, "scope", "", "the project's `name` in the store (AGENDA_SCOPE)")
	flags.StringVar(&o.agent, "agent", "", "the caller's `name` (AGENDA_AGENT)")
	flags.BoolVar(&o.printVersion, "version", false, "print the version")
	flags.BoolP("help", "h", false, "print this help")
	// The variables are not the flags' defaults, which the help would print, passwords included.
	o.store, o.scope, o.agent = os.Getenv("AGENDA_STORE"), os.Getenv("AGENDA_SCOPE"), os.Getenv("AGENDA_AGENT")
}

func (o *globalOptions) validate(command *cobra.Command) error {
	if command.Flags().Changed("scope") && o.scope == "" { // probably an unset shell variable
		return errors.New("--scope must not be empty")
	}
	// cobra checks these only after this hook.
	err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
	o.isValid = err == nil
	return err
}

// normalizeArguments rewrites the forms that cobra does not parse: a long flag
// with one dash, a subcommand's flag before its name, and --version anywhere.
func normalizeArguments(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...) // for nil, cobra would read os.Args
	hasCommand := false
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag {
			if !hasCommand {
				args, hasCommand = slices.Concat(args[i:i+1], args[:i], args[i+1:]), true
			}
			continue
		}
		word = strings.TrimPrefix(word, "-")
		name, _, hasValue := strings.Cut(word, "=")
		if word == "version" {
			return []string{"--version"}
		}
		if flag := findFlag(root, name); flag != nil {
			if args[i] = "--" + word; !hasValue && flag.NoOptDefVal == "" {
				i++
			}
		}
	}
	return args
}

// findFlag returns a flag with this long name from any command, or nil.
func findFlag(root *cobra.Command, name string) *pflag.Flag {
	flag := root.PersistentFlags().Lookup(name)
	for _, command := range root.Commands() {
		flag = cmp.Or(flag, command.Flags().Lookup(name))
	}
	return flag
}

// requireArguments accepts from minCount to maxCount arguments. Its errors quote the command's usage line.
func requireArguments(minCount, maxCount int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < minCount:
			return fmt.Errorf("an argument is missing; the usage is agenda %s", command.Use)
		case len(args) > maxCount:
			return fmt.Errorf("too many arguments (quote text that has spaces); the usage is agenda %s", command.Use)
		}
		return nil
	}
}

// A durationFlag is a positive duration in any form that the tools accept. It implements [pflag.Value].
type durationFlag time.Duration

func (d *durationFlag) Set(value string) error {
	parsed, err := timeutil.ParseDuration(value)
	*d = durationFlag(parsed)
	return err
}

func (d *durationFlag) String() string {
	if *d == 0 {
		return ""
	}
	return timeutil.FormatDuration(time.Duration(*d))
}

func (*durationFlag) Type() string { return "duration" }
