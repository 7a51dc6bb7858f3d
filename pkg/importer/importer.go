// Package importer reads tasks from other trackers' files into a [task.Pool].
//
// [Import] detects the format of a path, parses it, and passes the result to
// [task.Pool.Import], which owns the rules for keys, cycles and merging.
//
// A value that has no corresponding task field is kept in the task's Context.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task"
)

// A Format names a file format.
type Format string

// The formats that [Import] reads.
const (
	FormatAgenda     Format = "agenda"      // a saved file, or the TypeScript package's file or directory
	FormatBeads      Format = "beads"       // .beads/issues.jsonl
	FormatTaskMaster Format = "task-master" // tasks.json, tagged or legacy
	FormatBacklog    Format = "backlog"     // a Backlog.md directory, or one of its task files
	FormatMarkdown   Format = "markdown"    // a checklist: TODO.md, spec-kit, Kiro, or the output of [task.Pool.Markdown]
)

// ListFormats returns the valid values of [Options.Format].
func ListFormats() []Format {
	return []Format{FormatAgenda, FormatBeads, FormatTaskMaster, FormatBacklog, FormatMarkdown}
}

const formatDescriptions = "agenda (a saved file), beads (issues.jsonl), task-master (tasks.json), " +
	"backlog (a Backlog.md directory) and markdown (a checklist such as TODO.md, spec-kit or Kiro)"

// Options configures [Import]. The zero value detects the format and requires an empty pool.
type Options struct {
	task.ImportOptions
	// Format overrides format detection.
	Format Format
}

// A Report describes what [Import] did, or would do in a dry run.
type Report struct {
	Format Format `json:"format"`
	task.ImportReport
}

// A ParseError reports a file that matches no format or is malformed.
type ParseError struct {
	Path   string
	Line   int    // starts at 1; 0 if Err states the line, or Path is a directory
	Format Format // empty if no format matches
	Err    error
}

func (e *ParseError) Error() string {
	var message strings.Builder
	message.WriteString(e.Path)
	if e.Format != "" {
		fmt.Fprintf(&message, " (read as %s)", e.Format)
	}
	if e.Line > 0 {
		fmt.Fprintf(&message, ": line %d", e.Line)
	}
	fmt.Fprintf(&message, ": %v\nThe supported formats are %s.", e.Err, formatDescriptions)
	return message.String()
}

func (e *ParseError) Unwrap() error { return e.Err }

func newLineError(line int, format string, arguments ...any) error {
	return &ParseError{Line: line, Err: fmt.Errorf(format, arguments...)}
}

// Import reads the file or directory at path into pool. It imports all tasks
// or none. Malformed input results in a [*ParseError].
func Import(ctx context.Context, pool *task.Pool, path string, options Options) (Report, error) {
	index := slices.IndexFunc(ListFormats(), func(format Format) bool { return text.EqualNames(string(format), string(options.Format)) })
	r := &reader{ctx: ctx, path: path, onProgress: options.OnProgress}
	if index >= 0 {
		r.format = ListFormats()[index]
	} else if options.Format != "" {
		return Report{}, validation.Invalid("format", "%s is unknown; the supported formats are %s", text.Quote(string(options.Format)), formatDescriptions)
	}
	source, err := r.readSource()
	if err != nil {
		return Report{}, r.annotateError(err)
	}
	report, err := pool.Import(ctx, source, options.ImportOptions)
	if err != nil {
		return Report{}, fmt.Errorf("importing %s: %w", path, err)
	}
	report.Warnings = append(r.warnings, report.Warnings...)
	return Report{r.format, report}, nil
}

// A reader accumulates the tasks of one import.
type reader struct {
	ctx        context.Context
	onProgress func(task.ImportProgress)
	path       string // the file being parsed
	format     Format

	file     task.ExternalFile
	warnings []task.ImportWarning
}

func (r *reader) readSource() (*task.ImportSource, error) {
	if err := r.resolvePath(); err != nil {
		return nil, err
	}
	r.file.Namespace = string(r.format)
	var err error
	if r.file.Name, err = getProjectPath(r.path); err != nil {
		return nil, err
	}
	switch r.format {
	case FormatAgenda:
		return task.ReadSavedFile(r.ctx, r.path, r.onProgress)
	case FormatBeads:
		err = r.parseFile(r.parseBeads)
	case FormatTaskMaster:
		err = r.parseFile(r.parseTaskMaster)
	case FormatMarkdown:
		err = r.parseFile(r.parseChecklist)
	case FormatBacklog:
		err = r.readBacklog()
	}
	if err != nil {
		return nil, err
	}
	if len(r.file.Tasks) == 0 { // more likely the wrong path than a request to delete every task
		return nil, newLineError(1, "the input contains no tasks")
	}
	return task.NewImportSource(r.file)
}

const progressInterval = 1000

// addTask appends t, reports progress, and returns the context's error.
func (r *reader) addTask(t task.ExternalTask) error {
	r.file.Tasks = append(r.file.Tasks, t)
	if r.onProgress != nil && len(r.file.Tasks)%progressInterval == 0 {
		r.onProgress(task.ImportProgress{Stage: task.StageReading, Completed: len(r.file.Tasks)})
	}
	return r.ctx.Err()
}

func (r *reader) addWarning(kind task.WarningKind, taskName, format string, arguments ...any) {
	r.warnings = append(r.warnings, task.ImportWarning{Kind: kind, Task: taskName, Message: fmt.Sprintf(format, arguments...)})
}

// annotateError converts err to a *ParseError with the path and format, unless it is an I/O or context error.
func (r *reader) annotateError(err error) error {
	if _, isIOError := errors.AsType[*fs.PathError](err); isIOError || r.ctx.Err() != nil {
		return err
	}
	parseError, ok := errors.AsType[*ParseError](err)
	if !ok {
		parseError = &ParseError{Err: err}
	}
	parseError.Path, parseError.Format = r.path, r.format
	return parseError
}
