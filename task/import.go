package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool"
)

// An ImportMode determines what [Pool.Import] does with the tasks that the pool already has.
type ImportMode int

const (
	// ImportIfEmpty returns [ErrExists] if the pool has a task.
	ImportIfEmpty ImportMode = iota
	// ImportReplace deletes the pool's tasks.
	ImportReplace
	// ImportMerge deletes nothing. It matches tasks by id, and unites their
	// histories and activity. For a field that differs, the later change wins,
	// and the other value is kept in the history. Merging is idempotent, and two
	// pools that merge each other's saved files end with the same tasks.
	ImportMerge
)

// ImportOptions configures [Pool.Import].
type ImportOptions struct {
	Mode ImportMode
	// BackupPath, if set, is where ImportReplace first saves the pool's tasks.
	// If they change before they are replaced, it returns [ErrConflict].
	BackupPath string
	// DryRun returns the report and the errors of the import, and changes nothing.
	DryRun bool
	// OnProgress, if set, is called on the calling goroutine. It must not call the pool.
	OnProgress func(ImportProgress)
}

// An ImportStage is a step of an import.
type ImportStage string

// The stages, in order. A dry run has no StageWriting.
const (
	StageReading  ImportStage = "reading"
	StageChecking ImportStage = "checking"
	StageWriting  ImportStage = "writing"
)

// ImportProgress counts the tasks that a stage has processed. Total is 0 while it is unknown.
type ImportProgress struct {
	Stage            ImportStage
	Completed, Total int
}

// An ImportReport describes an import. TaskCount is the sum of AddedCount, UpdatedCount and UnchangedCount.
type ImportReport struct {
	TaskCount      int `json:"taskCount"`
	AddedCount     int `json:"addedCount"`
	UpdatedCount   int `json:"updatedCount"`
	UnchangedCount int `json:"unchangedCount"`
	// ReplacedCount is the number of tasks that ImportReplace deleted.
	ReplacedCount int `json:"replacedCount"`
	// SubtaskCount and DependencyCount count the edges that the source's tasks have after the import.
	SubtaskCount    int             `json:"subtaskCount"`
	DependencyCount int             `json:"dependencyCount"`
	Warnings        []ImportWarning `json:"warnings"`
}

// A WarningKind classifies an [ImportWarning].
type WarningKind string

// The kinds of warning.
const (
	WarningDroppedEdge WarningKind = "dropped_edge" // a parent or dependency is missing, forms a cycle or exceeds a limit
	WarningRenamed     WarningKind = "renamed"      // a key is invalid or not unique, or a checklist has another name
	WarningSuperseded  WarningKind = "superseded"   // a later change replaced a value
	WarningSkipped     WarningKind = "skipped"      // a file, directory or line was not read as tasks
	WarningRemoved     WarningKind = "removed"      // a task has left the file, and stays in the pool
)

// An ImportWarning describes a value that was not imported as it was written.
type ImportWarning struct {
	Kind WarningKind `json:"kind"`
	// Task is the task's key, or else its id. It is empty if the warning concerns no task.
	Task string `json:"task,omitempty"`
	// Title is set if Task is an id.
	Title   string `json:"title,omitempty"`
	Message string `json:"message"`
}

// String returns the warning on one line.
func (w ImportWarning) String() string {
	if w.Task == "" {
		return w.Message
	} else if w.Title != "" {
		return fmt.Sprintf("%.*s %s: %s", minPrefixLength, w.Task, text.Quote(w.Title), w.Message)
	}
	return text.ToSingleLine(w.Task) + ": " + w.Message
}

// An ImportSource holds validated tasks for [Pool.Import]. It can be imported any number of times.
type ImportSource struct {
	records  []*record     // of a saved file
	external *ExternalFile // nil for a saved file
}

// ReadSavedFile reads and validates any path that [Pool.Load] accepts. onProgress may be nil.
func ReadSavedFile(ctx context.Context, path string, onProgress func(ImportProgress)) (*ImportSource, error) {
	records, err := readRecords(path, progressReporter{ctx, onProgress})
	if err == nil {
		_, err = validateTaskSet(records)
	}
	if err != nil {
		return nil, err
	}
	return &ImportSource{records: records}, nil
}

// Import adds the tasks of source to the pool, all or none. Configured length limits do not apply.
func (p *Pool) Import(ctx context.Context, source *ImportSource, options ImportOptions) (ImportReport, error) {
	job := importJob{source: source, caller: tool.Caller(ctx), progress: progressReporter{ctx, options.OnProgress}, isDryRun: options.DryRun}
	switch options.Mode {
	case ImportIfEmpty, ImportReplace:
		return p.replaceTasks(ctx, &job, options)
	case ImportMerge:
		return p.mergeTasks(ctx, &job)
	}
	return ImportReport{}, validation.Invalid("Mode", "%d is not an ImportMode", options.Mode)
}

// An importJob holds the parameters of one call to Import.
type importJob struct {
	source   *ImportSource
	caller   string
	progress progressReporter
	isDryRun bool
}

// An importPlan is the outcome of an import, before it is committed.
type importPlan struct {
	changes []replica.Change[*record]
	report  ImportReport
}

func (plan *importPlan) countEdges(r *record) {
	if plan.report.DependencyCount += len(r.Dependencies); r.ParentID != "" {
		plan.report.SubtaskCount++
	}
}

func (p *Pool) replaceTasks(ctx context.Context, job *importJob, options ImportOptions) (ImportReport, error) {
	var replacedCount int
	checkMode := func() error {
		if replacedCount = len(p.state.byID); replacedCount > 0 && options.Mode == ImportIfEmpty {
			noun := "tasks"
			if replacedCount == 1 {
				noun = "task"
			}
			return validation.New(ErrExists, "", "it would replace %d %s", replacedCount, noun)
		}
		return nil
	}
	if err := p.view(ctx, checkMode); err != nil {
		return ImportReport{}, err
	}
	plan, err := job.planReplacement()
	check := checkMode
	if err == nil && !job.isDryRun && options.BackupPath != "" {
		var saved []savedTask
		saved, err = p.saveTasks(ctx, options.BackupPath)
		check = func() error { return cmp.Or(checkMode(), p.state.checkSaved(saved)) }
	}
	if err == nil && !job.isDryRun {
		err = job.reportWriting(plan, func() error { return p.replica.Replace(ctx, plan.changes, check) })
	}
	if err != nil {
		return ImportReport{}, err
	}
	plan.report.ReplacedCount = replacedCount
	return plan.report, nil
}

func (job *importJob) planReplacement() (*importPlan, error) {
	if job.source.external != nil {
		return job.planMerge(&poolSnapshot{firstSequenceNumber: 1})
	}
	records := job.source.records
	plan := &importPlan{report: ImportReport{TaskCount: len(records), AddedCount: len(records)}}
	for _, r := range records {
		r = new(*r)
		r.Activity = slices.Clip(r.Activity) // a pool appends in place
		plan.changes = append(plan.changes, replica.Change[*record]{Key: r.ID, Record: r})
		plan.countEdges(r)
	}
	return plan, nil
}

// maxOptimisticMergeCount is how often a merge is planned outside the write lock before it is planned under it.
const maxOptimisticMergeCount = 3

func (p *Pool) mergeTasks(ctx context.Context, job *importJob) (ImportReport, error) {
	var plan *importPlan
	var err error
	for range maxOptimisticMergeCount {
		if plan, err = p.mergeOptimistically(ctx, job); !errors.Is(err, errStaleSnapshot) {
			break
		}
	}
	if errors.Is(err, errStaleSnapshot) {
		err = p.update(ctx, func(tx *transaction) {
			var planErr error
			if plan, planErr = job.planMerge(tx.takeSnapshot(job.source)); planErr != nil {
				tx.errs.Add(planErr)
				return
			}
			tx.PutAll(plan.changes)
		})
	}
	if err != nil {
		return ImportReport{}, err
	}
	return plan.report, nil
}

func (p *Pool) mergeOptimistically(ctx context.Context, job *importJob) (*importPlan, error) {
	var snapshot *poolSnapshot
	if err := p.dryRun(ctx, func(tx *transaction) { snapshot = tx.takeSnapshot(job.source) }); err != nil {
		return nil, err
	}
	plan, err := job.planMerge(snapshot)
	if err != nil || job.isDryRun || len(plan.changes) == 0 {
		return plan, err
	}
	return plan, job.reportWriting(plan, func() error {
		return p.replica.Upsert(ctx, plan.changes, func() error { return snapshot.checkCurrent(&p.state, plan.changes) })
	})
}

func (job *importJob) reportWriting(plan *importPlan, commit func() error) error {
	if err := job.progress.reportCount(StageWriting, 0, len(plan.changes)); err != nil {
		return err
	}
	if err := commit(); err != nil {
		return err
	}
	_ = job.progress.reportCount(StageWriting, len(plan.changes), len(plan.changes)) // the commit cannot be cancelled any more
	return nil
}

type progressReporter struct {
	ctx        context.Context
	onProgress func(ImportProgress)
}

// reportCount passes on every 1000th count and the last, and returns the context's error.
func (r progressReporter) reportCount(stage ImportStage, completed, total int) error {
	if completed%1000 != 0 && completed != total {
		return nil
	}
	if r.onProgress != nil {
		r.onProgress(ImportProgress{stage, completed, total})
	}
	return r.ctx.Err()
}
