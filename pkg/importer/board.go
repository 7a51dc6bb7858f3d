package importer

import (
	"slices"
	"strings"

	"github.com/agenda/agenda/task"
)

var (
	boardItemPattern    = compileLazily("^`([\\w.-]+)` (.+?)(?: \\*\\((.*)\\)\\*)?$")
	boardDetailPattern  = compileLazily(`^(needs|after|milestone|assigned to|held by|due|not before) (.+?)(?: which is cancelled)?$`)
	boardDerivedPattern = compileLazily(`^(?:\d+/\d+ done|overdue)$`)
	boardCountsPattern  = compileLazily(`(?im)^(?:\d+ (?:in progress|ready|pending|done|cancelled)(?:, )?)+[ \t]*$`)
	escapePattern       = compileLazily(`\\([[:punct:]])`)
)

// isBoard reports whether the items are the output of [task.Pool.Markdown].
func isBoard(items []*checklistItem) bool {
	return slices.ContainsFunc(items, func(item *checklistItem) bool {
		return len(item.headings) == 2 && isOneOf(item.headings[0].text, "plan") && getHeadingStatus(item.headings[1]) != "" &&
			boardItemPattern().MatchString(item.title)
	})
}

func unescapeMarkdown(s string) string { return escapePattern().ReplaceAllString(s, "$1") }

func (r *reader) addBoardItems(items []*checklistItem) error {
	r.file.Namespace, r.file.Name, r.file.HasShortIDs = "board", "", true
	index := newChecklistIndex()
	for _, item := range items {
		t := task.ExternalTask{Title: item.title, Description: strings.Join(item.paragraphs, "\n\n")}
		if item.parent == nil && len(item.headings) > 0 {
			if status := getHeadingStatus(item.headings[len(item.headings)-1]); status != task.StatusDone {
				t.Status = status
			}
		}
		if match := boardItemPattern().FindStringSubmatch(item.title); match != nil { // else a person added it
			t.Key, t.Title = match[1], unescapeMarkdown(match[2])
			applyBoardDetails(&t, match[3])
		}
		applyMark(&t, item.mark)
		for _, step := range item.steps {
			if question, ok := strings.CutPrefix(step, "Question: "); ok {
				t.Question = unescapeMarkdown(question)
			} else if note, ok := strings.CutPrefix(step, "Latest: "); ok {
				t.Notes = append(t.Notes, task.ExternalNote{Text: unescapeMarkdown(note)})
			} else {
				t.Steps = append(t.Steps, step)
			}
		}
		for _, surrounding := range item.surroundingText {
			surrounding = boardCountsPattern().ReplaceAllString(surrounding, "")
			if !isOneOf(strings.Trim(surrounding, "# \n"), "plan") {
				t.Context = append(t.Context, surrounding)
			}
		}
		index.assignSourceID(&t, item)
		if err := r.addTask(t); err != nil {
			return err
		}
	}
	return nil
}

// applyBoardDetails parses the parenthesized list after a title.
func applyBoardDetails(t *task.ExternalTask, details string) {
	var previousName *string // a caller's name may contain the separator
	for detail := range strings.SplitSeq(details, ", ") {
		var label, value string
		if match := boardDetailPattern().FindStringSubmatch(detail); match != nil {
			label, value = match[1], unescapeMarkdown(match[2])
		}
		status, _ := findSynonym(statusSynonyms, detail)
		priority, _ := findSynonym(prioritySynonyms, detail)
		var name *string
		switch {
		case label == "needs" || label == "after":
			t.DependsOn = append(t.DependsOn, strings.Trim(value, "`"))
		case label == "milestone":
			t.Milestone = value
		case label == "assigned to":
			t.Assignee, name = value, &t.Assignee
		case label == "held by": // a claim belongs to a running agent, so it is not imported
			name = &value
		case label == "due" && !parseTime(value).IsZero():
			t.Due = parseTime(value)
		case label == "not before" && !parseTime(value).IsZero():
			t.NotBefore = parseTime(value)
		case boardDerivedPattern().MatchString(detail):
		case priority != "":
			t.Priority = priority
		case status != "":
			t.Status = status
		case previousName != nil:
			*previousName, name = *previousName+", "+unescapeMarkdown(detail), previousName
		default:
			t.Context = append(t.Context, detail)
		}
		previousName = name
	}
}
