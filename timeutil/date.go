package timeutil

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

var errNotISO = errors.New("the date is not in ISO 8601 format")

// ParseTime reads an ISO 8601 date, basic or extended, with an optional time
// after a T or a space. It may end in an offset, a zone such as
// "[America/New_York]", or both. With neither it is read in loc, where nil is
// the machine's zone. The result is in the zone that s names, else in loc,
// unless s has a numeric offset that loc does not have then: that is kept.
func ParseTime(s string, loc *time.Location) (t time.Time, err error) {
	date, err := parseISODate(strings.TrimSpace(s))
	if err == nil {
		t, err = date.resolveInstant(loc)
	}
	if errors.Is(err, errNotISO) {
		err = errors.New(`send ISO 8601, such as "2027-03-01", "2027-03-01T09:00:00+01:00" or "2027-03-01T09:00[America/New_York]"`)
	}
	if err != nil {
		return time.Time{}, validation.Invalid("", "cannot read %s as a date: %v", text.Quote(s), err)
	}
	return t, nil
}

// An isoDate is a parsed ISO 8601 date that is not yet resolved to an instant.
type isoDate struct {
	wall time.Time
	// zone is nil unless the text names one.
	zone   *time.Location
	offset time.Duration
	// isUTC is true for a "Z", and hasOffset for a numeric offset.
	hasTime, isUTC, hasOffset bool
	// isMonth is true for a date without a day, such as "2027-03".
	isMonth bool
}

// hasDatePrefix reports whether s starts as an ISO 8601 date does, and as no duration does.
func hasDatePrefix(s string) bool {
	switch countDigits(s) {
	case 4:
		return len(s) > 4 && s[4] == '-'
	case 8:
		hasTime := len(s) > 9 && strings.IndexByte("Tt ", s[8]) >= 0 && isDigit(s[9]) // not "10000000 ms"
		return hasTime || strings.HasPrefix(strings.TrimSpace(s[8:]), "[")
	}
	return false
}

func parseISODate(s string) (date isoDate, err error) {
	s, zoneName, hasZone := strings.Cut(s, "[")
	if hasZone {
		if zoneName, hasZone = strings.CutSuffix(zoneName, "]"); !hasZone {
			return date, errNotISO
		}
		if date.zone, err = loadZone(zoneName); err != nil {
			return date, err
		}
	}
	sc := dateScanner{rest: strings.TrimSpace(s)}
	date.wall, date.isMonth = sc.scanDate()
	if date.hasTime = sc.skipByte('T') || sc.skipByte(' '); date.hasTime {
		date.wall = date.wall.Add(sc.scanTimeOfDay())
		sc.skipByte(' ')
		date.isUTC = sc.skipByte('Z')
		if date.hasOffset = !date.isUTC && sc.rest != ""; date.hasOffset {
			date.offset = sc.scanOffset()
		}
	}
	if sc.rest != "" {
		sc.setError(errNotISO)
	}
	return date, sc.err
}

// resolveInstant returns the instant of d, in d's zone or else in loc.
func (d *isoDate) resolveInstant(loc *time.Location) (time.Time, error) {
	loc, zoneErr := resolveLocation(cmp.Or(d.zone, loc))
	if d.isUTC || d.hasOffset {
		t := d.wall.Add(-d.offset).In(loc)
		switch {
		case d.isUTC || getOffset(t, loc) == d.offset:
			return t, nil
		case d.zone == nil:
			return t.In(time.FixedZone("", int(d.offset.Seconds()))), nil
		}
		return t, fmt.Errorf("%s is at offset %s then; omit the offset or the zone", d.zone, t.Format("-07:00"))
	}
	if zoneErr != nil {
		return time.Time{}, zoneErr
	}
	t, matchCount := resolveWallTime(d.wall, loc)
	switch {
	case matchCount == 0 && (d.hasTime || t.Day() != d.wall.Day()): // a day may start at 01:00
		return t, fmt.Errorf("a clock change skips that time in %s; choose another, or add an offset", getZoneName(t))
	case matchCount > 1 && d.hasTime:
		return t, fmt.Errorf("a clock change repeats that time in %s; add an offset, %s for the first or %s for the second",
			getZoneName(t), t.Format("-07:00"), t.Add(24*time.Hour).Format("-07:00"))
	}
	return t, nil
}

// A dateScanner consumes the fields of a date, and records the first error.
type dateScanner struct {
	rest string
	err  error
}

func (sc *dateScanner) setError(err error) {
	if sc.err == nil {
		sc.err = err
	}
}

// skipByte consumes c, in either case if it is an uppercase letter.
func (sc *dateScanner) skipByte(c byte) bool {
	if sc.rest == "" || sc.rest[0] != c && (c < 'A' || sc.rest[0] != c+'a'-'A') {
		return false
	}
	sc.rest = sc.rest[1:]
	return true
}

func (sc *dateScanner) scanNumber(width int, name string, minValue, maxValue int) (n int) {
	if countDigits(sc.rest) < width {
		sc.setError(errNotISO)
		return minValue
	}
	for i := range width {
		n = n*10 + int(sc.rest[i]-'0')
	}
	sc.rest = sc.rest[width:]
	if n < minValue || n > maxValue {
		sc.setError(fmt.Errorf("the %s must be from %d to %d", name, minValue, maxValue))
		return minValue
	}
	return n
}

// scanDate reads a calendar, ordinal or week date as midnight in UTC.
func (sc *dateScanner) scanDate() (midnight time.Time, isMonth bool) {
	y, m, d := sc.scanNumber(4, "year", 1, 9999), time.January, 1
	isExtended := sc.skipByte('-')
	switch {
	case sc.skipByte('W'):
		_, weekCount := time.Date(y, time.December, 28, 0, 0, 0, 0, time.UTC).ISOWeek()
		monday := 4 - (int(time.Date(y, m, 4, 0, 0, 0, 0, time.UTC).Weekday())+6)%7 // of the week with 4 January
		d = monday + 7*(sc.scanNumber(2, "week", 1, weekCount)-1)
		sc.skipByte('-')
		d += sc.scanNumber(1, "day of the week", 1, 7) - 1
	case countDigits(sc.rest) == 3:
		d = sc.scanNumber(3, "day of the year", 1, 337+countDaysInMonth(y, time.February))
	default:
		m = time.Month(sc.scanNumber(2, "month", 1, 12))
		if isMonth = isExtended && sc.rest == ""; isMonth {
			break
		}
		if isExtended != sc.skipByte('-') {
			sc.setError(errNotISO)
		}
		d = sc.scanNumber(2, "day of that month", 1, countDaysInMonth(y, m))
	}
	return time.Date(y, m, d, 0, 0, 0, 0, time.UTC), isMonth
}

// scanTimeOfDay reads hours, minutes and seconds. The last field may have a fraction.
func (sc *dateScanner) scanTimeOfDay() time.Duration {
	d, unit := time.Duration(sc.scanNumber(2, "hour", 0, 24))*time.Hour, time.Hour
	for _, name := range [...]string{"minute", "second"} {
		if !sc.skipByte(':') && countDigits(sc.rest) == 0 {
			break
		}
		unit /= 60
		d += time.Duration(sc.scanNumber(2, name, 0, 59)) * unit
	}
	if sc.skipByte('.') || sc.skipByte(',') {
		digitCount := countDigits(sc.rest)
		if digitCount == 0 {
			sc.setError(errNotISO)
		}
		for i := range digitCount {
			unit /= 10
			d += time.Duration(sc.rest[i]-'0') * unit
		}
		sc.rest = sc.rest[digitCount:]
	}
	if d > 24*time.Hour {
		sc.setError(errors.New("a day ends at 24:00"))
	}
	return d
}

func (sc *dateScanner) scanOffset() time.Duration {
	sign := time.Duration(1)
	if sc.skipByte('-') {
		sign = -1
	} else if !sc.skipByte('+') {
		sc.setError(errNotISO)
	}
	d := time.Duration(sc.scanNumber(2, "offset's hour", 0, 23)) * time.Hour
	if sc.skipByte(':') || countDigits(sc.rest) > 0 {
		d += time.Duration(sc.scanNumber(2, "offset's minute", 0, 59)) * time.Minute
	}
	return sign * d
}
