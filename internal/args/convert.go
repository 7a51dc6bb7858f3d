package args

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

// errAbsent reports a value that stands for no value, such as null.
var errAbsent = errors.New("absent")

// A rejectionError reports a key or an enum value that matches a [Rejection].
type rejectionError Rejection

func (e rejectionError) Error() string {
	return text.Quote(e.Spelling) + " is not accepted; " + e.Reason
}

// convertValue stores t in value as p's type. Its error is errAbsent, or a
// message that follows the parameter's name.
func (d *decoder) convertValue(p *Param, t tree, value *Value) (err error) {
	if t.isNull() {
		return errAbsent
	}
	textBytes, isText := d.getText(p, t)
	s := string(textBytes)
	if isText && p.isAbsent(s) {
		return errAbsent
	}
	switch p.Type {
	case String:
		if !isText {
			return newTypeError(p, t)
		}
		value.Text, err = convertString(p, t, s)
	case Boolean, Integer, Number:
		if !isText {
			s = string(t[0].raw)
		}
		if !convertScalar(p.Type, strings.TrimSpace(s), value) {
			return newTypeError(p, t)
		}
	case StringList:
		value.Strings, err = d.convertStrings(p, t, s)
	case Object:
		value.Children, err = d.convertObject(p, t)
	case ObjectList:
		value.Children, err = d.convertObjects(p, t, s)
	}
	return err
}

// getText returns t's text, if t is a string or an integer that p accepts as
// one. The result is valid until the next call of unquote.
func (d *decoder) getText(p *Param, t tree) (b []byte, ok bool) {
	switch {
	case !t.isString():
		if p.AcceptNumber && t.isInteger() {
			return t[0].raw, true
		}
		return nil, false
	case p.FreeText:
		return d.unquote(t), true
	}
	return trimQuotes(d.unquote(t)), true
}

// trimQuotes removes the quotes around an identifier that was encoded twice.
func trimQuotes(b []byte) []byte {
	for len(b) >= 2 && (b[0] == '"' || b[0] == '\'') && bytes.IndexByte(b[1:], b[0]) == len(b)-2 {
		b = b[1 : len(b)-1]
	}
	return b
}

func (p *Param) isAbsent(s string) bool {
	if p.FreeText {
		return s == ""
	}
	s = strings.TrimSpace(s)
	return s == "" || strings.EqualFold(s, "null") || strings.EqualFold(s, "none")
}

func convertScalar(scalarType Type, s string, value *Value) (ok bool) {
	if scalarType == Boolean {
		value.Bool = strings.EqualFold(s, "true")
		return value.Bool || strings.EqualFold(s, "false")
	}
	n, err := strconv.ParseFloat(s, 64)
	value.Number = n
	if scalarType == Integer {
		return err == nil && n == math.Trunc(n) && math.Abs(n) < min(1<<53, math.MaxInt)
	}
	return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func convertString(p *Param, t tree, s string) (string, error) {
	if p.Enum != nil {
		return convertEnum(p, t, s)
	}
	if p.RejectList && startsWithQuotedItem(s) && isOnlyBracketedText(s) {
		return "", fmt.Errorf("must be one string, not the list %s", text.Quote(s))
	}
	return s, nil
}

func convertEnum(p *Param, t tree, s string) (string, error) {
	if choice, ok := text.MatchEnum(s, p.Enum); ok {
		return choice, nil
	}
	if _, ok := text.MatchEnum(s, p.IgnoredValues); ok {
		return "", errAbsent
	}
	if reason, found := p.findRejection(s); found {
		return "", rejectionError{s, reason}
	}
	return "", newTypeError(p, t)
}

func newTypeError(p *Param, t tree) error {
	expected := [...]string{
		String: "a string", Boolean: "true or false", Integer: "a whole number", Number: "a number",
		Object: "an object", StringList: "a list of strings", ObjectList: "a list of objects",
	}[p.Type]
	if p.Enum != nil {
		expected = "one of " + strings.Join(p.Enum, ", ")
	}
	return newMismatchError(expected, t)
}

func newMismatchError(expected string, t tree) error {
	actual, _ := text.Truncate(string(t[0].raw), 60)
	return fmt.Errorf("must be %s, not %s", expected, actual)
}
