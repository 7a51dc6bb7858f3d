package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// FormatMarkdown returns a checklist of the top-level tasks for each status, with subtasks nested.
// Package importer parses this format.
func FormatMarkdown(plan Plan) string {
	var counts []string
	var sections []byte
	for _, status := range [...]string{statusInProgress, statusReady, statusPending, statusDone, statusCancelled} {
		label := strings.ReplaceAll(status, "_", " ")
		if count := plan.countStatus(status); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", label))
		}
		heading := "\n## " + strings.ToUpper(label[:1]) + label[1:] + "\n\n"
		for _, t := range plan {
			if t.Parent == nil && t.Status == status {
				sections, heading = appendMarkdownItem(append(sections, heading...), t, ""), ""
			}
		}
	}
	return "# Plan\n\n" + cmp.Or(strings.Join(counts, ", "), "no tasks") + "\n" + string(sections)
}

func appendMarkdownItem(b []byte, t *Task, indent string) []byte {
	mark := ' '
	if t.Status == statusDone {
		mark = 'x'
	}
	b = fmt.Appendf(b, "%s- [%c] `%s` %s", indent, mark, t.ShortID, text.EscapeMarkdown(t.Title))
	if details := listMarkdownDetails(t); details != nil {
		b = fmt.Appendf(b, " *(%s)*", strings.Join(details, ", "))
	}
	b = append(b, '\n')
	if t.Question != "" {
		b = fmt.Appendf(b, "%s  - Question: %s\n", indent, text.EscapeMarkdown(t.Question))
	}
	if t.Status == statusInProgress && t.LastNote != "" {
		b = fmt.Appendf(b, "%s  - Latest: %s\n", indent, text.EscapeMarkdown(t.LastNote))
	}
	for _, subtask := range t.Subtasks {
		b = appendMarkdownItem(b, subtask, indent+"  ")
	}
	return b
}

func listMarkdownDetails(t *Task) (details []string) {
	addDetail := func(isShown bool, detail string) {
		if isShown {
			details = append(details, detail)
		}
	}
	progress := t.formatProgress()
	addDetail(t.Parent != nil && (t.Status == statusInProgress || t.Status == statusCancelled), strings.ReplaceAll(t.Status, "_", " "))
	addDetail(progress != "", progress+" done")
	addDetail(t.Priority != "", t.Priority)
	addDetail(t.Milestone != "", "milestone "+text.EscapeMarkdown(t.Milestone))
	addDetail(t.IsClaimed, "held by "+text.EscapeMarkdown(t.Owner))
	addDetail(t.Assignee != "", "assigned to "+text.EscapeMarkdown(t.Assignee))
	addDetail(t.IsDeferred, "not before "+t.NotBefore.Format(time.RFC3339Nano))
	addDetail(!t.Due.IsZero(), "due "+t.Due.Format(time.RFC3339Nano))
	addDetail(t.IsOverdue, "overdue")
	for _, dependency := range t.Dependencies {
		detail := "needs `" + dependency.ShortID + "`"
		switch dependency.Status {
		case statusDone:
			detail = "after `" + dependency.ShortID + "`"
		case statusCancelled:
			detail += " which is cancelled"
		}
		details = append(details, detail)
	}
	return details
}
