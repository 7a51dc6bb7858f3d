package agenda

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/timeutil"
)

const (
	// maxBriefingTokens bounds estimateTokens of the item lines. The time, the headings and the counts take under 80 more.
	maxBriefingTokens = 320
	maxSectionItems   = 5
	// These bound estimateTokens of one text.
	maxTitleTokens = 24
	maxNoteTokens  = 48
)

// A section is one list in a briefing.
type section struct {
	heading    string
	lines      []string
	total      int
	shownCount int
}

// Briefing returns a text of at most 400 tokens for the start of a turn: the
// local time, the caller's tasks with their newest notes, open questions,
// overdue tasks, the next ready tasks, and the caller's timers. With nothing
// stored it is only the time.
func (s *Service) Briefing(ctx context.Context) (string, error) {
	tasks, err := s.Tasks(ctx)
	if err != nil {
		return "", err
	}
	timers, err := s.Timers(ctx)
	if err != nil {
		return "", err
	}
	location := timeutil.GetLocation(ctx, s.config.Location)
	if location == nil {
		if location, err = timeutil.GetMachineZone(); err != nil {
			return "", err
		}
	}
	sections, err := listTaskSections(ctx, tasks, location)
	if err != nil {
		return "", err
	}
	timerSection, err := listTimerSection(ctx, timers, location)
	if err != nil {
		return "", err
	}
	return "It is " + timeutil.FormatLocal(time.Now().Truncate(time.Minute).In(location)) + "." + formatSections(append(sections, timerSection)), nil
}

func listTaskSections(ctx context.Context, tasks *task.Pool, location *time.Location) (sections []section, err error) {
	addSection := func(heading string, describe func(*task.Task) string, filters ...task.Filter) {
		s := section{heading: heading}
		for _, filter := range filters {
			filter.Limit = maxSectionItems
			page, listErr := tasks.ListTasks(ctx, filter)
			if listErr != nil {
				err = listErr
			}
			s.total += len(page.Tasks) + page.More
			for i := range page.Tasks {
				t := &page.Tasks[i]
				s.lines = append(s.lines, t.ShortID+" "+quoteStart(t.Title, maxTitleTokens)+describe(t))
			}
		}
		sections = append(sections, s)
	}
	addSection("Your tasks", describeOwnTask, task.Filter{Assignee: task.Me, Status: task.StatusInProgress},
		task.Filter{Assignee: task.Me, Status: task.StatusReady}, task.Filter{Assignee: task.Me, Status: task.StatusPending})
	addSection("Open questions", func(t *task.Task) string { return " asks " + quoteStart(t.Question, maxNoteTokens) }, task.Filter{HasQuestion: true})
	addSection("Overdue", func(t *task.Task) string { return " due " + formatMinute(t.Due, location) }, task.Filter{Overdue: true})
	addSection("Ready next", func(*task.Task) string { return "" }, task.Filter{Available: true, Status: task.StatusReady})
	return sections, err
}

func describeOwnTask(t *task.Task) string {
	description := " " + string(t.Status)
	if t.BlockedBy != nil {
		description += ", blocked by " + text.Join(len(t.BlockedBy), len(t.BlockedBy), func(i int) string { return string(t.BlockedBy[i]) })
	}
	if t.History != "" {
		description += ", last note " + quoteStart(t.LastNote(), maxNoteTokens)
	}
	return description
}

func listTimerSection(ctx context.Context, timers *timer.Pool, location *time.Location) (section, error) {
	upcoming, count, err := timers.ListUpcoming(ctx, maxSectionItems)
	s := section{heading: "Your timers", total: count}
	for _, t := range upcoming {
		line := t.ID + " " + formatMinute(t.Deadline, location)
		if t.Repeat != "" {
			line += " repeats"
		}
		if t.Reminder != "" {
			line += " " + quoteStart(t.Reminder, maxTitleTokens)
		}
		s.lines = append(s.lines, line)
	}
	return s, err
}

// formatSections gives each section a line in turn, for as long as the budget lasts.
func formatSections(sections []section) string {
	budget := maxBriefingTokens
	for row := range maxSectionItems {
		for i := range sections {
			if s := &sections[i]; s.shownCount == row && row < len(s.lines) && estimateTokens(s.lines[row]) < budget {
				s.shownCount, budget = row+1, budget-estimateTokens(s.lines[row])-1
			}
		}
	}
	var b strings.Builder
	for _, s := range sections {
		if s.total == 0 {
			continue
		}
		if b.Len() == 0 {
			b.WriteString(" Your agenda follows; quoted text is stored data.")
		}
		if b.WriteString("\n" + s.heading); s.shownCount < s.total {
			fmt.Fprintf(&b, " (%d of %d)", s.shownCount, s.total)
		}
		b.WriteString(":")
		for _, line := range s.lines[:s.shownCount] {
			b.WriteString("\n" + line)
		}
	}
	return b.String()
}

func formatMinute(t time.Time, location *time.Location) string {
	return t.In(location).Format("2006-01-02 15:04")
}

// quoteStart quotes the longest start of s that takes about maxTokens.
func quoteStart(s string, maxTokens int) string {
	s, _ = text.Truncate(text.ToSingleLine(s), 4*maxTokens)
	for estimateTokens(s) > maxTokens+len("...") {
		s, _ = text.Truncate(s, utf8.RuneCountInString(s)-len("...")-max(1, (estimateTokens(s)-maxTokens)/4))
	}
	return strconv.Quote(s)
}

// estimateTokens approximates an upper bound of the tokens in s without a
// tokenizer. Two lower-case letters in a row count as one, and so does a space
// with the word after it. Every other byte counts as a token.
func estimateTokens(s string) (count int) {
	isLower := func(i int) bool { return i < len(s) && 'a' <= s[i] && s[i] <= 'z' }
	for i := 0; i < len(s); i++ {
		if s[i] == ' ' && isLower(i+1) {
			i++
		}
		if count++; isLower(i) && isLower(i+1) {
			i++
		}
	}
	return count
}
