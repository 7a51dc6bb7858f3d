package render

import (
	"fmt"
	"time"
)

const (
	secondsPerHour = 60 * 60
	secondsPerDay  = 24 * secondsPerHour
)

// FormatTime returns a time in local and relative form, as in "Fri 17:00 (in 2d)".
func (t Terminal) FormatTime(at time.Time) string {
	return t.FormatLocalTime(at) + " (" + t.FormatRelativeTime(at) + ")"
}

// FormatLocalTime names the day by its weekday within a week of now, and otherwise by its date.
func (t Terminal) FormatLocalTime(at time.Time) string {
	at = at.In(t.Location)
	switch dayCount := getDayNumber(at) - getDayNumber(t.GetNow().In(t.Location)); {
	case dayCount == 0:
		return at.Format("today 15:04")
	case dayCount == 1:
		return at.Format("tomorrow 15:04")
	case dayCount == -1:
		return at.Format("yesterday 15:04")
	case -7 < dayCount && dayCount < 7:
		return at.Format("Mon 15:04")
	}
	return at.Format("2006-01-02 15:04")
}

func getDayNumber(at time.Time) int64 {
	return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// FormatRelativeTime returns "in 5m", "5m ago" or, within the last minute, "just now".
func (t Terminal) FormatRelativeTime(at time.Time) string { return formatRelativeTime(at, t.GetNow()) }

func formatRelativeTime(at, now time.Time) string {
	switch milliseconds := at.UnixMilli() - now.UnixMilli(); { // a time.Duration holds only 292 years
	case milliseconds >= 60_000:
		return "in " + formatSeconds(milliseconds/1000+30) // to the nearest minute
	case milliseconds > 0:
		return "in " + formatSeconds((milliseconds+999)/1000)
	case milliseconds > -60_000:
		return "just now"
	default:
		return formatSeconds(-milliseconds/1000) + " ago"
	}
}

// FormatDuration rounds d down to at most two units, as in "45s", "2h 5m" or "12d".
func FormatDuration(d time.Duration) string { return formatSeconds(int64(max(0, d) / time.Second)) }

func formatSeconds(seconds int64) string {
	days, hours, minutes := seconds/secondsPerDay, seconds/secondsPerHour%24, seconds/60%60
	switch {
	case days >= 2*365:
		return fmt.Sprintf("%dy", days/365)
	case days >= 3, days > 0 && hours == 0:
		return fmt.Sprintf("%dd", days)
	case days > 0:
		return fmt.Sprintf("%dd %dh", days, hours)
	case hours > 0 && minutes > 0:
		return fmt.Sprintf("%dh %dm", hours, minutes)
	case hours > 0:
		return fmt.Sprintf("%dh", hours)
	case minutes > 0:
		return fmt.Sprintf("%dm", minutes)
	}
	return fmt.Sprintf("%ds", seconds)
}
