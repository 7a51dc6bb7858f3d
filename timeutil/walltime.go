package timeutil

import (
	"iter"
	"math"
	"time"
)

// A wall time is what a zone's clocks show. This package represents it as the
// time.Time, or the Unix seconds, at which clocks in UTC show the same.

const (
	minutesPerDay = 24 * 60
	secondsPerDay = minutesPerDay * 60
)

func getOffset(t time.Time, loc *time.Location) time.Duration {
	_, seconds := t.In(loc).Zone()
	return time.Duration(seconds) * time.Second
}

func getWallTime(t time.Time) time.Time {
	return t.UTC().Add(getOffset(t, t.Location()))
}

// resolveWallTime returns the first instant at which clocks in loc show wall,
// and how many times they show it. A skipped time is moved later by the gap.
func resolveWallTime(wall time.Time, loc *time.Location) (t time.Time, matchCount int) {
	offsetBefore, offsetAfter := getOffset(wall.Add(-24*time.Hour), loc), getOffset(wall.Add(24*time.Hour), loc)
	t = wall.Add(-offsetBefore)
	if offsetBefore == offsetAfter {
		return t.In(loc), 1
	}
	if getOffset(t, loc) == offsetBefore {
		matchCount++
	}
	if alternative := wall.Add(-offsetAfter); getOffset(alternative, loc) == offsetAfter {
		if matchCount++; matchCount == 1 {
			t = alternative
		}
	}
	return t.In(loc), matchCount
}

// lookupOffset returns loc's offset at a Unix time, and the first Unix time at which it may differ.
func lookupOffset(instant int64, loc *time.Location) (offset, end int64) {
	t := time.Unix(instant, 0).In(loc)
	_, seconds := t.Zone()
	if _, bound := t.ZoneBounds(); !bound.IsZero() {
		return int64(seconds), bound.Unix()
	}
	return int64(seconds), math.MaxInt64
}

// A zonePeriod is a range [start, end) of Unix time in which a zone's offset is constant.
type zonePeriod struct {
	start, end             int64
	offset, previousOffset int64
}

// iteratePeriods yields the periods of loc that overlap [start, end). The last one is truncated at end.
func iteratePeriods(loc *time.Location, start, end int64) iter.Seq[zonePeriod] {
	return func(yield func(zonePeriod) bool) {
		// A clock change skips or repeats at most a day, so an earlier one cannot affect the range.
		period := zonePeriod{start: start - secondsPerDay - 1}
		period.offset, period.end = lookupOffset(period.start, loc)
		period.previousOffset = period.offset
		for {
			period.end = min(period.end, end)
			if period.end > start && !yield(period) || period.end == end {
				return
			}
			period.start, period.previousOffset = period.end, period.offset
			period.offset, period.end = lookupOffset(period.start, loc)
		}
	}
}

func countDaysInMonth(year int, month time.Month) int {
	if month == time.February && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

// isYearInRange reports whether RFC 3339 can express t in its zone.
func isYearInRange(t time.Time) bool {
	year := t.Year()
	return 1 <= year && year <= 9999
}

// isRepresentable reports whether RFC 3339 can express t both in its zone and in UTC.
func isRepresentable(t time.Time) bool { return isYearInRange(t) && isYearInRange(t.UTC()) }
