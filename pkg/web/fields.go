package web

import (
	"encoding/json/v2"
	"net/url"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
)

var (
	priorities = []task.Priority{task.PriorityHigh, task.PriorityMedium, task.PriorityLow}
	types      = []task.Type{task.TypeFeature, task.TypeBug, task.TypeRefactor, task.TypeChore, task.TypeResearch}
)

// A control is a field in a form. Original is the stored value as JSON, which
// the browser sends back with an edit so that the pool can detect a conflict.
type control struct {
	Param, Label, Placeholder, Value, Original string
	IsMultiline                                bool
	Options                                    []option
}

type option struct {
	Value, Label string
	IsSelected   bool
}

func listOptions[T ~string](choices []T, selected T) (options []option) {
	for _, choice := range choices {
		options = append(options, option{string(choice), capitalize(string(choice)), choice == selected})
	}
	return options
}

// A field converts one member of a task to a control, and back to an update.
type field struct {
	param      string
	newControl func(t *task.Task, c clock) control
	// apply writes value to u, and original to u.IfUnchanged.
	apply func(u *task.Update, value, original string, c clock) error
}

// A codec converts between a value and the text of its control.
type codec[T any] struct {
	format func(value T, c clock) control
	parse  func(s string, c clock) (T, error)
}

// A locator returns the addresses of one member in a task and in an update.
type locator[T any] func(t *task.Task, u *task.Update) (*T, **T)

func newField[T any](param string, codec codec[T], locate locator[T]) field {
	newControl := func(t *task.Task, c clock) control {
		stored, _ := locate(t, new(task.Update))
		result := codec.format(*stored, c)
		result.Param, result.Label, result.Original = param, getLabel(param), encodeOriginal(*stored)
		return result
	}
	apply := func(u *task.Update, value, original string, c clock) error {
		expected, updated := locate(u.IfUnchanged, u)
		if err := decodeOriginal(param, original, expected); err != nil {
			return err
		}
		if strings.TrimSpace(value) == "" && param != "title" {
			u.Clear = append(u.Clear, param)
			return nil
		}
		parsed, err := codec.parse(value, c)
		if err != nil {
			return validation.Invalid(param, "%v", err)
		}
		*updated = &parsed
		return nil
	}
	return field{param, newControl, apply}
}

func encodeOriginal[T any](value T) string {
	encoded, _ := json.Marshal(value) // a pool holds only valid UTF-8, and dates up to the year 9999
	return string(encoded)
}

func decodeOriginal[T any](param, original string, value *T) error {
	if json.Unmarshal([]byte(original), value) != nil {
		return validation.Invalid(param, "the form did not send the original value; enable JavaScript and reload the page")
	}
	return nil
}

// listContentFields returns the fields of the edit form.
func listContentFields() []field {
	paragraph := codec[string]{func(s string, _ clock) control { return control{Value: s, IsMultiline: true} }, parseString[string]}
	list := codec[[]string]{
		func(items []string, _ clock) control {
			return control{Value: formatList(items), Placeholder: "One item on each line", IsMultiline: true}
		},
		func(s string, _ clock) ([]string, error) { return parseList(s), nil },
	}
	return []field{
		newField("title", newLineCodec(""), func(t *task.Task, u *task.Update) (*string, **string) { return &t.Title, &u.Title }),
		newField("description", paragraph, func(t *task.Task, u *task.Update) (*string, **string) { return &t.Description, &u.Description }),
		newField("acceptance_criteria", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) {
			return &t.AcceptanceCriteria, &u.AcceptanceCriteria
		}),
		newField("steps", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.Steps, &u.Steps }),
		newField("context", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.Context, &u.Context }),
		newField("constraints", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.Constraints, &u.Constraints }),
		newField("out_of_scope", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.OutOfScope, &u.OutOfScope }),
		newField("verification", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.Verification, &u.Verification }),
		newField("edge_cases", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.EdgeCases, &u.EdgeCases }),
		newField("links", list, func(t *task.Task, u *task.Update) (*[]string, **[]string) { return &t.Links, &u.Links }),
		newField("question", paragraph, func(t *task.Task, u *task.Update) (*string, **string) { return &t.Question, &u.Question }),
	}
}

// listPropertyFields returns the fields of the side panel.
func listPropertyFields() []field {
	parent := newField("parent", newLineCodec("Key or id"), func(t *task.Task, u *task.Update) (*string, **string) { return &t.ParentID, &u.Parent })
	newIDControl := parent.newControl
	parent.newControl = func(t *task.Task, c clock) control {
		result := newIDControl(t, c)
		result.Value = t.Parent
		return result
	}
	return []field{
		newField("assignee", newLineCodec("A name, or me"), func(t *task.Task, u *task.Update) (*string, **string) { return &t.Assignee, &u.Assignee }),
		newField("priority", newChoiceCodec(priorities), func(t *task.Task, u *task.Update) (*task.Priority, **task.Priority) { return &t.Priority, &u.Priority }),
		newField("type", newChoiceCodec(types), func(t *task.Task, u *task.Update) (*task.Type, **task.Type) { return &t.Type, &u.Type }),
		newField("milestone", newLineCodec("None"), func(t *task.Task, u *task.Update) (*string, **string) { return &t.Milestone, &u.Milestone }),
		newField("due", newTimeCodec(true), func(t *task.Task, u *task.Update) (*time.Time, **time.Time) { return &t.Due, &u.Due }),
		newField("not_before", newTimeCodec(false), func(t *task.Task, u *task.Update) (*time.Time, **time.Time) { return &t.NotBefore, &u.NotBefore }),
		parent,
	}
}

func listAllFields() []field { return append(listContentFields(), listPropertyFields()...) }

// parseEdit returns the update of the fields that form has.
func parseEdit(form url.Values, c clock) (task.Update, error) {
	update := task.Update{IfUnchanged: new(task.Task)}
	var errs validation.List
	for _, f := range listAllFields() {
		if form.Has(f.param) {
			errs.Add(f.apply(&update, form.Get(f.param), form.Get("original."+f.param), c))
		}
	}
	return update, errs.Err()
}

func parseString[T ~string](s string, _ clock) (T, error) { return T(s), nil }

// newLineCodec removes line breaks as an <input> would, so that an untouched one does not count as edited.
func newLineCodec(placeholder string) codec[string] {
	return codec[string]{func(s string, _ clock) control { return control{Value: text.ToSingleLine(s), Placeholder: placeholder} }, parseString[string]}
}

func newChoiceCodec[T ~string](choices []T) codec[T] {
	return codec[T]{func(value T, _ clock) control {
		return control{Value: string(value), Options: listOptions(choices, value)}
	}, parseString[T]}
}

func newTimeCodec(isEndOfDay bool) codec[time.Time] {
	return codec[time.Time]{
		func(at time.Time, c clock) control {
			if at.IsZero() {
				return control{Placeholder: "Such as friday 5pm"}
			}
			return control{Value: at.In(c.Location).Format("2006-01-02 15:04")}
		},
		func(s string, c clock) (time.Time, error) {
			return timeutil.ParseDeadline(s, c.Now, c.Location, isEndOfDay)
		},
	}
}

// continuation begins each later line of a list item that has several.
const continuation = "\n  "

func formatList(items []string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = strings.ReplaceAll(normalizeNewlines(item), "\n", continuation)
	}
	return strings.Join(lines, "\n")
}

func parseList(s string) (items []string) {
	var lines []string // of the current item
	flushItem := func() {
		if item := strings.TrimSpace(strings.Join(lines, "\n")); item != "" {
			items = append(items, item)
		}
	}
	for line := range strings.SplitSeq(s, "\n") {
		line, isContinuation := strings.CutPrefix(line, continuation[1:])
		if !isContinuation {
			flushItem()
			lines = nil
		}
		lines = append(lines, line)
	}
	flushItem()
	return items
}

// normalizeNewlines converts line breaks as a <textarea> does.
func normalizeNewlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
