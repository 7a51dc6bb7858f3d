package timeutil

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// MaxDuration is the longest duration that [ParseDuration] returns: 100 years of 365 days.
const MaxDuration = 100 * year * time.Microsecond

// Units are in microseconds, in which all of years 1 to 9999 fit an int64.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
	day         = 24 * hour
	week        = 7 * day
	year        = 365 * day
	month       = year / 12
	maxSpan     = 10_010 * year
)

var (
	errTooLong    = errors.New("it is too long")
	errOutOfRange = errors.New("the result is outside years 1 to 9999")
)

// A span is a parsed duration, read both as a fixed length and by the calendar.
type span struct {
	isNegative bool
	// fixedLength is the total in microseconds, with days of 24 hours and years of 365 days.
	fixedLength int64
	// months, days and microseconds are the same total in calendar units.
	months, days, microseconds       int64
	hasMonthUnit, hasFractionalMonth bool
}

// ParseDuration reads a duration from 1 ms to 100 years, such as "90s",
// "1h 30m", "in 2 days and 5 hours" or "PT1H30M". Months have no fixed length
// and are refused.
func ParseDuration(s string) (time.Duration, error) {
	d, err := parseDuration(s)
	if err != nil {
		return 0, newInputError(s, err, `a duration such as "90s" or "1h 30m"`)
	}
	return d, nil
}

func parseDuration(s string) (time.Duration, error) {
	sp, err := parseSpan(s)
	switch {
	case err != nil && errors.Is(err, errTooLong), sp.fixedLength > int64(MaxDuration/time.Microsecond):
		err = errors.New("it is too long: the maximum is 100 years")
	case err != nil:
	case sp.hasMonthUnit:
		err = errors.New("months have no fixed length, so use days")
	case sp.isNegative || sp.fixedLength < millisecond:
		err = errors.New("it must be positive, at least 1ms")
	}
	return time.Duration(sp.fixedLength) * time.Microsecond, err
}

// Add moves t by a signed span such as "-90m" or "1 month 2d". Days, weeks,
// months and years are calendar units in t's zone: the wall time is preserved across
// a clock change, and a day that the month lacks becomes its last. If that
// wall time is skipped, the result is later by the gap; if it is repeated, the
// result is its first occurrence.
func Add(t time.Time, signedSpan string) (time.Time, error) {
	sp, err := parseSpan(signedSpan)
	if err == nil && sp.hasFractionalMonth {
		err = errors.New("part of a month has no fixed length, so use days")
	}
	if err == nil && (sp.months != 0 || sp.days != 0) {
		var loc *time.Location
		loc, err = resolveLocation(t.Location())
		t = t.In(loc)
	}
	if err == nil {
		if t = sp.addToTime(t); !isRepresentable(t) {
			err = errOutOfRange
		}
	}
	if err != nil {
		return time.Time{}, validation.Invalid("", `cannot add %s: %v; send a span such as "3d", "-2h 30m" or "1 month"`, text.Quote(signedSpan), err)
	}
	return t, nil
}

func (sp span) addToTime(t time.Time) time.Time {
	if sp.isNegative {
		sp.months, sp.days, sp.microseconds = -sp.months, -sp.days, -sp.microseconds
	}
	if sp.months != 0 || sp.days != 0 {
		y, m, d := t.Date()
		y, m, _ = time.Date(y, m+time.Month(sp.months), 1, 0, 0, 0, 0, time.UTC).Date()
		wall := time.Date(y, m, min(d, countDaysInMonth(y, m))+int(sp.days), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
		t, _ = resolveWallTime(wall, t.Location())
	}
	return addMicroseconds(t, sp.microseconds)
}

// addMicroseconds is t.Add without the 292-year limit of a time.Duration.
func addMicroseconds(t time.Time, count int64) time.Time {
	return time.Unix(t.Unix()+count/second, int64(t.Nanosecond())+count%second*1000).In(t.Location())
}

func parseSpan(s string) (sp span, err error) {
	s = strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "in "))
	if s, sp.isNegative = strings.CutPrefix(s, "-"); !sp.isNegative {
		s = strings.TrimPrefix(s, "+")
	}
	s, isISO := strings.CutPrefix(strings.TrimSpace(s), "p")
	inDatePart := isISO // in ISO 8601, an M before the T is a month
	for {
		if inDatePart && strings.HasPrefix(s, "t") {
			s, inDatePart = s[1:], false
		}
		var number, name string
		if number, s, err = cutNumber(s); err != nil {
			return sp, err
		}
		name, s = cutLetters(strings.TrimSpace(s))
		if isISO && len(name) == 2 && name[1] == 't' {
			name, s = name[:1], "t"+s
		}
		if inDatePart && name == "m" {
			name = "mo"
		}
		if err = sp.addTerm(number, name); err != nil || s == "" {
			return sp, err
		}
		s = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(s), ","))
		s = strings.TrimSpace(strings.TrimPrefix(s, "and"))
	}
}

func cutNumber(s string) (number, rest string, err error) {
	length := 0
	for length < len(s) && (isDigit(s[length]) || s[length] == '.') {
		length++
	}
	number, rest = s[:length], s[length:]
	switch {
	case s == "":
		err = errors.New("a number is missing")
	case s[0] == '-' || s[0] == '+' || strings.HasPrefix(rest, "-"):
		err = errors.New("a sign may only come first")
	case number == "":
		err = fmt.Errorf("%s does not begin with a number", text.Quote(s))
	case strings.HasPrefix(rest, ":"):
		err = errors.New("a colon is ambiguous")
	case strings.HasPrefix(rest, ","):
		err = errors.New("a comma in a number is ambiguous")
	case strings.Count(number, ".") > 1 || strings.HasSuffix(number, "."):
		err = fmt.Errorf("%s is not a number", text.Quote(number))
	}
	return number, rest, err
}

func cutLetters(s string) (letters, rest string) {
	for i, r := range s {
		if !unicode.IsLetter(r) {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

func (sp *span) addTerm(number, unitName string) error {
	unit := lookupUnit(unitName)
	if unitName == "" {
		return fmt.Errorf("%s has no unit", text.Quote(number))
	} else if unit == 0 {
		return fmt.Errorf("%s is not a unit (ms, s, m, h, d, w, y)", text.Quote(unitName))
	}
	digits, decimals, _ := strings.Cut(number, ".")
	var whole int64
	for i := range len(digits) {
		whole = min(whole*10+int64(digits[i]-'0'), maxSpan) // saturates instead of overflowing
	}
	if whole > (maxSpan-sp.fixedLength)/unit {
		return errTooLong
	}
	length := whole * unit
	if decimals != "" {
		fraction, _ := strconv.ParseFloat(number[len(digits):], 64) // a point and digits always parse
		length += int64(math.Round(fraction * float64(unit)))
	}
	sp.fixedLength += length
	switch {
	case unit >= month:
		sp.months += length / month
		sp.hasMonthUnit = sp.hasMonthUnit || unit == month
		sp.hasFractionalMonth = sp.hasFractionalMonth || length%month != 0
	case unit >= day:
		sp.days += length / day
		sp.microseconds += length % day
	default:
		sp.microseconds += length
	}
	return nil
}

// lookupUnit returns the length of a unit in microseconds, or 0 if name is not a unit.
func lookupUnit(name string) int64 {
	switch name {
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return millisecond
	case "s", "sec", "secs", "second", "seconds":
		return second
	case "m", "min", "mins", "minute", "minutes":
		return minute
	case "h", "hr", "hrs", "hour", "hours":
		return hour
	case "d", "day", "days":
		return day
	case "w", "wk", "wks", "week", "weeks":
		return week
	case "mo", "mos", "month", "months":
		return month
	case "y", "yr", "yrs", "year", "years":
		return year
	}
	return 0
}
