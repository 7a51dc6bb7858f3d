package timeutil_test

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

func loadLocation(t testing.TB, name string) *time.Location {
	loc, err := time.LoadLocation(name)
	require.NoError(t, err)
	return loc
}

// validDates pairs an input with its RFC 3339 value when parsed in Europe/Berlin.
var validDates = [][2]string{
	{"2027-03-01", "2027-03-01T00:00:00+01:00"},
	{"20270701", "2027-07-01T00:00:00+02:00"},
	{"2027-03", "2027-03-01T00:00:00+01:00"},
	{"2028-060", "2028-02-29T00:00:00+01:00"},
	{"2026-W53-7", "2027-01-03T00:00:00+01:00"},
	{"2027-03-01T09", "2027-03-01T09:00:00+01:00"},
	{" 2027-03-01 09:30 ", "2027-03-01T09:30:00+01:00"},
	{"20270301T093015Z", "2027-03-01T10:30:15+01:00"},
	{"2027-03-01t09:30:15,25z", "2027-03-01T10:30:15.25+01:00"},
	{"2027-03-01T09:30:15.123456789+0545", "2027-03-01T09:30:15.123456789+05:45"},
	{"2027-03-01T09:30-03", "2027-03-01T09:30:00-03:00"},
	{"2027-02-28T24:00", "2027-03-01T00:00:00+01:00"},
	{"2027-10-31T02:30+01:00", "2027-10-31T02:30:00+01:00"},
	{"2027-03-01T09:00[America/New_York]", "2027-03-01T09:00:00-05:00"},
	{"2027-03-01T09:00Z[Asia/Kathmandu]", "2027-03-01T14:45:00+05:45"},
	{"2027-11-07T01:30-03:30[America/St_Johns]", "2027-11-07T01:30:00-03:30"},
	{"2018-11-04[America/Sao_Paulo]", "2018-11-04T01:00:00-02:00"},
}

// invalidDates pairs an input with a substring of its error.
var invalidDates = [][2]string{
	{"2027-02-29", "day of that month"}, {"2027-02-30", "day of that month"}, {"2100-02-29", "day of that month"},
	{"2027-13-01", "month"}, {"0000-01-01", "year"}, {"2027-W53-1", "week"}, {"2027-366", "day of the year"},
	{"2027-03-01T25:00", "hour"}, {"2027-03-01T24:01", "24:00"}, {"2027-03-01T09:60", "minute"},
	{"2027-03-28T02:30", "skips"}, {"2027-10-31T02:30", "repeats"},
	{"2027-10-03T02:15[Australia/Lord_Howe]", "skips"}, {"2027-04-04T01:45[Australia/Lord_Howe]", "repeats"},
	{"2011-12-30[Pacific/Apia]", "skips"},
	{"2027-03-01T09:00+02:00[Europe/Berlin]", "+01:00"},
	{"2027-03-01[EST]", "America/New_York"}, {"2027-03-01[Mars/Olympus]", "IANA"}, {"2027-03-01[Local]", "IANA"}, {"2027-03-01[../../etc/passwd]", "IANA"}, {"2027-03-01[]", "IANA"},
	{"", "ISO 8601"}, {"tomorrow", "ISO 8601"}, {"01/03/2027", "ISO 8601"}, {"2027-3-1", "ISO 8601"},
	{"2027-03-01T", "ISO 8601"}, {"2027-03-01T09:00 pm", "ISO 8601"}, {"2027-0301", "ISO 8601"}, {"2027-03-01[UTC", "ISO 8601"},
}

func TestParseTime(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for _, c := range validDates {
		actual, err := timeutil.ParseTime(c[0], berlin)
		require.NoError(t, err)
		require.Equal(t, c[1], actual.Format(time.RFC3339Nano), c[0])
	}
	for _, c := range invalidDates {
		_, err := timeutil.ParseTime(c[0], berlin)
		require.ErrorIs(t, err, tool.ErrInvalid, c[0])
		require.ErrorContains(t, err, c[1])
	}
}

// Every quarter hour of a year parses from its wall time, unless a clock change skips or repeats that wall time.
func TestParseTimeAcrossClockChanges(t *testing.T) {
	t.Parallel()
	const layout = "2006-01-02T15:04"
	for _, name := range []string{"Europe/Dublin", "America/St_Johns", "Australia/Lord_Howe", "Pacific/Chatham", "America/Havana"} {
		loc := loadLocation(t, name)
		instantsByWallTime := map[string][]time.Time{}
		for instant := time.Date(2024, 1, 2, 0, 0, 0, 0, loc); instant.Year() == 2024; instant = instant.Add(15 * time.Minute) {
			instantsByWallTime[instant.Format(layout)] = append(instantsByWallTime[instant.Format(layout)], instant)
		}
		errorCount := 0
		for wall := time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC); wall.Year() == 2024; wall = wall.Add(15 * time.Minute) {
			actual, err := timeutil.ParseTime(wall.Format(layout), loc)
			if expected := instantsByWallTime[wall.Format(layout)]; len(expected) == 1 {
				require.True(t, err == nil && actual.Equal(expected[0]), "%v in %s", wall, name)
			} else {
				require.Error(t, err, "%v in %s", wall, name)
				errorCount++
			}
		}
		require.Positive(t, errorCount)
	}
}

func TestAdd(t *testing.T) {
	for _, c := range [][3]string{
		{"2027-01-31T09:00", "1 month", "2027-02-28T09:00:00Z"},
		{"2028-01-31T09:00", "P1M", "2028-02-29T09:00:00Z"},
		{"2028-02-29", "1y", "2029-02-28T00:00:00Z"},
		{"2028-02-29", "4 years", "2032-02-29T00:00:00Z"},
		{"2027-03-31", "-1mo", "2027-02-28T00:00:00Z"},
		{"2027-01-31", "1 month 1d", "2027-03-01T00:00:00Z"},
		{"2027-12-31", "1.5y", "2029-06-30T00:00:00Z"},
		{"2027-01-01", "-1d 2h", "2026-12-30T22:00:00Z"},
		{"2027-01-01", "1.5d", "2027-01-02T12:00:00Z"},
		{"2027-01-01", "0d", "2027-01-01T00:00:00Z"},
		{"0001-01-01", "9998y 11mo 30d", "9999-12-31T00:00:00Z"},
		{"2027-03-27T09:00[Europe/Berlin]", "1d", "2027-03-28T09:00:00+02:00"},
		{"2027-03-27T09:00[Europe/Berlin]", "24h", "2027-03-28T10:00:00+02:00"},
		{"2027-03-27T02:30[Europe/Berlin]", "1d", "2027-03-28T03:30:00+02:00"},
		{"2027-10-30T02:30[Europe/Berlin]", "1d", "2027-10-31T02:30:00+02:00"},
		{"2027-10-31T02:30+01:00[Europe/Berlin]", "10m", "2027-10-31T02:40:00+01:00"},
		{"2027-10-02T09:00[Australia/Lord_Howe]", "1d", "2027-10-03T09:00:00+11:00"},
		{"2027-10-02T09:00[Australia/Lord_Howe]", "24h", "2027-10-03T09:30:00+11:00"},
		{"2027-11-10T12:00[America/St_Johns]", "-1w", "2027-11-03T12:00:00-02:30"},
		{"2028-02-28T23:45[Asia/Kolkata]", "30m", "2028-02-29T00:15:00+05:30"},
	} {
		from, err := timeutil.ParseTime(c[0], time.UTC)
		require.NoError(t, err)
		actual, err := timeutil.Add(from, c[1])
		require.NoError(t, err)
		require.Equal(t, c[2], actual.Format(time.RFC3339), "%s + %s", c[0], c[1])
	}
	for _, span := range []string{"1.5 months", "9000y", "-2000y", "99999999999999999999d", "3", ""} {
		_, err := timeutil.Add(time.Unix(0, 0), span)
		require.ErrorIs(t, err, tool.ErrInvalid, span)
	}
}

func FuzzDate(f *testing.F) {
	for _, c := range slices.Concat(validDates, invalidDates) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, s string) {
		actual, err := timeutil.ParseTime(s, time.UTC)
		if err != nil {
			require.ErrorIs(t, err, tool.ErrInvalid)
		} else if expected, err := time.Parse(time.RFC3339, s); err == nil {
			require.True(t, expected.Equal(actual), "%v, but the standard library reads %v", actual, expected)
		}
	})
}
