package web

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task"
)

const (
	// maxPreviewLength bounds a title or a note on a card, since imported text has no limit.
	maxPreviewLength = 160
	maxBlockerCount  = 2
	// hueCount is the number of hue-N classes in static/style.css.
	hueCount = 8
)

// A person is a caller, with a colour that depends only on its name.
type person struct {
	Name, Initial string
	Hue           uint32
}

func newPerson(caller string) *person {
	name := truncatePreview(cmp.Or(caller, "unnamed agent"))
	initial, _ := utf8.DecodeRuneInString(name)
	return &person{name, strings.ToUpper(string(initial)), crc32.ChecksumIEEE([]byte(name)) % hueCount}
}

func truncatePreview(s string) string {
	preview, _ := text.Truncate(s, maxPreviewLength)
	return preview
}

// A taskLink is a reference to a task's page.
type taskLink struct {
	ShortID, Title string
	Status         task.Status
}

func newTaskLink(s task.Summary) taskLink { return taskLink{s.ID, truncatePreview(s.Title), s.Status} }

func linkToTask(t *task.Task) taskLink {
	return taskLink{t.ShortID, truncatePreview(t.Title), t.Status}
}

func getStatusLabel(s task.Status) string {
	if s == task.StatusPending {
		return "Blocked"
	}
	return getLabel(string(s))
}

func isClosed(s task.Status) bool { return s == task.StatusDone || s == task.StatusCancelled }

// GetStatusLabel is for the templates.
func (l taskLink) GetStatusLabel() string { return getStatusLabel(l.Status) }

// A card is the summary of a task on the board, and at the top of its page.
type card struct {
	taskLink
	ID, Milestone, Parent string
	Priority              task.Priority
	// Person is the owner, the caller that closed the task, or the assignee. Detail follows that name.
	Person       *person
	Detail, Note string
	Due          string
	IsOverdue    bool
	Question     *question
	Progress     *progress
	Blockers     []taskLink
	BlockReasons string // those that Blockers and Progress do not show
}

type question struct{ Text, Original string }

type progress struct{ DoneCount, TotalCount int }

func (c clock) newCard(t *task.Task) *card {
	result := &card{
		taskLink: linkToTask(t), ID: t.ID, Milestone: truncatePreview(t.Milestone), Parent: t.Parent, Priority: t.Priority, IsOverdue: t.Overdue,
	}
	result.Person, result.Detail = c.describeWork(t)
	if count := t.OpenSubtaskCount + t.DoneSubtaskCount; count > 0 {
		result.Progress = &progress{t.DoneSubtaskCount, count}
	}
	if t.Status != task.StatusPending && t.Status != task.StatusReady {
		result.Note = truncatePreview(t.LastNote())
	}
	if isClosed(t.Status) {
		result.Priority = ""
		return result
	}
	if !t.Due.IsZero() {
		result.Due = c.formatAge(t.Due)
	}
	if t.Question != "" {
		result.Question = &question{t.Question, encodeOriginal(t.Question)}
	}
	for _, dependency := range t.DependencyDetails {
		if dependency.Status != task.StatusDone && len(result.Blockers) < maxBlockerCount {
			result.Blockers = append(result.Blockers, newTaskLink(dependency))
		}
	}
	result.BlockReasons = c.formatBlockReasons(t, len(result.Blockers))
	return result
}

func (c clock) describeWork(t *task.Task) (*person, string) {
	switch {
	case t.Status == task.StatusInProgress && !t.ClaimExpiresAt.IsZero() && !t.ClaimExpiresAt.After(c.Now):
		return newPerson(t.Owner), "claim lapsed"
	case t.Status == task.StatusInProgress && t.Owner != "":
		return newPerson(t.Owner), "for " + formatWorkTime(c.Now.Sub(t.ClaimedAt))
	case t.Status == task.StatusInProgress:
		return newPerson(""), "for " + formatWorkTime(t.TimeSpent)
	case !t.ClosedAt.IsZero() && t.Status == task.StatusCancelled:
		return newPerson(t.ClosedBy), "cancelled " + c.formatAge(t.ClosedAt)
	case !t.ClosedAt.IsZero():
		return newPerson(t.ClosedBy), c.formatAge(t.ClosedAt)
	case t.Assignee != "":
		return newPerson(t.Assignee), "assigned"
	}
	return nil, ""
}

func formatWorkTime(d time.Duration) string {
	if d < time.Minute {
		return "<1m"
	}
	return render.FormatDuration(d)
}

// formatBlockReasons omits the question, and the linkedCount dependencies that the card links to.
func (c clock) formatBlockReasons(t *task.Task, linkedCount int) string {
	var reasons []string
	if count := len(t.UnfinishedDependencies) - linkedCount; count > 0 {
		reasons = append(reasons, formatCount(count, "task"))
	}
	if slices.Contains(t.BlockedBy, task.BlockedByParent) {
		reasons = append(reasons, "its blocked parent")
	}
	if slices.Contains(t.BlockedBy, task.BlockedBySubtask) {
		reasons = append(reasons, formatCount(t.OpenSubtaskCount, "subtask"))
	}
	if slices.Contains(t.BlockedBy, task.BlockedByNotBefore) {
		reasons = append(reasons, "its start date, "+c.FormatLocalTime(t.NotBefore))
	}
	if linkedCount > 0 && reasons != nil {
		reasons[0] = "and " + reasons[0]
	}
	return strings.Join(reasons, " and ")
}
