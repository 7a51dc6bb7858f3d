package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/pkg/importer"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

// An importJob is one run of the import command.
type importJob struct {
	path                           string
	format                         string
	replace, merge, dryRun, isJSON bool
	target                         target
}

// An importResult is what import prints.
type importResult struct {
	importer.Report
	BackupPath string `json:"backup,omitempty"`
}

func newImportCommand(o *globalOptions) *cobra.Command {
	var job importJob
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Read tasks from an export or from another tracker",
		Long: `Read tasks from an export, beads, task-master, Backlog.md or a Markdown checklist.
A scope that has tasks needs --merge or --replace.`,
		Example: "  agenda import TODO.md --dry-run\n  agenda import .beads/issues.jsonl\n  agenda import colleague.json --merge",
		Args:    requireArguments(1, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			isFormat := func(format importer.Format) bool { return text.EqualNames(string(format), job.format) }
			if job.format != "" && !slices.ContainsFunc(importer.ListFormats(), isFormat) {
				return newUsageError("--format must be %s", formatNames)
			}
			if job.target, err = resolveTarget(o); err != nil {
				return err
			}
			job.path = args[0]
			result, err := job.runImport(tool.WithCaller(command.Context(), o.getPersonName()))
			if err != nil {
				return err
			}
			return job.printResult(result)
		},
	}
	flags := command.Flags()
	flags.StringVar(&job.format, "format", "", "override the detected `format`: "+formatNames)
	flags.BoolVar(&job.merge, "merge", false, "join the file into the scope, and delete nothing")
	flags.BoolVar(&job.replace, "replace", false, "back up the scope's tasks, and replace them")
	flags.BoolVar(&job.dryRun, "dry-run", false, "report what would change, and change nothing")
	flags.BoolVar(&job.isJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("merge", "replace")
	return command
}

const formatNames = "agenda, beads, task-master, backlog or markdown"

func (job *importJob) runImport(ctx context.Context) (result importResult, err error) {
	importInto := func(t target, mode storelocation.Mode, dryRun bool) error {
		return t.withTaskPool(ctx, mode, func(pool *task.Pool) (err error) {
			result, err = job.importIntoPool(ctx, pool, dryRun)
			return err
		})
	}
	mode := storelocation.ReadWrite
	if job.dryRun {
		mode = storelocation.ReadOnly
	}
	if err = importInto(job.target, mode, job.dryRun); errors.Is(err, store.ErrNotExist) {
		// Only a valid file creates a store.
		if err = importInto(memoryTarget, mode, true); err == nil && !job.dryRun {
			err = importInto(job.target, storelocation.Create, false)
		}
	}
	if errors.Is(err, task.ErrExists) {
		err = fmt.Errorf("%w; add --merge to keep them or --replace to replace them, or choose another --scope", err)
	}
	return result, err
}

func (job *importJob) importIntoPool(ctx context.Context, pool *task.Pool, dryRun bool) (result importResult, err error) {
	progress := newProgressPrinter()
	options := importer.Options{Format: importer.Format(job.format), DryRun: dryRun, OnProgress: progress.printProgress}
	switch {
	case job.merge:
		options.Mode = task.ImportMerge
	case job.replace && dryRun:
		options.Mode = task.ImportReplace
	case job.replace:
		if result.BackupPath, err = createBackupFile(ctx, pool, job.target.location); err != nil {
			return result, fmt.Errorf("nothing was replaced, because the backup failed: %w", err)
		}
		if result.BackupPath != "" { // otherwise a task that is added meanwhile would be lost
			options.Mode, options.BackupPath = task.ImportReplace, result.BackupPath
		}
	}
	result.Report, err = importer.Import(ctx, pool, job.path, options)
	progress.eraseLine()
	switch {
	case err == nil || result.BackupPath == "":
		return result, err
	case errors.Is(err, store.ErrUnknownOutcome):
		return result, fmt.Errorf("%w; the previous tasks are in %s", err, result.BackupPath)
	}
	return result, errors.Join(err, os.Remove(result.BackupPath))
}

// createBackupFile returns the path of a new, empty file, or "" if the pool has no tasks.
func createBackupFile(ctx context.Context, pool *task.Pool, location storelocation.Location) (path string, err error) {
	if page, err := pool.ListTasks(ctx, task.Filter{All: true, Limit: 1}); err != nil || len(page.Tasks) == 0 {
		return "", err
	}
	directory, err := location.CreateBackupDirectory()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(directory, "agenda-backup-"+time.Now().UTC().Format("20060102T150405Z")+"-*.json")
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

func (job *importJob) printResult(result importResult) error {
	if job.isJSON {
		return printJSON(result)
	}
	printWarnings(result.Warnings)
	var output string
	verb, scope := "Imported", job.target.scope
	if job.dryRun {
		verb = "Would import"
	}
	if result.BackupPath != "" {
		output = fmt.Sprintf("Saved the previous %s of scope %q to %s\n", formatTaskCount(result.ReplacedCount), scope, result.BackupPath)
	} else if result.ReplacedCount > 0 {
		output = fmt.Sprintf("Would back up and replace %s.\n", formatTaskCount(result.ReplacedCount))
	}
	output += fmt.Sprintf("%s %s from %s into scope %q.\n", verb, formatTaskCount(result.TaskCount), job.path, scope)
	output += fmt.Sprintf("Format: %s. Subtasks: %d. Dependencies: %d.\n", result.Format, result.SubtaskCount, result.DependencyCount)
	if job.merge {
		output += fmt.Sprintf("Added: %d. Updated: %d. Unchanged: %d.\n", result.AddedCount, result.UpdatedCount, result.UnchangedCount)
	}
	return printOutput(output)
}

// maxWarningsPerKind keeps many warnings of one kind from scrolling the others off a terminal.
const maxWarningsPerKind = 20

func printWarnings(warnings []task.ImportWarning) {
	_, height := getTerminalSize(os.Stderr)
	counts, omittedCount := map[task.WarningKind]int{}, 0
	for _, warning := range warnings {
		if counts[warning.Kind]++; height > 0 && counts[warning.Kind] > maxWarningsPerKind {
			omittedCount++
		} else {
			printDiagnostic(warning.String())
		}
	}
	if omittedCount > 0 {
		printDiagnostic(fmt.Sprintf("%d more warnings are omitted on a terminal; --json lists all", omittedCount))
	}
}
