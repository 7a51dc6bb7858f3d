package render

import (
	"fmt"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// A Timer is what the renderers show of a timer.
type Timer struct {
	ID       string    `json:"timer_id"`
	Reminder string    `json:"reminder,omitempty"`
	Caller   string    `json:"caller,omitempty"`
	Deadline time.Time `json:"scheduled_end_at"`
	Repeat   string    `json:"repeat,omitempty"`
}

// FormatTimers returns a row for each timer.
func (t Terminal) FormatTimers(indent int, timers []Timer) string {
	return t.FormatTable(indent, t.newTimerRows(timers))
}

func (t Terminal) newTimerRows(timers []Timer) (rows []Row) {
	for _, timer := range timers {
		row := Row{Cells: []Span{{timer.ID, Cyan}}, Title: timer.Reminder, Details: []Span{{t.FormatTime(timer.Deadline), Dim}}}
		if !timer.Deadline.After(t.GetNow()) {
			row.Details[0] = Span{"due since " + t.FormatTime(timer.Deadline), Yellow}
		}
		if timer.Repeat != "" {
			row.Details = append(row.Details, Span{"repeats " + timer.Repeat, Dim})
		}
		if timer.Caller != "" {
			row.Details = append(row.Details, Span{"for " + timer.Caller, Dim})
		}
		rows = append(rows, row)
	}
	return rows
}

// FormatMarkdownTimers returns a section to follow [FormatMarkdown], or "" if there are no timers.
func FormatMarkdownTimers(timers []Timer, now time.Time) string {
	if len(timers) == 0 {
		return ""
	}
	b := []byte("\n## Timers\n\n")
	for _, timer := range timers {
		remaining := "due"
		if timer.Deadline.After(now) {
			remaining = formatRelativeTime(timer.Deadline, now)
		}
		b = fmt.Appendf(b, "- `%s` *(%s)* %s\n", timer.ID, remaining, text.EscapeMarkdown(timer.Reminder))
	}
	return string(b)
}
