package render

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxBarWidth = 30
	boardIndent = 2
	// The board ends with at most maxRecentTasks tasks that were done within recentPeriod.
	maxRecentTasks = 5
	recentPeriod   = 7 * 24 * time.Hour
)

// A Board is the plan for one person.
type Board struct {
	Plan   Plan
	Timers []Timer
	Viewer string // the caller who reads it
	// MaxRows bounds each section, unless it is 0.
	MaxRows int
}

type section struct {
	heading string
	count   int // may exceed len(rows)
	rows    []Row
}

// FormatBoard lists each open task once, starting with those that need a person, and ends with what was done recently.
func (t Terminal) FormatBoard(board Board) string {
	var sections []section
	remaining := slices.DeleteFunc(slices.Clone(board.Plan), (*Task).isClosed)
	addSection := func(heading string, isMember func(*Task) bool) {
		members := slices.DeleteFunc(slices.Clone(remaining), func(task *Task) bool { return !isMember(task) })
		remaining = slices.DeleteFunc(remaining, isMember)
		s := section{heading: heading, count: len(members)}
		visitNested(members, func(task *Task, depth int) {
			if board.MaxRows == 0 || len(s.rows) < board.MaxRows {
				row := t.newTaskRow(task, depth)
				row.Body = getBoardNote(task)
				s.rows = append(s.rows, row)
			}
		})
		sections = append(sections, s)
	}
	addSection("Questions", func(task *Task) bool { return task.Question != "" })
	addSection("Overdue", func(task *Task) bool { return task.IsOverdue })
	addSection("Assigned to you", func(task *Task) bool {
		return task.Status == statusReady && task.Assignee == board.Viewer && board.Viewer != ""
	})
	addSection("In progress", func(task *Task) bool { return task.Status == statusInProgress })
	addSection("Ready", func(task *Task) bool { return task.Status == statusReady })
	addSection("Blocked", func(task *Task) bool { return task.Status == statusPending })
	timers := board.Timers
	if board.MaxRows > 0 {
		timers = timers[:min(len(timers), board.MaxRows)]
	}
	sections = append(sections, section{"Timers", len(board.Timers), t.newTimerRows(timers)}, t.newRecentSection(board))
	return t.formatProgressBar(board.Plan) + t.formatSections(sections)
}

func (t Terminal) newRecentSection(board Board) section {
	recent := slices.DeleteFunc(slices.Clone(board.Plan), func(task *Task) bool {
		return task.Status != statusDone || t.GetNow().Sub(task.ClosedAt) > recentPeriod
	})
	slices.SortStableFunc(recent, func(a, b *Task) int { return b.ClosedAt.Compare(a.ClosedAt) })
	s := section{heading: "Done in the last 7 days", count: len(recent)}
	for _, task := range recent {
		if len(s.rows) == maxRecentTasks || board.MaxRows > 0 && len(s.rows) == board.MaxRows {
			break
		}
		s.rows = append(s.rows, t.newTaskRow(task, 0))
	}
	return s
}

func (t Terminal) formatSections(sections []section) string {
	var allRows []Row
	for _, s := range sections {
		allRows = append(allRows, s.rows...)
	}
	widths := t.measureColumns(boardIndent, allRows)
	var b strings.Builder
	for _, s := range sections {
		if s.count > 0 {
			b.WriteString("\n" + t.FormatParagraph(0, Span{fmt.Sprintf("%s (%d)", s.heading, s.count), Bold}) + t.formatRows(boardIndent, s.rows, widths))
		}
		if omittedCount := s.count - len(s.rows); omittedCount > 0 {
			b.WriteString(t.FormatParagraph(boardIndent, Span{fmt.Sprintf("and %d more", omittedCount), Dim}))
		}
	}
	return b.String()
}

func (t Terminal) formatProgressBar(plan Plan) string {
	doneCount, cancelledCount := plan.countStatus(statusDone), plan.countStatus(statusCancelled)
	total := len(plan) - cancelledCount
	label := fmt.Sprintf("%d of %d done", doneCount, total)
	if cancelledCount > 0 {
		label += fmt.Sprintf(", %d cancelled", cancelledCount)
	}
	width := maxBarWidth
	if t.Width > 0 {
		width = max(0, min(width, t.Width-len("[] ")-len(label)))
	}
	filled := width * doneCount / max(1, total)
	return "[" + t.FormatSpan(Span{strings.Repeat("#", filled), Green}) + t.FormatSpan(Span{strings.Repeat(".", width-filled), Dim}) + "] " + label + "\n"
}
