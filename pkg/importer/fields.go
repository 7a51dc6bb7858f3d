package importer

import (
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
)

// A synonym maps a tracker's terms to a value of one of the task enums.
type synonym[T ~string] struct {
	value T
	exact []string
	// approximate terms carry more information than value, so they are also kept as context.
	approximate []string
}

var statusSynonyms = []synonym[task.Status]{
	{task.StatusReady, []string{"open", "pending", "todo", "ready", "new", "not started"}, nil},
	{task.StatusInProgress, []string{"in progress", "doing", "started", "wip"}, []string{"review", "in review", "hooked", "testing"}},
	{task.StatusDone, []string{"done", "closed", "completed", "complete", "finished"}, []string{"resolved"}},
	{task.StatusCancelled, []string{"cancelled", "canceled"}, []string{"tombstone", "won't do", "wontdo", "won't fix", "wontfix", "rejected", "dropped", "abandoned", "archived"}},
}

var prioritySynonyms = []synonym[task.Priority]{
	{task.PriorityHigh, []string{"high", "1", "p1"}, []string{"0", "p0", "critical", "urgent", "highest"}},
	{task.PriorityMedium, []string{"medium", "normal", "2", "p2"}, nil},
	{task.PriorityLow, []string{"low", "3", "p3"}, []string{"4", "p4", "lowest"}},
}

var typeSynonyms = []synonym[task.Type]{
	{"", []string{"task"}, nil},
	{task.TypeFeature, []string{"feature"}, []string{"enhancement"}},
	{task.TypeBug, []string{"bug"}, nil},
	{task.TypeRefactor, []string{"refactor"}, nil},
	{task.TypeChore, []string{"chore"}, nil},
	{task.TypeResearch, []string{"research"}, []string{"spike"}},
}

// findSynonym returns the zero value for an unknown term.
func findSynonym[T ~string](synonyms []synonym[T], term string) (result T, isExact bool) {
	for _, s := range synonyms {
		if isExact := isOneOf(term, s.exact...); isExact || isOneOf(term, s.approximate...) {
			return s.value, isExact
		}
	}
	return "", false
}

// takeEnum removes the member only if the result represents it exactly.
func (v *value) takeEnum[T ~string](name string, synonyms []synonym[T]) T {
	result, isExact := findSynonym(synonyms, v.findMember(name).formatText())
	if isExact {
		v.takeMember(name)
	}
	return result
}

// takeTime removes the member only if it is a valid time. A time without an offset is in UTC.
func (v *value) takeTime(name string) time.Time {
	result := parseTime(v.findMember(name).formatText())
	if !result.IsZero() {
		v.takeMember(name)
	}
	return result
}

// takeDeadline is takeTime, but a date without a time means the end of that day.
func (v *value) takeDeadline(name string) time.Time {
	if deadline := parseEndOfDay(v.findMember(name).formatText()); !deadline.IsZero() {
		v.takeMember(name)
		return deadline
	}
	return v.takeTime(name)
}

// parseEndOfDay returns the zero time unless input is a valid date such as 2027-1-15.
func parseEndOfDay(input string) time.Time {
	date, err := time.Parse("2006-1-2", input)
	if err != nil {
		return time.Time{}
	}
	return date.AddDate(0, 0, 1).Add(-time.Millisecond)
}

// parseTime returns the zero time for invalid input.
func parseTime(input string) time.Time {
	if input == "" {
		return time.Time{}
	}
	result, err := timeutil.ParseTime(input, time.UTC)
	if err != nil {
		return time.Time{}
	}
	return result
}

// takeIdentity removes the two members that every tracker requires.
func (v *value) takeIdentity() (id, title, missingMember string) {
	id, title = v.takeText("id"), v.takeText("title")
	if id == "" {
		missingMember = "id"
	} else if title == "" {
		missingMember = "title"
	}
	return id, strings.Join(strings.Fields(text.ToSingleLine(title)), " "), missingMember
}

// appendNote appends nothing if body is empty.
func appendNote(notes []task.ExternalNote, at time.Time, label, body string) []task.ExternalNote {
	if body == "" {
		return notes
	}
	return append(notes, task.ExternalNote{Time: at, Text: label + body})
}

var listMarkerPattern = compileLazily(`^(?:[-*+]|\d+[.)])\s+`)

// splitListItems splits text at its unindented list markers, which it removes.
func splitListItems(content string) []string {
	var items []string
	start := 0
	appendItem := func(end int) {
		if item := strings.TrimSpace(content[start:end]); item != "" {
			items = append(items, item)
		}
	}
	offset := 0
	for line := range strings.Lines(content) {
		if marker := listMarkerPattern().FindString(line); marker != "" {
			appendItem(offset)
			start = offset + len(marker)
		}
		offset += len(line)
	}
	appendItem(offset)
	return items
}
