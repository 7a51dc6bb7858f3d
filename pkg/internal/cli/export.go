package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
)

func newExportCommand(o *globalOptions) *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "export FILE",
		Short: "Write the tasks to a JSON file",
		Long: `Write the tasks to a JSON file, which import reads.

Without --force, it overwrites only an earlier export whose tasks are all in the scope.`,
		Example: "  agenda export plan.json",
		Args:    requireArguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return runExport(command.Context(), o, args[0], force)
		},
	}
	command.Flags().BoolVar(&force, "force", false, "overwrite any file")
	return command
}

func runExport(ctx context.Context, o *globalOptions, path string, force bool) error {
	if path == "-" {
		return newUsageError("export needs the path of a file")
	}
	t, err := resolveTarget(o)
	if err != nil {
		return err
	}
	return t.withTaskPool(ctx, storelocation.ReadOnly, func(pool *task.Pool) error {
		if t.location.ContainsFile(path) {
			return newUsageError("export needs a file other than the store itself")
		}
		tasks, err := listAllTasks(ctx, pool)
		if err != nil {
			return err
		}
		if !force {
			if err := checkOverwrite(ctx, path, t.scope, tasks); err != nil {
				return err
			}
		}
		if err := pool.Save(ctx, path); err != nil {
			return err
		}
		return printOutput(fmt.Sprintf("Exported %s from scope %q to %s.\n", formatTaskCount(len(tasks)), t.scope, path))
	})
}

// checkOverwrite returns an error if replacing the file at path with scopeTasks would lose anything but older versions of them,
// or if path names a Markdown file.
func checkOverwrite(ctx context.Context, path, scope string, scopeTasks []task.Task) error {
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".md" || extension == ".markdown":
		return fmt.Errorf("export writes JSON, and agenda board --format markdown prints Markdown; choose another path, or add --force to create or overwrite %s as JSON", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Size() == 0:
		return nil
	}
	fileTasks, err := readSavedTasks(ctx, path)
	if err != nil {
		return fmt.Errorf("%s exists and is not a saved file of tasks (%w); choose another path, or add --force to overwrite it", path, err)
	}
	missingIDs := make(map[string]bool, len(fileTasks))
	for _, t := range fileTasks {
		missingIDs[t.ID] = true
	}
	for _, t := range scopeTasks {
		delete(missingIDs, t.ID)
	}
	if len(missingIDs) == 0 {
		return nil
	}
	emptyScopeNote := ""
	if len(scopeTasks) == 0 { // the scope's name is probably mistyped
		emptyScopeNote = ", which has no tasks"
	}
	return fmt.Errorf("%s has %s missing from scope %q%s; choose another path, or add --force to overwrite it",
		path, formatTaskCount(len(missingIDs)), scope, emptyScopeNote)
}

// readSavedTasks returns the tasks that importing path would produce.
func readSavedTasks(ctx context.Context, path string) ([]task.Task, error) {
	pool, err := task.NewPool(task.Config{})
	if err != nil {
		return nil, err
	}
	if err := pool.Load(ctx, path); err != nil {
		return nil, err
	}
	return listAllTasks(ctx, pool)
}

func listAllTasks(ctx context.Context, pool *task.Pool) ([]task.Task, error) {
	page, err := pool.ListTasks(ctx, task.Filter{All: true})
	return page.Tasks, err
}
