// Package validation builds the errors of rejected calls. Each matches a
// sentinel with errors.Is and names the parameter to correct.
package validation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/text"
)

// ErrInvalid is the sentinel of every malformed or over-long value.
var ErrInvalid = errors.New("invalid argument")

// A ParamError reports why a call was rejected.
type ParamError struct {
	// Param is the tool parameter's name or path, such as "subtasks[3].title".
	// It is empty when the error concerns the whole call.
	Param   string
	Message string
	// Hint tells a model which tool call to make instead. Tool results
	// include it, and Error does not.
	Hint string
	// Err is the sentinel that errors.Is matches.
	Err error
}

func (e *ParamError) Unwrap() error { return e.Err }

func (e *ParamError) Error() string {
	if e.Param == "" {
		return e.Message
	}
	return e.Param + ": " + e.Message
}

// New returns a *ParamError that matches sentinel.
func New(sentinel error, param, format string, a ...any) error {
	return &ParamError{Param: param, Message: fmt.Sprintf(format, a...), Err: sentinel}
}

// Invalid returns a *ParamError that matches ErrInvalid.
func Invalid(param, format string, a ...any) error {
	return New(ErrInvalid, param, format, a...)
}

// WithHint sets the Hint of err, which New or Invalid has just returned.
func WithHint(err error, hint string) error {
	if e, ok := errors.AsType[*ParamError](err); ok {
		e.Hint = hint
	}
	return err
}

// WithPrefix returns err with prefix, such as "subtasks[3]", before each parameter name.
func WithPrefix(prefix string, err error) error {
	if err == nil || prefix == "" {
		return err
	}
	list := slices.Clone(flatten(err))
	for i, item := range list {
		if e, ok := errors.AsType[*ParamError](item); ok {
			prefixed := *e
			prefixed.Param = strings.TrimSuffix(prefix+"."+e.Param, ".")
			list[i] = &prefixed
		}
	}
	return list
}

// FormatWithHints returns err's text for a model: a line for each error, with its hint.
func FormatWithHints(err error) string {
	message := err.Error()
	var result strings.Builder
	for _, item := range flatten(err) {
		if e, ok := errors.AsType[*ParamError](item); ok {
			if before, after, found := strings.Cut(message, e.Error()); found {
				result.WriteString(before + e.Error())
				if message = after; e.Hint != "" {
					result.WriteString("; " + e.Hint)
				}
			}
		}
	}
	return result.String() + message
}

// CheckText is CheckLength and CheckEncoding.
func CheckText(param, s string, maxLength int) error {
	return cmp.Or(CheckLength(param, s, maxLength), CheckEncoding(param, s))
}

// CheckLength rejects a string of more than maxLength code points.
func CheckLength(param, s string, maxLength int) error {
	if text.IsLongerThan(s, maxLength) {
		return Invalid(param, "has %d characters; shorten it to at most %d", utf8.RuneCountInString(s), maxLength)
	}
	return nil
}

// CheckEncoding rejects a string that is not UTF-8.
func CheckEncoding(param, s string) error {
	if !utf8.ValidString(s) {
		return Invalid(param, "is not valid UTF-8")
	}
	return nil
}

// A List collects the errors of one call. Its text has a line for each.
type List []error

// Add appends err unless it is nil.
func (l *List) Add(err error) {
	if err != nil {
		*l = append(*l, flatten(err)...)
	}
}

// AddNew appends the errors in err, except those for a parameter that l already has an error for.
func (l *List) AddNew(err error) {
	if err == nil {
		return
	}
	existing := *l
	for _, e := range flatten(err) {
		param := getParam(e)
		if param != "" && !slices.ContainsFunc(existing, func(other error) bool { return getParam(other) == param }) {
			*l = append(*l, e)
		}
	}
}

// Err returns l as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Unwrap() []error { return l }

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, err := range l {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

func flatten(err error) List {
	if l, ok := errors.AsType[List](err); ok {
		return l
	}
	return List{err}
}

func getParam(err error) string {
	if e, ok := errors.AsType[*ParamError](err); ok {
		return e.Param
	}
	return ""
}
