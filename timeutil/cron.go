package timeutil

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// A cronField describes one of the five fields of a cron expression.
type cronField struct {
	name     string
	min, max int
	// unit is the duration unit in which an error suggests an interval.
	unit string
	// names[i] is the name of the value min+i.
	names []string
}

var (
	minuteField  = cronField{name: "minute", max: 59, unit: "m"}
	hourField    = cronField{name: "hour", max: 23, unit: "h"}
	dayField     = cronField{name: "day of the month", min: 1, max: 31, unit: "d"}
	weekdayField = cronField{name: "weekday", max: 6, unit: "d", names: []string{
		"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
	}}
	monthField = cronField{name: "month", min: 1, max: 12, names: []string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}}
)

var cronMacros = map[string]string{
	"@hourly":   "0 * * * *",
	"@daily":    "0 0 * * *",
	"@midnight": "0 0 * * *",
	"@weekly":   "0 0 * * 0",
	"@monthly":  "0 0 1 * *",
	"@yearly":   "0 0 1 1 *",
	"@annually": "0 0 1 1 *",
}

// isCronExpression reports whether s starts with a macro, a wildcard, or two
// numeric fields. No duration or clock time does.
func isCronExpression(s string) bool {
	fieldCount := 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '*', c == '@':
			return true
		case c == ' ', c == '\t':
			if i > 0 && s[i-1] > ' ' {
				fieldCount++
			}
			if fieldCount == 2 {
				return true
			}
		case !isDigit(c) && c != ',' && c != '-' && c != '/':
			return false
		}
	}
	return false
}

// parseCron parses five fields or a macro, and an optional zone after them.
func parseCron(s string) (*Recurrence, error) {
	words := strings.Fields(s)
	fields, wordCount := words, 5
	if s[0] == '@' {
		expression, ok := cronMacros[strings.ToLower(words[0])]
		if !ok {
			return nil, errors.New("the cron macros are @hourly, @daily, @weekly, @monthly and @yearly")
		}
		fields, wordCount = strings.Fields(expression), 1
	}
	r := new(Recurrence)
	var err error
	switch {
	case len(words) == wordCount+1 && !isCronField(words[wordCount]):
		if r.location, err = loadZoneWord(words[wordCount]); err != nil {
			return nil, err
		}
	case s[0] == '@' && len(words) > 1:
		return nil, errors.New("only a zone can follow a cron macro")
	case len(words) != wordCount:
		return nil, fmt.Errorf("cron has five fields (minute, hour, day of the month, month, weekday), not %d", len(words))
	}
	r.text = strings.Join(words[:wordCount], " ")

	for _, i := range [...]int{2, 4} {
		if fields[i] == "?" { // Quartz's spelling of an unrestricted day
			fields[i] = "*"
		}
	}
	rule := &r.calendar
	for i, target := range [...]*bitSet{&rule.minutes, &rule.hours, &rule.days, &rule.months, &rule.weekdays} {
		field := [...]*cronField{&minuteField, &hourField, &dayField, &monthField, &weekdayField}[i]
		if *target, err = field.parseList(fields[i]); err != nil {
			return nil, err
		}
	}
	rule.followsElapsedTime = isWildcard(fields[1])
	// A day matches either field, so an unrestricted field must contribute no days.
	if isWildcard(fields[2]) {
		rule.days = 0
	} else if isWildcard(fields[4]) {
		rule.weekdays = 0
	}
	if rule.weekdays == 0 && !rule.hasValidDay() {
		return nil, errors.New("it never fires, because none of its months has such a day")
	}
	return r, nil
}

func isWildcard(field string) bool { return field == "*" || field == "*/1" }

// isCronField distinguishes a sixth field, as in cron with seconds or years, from a zone.
func isCronField(word string) bool {
	_, err := weekdayField.parseList(word)
	return err == nil || word == "?" || isDigit(word[0])
}

// parseList parses comma-separated items, each a wildcard, a value or a range, with an optional step.
func (f *cronField) parseList(list string) (values bitSet, err error) {
	for item := range strings.SplitSeq(list, ",") {
		bounds, stepText, hasStep := strings.Cut(item, "/")
		first, last, step := f.min, f.max, 1
		if !isWildcard(bounds) {
			if first, last, err = f.parseRange(bounds); err != nil {
				return 0, err
			}
			if hasStep && !strings.Contains(bounds, "-") {
				last = max(last, f.max)
			}
		}
		if hasStep {
			if step, err = f.parseStep(stepText); err != nil {
				return 0, err
			}
		}
		for value := first; value <= last; value += step {
			values |= 1 << value
		}
	}
	if f == &weekdayField {
		values = (values | values>>7) & allWeekdays // 7 is Sunday
	}
	return values, nil
}

func (f *cronField) parseRange(bounds string) (first, last int, err error) {
	firstText, lastText, isRange := strings.Cut(bounds, "-")
	if first, err = f.parseValue(firstText); err != nil || !isRange {
		return first, first, err
	}
	if last, err = f.parseValue(lastText); err != nil {
		return 0, 0, err
	}
	if f == &weekdayField && first > 0 && time.Weekday(last) == time.Sunday {
		last = 7
	}
	if first > last {
		return 0, 0, fmt.Errorf(`the %s range %s is descending; to wrap around, use "%d-%d,%d-%d"`,
			f.name, text.Quote(bounds), min(first, f.max), f.max, f.min, last)
	}
	return first, last, nil
}

func (f *cronField) parseValue(s string) (int, error) {
	value, ok := parseDigits(s)
	if !ok || len(s) > 2 {
		value, ok = f.lookupName(s)
	}
	if !ok || value < f.min || value > f.max && (f != &weekdayField || value != 7) {
		return 0, fmt.Errorf("the %s must be from %d to %d, not %s", f.name, f.min, f.max, text.Quote(s))
	}
	return value, nil
}

// lookupName returns the value whose name starts with prefix, which has at least three letters.
func (f *cronField) lookupName(prefix string) (value int, ok bool) {
	for i, name := range f.names {
		if len(prefix) >= 3 && hasPrefixFold(name, prefix) {
			return f.min + i, true
		}
	}
	return 0, false
}

func (f *cronField) parseStep(s string) (int, error) {
	step, ok := parseDigits(s)
	valueCount := f.max - f.min + 1
	switch {
	case ok && step > valueCount && f.unit != "":
		return 0, fmt.Errorf(`the %s field has only %d values, so a step of %d is not an interval; use "every %d%s"`, f.name, valueCount, step, step, f.unit)
	case !ok || step < 1 || step > valueCount:
		return 0, fmt.Errorf("the %s step must be from 1 to %d, not %s", f.name, valueCount, text.Quote(s))
	}
	return step, nil
}
