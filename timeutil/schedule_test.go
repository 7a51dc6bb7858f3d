package timeutil_test

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

type scheduleCase struct {
	Now           time.Time   `json:"now"`
	Timezone      string      `json:"timezone"`
	Time          string      `json:"time"`
	Deadlines     []time.Time `json:"deadlines"`
	ErrorMentions string      `json:"error_mentions"`
}

func readScheduleCases(t testing.TB) (cases []scheduleCase) {
	data, err := os.ReadFile("testdata/schedules.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c scheduleCase
		require.NoError(t, json.Unmarshal(line, &c, json.RejectUnknownMembers(true)))
		cases = append(cases, c)
	}
	require.NotEmpty(t, cases)
	return cases
}

func TestScheduleCases(t *testing.T) {
	for _, c := range readScheduleCases(t) {
		t.Run(c.Time, func(t *testing.T) {
			schedule, err := timeutil.ParseSchedule(c.Time, c.Now, loadLocation(t, c.Timezone))
			if c.Time == "every 5s" { // the timer pool enforces the minimum interval
				require.NoError(t, err)
				require.Equal(t, 5*time.Second, schedule.Recurrence().MinInterval())
				return
			}
			if c.ErrorMentions != "" {
				require.ErrorIs(t, err, tool.ErrInvalid)
				require.ErrorContains(t, err, c.ErrorMentions)
				return
			}
			require.NoError(t, err)
			deadlines := []time.Time{schedule.First().UTC()}
			for r := schedule.Recurrence(); r != nil && len(deadlines) < 3; {
				deadlines = append(deadlines, r.Next(deadlines[len(deadlines)-1]).UTC())
			}
			require.Equal(t, c.Deadlines, deadlines)
		})
	}
}

// referenceTime is Wednesday, 10:00 in Europe/Berlin.
var referenceTime = time.Date(2027, 1, 6, 9, 0, 0, 0, time.UTC)

// validSchedules pairs an input with its first deadline, for referenceTime in Europe/Berlin.
var validSchedules = [][2]string{
	{"10000000 ms", "Wed 2027-01-06 12:46:40 Europe/Berlin"},
	{"2000 s", "Wed 2027-01-06 10:33:20 Europe/Berlin"},
	{" in 1 h 30 m ", "Wed 2027-01-06 11:30 Europe/Berlin"},
	{"PT2H", "Wed 2027-01-06 12:00 Europe/Berlin"},
	{"+ .5h", "Wed 2027-01-06 10:30 Europe/Berlin"},
	{"100y", "Fri 2126-12-13 10:00 Europe/Berlin"},
	{"2027-03-01", "Mon 2027-03-01 00:00 Europe/Berlin"},
	{"2027-W09-1", "Mon 2027-03-01 00:00 Europe/Berlin"},
	{"20270301  [Asia/Tokyo]", "Mon 2027-03-01 00:00 Asia/Tokyo"},
	{"20270301 0900", "Mon 2027-03-01 09:00 Europe/Berlin"},
	{"2027-03-01 09:00 -03:00", "Mon 2027-03-01 09:00 UTC-03:00"},
	{"2027-07-01 09:00[America/New_York]", "Thu 2027-07-01 09:00 America/New_York"},
	{"2027-03-01T09:00 Asia/Tokyo", "Mon 2027-03-01 09:00 Asia/Tokyo"},
	{"2027-03-01 10 pm", "Mon 2027-03-01 22:00 Europe/Berlin"},
	{"Monday, 2027-03-01 at 9:05", "Mon 2027-03-01 09:05 Europe/Berlin"},
	{"10am", "Thu 2027-01-07 10:00 Europe/Berlin"},
	{"12:30 p.m.", "Wed 2027-01-06 12:30 Europe/Berlin"},
	{"at 17", "Wed 2027-01-06 17:00 Europe/Berlin"},
	{"at 10:00:01", "Wed 2027-01-06 10:00:01 Europe/Berlin"},
	{"17:00 utc", "Wed 2027-01-06 17:00 UTC"},
	{"5pm UTC+05:30", "Wed 2027-01-06 17:00 UTC+05:30"},
	{"9am tomorrow in america/new_york", "Thu 2027-01-07 09:00 America/New_York"},
	{"today 11:30pm (Pacific/Honolulu)", "Tue 2027-01-05 23:30 Pacific/Honolulu"},
	{"tomorrow 9am Pacific/Honolulu", "Wed 2027-01-06 09:00 Pacific/Honolulu"},
	{"tonight at midnight", "Thu 2027-01-07 00:00 Europe/Berlin"},
	{"wed 5pm", "Wed 2027-01-06 17:00 Europe/Berlin"},
	{"on Thurs at noon", "Thu 2027-01-07 12:00 Europe/Berlin"},
	{"this friday 9am", "Fri 2027-01-08 09:00 Europe/Berlin"},
	{"Every Hour", "Wed 2027-01-06 11:00 Europe/Berlin"},
	{"every day", "Thu 2027-01-07 10:00 Europe/Berlin"},
	{"every 2 days", "Fri 2027-01-08 10:00 Europe/Berlin"},
	{"every 1ms", "Wed 2027-01-06 10:00 Europe/Berlin"},
	{"daily at midnight", "Thu 2027-01-07 00:00 Europe/Berlin"},
	{"9am every weekend", "Sat 2027-01-09 09:00 Europe/Berlin"},
	{"every week on Mondays and Tuesdays, 9am", "Mon 2027-01-11 09:00 Europe/Berlin"},
	{"every sat-tue 9am in Asia/Tokyo", "Sat 2027-01-09 09:00 Asia/Tokyo"},
	{"17:00 every week in mon", "Mon 2027-01-11 17:00 Europe/Berlin"},
	{"0 9 * * SAT-SUN Asia/Tokyo", "Sat 2027-01-09 09:00 Asia/Tokyo"},
	{"5/20 12 ? feb mon", "Mon 2027-02-01 12:05 Europe/Berlin"},
	{"0 0 30 2 1", "Mon 2027-02-01 00:00 Europe/Berlin"},
	{"@Monthly UTC", "Mon 2027-02-01 00:00 UTC"},
}

// invalidSchedules pairs an input with a pattern that its error must match.
var invalidSchedules = [][2]string{
	{"", "no day and no time"},
	{"90", "no unit"},
	{"20270301", "no unit"},
	{"5 parsecs", "not a unit"},
	{"1 month", "months have no fixed length"},
	{"-5m", "positive"},
	{"90:00", "colon is ambiguous"},
	{"1:30", `"at 1:30".*"1h 30m" or "1m 30s"`},
	{"1:30:15", `"at 1:30:15".*"1h 30m 15s"`},
	{"1999-12-31", "past.*future"},
	{"2200-01-01", "100 years"},
	{"2027-02-30", "day of that month"},
	{"2027-03-28 2:30am", "skips"},
	{"2027-10-31 02:30", `\+02:00 for the first or \+01:00 for the second`},
	{"2027-03-01 09:00[EST]", "America/New_York"},
	{"Tue 2027-03-01 09:00", "is a Monday"},
	{"2027-03-01T09:00 5pm", "more than one time"},
	{"2027-03-01T09:00[UTC] Asia/Tokyo", "more than one zone"},
	{"2027-03 5pm", "no day of the month"},
	{"2027-03-01 midnight", `"2027-03-01 00:00" or "2027-03-02 00:00"`},
	{"friday midnight", `"2027-01-08 00:00" or "2027-01-09 00:00"`},
	{"next wed 5pm", "2027-01-13.*2027-01-20"},
	{"this wed 9am", "past"},
	{"friday", "no time of day"},
	{"friday 13", `day of the month or the time "13:00"`},
	{"at 12", `"12am" or "12pm"`},
	{"13pm", "from 1 to 12"},
	{"at 9:60", "from 0 to 59"},
	{"at 9:5", `"9:5" is not`},
	{"tonight 1am", "after noon"},
	{"tomorrow friday 9am", "more than one day"},
	{"mondays 9am", `start with "every"`},
	{"next week 9am", "single day"},
	{"day after tomorrow 9am", `"after" is not`},
	{"tomorrow 9am and", `"and" is not`},
	{"tomorrow 9am sharp", `"sharp" is not`},
	{"tomorrow 9am Mars/Olympus", "not an IANA zone"},
	{"every", "exactly one of"},
	{"every 0s", "positive"},
	{"every year", "cron"},
	{"every 2 months", "cron"},
	{"every 2 days at 9am", "only a duration"},
	{"every other day 9am", `"other" is not`},
	{"every monday", "no time of day"},
	{"every week day 9am", "exactly one of"},
	{"every weekend day 9am", "exactly one of"},
	{"every day 9am and 5pm", "more than one time"},
	{"every day 09:00:30", "seconds"},
	{"every day 9am tomorrow", "start date"},
	{"every monday at midnight", "start of a day.*its end"},
	{"0 9 * *", "five fields.*not 4"},
	{"0 0 9 * * MON", "five fields.*not 6"},
	{"0 0 9 * * ?", "five fields.*not 6"},
	{"60 * * * *", "minute must be from 0 to 59"},
	{"0 9 L * *", "day of the month must be"},
	{"0 9 * * 1#2", "weekday must be"},
	{"0 9 * * 1,", "weekday must be"},
	{"0 22-2 * * *", `"22-23,0-2"`},
	{"0 */36 * * *", "every 36h"},
	{"*/0 * * * *", "step must be"},
	{"0 0 31 4,6 *", "never"},
	{"0 9 * * * CET", "Europe/Berlin"},
	{"@reboot", "@hourly"},
	{"@daily at 9am", "only a zone"},
	{strings.Repeat("0,", 300) + "0 * * * *", "500 bytes"},
}

func TestParseSchedule(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for _, c := range validSchedules {
		schedule, err := timeutil.ParseSchedule(c[0], referenceTime, berlin)
		if assert.NoError(t, err) {
			assert.Equal(t, c[1], timeutil.FormatLocal(schedule.First()), c[0])
			_, err = timeutil.ParseDuration(c[0])
			assert.Equal(t, err == nil, schedule.IsDuration(), c[0])
		}
	}
	for _, c := range invalidSchedules {
		_, err := timeutil.ParseSchedule(c[0], referenceTime, berlin)
		if assert.ErrorIs(t, err, tool.ErrInvalid, c[0]) {
			assert.Regexp(t, "^cannot use .*"+c[1]+".*; send a duration", err.Error())
		}
	}
}

func TestClockTimeAcrossClockChanges(t *testing.T) {
	for _, c := range []struct{ now, input, expected string }{
		{"2027-03-27T12:00[Europe/Berlin]", "2:30am", "2027-03-28T03:30:00+02:00"},
		{"2027-10-30T12:00[Europe/Berlin]", "tomorrow 2:30am", "2027-10-31T02:30:00+02:00"},
		{"2027-10-31T02:15+01:00[Europe/Berlin]", "2:30am", "2027-11-01T02:30:00+01:00"},
		{"2027-09-04T12:00[America/Santiago]", "midnight", "2027-09-05T01:00:00-03:00"},
		{"2027-03-28T00:10[America/Nuuk]", "11:30pm", "2027-03-28T00:30:00-01:00"},
	} {
		now, err := timeutil.ParseTime(c.now, nil)
		require.NoError(t, err)
		schedule, err := timeutil.ParseSchedule(c.input, now.UTC(), now.Location())
		require.NoError(t, err)
		require.Equal(t, c.expected, schedule.First().Format(time.RFC3339), c)
	}
}

func TestParseDeadline(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for _, c := range []struct{ input, start, end string }{
		{"2027-03-28", "2027-03-28T00:00:00+01:00", "2027-03-28T23:59:59.999+02:00"},
		{"20200101", "2020-01-01T00:00:00+01:00", "2020-01-01T23:59:59.999+01:00"},
		{"2027-02", "2027-02-01T00:00:00+01:00", "2027-02-28T23:59:59.999+01:00"},
		{"2027-04-03[America/Santiago]", "2027-04-03T00:00:00-03:00", "2027-04-03T23:59:59.999-04:00"},
		{"2027-09-05 America/Santiago", "2027-09-05T01:00:00-03:00", "2027-09-05T23:59:59.999-03:00"},
		{"today", "2027-01-06T00:00:00+01:00", "2027-01-06T23:59:59.999+01:00"},
		{"Tomorrow", "2027-01-07T00:00:00+01:00", "2027-01-07T23:59:59.999+01:00"},
		{"friday", "2027-01-08T00:00:00+01:00", "2027-01-08T23:59:59.999+01:00"},
		{"wednesday", "2027-01-13T00:00:00+01:00", "2027-01-06T23:59:59.999+01:00"},
		{"2027-03-01T00:00", "2027-03-01T00:00:00+01:00", "2027-03-01T00:00:00+01:00"},
		{"3d", "2027-01-09T10:00:00+01:00", "2027-01-09T10:00:00+01:00"},
		{"today 8am", "2027-01-06T08:00:00+01:00", "2027-01-06T08:00:00+01:00"},
	} {
		for endOfDay, expected := range map[bool]string{false: c.start, true: c.end} {
			actual, err := timeutil.ParseDeadline(c.input, referenceTime, berlin, endOfDay)
			require.NoError(t, err)
			require.Equal(t, expected, actual.Format(time.RFC3339Nano), c.input)
		}
	}
	for _, c := range [][2]string{
		{"every 1h", "repeats"}, {"@daily", "repeats"}, {"next friday", `"2027-01-08" or "2027-01-15"`},
		{"soon", `"soon" is not`}, {"9999-12-31[America/New_York]", "9999"}, {"2011-12-30[Pacific/Apia]", "skips"},
	} {
		_, err := timeutil.ParseDeadline(c[0], referenceTime, berlin, true)
		require.ErrorIs(t, err, tool.ErrInvalid, c[0])
		require.Regexp(t, c[1]+".*; send a date", err.Error())
	}
}

func TestParseSince(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for _, c := range [][2]string{
		{"2026-12-24", "2026-12-24 00:00"}, {"2027-01-06T08:00:00.000Z", "2027-01-06 09:00"},
		{"today", "2027-01-06 00:00"}, {"yesterday", "2027-01-05 00:00"}, {"yesterday 5pm", "2027-01-05 17:00"},
		{"1d", "2027-01-05 10:00"}, {"2 Hours Ago", "2027-01-06 08:00"}, {"-30m", "2027-01-06 09:30"},
		{"monday", "2027-01-04 00:00"}, {"wednesday", "2027-01-06 00:00"}, {"9am", "2027-01-06 09:00"}, {"5pm", "2027-01-05 17:00"},
	} {
		actual, err := timeutil.ParseSince(c[0], referenceTime, berlin)
		require.NoError(t, err)
		require.Equal(t, c[1], actual.Format("2006-01-02 15:04"), c[0])
	}
	for _, input := range []string{"", "in 2h", "+2h", "today ago", "every day", "1 month ago", "3"} {
		_, err := timeutil.ParseSince(input, referenceTime, berlin)
		require.ErrorIs(t, err, tool.ErrInvalid, input)
	}
}

func TestFormatLocalRoundTrips(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for expected, instant := range map[string]time.Time{
		"Fri 2027-01-08 17:30 Europe/Berlin":       time.Date(2027, 1, 8, 17, 30, 0, 0, berlin),
		"Fri 2027-01-08 17:30:05 UTC":              time.Date(2027, 1, 8, 17, 30, 5, 0, time.UTC),
		"Fri 2027-01-08 00:00 UTC-03:30":           time.Date(2027, 1, 8, 0, 0, 0, 0, time.FixedZone("NST", -12600)),
		"Sun 2027-10-31 02:30+02:00 Europe/Berlin": time.Date(2027, 10, 31, 0, 30, 0, 0, time.UTC).In(berlin),
		"Sun 2027-10-31 02:30+01:00 Europe/Berlin": time.Date(2027, 10, 31, 1, 30, 0, 0, time.UTC).In(berlin),
	} {
		require.Equal(t, expected, timeutil.FormatLocal(instant))
		schedule, err := timeutil.ParseSchedule(expected, referenceTime, loadLocation(t, "Asia/Tokyo"))
		require.NoError(t, err)
		require.Equal(t, instant.UTC(), schedule.First().UTC())
		deadline, err := timeutil.ParseDeadline(expected, referenceTime, nil, true)
		require.NoError(t, err)
		require.Equal(t, instant.UTC(), deadline.UTC())
	}
}

func FuzzSchedule(f *testing.F) {
	for _, c := range readScheduleCases(f) {
		f.Add(c.Time, uint16(0))
	}
	for i, c := range slices.Concat(validSchedules, invalidSchedules) {
		f.Add(c[0], uint16(i*97))
	}
	loc := loadLocation(f, "Australia/Lord_Howe")
	f.Fuzz(func(t *testing.T, input string, hourOffset uint16) {
		now := referenceTime.Add(time.Duration(hourOffset) * time.Hour)
		deadline, deadlineErr := timeutil.ParseDeadline(input, now, loc, false)
		if _, err := timeutil.ParseSince(input, now, loc); err != nil {
			require.ErrorIs(t, err, tool.ErrInvalid)
		}
		schedule, err := timeutil.ParseSchedule(input, now, loc)
		if d, durationErr := timeutil.ParseDuration(input); durationErr == nil {
			require.NoError(t, err)
			require.Equal(t, d, schedule.First().Sub(now))
		}
		if err != nil {
			require.ErrorIs(t, err, tool.ErrInvalid)
			return
		}
		first, r := schedule.First(), schedule.Recurrence()
		require.True(t, first.After(now))
		if r == nil {
			require.NoError(t, deadlineErr)
			require.Equal(t, first.UTC(), deadline.UTC())
			return
		}
		require.ErrorIs(t, deadlineErr, tool.ErrInvalid)
		second := r.Next(first)
		require.Equal(t, 2, r.Count(now, second))
		require.Positive(t, r.MinInterval())
		require.Equal(t, second.UTC(), roundTripJSON(t, r).Next(first).UTC())
		if len(r.String()) <= 500 {
			reparsed, err := timeutil.ParseSchedule(r.String(), now, time.UTC)
			require.NoError(t, err)
			require.Equal(t, second.UTC(), reparsed.Recurrence().Next(first).UTC())
		}
	})
}

func BenchmarkParseSchedule(b *testing.B) {
	berlin, now := loadLocation(b, "Europe/Berlin"), time.Now()
	for _, input := range []string{"1h 30m", "tomorrow 9am", "every 30m", "every weekday 08:30", "0 9 * * 1-5", "0 0 1 * *"} {
		b.Run(input, func(b *testing.B) {
			for b.Loop() {
				schedule, _ := timeutil.ParseSchedule(input, now, berlin)
				if r := schedule.Recurrence(); r != nil {
					r.MinInterval()
					r.Next(r.Next(schedule.First()))
				}
			}
		})
	}
}
