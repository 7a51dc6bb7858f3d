package timeutil

import (
	"strconv"
	"time"
)

// FormatDuration writes d as in "1d 2h 3m 4.5s", or as in "250ms" under a
// second. A year is 365 days, and seconds are floored to tenths.
func FormatDuration(d time.Duration) string { return formatMilliseconds(d.Milliseconds()) }

// formatSpan formats to minus from, without the 292-year limit of a time.Duration.
func formatSpan(from, to time.Time) string {
	return formatMilliseconds((to.UnixMicro() - from.UnixMicro()) / 1000)
}

func formatMilliseconds(ms int64) string {
	b := make([]byte, 0, 40)
	if ms < 0 {
		b, ms = append(b, '-'), -ms
	}
	if ms < 1000 {
		return string(append(strconv.AppendInt(b, ms, 10), "ms"...))
	}
	remainder := ms * millisecond
	for i, unit := range [...]int64{year, day, hour, minute} {
		if remainder >= unit {
			b = append(strconv.AppendInt(b, remainder/unit, 10), "ydhm"[i], ' ')
			remainder %= unit
		}
	}
	if tenths := remainder / (second / 10); tenths > 0 {
		b = strconv.AppendInt(b, tenths/10, 10)
		if tenths%10 > 0 {
			b = append(b, '.', byte('0'+tenths%10))
		}
		b = append(b, 's', ' ')
	}
	return string(b[:len(b)-1])
}

// FormatLocal writes t with its weekday and zone, as in "Fri 2027-01-08 17:30
// Europe/Berlin". Whole seconds are included unless they are zero, and the
// offset is included if a clock change repeats that time. [ParseSchedule] and
// [ParseDeadline] accept the result.
func FormatLocal(t time.Time) string {
	t = convertToZone(t, t.Location())
	layout := "Mon 2006-01-02 15:04"
	if t.Second() != 0 {
		layout += ":05"
	}
	if _, matchCount := resolveWallTime(getWallTime(t), t.Location()); matchCount > 1 {
		layout += "-07:00"
	}
	return t.Format(layout) + " " + getZoneName(t)
}

func appendTwoDigits(b []byte, value int) []byte {
	return append(b, byte('0'+value/10), byte('0'+value%10))
}
