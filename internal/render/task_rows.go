package render

import (
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

const (
	maxNamedDependencies = 5
	maxNoteLength        = 160
)

// GetStatusSpan returns a status as people read it, in its colour.
func GetStatusSpan(status string) Span {
	styles := map[string]Style{statusInProgress: Yellow, statusDone: Green, statusPending: Dim, statusCancelled: Dim}
	return Span{strings.ReplaceAll(status, "_", " "), styles[status]}
}

// FormatTaskList returns a row for each task, with its status. Subtasks are nested under a parent that is listed too.
func (t Terminal) FormatTaskList(indent int, tasks []*Task) string {
	var rows []Row
	visitNested(tasks, func(task *Task, depth int) {
		row := t.newTaskRow(task, depth)
		row.Cells = append(row.Cells, GetStatusSpan(task.Status))
		if task.Question != "" {
			row.Details = append(row.Details, Span{"waits for an answer", Yellow})
		}
		rows = append(rows, row)
	})
	return t.FormatTable(indent, rows)
}

// FormatQuestions returns a row for each task, with its whole question.
func (t Terminal) FormatQuestions(tasks []*Task) string {
	var rows []Row
	for _, task := range tasks {
		row := t.newTaskRow(task, 0)
		row.Body = Span{task.Question, Yellow}
		rows = append(rows, row)
	}
	return t.FormatTable(0, rows)
}

// visitNested visits tasks in order, except that each is followed by those of its subtasks that are among them.
func visitNested(tasks []*Task, visit func(task *Task, depth int)) {
	isListed := make(map[*Task]bool, len(tasks))
	for _, task := range tasks {
		isListed[task] = true
	}
	var visitTree func(*Task, int)
	visitTree = func(task *Task, depth int) {
		visit(task, depth)
		for _, subtask := range task.Subtasks {
			if isListed[subtask] {
				visitTree(subtask, depth+1)
			}
		}
	}
	for _, task := range tasks {
		if !isListed[task.Parent] {
			visitTree(task, 0)
		}
	}
}

func (t Terminal) newTaskRow(task *Task, depth int) Row {
	row := Row{Cells: []Span{{task.ShortID, Cyan}}, Title: strings.Repeat("  ", depth) + task.Title}
	addDetail := func(style Style, detail string) { row.Details = append(row.Details, Span{detail, style}) }
	if task.isClosed() {
		if !task.ClosedAt.IsZero() {
			addDetail(Dim, strings.TrimSuffix(t.FormatTime(task.ClosedAt)+" by "+task.ClosedBy, " by "))
		}
		return row
	}
	if task.Priority != "" {
		addDetail(map[string]Style{"high": Bold, "medium": Dim, "low": Dim}[task.Priority], task.Priority)
	}
	if task.Parent != nil && depth == 0 {
		addDetail(Dim, "part of "+task.Parent.ShortID)
	}
	if progress := task.formatProgress(); progress != "" {
		addDetail(Dim, progress+" done")
	}
	switch {
	case task.IsClaimed:
		addDetail(Dim, "held by "+task.Owner+" for "+FormatDuration(t.GetNow().Sub(task.ClaimedAt)))
	case task.Owner != "":
		addDetail(Yellow, "left by "+task.Owner)
	}
	if task.Assignee != "" && task.Assignee != task.Owner {
		addDetail(Dim, "assigned to "+task.Assignee)
	}
	if dependencies := task.getUnfinishedDependencies(); len(dependencies) > 0 {
		addDetail(Dim, "needs "+text.Join(len(dependencies), maxNamedDependencies, func(i int) string { return formatDependency(dependencies[i]) }))
	}
	if task.IsBlockedByParent && depth == 0 {
		addDetail(Dim, "blocked by its parent")
	}
	if task.IsDeferred {
		addDetail(Dim, "not before "+t.FormatTime(task.NotBefore))
	}
	switch {
	case task.IsOverdue:
		addDetail(Red, "overdue since "+t.FormatTime(task.Due))
	case !task.Due.IsZero():
		addDetail(Dim, "due "+t.FormatTime(task.Due))
	}
	return row
}

func formatDependency(dependency *Task) string {
	if dependency.Status == statusCancelled {
		return dependency.ShortID + " (cancelled)"
	}
	return dependency.ShortID
}

// ListStatusChanges returns the tasks whose status differs from that in an earlier plan.
func (p Plan) ListStatusChanges(earlier Plan) []*Task {
	statuses := make(map[int64]string, len(earlier))
	for _, task := range earlier {
		statuses[task.Number] = task.Status
	}
	return slices.DeleteFunc(slices.Clone(p), func(task *Task) bool {
		status, existed := statuses[task.Number]
		return !existed || status == task.Status
	})
}

// getBoardNote returns what the board shows below a task: its question, or the newest note of one in progress.
func getBoardNote(task *Task) Span {
	if task.Question == "" && task.Status == statusInProgress {
		note, _ := text.Truncate(task.LastNote, maxNoteLength)
		return Span{note, Dim}
	}
	return Span{task.Question, Yellow}
}
