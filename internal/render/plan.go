// Package render draws a plan for people: as Markdown, as Mermaid and for a
// terminal. It knows no task rule, and it escapes all stored text.
package render

import (
	"fmt"
	"slices"
	"time"
)

// The statuses, as package task spells them.
const (
	statusInProgress = "in_progress"
	statusReady      = "ready"
	statusPending    = "pending"
	statusDone       = "done"
	statusCancelled  = "cancelled"
)

// A Plan is every task of a pool, in creation order.
type Plan []*Task

// A Task is what the renderers show of a task.
type Task struct {
	Number                    int64
	ShortID, Title, Status    string
	Priority, Milestone       string
	Question, LastNote        string
	Owner, Assignee, ClosedBy string
	ClaimedAt, ClosedAt       time.Time
	Due, NotBefore            time.Time
	IsClaimed, IsOverdue      bool
	IsDeferred                bool // NotBefore is in the future
	IsBlockedByParent         bool
	Parent                    *Task
	Subtasks, Dependencies    []*Task
}

func (t *Task) isClosed() bool { return t.Status == statusDone || t.Status == statusCancelled }

func (t *Task) getUnfinishedDependencies() []*Task {
	return slices.DeleteFunc(slices.Clone(t.Dependencies), func(d *Task) bool { return d.Status == statusDone })
}

// formatProgress returns a fraction such as "2/5", or "" if t has no subtask that counts.
func (t *Task) formatProgress() string {
	total := len(t.Subtasks) - Plan(t.Subtasks).countStatus(statusCancelled)
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", Plan(t.Subtasks).countStatus(statusDone), total)
}

func (p Plan) countStatus(status string) (count int) {
	for _, t := range p {
		if t.Status == status {
			count++
		}
	}
	return count
}
