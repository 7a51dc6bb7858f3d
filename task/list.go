package task

import (
	"context"
	"time"
)

// A Filter selects tasks. Its zero value selects the open ones, in creation order.
type Filter struct {
	// All includes done and cancelled tasks, as Status, Query and Since also do.
	All bool
	// Available selects what the caller can work on now: open, unblocked, and
	// neither held by nor assigned to another caller. They come by rank, then by
	// the earliest due date, then by creation. A task ranks at the highest
	// priority among itself and the open tasks that wait for it, directly or not.
	Available bool
	Status    Status
	Priority  Priority
	Type      Type
	Milestone string
	// Parent selects the descendants of a task.
	Parent string
	// Assignee selects the tasks that a caller owns or is assigned. It may be [Me],
	// which for the unnamed caller selects the tasks in progress that have no owner.
	Assignee string
	// Since selects the tasks that were changed at or after it.
	Since time.Time
	// HasQuestion and Overdue select the open tasks that wait for an answer, or are past their due date.
	HasQuestion, Overdue bool
	// Query matches any text field in any letter case, as literal text or as an RE2 pattern.
	Query string

	// Limit bounds the page, unless it is 0.
	Limit int
	// Cursor continues a listing with the same filter. A task that matches
	// throughout, at the same rank, appears exactly once.
	Cursor string
}

// A Page is a part of a listing.
type Page struct {
	Tasks  []Task
	More   int    // how many tasks match after these
	Cursor string // where they begin, if there are any
}

// ListTasks returns tasks with no text truncated, and no bound but the filter's limit.
func (p *Pool) ListTasks(ctx context.Context, f Filter) (page Page, err error) {
	err = p.runListing(ctx, &f, false, func(l *listing) {
		if count := l.Remaining; count > 0 {
			if f.Limit > 0 {
				count = min(count, f.Limit)
			}
			page.Tasks = make([]Task, 0, count)
		}
		for n := range l.All {
			t := p.getSnapshot(n, false)
			t.MatchedFields = l.listMatchedFields(n)
			page.Tasks = append(page.Tasks, t)
		}
		if page.More = l.Remaining; page.More > 0 {
			page.Cursor = l.formatCursor()
		}
	})
	return page, err
}
