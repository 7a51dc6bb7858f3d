package timeutil

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// maxExpressionLength limits clock times and repeating rules, in bytes. A rule is stored and appears in replies.
const maxExpressionLength = 500

const (
	scheduleExamples = `a duration ("90s", "1h 30m"), a clock time ("tomorrow 9am"), a date with the time ("2027-03-01T17:00") or a rule ("every 30m", "every weekday 08:30", "0 9 * * 1-5")`
	deadlineExamples = `a date ("2027-03-01"), a duration ("3d"), a day ("friday") or a clock time ("tomorrow 9am")`
	sinceExamples    = `a date ("2027-03-01"), "today", "yesterday" or a duration ago ("2h")`
)

// newInputError returns the error of an exported parser.
func newInputError(input string, cause error, examples string) error {
	return validation.Invalid("", "cannot use %s: %v; send %s", text.Quote(input), cause, examples)
}

// A Schedule is a first deadline and an optional [Recurrence].
type Schedule struct {
	first      time.Time
	recurrence *Recurrence
	isDuration bool
}

// First returns the first deadline, in the schedule's zone.
func (s Schedule) First() time.Time { return s.first }

// IsDuration reports whether the schedule is a plain duration, such as "90s".
func (s Schedule) IsDuration() bool { return s.isDuration }

// Recurrence returns the rule by which the schedule repeats, or nil.
func (s Schedule) Recurrence() *Recurrence { return s.recurrence }

// ParseSchedule parses any of these forms:
//
//   - a duration, as in [ParseDuration]
//   - a date, as in [ParseTime] or [FormatLocal]
//   - a clock time, the next that comes: "5pm", "at 17:00", "tomorrow 9am", "friday 17:30"
//   - an interval of elapsed time that starts at now: "every 30m", "every hour"
//   - a calendar rule: "every day at 9am", "every weekday 08:30", "every mon,thu 17:00"
//   - five-field cron: "0 9 * * 1-5", "@daily"
//
// A date, clock time, calendar rule or cron rule may end in a zone, which takes
// precedence over loc. A nil loc is the machine's zone. The first deadline must
// be after now, by at most [MaxDuration].
func ParseSchedule(text string, now time.Time, loc *time.Location) (Schedule, error) {
	schedule, err := parseSchedule(text, now, loc)
	if err != nil {
		return Schedule{}, newInputError(text, err, scheduleExamples)
	}
	return schedule, nil
}

func parseSchedule(s string, now time.Time, loc *time.Location) (schedule Schedule, err error) {
	parsed, err := parseExpression(s)
	switch {
	case err != nil:
	case parsed.duration > 0:
		return Schedule{first: convertToZone(now.Add(parsed.duration), loc), isDuration: true}, nil
	case parsed.recurrence != nil:
		if err = parsed.recurrence.setAnchorAndZone(now, loc); err == nil {
			schedule = Schedule{first: parsed.recurrence.Next(now), recurrence: parsed.recurrence}
		}
	case !parsed.phrase.hasClock && !parsed.phrase.hasDate:
		err = errors.New("it has no time of day")
	default:
		schedule.first, err = parsed.phrase.resolveInstant(now, loc, searchForward, false)
	}
	switch {
	case err != nil:
	case schedule.recurrence != nil && schedule.first.IsZero():
		err = errOutOfRange
	case !schedule.first.After(now):
		err = fmt.Errorf("%s is in the past, and the time must be in the future", FormatLocal(schedule.first))
	case schedule.first.Unix()-now.Unix() > int64(MaxDuration/time.Second):
		err = errors.New("it is more than 100 years ahead")
	}
	return schedule, err
}

// ParseDeadline parses a date, a duration from now, or a clock time, as
// [ParseSchedule] does, but accepts a time in the past. A day without a time,
// such as "2027-03-01", "friday" or "tomorrow", is its last millisecond if
// endOfDay is true, and otherwise its start. A nil loc is the machine's zone.
func ParseDeadline(text string, now time.Time, loc *time.Location, endOfDay bool) (time.Time, error) {
	deadline, err := parseInstant(text, now, loc, searchForward, endOfDay)
	if err != nil {
		return time.Time{}, newInputError(text, err, deadlineExamples)
	}
	return deadline, nil
}

// ParseSince parses the start of a period that ends now: a date, a duration
// ago ("1d", "2h ago"), "today", "yesterday", or the most recent weekday or
// clock time. A day without a time is its start. A nil loc is the machine's zone.
func ParseSince(text string, now time.Time, loc *time.Location) (time.Time, error) {
	since, err := parseSince(strings.TrimSpace(text), now, loc)
	if err != nil {
		return time.Time{}, newInputError(text, err, sinceExamples)
	}
	return since, nil
}

func parseSince(s string, now time.Time, loc *time.Location) (time.Time, error) {
	if hasPrefixFold(s, "in ") || hasPrefixFold(s, "+") {
		return time.Time{}, errors.New("it is in the future")
	}
	duration, hasAgo := strings.CutSuffix(strings.ToLower(s), " ago")
	if duration, hasMinus := strings.CutPrefix(duration, "-"); hasAgo || hasMinus {
		d, err := parseDuration(duration)
		return convertToZone(now.Add(-d), loc), err
	}
	return parseInstant(s, now, loc, searchBackward, false)
}

// A searchDirection is the sign of the distance from now to a duration, a weekday or a clock time.
type searchDirection int

const (
	searchForward  searchDirection = 1
	searchBackward searchDirection = -1
)

func parseInstant(s string, now time.Time, loc *time.Location, direction searchDirection, endOfDay bool) (t time.Time, err error) {
	var parsed expression
	// Unlike a timer's time, which is often a number without its unit, this may be a date such as "20270301".
	if date, dateErr := parseISODate(strings.TrimSpace(s)); dateErr == nil {
		parsed.phrase = &phrase{date: date, hasDate: true}
	} else if parsed, err = parseExpression(s); err != nil {
		return t, err
	}
	switch {
	case parsed.recurrence != nil:
		err = errors.New("it repeats, and a single time is required")
	case parsed.duration > 0:
		t = convertToZone(now.Add(time.Duration(direction)*parsed.duration), loc)
	default:
		t, err = parsed.phrase.resolveInstant(now, loc, direction, endOfDay)
	}
	if err == nil && !isRepresentable(t) {
		err = errOutOfRange
	}
	return t, err
}

// An expression is parsed text that does not yet depend on the current time or a default zone. Exactly one field is set.
type expression struct {
	duration   time.Duration
	recurrence *Recurrence
	phrase     *phrase
}

func parseExpression(s string) (parsed expression, err error) {
	s = strings.TrimSpace(s)
	isDate := hasDatePrefix(s)
	isCron := !isDate && isCronExpression(s)
	var shortFormErr error
	if isDate {
		var date isoDate
		if date, shortFormErr = parseISODate(s); shortFormErr == nil {
			return expression{phrase: &phrase{date: date, hasDate: true}}, nil
		}
	} else if !isCron && hasDurationPrefix(s) {
		if parsed.duration, shortFormErr = parseDuration(s); shortFormErr == nil {
			return parsed, nil
		}
	}
	switch {
	case len(s) > maxExpressionLength:
		return expression{}, fmt.Errorf("it is longer than %d bytes", maxExpressionLength)
	case isCron:
		r, err := parseCron(s)
		return expression{recurrence: r}, err
	}
	parsed, err = parseWords(s)
	if wordErr, ok := errors.AsType[unknownWordError](err); ok && wordErr.index == 0 && shortFormErr != nil {
		err = shortFormErr
	}
	return parsed, err
}

// hasDurationPrefix reports whether s starts as a duration can.
func hasDurationPrefix(s string) bool {
	return s != "" && (isDigit(s[0]) || strings.IndexByte(".+-Pp", s[0]) >= 0 || hasPrefixFold(s, "in "))
}
