package timeutil

import (
	"math"
	"math/bits"
	"time"
)

// A bitSet is a set of integers from 0 to 63.
type bitSet uint64

const (
	allWeekdays bitSet = 0b1111111
	workdays    bitSet = 0b0111110
	allMonths   bitSet = 0b1111111111110
)

func (s bitSet) hasValue(value int) bool { return s>>value&1 != 0 }

// findFrom returns the smallest member that is at least value, or 64.
func (s bitSet) findFrom(value int) int { return bits.TrailingZeros64(uint64(s >> value << value)) }

func (s bitSet) findLast() int { return bits.Len64(uint64(s)) - 1 }

func (s bitSet) countBelow(value int) int { return bits.OnesCount64(uint64(s & (1<<value - 1))) }

// findMinGap returns the smallest difference between two members, or noGap if there are fewer than two.
func (s bitSet) findMinGap() int64 {
	if s&(s-1) == 0 {
		return noGap
	}
	gap := int64(1)
	for s&(s>>gap) == 0 {
		gap++
	}
	return gap
}

const noGap = math.MaxInt32

// A calendarRule is a set of wall times in whole minutes. At least one date matches it.
type calendarRule struct {
	minutes, hours, months bitSet
	// A date matches if days has its day of the month, or weekdays has its weekday.
	days, weekdays bitSet
	// followsElapsedTime is true if the hour field is "*". Such a rule matches a
	// repeated wall time twice and a skipped one never. Any other matches each once.
	followsElapsedTime bool
}

// findNext returns the first occurrence at or after start, both in Unix seconds.
func (c *calendarRule) findNext(loc *time.Location, start int64) (instant int64) {
	for period := range iteratePeriods(loc, start, math.MaxInt64) {
		instant = c.findWallTime(max(start, c.getFirstInstant(period))+period.offset) - period.offset
		instant = min(instant, c.findSkipped(period, start))
		if instant < period.end {
			break
		}
	}
	return instant
}

// countOccurrences returns the number of occurrences in [start, end).
func (c *calendarRule) countOccurrences(loc *time.Location, start, end int64) (count int) {
	for period := range iteratePeriods(loc, start, end) {
		if first := max(start, c.getFirstInstant(period)); first < period.end {
			count += c.countWallTimes(first+period.offset, period.end+period.offset)
		}
		for instant := c.findSkipped(period, start); instant < period.end; instant = c.findSkipped(period, instant+1) {
			if wall := instant + period.offset; c.findWallTime(wall) != wall { // otherwise it is counted already
				count++
			}
		}
	}
	return count
}

// getFirstInstant returns the start of period, after any wall times that the rule matched in the previous one.
func (c *calendarRule) getFirstInstant(period zonePeriod) int64 {
	if c.followsElapsedTime {
		return period.start
	}
	return period.start + max(0, period.previousOffset-period.offset)
}

// findSkipped returns the first occurrence at or after start that the clock
// change at the start of period skipped, moved later by the gap, or math.MaxInt64.
func (c *calendarRule) findSkipped(period zonePeriod, start int64) int64 {
	start, gapEnd := max(start, period.start), period.start+period.offset-period.previousOffset
	if !c.followsElapsedTime && start < gapEnd {
		if instant := c.findWallTime(start+period.previousOffset) - period.previousOffset; instant < gapEnd {
			return instant
		}
	}
	return math.MaxInt64
}

// findWallTime returns the first matching wall time at or after wall.
func (c *calendarRule) findWallTime(wall int64) int64 {
	month, day, hour, minute := splitWallTime(wall)
	if c.hours.hasValue(hour) && c.minutes.findFrom(minute) < 60 {
		minute = c.minutes.findFrom(minute)
	} else {
		hour, minute = c.hours.findFrom(hour+1), c.minutes.findFrom(0)
	}
	days := c.getMatchingDays(month)
	if hour >= 24 || !days.hasValue(day) {
		hour, minute = c.hours.findFrom(0), c.minutes.findFrom(0)
		for day = days.findFrom(day + 1); day > 31; day = c.getMatchingDays(month).findFrom(1) {
			month = month.getNext()
		}
	}
	return (month.firstDay+int64(day-1))*secondsPerDay + int64(hour*60+minute)*60
}

// countWallTimes returns the number of matching wall times in [start, end), with one step for each month.
func (c *calendarRule) countWallTimes(start, end int64) int {
	month, startDay, startHour, startMinute := splitWallTime(start)
	endMonth, endDay, endHour, endMinute := splitWallTime(end)
	count := c.countInMonthBefore(endMonth, endDay, endHour, endMinute) - c.countInMonthBefore(month, startDay, startHour, startMinute)
	for ; month.firstDay < endMonth.firstDay; month = month.getNext() {
		count += c.countInMonthBefore(month, 32, 0, 0)
	}
	return count
}

func (c *calendarRule) countInMonthBefore(month calendarMonth, day, hour, minute int) int {
	days, countPerHour := c.getMatchingDays(month), c.minutes.countBelow(60)
	count := days.countBelow(day) * c.hours.countBelow(24) * countPerHour
	if days.hasValue(day) {
		count += c.hours.countBelow(hour) * countPerHour
		if c.hours.hasValue(hour) {
			count += c.minutes.countBelow(minute)
		}
	}
	return count
}

func (c *calendarRule) getMatchingDays(month calendarMonth) bitSet {
	if !c.months.hasValue(int(month.month)) {
		return 0
	}
	const sixWeeks = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 | 1<<35
	firstWeekday := (month.firstDay%7 + 7 + int64(time.Thursday)) % 7 // of 1970-01-01
	days := c.days | c.weekdays*sixWeeks>>firstWeekday<<1
	return days & (1<<(countDaysInMonth(month.year, month.month)+1) - 1)
}

// hasValidDay reports whether one of the months has one of the days of the month, at least in a leap year.
func (c *calendarRule) hasValidDay() bool {
	for month := time.January; month <= time.December; month++ {
		if c.months.hasValue(int(month)) && c.days.findFrom(1) <= countDaysInMonth(2000, month) {
			return true
		}
	}
	return false
}

// getMinInterval returns the smallest difference between two matching wall times.
func (c *calendarRule) getMinInterval() time.Duration {
	minuteRange := int64(c.minutes.findLast() - c.minutes.findFrom(0))
	hourRange := int64(c.hours.findLast() - c.hours.findFrom(0))
	return time.Minute * time.Duration(min(
		c.minutes.findMinGap(),
		c.hours.findMinGap()*60-minuteRange,
		c.findMinDayGap()*minutesPerDay-hourRange*60-minuteRange,
	))
}

func (c *calendarRule) findMinDayGap() int64 {
	if c.weekdays != 0 {
		if c.hasValidDay() {
			return 1 // in some year, that day is adjacent to one of the weekdays
		}
		return (c.weekdays | c.weekdays<<7).findMinGap()
	}
	// The years 1972 to 1976 have every sequence of month lengths, and two leap days.
	gap, previousDay := int64(noGap), int64(-noGap)
	for month := (calendarMonth{year: 1972, month: time.January, firstDay: 730}); month.year <= 1976; month = month.getNext() {
		if days := c.getMatchingDays(month); days != 0 {
			gap = min(gap, days.findMinGap(), month.firstDay+int64(days.findFrom(1))-previousDay)
			previousDay = month.firstDay + int64(days.findLast())
		}
	}
	return gap
}

type calendarMonth struct {
	year  int
	month time.Month
	// firstDay is the number of days from 1970-01-01 to the first of the month.
	firstDay int64
}

func (m calendarMonth) getNext() calendarMonth {
	m.firstDay += int64(countDaysInMonth(m.year, m.month))
	if m.month++; m.month > time.December {
		m.year, m.month = m.year+1, time.January
	}
	return m
}

// splitWallTime returns the fields of wall, rounded up to a whole minute.
func splitWallTime(wall int64) (month calendarMonth, day, hour, minute int) {
	t := time.Unix(wall+59, 0).UTC()
	month.year, month.month, day = t.Date()
	hour, minute, second := t.Clock()
	month.firstDay = (t.Unix()-int64(hour*3600+minute*60+second))/secondsPerDay - int64(day-1)
	return month, day, hour, minute
}
