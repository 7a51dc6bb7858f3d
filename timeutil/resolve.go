package timeutil

import (
	"cmp"
	"fmt"
	"time"
)

// resolveInstant returns the instant of a phrase that does not repeat.
func (p *phrase) resolveInstant(now time.Time, loc *time.Location, direction searchDirection, endOfDay bool) (time.Time, error) {
	if p.hasDate {
		return p.resolveDate(loc, endOfDay)
	}
	loc, err := resolveLocation(cmp.Or(p.zone, loc))
	if err != nil {
		return time.Time{}, err
	}
	today := getWallTime(now.In(loc)).Truncate(24 * time.Hour)
	resolveDay := func(date time.Time) time.Time {
		if endOfDay && !p.hasClock {
			return getLastMillisecond(date.AddDate(0, 0, 1), loc)
		}
		t, _ := resolveWallTime(date.Add(p.clock), loc)
		return t
	}
	date := today.AddDate(0, 0, p.dayOffset)
	if !p.hasDayOffset && (!p.hasThis || !p.weekdays.hasValue(int(today.Weekday()))) {
		// The search starts one day early, because a gap can move a time past midnight.
		for date = today.AddDate(0, 0, -int(direction)); ; date = date.AddDate(0, 0, int(direction)) {
			if cmp.Or(p.weekdays, allWeekdays).hasValue(int(date.Weekday())) && resolveDay(date).After(now) == (direction == searchForward) {
				break
			}
		}
	}
	switch {
	case p.hasNext:
		if !date.After(today) {
			date = date.AddDate(0, 0, 7)
		}
		return time.Time{}, fmt.Errorf("it could be %q or %q", p.formatReading(date, loc), p.formatReading(date.AddDate(0, 0, 7), loc))
	case p.hasMidnight && p.hasDayOffset && p.dayOffset == 0 && direction == searchForward:
		date = date.AddDate(0, 0, 1) // the start of today has passed
	case p.hasMidnight && (p.hasDayOffset || p.weekdays != 0):
		return time.Time{}, newAmbiguousMidnightError(date)
	}
	return resolveDay(date), nil
}

// formatReading returns unambiguous text for the phrase on the given date.
func (p *phrase) formatReading(date time.Time, loc *time.Location) string {
	if !p.hasClock {
		return date.Format(time.DateOnly)
	}
	t, _ := resolveWallTime(date.Add(p.clock), loc)
	return FormatLocal(t)
}

func newAmbiguousMidnightError(date time.Time) error {
	const layout = "2006-01-02 15:04"
	return fmt.Errorf("midnight could be %q or %q", date.Format(layout), date.AddDate(0, 0, 1).Format(layout))
}

func (p *phrase) resolveDate(loc *time.Location, endOfDay bool) (time.Time, error) {
	date := p.date
	if p.hasMidnight {
		return time.Time{}, newAmbiguousMidnightError(date.wall)
	}
	date.zone = cmp.Or(date.zone, p.zone)
	date.wall, date.hasTime = date.wall.Add(p.clock), date.hasTime || p.hasClock
	t, err := date.resolveInstant(loc)
	switch {
	case err != nil || date.hasTime || !endOfDay:
		return t, err
	case date.isMonth:
		return getLastMillisecond(date.wall.AddDate(0, 1, 0), t.Location()), nil
	}
	return getLastMillisecond(date.wall.AddDate(0, 0, 1), t.Location()), nil
}

// getLastMillisecond returns the last millisecond before nextDate starts in loc.
func getLastMillisecond(nextDate time.Time, loc *time.Location) time.Time {
	start, _ := resolveWallTime(nextDate, loc)
	return start.Add(-time.Millisecond)
}
