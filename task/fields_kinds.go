package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task/internal/search"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// A field is an entry of the fields table. The kinds below implement it.
type field interface {
	getInfo() *fieldInfo
	isInUpdate(u *Update) bool
	copyFromUpdate(to *Fields, u *Update)
	copyValue(to, from *Fields)

	isSet(f *Fields) bool
	isEqual(a, b *Fields) bool
	// normalize trims and validates a value that a caller gave, and may modify a list in place.
	normalize(f *Fields, w *writer) error
	// normalizeSaved validates a stored value. It applies no configured limit: those bind new writes only.
	normalizeSaved(f *Fields) error
	// appendJSON appends the member unless it is unset, with long texts cut to maxLength code points.
	appendJSON(b []byte, f *Fields, maxLength int) []byte
	yieldTexts(f *Fields, yield func(search.FieldPath, string) bool) bool
	// declareParams returns the parameter of create_task and of update_task.
	declareParams(c *Config, location *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest])
}

// replacementDescription describes each field in update_task's schema, which refers to create_task's for the rest.
const replacementDescription = "Replaces"

// A writer is who writes field values, and under which limits.
type writer struct {
	config *Config
	caller string
}

type fieldInfo struct {
	name        string // in JSON
	param       string // in a tool call
	label       string // in a reply, unless that is param with spaces
	description string // in create_task's schema
	isRequired  bool
}

func (i *fieldInfo) getInfo() *fieldInfo { return i }

func (i *fieldInfo) getLabel() string { return cmp.Or(i.label, strings.ReplaceAll(i.param, "_", " ")) }

func (i *fieldInfo) describeLimit(limit string) string {
	return i.description + ". Max " + limit
}

// An accessor locates a field of type T, and implements what all kinds share.
type accessor[T any] struct {
	fieldInfo
	get       func(*Fields) *T
	getUpdate func(*Update) **T
}

func (a *accessor[T]) isInUpdate(u *Update) bool            { return *a.getUpdate(u) != nil }
func (a *accessor[T]) copyFromUpdate(to *Fields, u *Update) { *a.get(to) = **a.getUpdate(u) }
func (a *accessor[T]) copyValue(to, from *Fields)           { *a.get(to) = *a.get(from) }
func (a *accessor[T]) normalizeSaved(*Fields) error         { return nil }

func (a *accessor[T]) yieldTexts(*Fields, func(search.FieldPath, string) bool) bool { return true }

func (a *accessor[T]) selectInCreate(in *CreateInput) *T { return a.get(&in.Fields) }

func (a *accessor[T]) selectInUpdate(r *updateRequest) *T { return allocate(a.getUpdate(&r.Update)) }

// allocate points an optional field at a new value, and returns that.
func allocate[T any](optional **T) *T {
	*optional = new(T)
	return *optional
}

// A stringField implements what the kinds with a string value share.
type stringField[S ~string] struct{ accessor[S] }

func (s *stringField[S]) isSet(f *Fields) bool      { return *s.get(f) != "" }
func (s *stringField[S]) isEqual(a, b *Fields) bool { return *s.get(a) == *s.get(b) }

func (s *stringField[S]) appendJSON(b []byte, f *Fields, _ int) []byte {
	return jsonx.AppendOptionalString(b, s.name, string(*s.get(f)))
}

// A textField holds free text.
type textField struct {
	stringField[string]
	getMaxLength     func(*Config) int
	findProblem      func(string) string // optional; describes what is wrong with a value, besides its length
	isNeverTruncated bool
}

func (t *textField) normalize(f *Fields, w *writer) error {
	value := t.get(f)
	*value = strings.TrimSpace(*value)
	return validateText(t.param, *value, t.getMaxLength(w.config), t.findProblem)
}

func (t *textField) appendJSON(b []byte, f *Fields, maxLength int) []byte {
	value := *t.get(f)
	if !t.isNeverTruncated {
		value, _ = text.Truncate(value, maxLength)
	}
	return jsonx.AppendOptionalString(b, t.name, value)
}

func (t *textField) yieldTexts(f *Fields, yield func(search.FieldPath, string) bool) bool {
	return yield(search.FieldPath{Name: t.name, Index: -1}, *t.get(f))
}

func (t *textField) declareParams(c *Config, _ *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest]) {
	create := tool.String(t.param, t.describeLimit(fmt.Sprintf("%d chars", t.getMaxLength(c))), t.selectInCreate)
	update := tool.String(t.param, replacementDescription, t.selectInUpdate)
	if t.isRequired {
		return create.Required().RejectList(), update.RejectList()
	}
	return create, update
}

func validateText(param, value string, maxLength int, findProblem func(string) string) error {
	if value == "" {
		return validation.Invalid(param, "is blank; give it some text")
	}
	if err := validation.CheckLength(param, value, maxLength); err != nil || findProblem == nil {
		return err
	}
	if problem := findProblem(value); problem != "" {
		return validation.Invalid(param, "%s %s", text.Quote(value), problem)
	}
	return nil
}

// A listField holds a list of free text.
type listField struct {
	accessor[[]string]
	getLimits   func(*Config) (maxCount, maxLength int)
	findProblem func(string) string // as in textField
}

func (l *listField) isSet(f *Fields) bool      { return *l.get(f) != nil }
func (l *listField) isEqual(a, b *Fields) bool { return slices.Equal(*l.get(a), *l.get(b)) }

func (l *listField) copyFromUpdate(to *Fields, u *Update) {
	*l.get(to) = slices.Clone(**l.getUpdate(u))
}

func (l *listField) normalize(f *Fields, w *writer) error {
	var errs validation.List
	items := *l.get(f)
	maxCount, maxLength := l.getLimits(w.config)
	if len(items) > maxCount {
		errs.Add(validation.Invalid(l.param, "has %d items; send at most %d", len(items), maxCount))
	}
	for i := range min(len(items), maxCount) {
		items[i] = strings.TrimSpace(items[i])
		if err := validateText("", items[i], maxLength, l.findProblem); err != nil {
			errs.Add(validation.WithPrefix(l.param+"["+strconv.Itoa(i)+"]", err))
		}
	}
	errs.Add(l.normalizeSaved(f))
	return errs.Err()
}

func (l *listField) normalizeSaved(f *Fields) error {
	if items := l.get(f); len(*items) == 0 {
		*items = nil
	}
	return nil
}

func (l *listField) appendJSON(b []byte, f *Fields, maxLength int) []byte {
	items := *l.get(f)
	if len(items) == 0 {
		return b
	}
	b = append(jsonx.AppendKey(b, l.name), '[')
	for _, item := range items {
		item, _ = text.Truncate(item, maxLength)
		b = jsonx.AppendQuote(jsonx.AppendComma(b), item)
	}
	return append(b, ']')
}

func (l *listField) yieldTexts(f *Fields, yield func(search.FieldPath, string) bool) bool {
	for i, item := range *l.get(f) {
		if !yield(search.FieldPath{Name: l.name, Index: i}, item) {
			return false
		}
	}
	return true
}

func (l *listField) declareParams(c *Config, _ *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest]) {
	maxCount, maxLength := l.getLimits(c)
	return tool.Strings(l.param, l.describeLimit(fmt.Sprintf("%d x %d chars", maxCount, maxLength)), l.selectInCreate),
		tool.Strings(l.param, replacementDescription, l.selectInUpdate)
}

// An enumField holds one of some choices.
type enumField[S ~string] struct {
	stringField[S]
	choices       []S
	ignoredValues []string // what models send to mean no value
}

func (e *enumField[S]) normalize(f *Fields, _ *writer) error {
	return validateChoice(e.param, *e.get(f), e.choices)
}

func (e *enumField[S]) normalizeSaved(f *Fields) error {
	return normalizeChoice(e.name, e.get(f), e.choices)
}

func (e *enumField[S]) declareParams(*Config, *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest]) {
	return tool.Enum(e.param, e.description, e.choices, e.selectInCreate).Ignore(e.ignoredValues...),
		tool.Enum(e.param, replacementDescription, e.choices, e.selectInUpdate).Ignore(e.ignoredValues...)
}

func validateChoice[S ~string](param string, value S, choices []S) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return validation.Invalid(param, "must be one of %s, not %s", strings.Join(toStrings(choices), ", "), text.Quote(string(value)))
}

// normalizeChoice accepts the other spellings that an edited file may have.
func normalizeChoice[S ~string](name string, value *S, choices []S) error {
	if *value == "" || slices.Contains(choices, *value) {
		return nil
	}
	if choice, ok := text.MatchEnum(string(*value), toStrings(choices)); ok {
		*value = S(choice)
	}
	return validateChoice(name, *value, choices)
}

func toStrings[S ~string](values []S) []string {
	result := make([]string, len(values))
	for i, value := range values {
		result[i] = string(value)
	}
	return result
}

// A callerField refers to a caller by name.
type callerField struct{ stringField[string] }

func (c *callerField) normalize(f *Fields, w *writer) (err error) {
	*c.get(f), err = resolveCaller(c.param, *c.get(f), w.caller)
	return err
}

func (c *callerField) declareParams(*Config, *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest]) {
	return tool.ID(c.param, c.description, c.selectInCreate), tool.ID(c.param, replacementDescription, c.selectInUpdate)
}

func resolveCaller(param, name, caller string) (string, error) {
	if name = strings.TrimSpace(name); !strings.EqualFold(name, Me) {
		return name, cmp.Or(validateText(param, name, maxCallerLength, nil), validation.CheckEncoding(param, name))
	}
	if caller == "" {
		return name, validation.Invalid(param, `"me" needs a named caller, and this call has none; send a name or leave it out`)
	}
	return caller, nil
}

// A timeField holds an instant, in UTC and to the millisecond.
type timeField struct {
	accessor[time.Time]
	isEndOfDay bool // a date with no time means the end of that day
}

func (t *timeField) isSet(f *Fields) bool      { return !t.get(f).IsZero() }
func (t *timeField) isEqual(a, b *Fields) bool { return t.get(a).Equal(*t.get(b)) }

func (t *timeField) normalize(f *Fields, _ *writer) error {
	if !t.isSet(f) {
		return validation.Invalid(t.param, "is the zero time; to unset it, name it in clear")
	}
	return t.normalizeSaved(f)
}

func (t *timeField) normalizeSaved(f *Fields) error {
	if !t.isSet(f) {
		return nil
	}
	value := t.get(f)
	if *value = value.UTC().Truncate(time.Millisecond); value.Year() < 1970 || value.Year() > 9999 {
		return validation.Invalid(t.param, "must be in the years 1970 to 9999")
	}
	return nil
}

func (t *timeField) appendJSON(b []byte, f *Fields, _ int) []byte {
	return appendOptionalTime(b, t.name, *t.get(f))
}

func (t *timeField) declareParams(_ *Config, location *time.Location) (tool.Param[CreateInput], tool.Param[updateRequest]) {
	parse := func(ctx context.Context, value string, set func(time.Time)) error {
		parsed, err := timeutil.ParseDeadline(value, time.Now(), timeutil.GetLocation(ctx, location), t.isEndOfDay)
		if err == nil {
			set(parsed)
		}
		return err
	}
	create := tool.Parsed(t.param, t.description, func(ctx context.Context, in *CreateInput, value string) error {
		return parse(ctx, value, func(parsed time.Time) { *t.selectInCreate(in) = parsed })
	})
	return create, tool.Parsed(t.param, replacementDescription, func(ctx context.Context, r *updateRequest, value string) error {
		return parse(ctx, value, func(parsed time.Time) { *t.selectInUpdate(r) = parsed })
	})
}

var listFields = func() (lists []*listField) {
	for _, field := range fields {
		if list, ok := field.(*listField); ok {
			lists = append(lists, list)
		}
	}
	return lists
}()

// cloneLists gives f lists that nothing else refers to. They share one allocation.
func (f *Fields) cloneLists() {
	itemCount := 0
	for _, list := range listFields {
		itemCount += len(*list.get(f))
	}
	items := make([]string, 0, itemCount)
	for _, list := range listFields {
		if value := list.get(f); *value != nil {
			items = append(items, *value...)
			*value, items = slices.Clip(items), items[len(items):]
		}
	}
}

// yieldTexts yields the searchable texts of f, and reports whether yield accepted all.
func (f *Fields) yieldTexts(yield func(search.FieldPath, string) bool) bool {
	for _, field := range fields {
		if !field.yieldTexts(f, yield) {
			return false
		}
	}
	return true
}

// checkEncoding is for the Go API. A tool's decoder has already checked its arguments.
func (f *Fields) checkEncoding() error {
	var errs validation.List
	f.yieldTexts(func(path search.FieldPath, s string) bool {
		errs.Add(validation.CheckEncoding(path.Name, s))
		return true
	})
	return errs.Err()
}
