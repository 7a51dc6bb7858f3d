package timeutil_test

import (
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/timeutil"
)

func parseRecurrence(t testing.TB, input string, now time.Time, loc *time.Location) *timeutil.Recurrence {
	schedule, err := timeutil.ParseSchedule(input, now, loc)
	require.NoError(t, err)
	return schedule.Recurrence()
}

func roundTripJSON(t testing.TB, r *timeutil.Recurrence) (decoded *timeutil.Recurrence) {
	data, err := json.Marshal(r)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &decoded))
	return decoded
}

// A referenceField is the text of a cron field, with the values that it is generated from.
type referenceField struct {
	text   string
	values [60]bool
}

// generateField returns a random field that usually includes likelyValue.
func generateField(random *rand.Rand, minValue, maxValue, likelyValue int, wildcardProbability float64) (field referenceField) {
	addRange := func(first, last, step int) {
		for value := first; value <= last; value += step {
			field.values[value] = true
		}
	}
	if random.Float64() < wildcardProbability {
		addRange(minValue, maxValue, 1)
		field.text = "*"
		return field
	}
	var items []string
	for range 1 + random.IntN(3) {
		first := minValue + random.IntN(maxValue-minValue+1)
		if random.IntN(2) == 0 {
			first = min(max(likelyValue+random.IntN(3)-1, minValue), maxValue)
		}
		last, step := first+random.IntN(maxValue-first+1), 2+random.IntN(5)
		switch random.IntN(8) {
		case 0:
			addRange(first, last, 1)
			items = append(items, fmt.Sprintf("%d-%d", first, last))
		case 1:
			addRange(first, last, step)
			items = append(items, fmt.Sprintf("%d-%d/%d", first, last, step))
		case 2:
			addRange(minValue, maxValue, step)
			items = append(items, fmt.Sprintf("*/%d", step))
		default:
			addRange(first, first, 1)
			items = append(items, fmt.Sprint(first))
		}
	}
	field.text = strings.Join(items, ",")
	return field
}

type referenceRule struct{ minute, hour, day, month, weekday referenceField }

// generateRule returns a random rule that often matches wall times close to the given one.
func generateRule(random *rand.Rand, wall time.Time, wildcardProbability float64) *referenceRule {
	return &referenceRule{
		minute:  generateField(random, 0, 59, wall.Minute(), 0.1),
		hour:    generateField(random, 0, 23, wall.Hour(), 0.25),
		day:     generateField(random, 1, 31, wall.Day(), wildcardProbability),
		month:   generateField(random, 1, 12, int(wall.Month()), wildcardProbability),
		weekday: generateField(random, 0, 6, int(wall.Weekday()), wildcardProbability),
	}
}

func (r *referenceRule) String() string {
	return strings.Join([]string{r.minute.text, r.hour.text, r.day.text, r.month.text, r.weekday.text}, " ")
}

func (r *referenceRule) matchesDate(wall time.Time) bool {
	matchesDay, matchesWeekday := r.day.values[wall.Day()], r.weekday.values[wall.Weekday()]
	if r.day.text != "*" && r.weekday.text != "*" {
		return r.month.values[wall.Month()] && (matchesDay || matchesWeekday)
	}
	return r.month.values[wall.Month()] && matchesDay && matchesWeekday
}

func (r *referenceRule) matchesWallTime(wall time.Time) bool {
	return r.minute.values[wall.Minute()] && r.hour.values[wall.Hour()] && r.matchesDate(wall)
}

// listOccurrences searches by brute force. walls[i] is the wall time i minutes after start.
func (r *referenceRule) listOccurrences(start time.Time, walls []time.Time) (occurrences []time.Time) {
	isOccurrence := make([]bool, len(walls))
	firstUnseenWall := walls[0]
	for i, wall := range walls {
		if (r.hour.text == "*" || !wall.Before(firstUnseenWall)) && r.matchesWallTime(wall) {
			isOccurrence[i] = true
		}
		for j := i; !firstUnseenWall.After(wall); j, firstUnseenWall = j+1, firstUnseenWall.Add(time.Minute) {
			if r.hour.text != "*" && firstUnseenWall.Before(wall) && r.matchesWallTime(firstUnseenWall) {
				isOccurrence[j] = true // a skipped time, moved later by the gap
			}
		}
		if isOccurrence[i] {
			occurrences = append(occurrences, start.Add(time.Duration(i)*time.Minute))
		}
	}
	return occurrences
}

func convertToWallTime(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// listClockChanges returns the instants in a year at which loc's offset changes, and the start of the year.
func listClockChanges(loc *time.Location, year int) []time.Time {
	changes := []time.Time{time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).In(loc)}
	for _, end := changes[0].ZoneBounds(); !end.IsZero() && end.UTC().Year() == year; _, end = end.ZoneBounds() {
		changes = append(changes, end.Truncate(time.Minute))
	}
	return changes
}

// checkAroundInstant compares Next and Count with a brute-force search, for random rules in the two days on each side of center.
func checkAroundInstant(t *testing.T, random *rand.Rand, center time.Time, ruleCount int) {
	start, walls := center.Add(-48*time.Hour), make([]time.Time, 4*24*60)
	for i := range walls {
		walls[i] = convertToWallTime(start.Add(time.Duration(i) * time.Minute))
	}
	for range ruleCount {
		rule := generateRule(random, walls[len(walls)/2-random.IntN(2)], 0.7)
		schedule, err := timeutil.ParseSchedule(rule.String(), start, center.Location())
		if err != nil {
			require.ErrorContains(t, err, "never fires")
			continue
		}
		r, expected := schedule.Recurrence(), rule.listOccurrences(start.UTC(), walls)
		end := start.Add(time.Duration(len(walls)) * time.Minute)
		var actual []time.Time
		for next := r.Next(start.Add(-1)); next.Before(end); next = r.Next(next) {
			actual = append(actual, next.UTC())
		}
		require.True(t, slices.Equal(expected, actual), "%v around %v:\nexpected %v\nactual   %v", r, center, expected, actual)

		// pickInstant returns a random instant, and the number of occurrences up to and including it.
		pickInstant := func() (time.Time, int) {
			radius := []int{90, 47 * 60}[random.IntN(2)]
			instant := center.Add(time.Duration(random.IntN(2*radius)-radius)*time.Minute + time.Duration(random.IntN(3)-1))
			count, _ := slices.BinarySearchFunc(expected, instant.Add(1), time.Time.Compare)
			return instant, count
		}
		for range 10 {
			after, afterCount := pickInstant()
			through, throughCount := pickInstant()
			require.Equal(t, max(0, throughCount-afterCount), r.Count(after, through), "%v in (%v, %v]", r, after, through)
			if afterCount < len(expected) {
				require.Equal(t, expected[afterCount], r.Next(after).UTC(), "%v after %v", r, after)
			}
		}
	}
}

func TestCalendarRuleMatchesBruteForceAcrossClockChanges(t *testing.T) {
	for name, years := range map[string][]int{
		"Europe/Berlin": {2027, 2040}, "Europe/Dublin": {2028}, "America/New_York": {2027, 2100}, "America/St_Johns": {2006, 2027},
		"Australia/Adelaide": {2027}, "Pacific/Chatham": {2027}, "Africa/Casablanca": {2025}, "Asia/Gaza": {2027},
		// Changes of 15 minutes, 30 minutes, two hours and three hours.
		"Asia/Kathmandu": {1985}, "Australia/Lord_Howe": {2027, 2044}, "America/Caracas": {2007, 2016}, "Asia/Pyongyang": {2015, 2018},
		"Antarctica/Troll": {2027}, "Antarctica/Casey": {2020},
		// Changes at midnight.
		"America/Santiago": {2027}, "America/Havana": {2027}, "America/Nuuk": {2023, 2027}, "Africa/Cairo": {2027},
		"Asia/Beirut": {2027}, "Atlantic/Azores": {2027}, "America/Sao_Paulo": {2018},
		// A skipped day, and a repeated one.
		"Pacific/Apia": {2011}, "Pacific/Kiritimati": {1994}, "Pacific/Kwajalein": {1969, 1993},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, year := range years {
				random := rand.New(rand.NewPCG(1, uint64(year)))
				for _, change := range listClockChanges(loadLocation(t, name), year) {
					checkAroundInstant(t, random, change, 25)
				}
			}
		})
	}
}

// Forty years include every pairing of a date with a weekday, so the search finds the smallest gap.
func TestCalendarRuleMatchesBruteForceAcrossYears(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(2, 2))
	start, end := time.Date(2050, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2090, 1, 1, 0, 0, 0, 0, time.UTC)
	for range 150 {
		rule := generateRule(random, time.Date(2028, 2, 29, 23, 59, 0, 0, time.UTC), 0.4)
		rule.minute = generateField(random, 0, 59, 0, 0)
		var times []time.Duration
		for minute := range 24 * 60 {
			if rule.hour.values[minute/60] && rule.minute.values[minute%60] {
				times = append(times, time.Duration(minute)*time.Minute)
			}
		}
		if random.IntN(2) == 0 { // one time of day, so that the gap between dates is the smallest
			times, rule.minute.text, rule.hour.text = []time.Duration{9 * time.Hour}, "0", "9"
		}
		var dates []time.Time
		for date := start; date.Before(end); date = date.Add(24 * time.Hour) {
			if rule.matchesDate(date) {
				dates = append(dates, date)
			}
		}
		if len(dates) == 0 {
			_, err := timeutil.ParseSchedule(rule.String(), start, time.UTC)
			require.ErrorContains(t, err, "never fires")
			continue
		}
		r, minInterval := parseRecurrence(t, rule.String(), start, time.UTC), end.Sub(start)
		for i := 1; i < len(times); i++ {
			minInterval = min(minInterval, times[i]-times[i-1])
		}
		for i := 1; i < len(dates); i++ {
			last, next := dates[i-1].Add(times[len(times)-1]), dates[i].Add(times[0])
			minInterval = min(minInterval, next.Sub(last))
			if actual := r.Next(last); !actual.Equal(next) {
				t.Fatalf("%v after %v: expected %v, actual %v", r, last, next, actual)
			}
		}
		require.Equal(t, minInterval, r.MinInterval(), r)
		require.Equal(t, len(dates)*len(times), r.Count(start.Add(-1), end.Add(-1)), r)
	}
}

func TestCountOverTenYears(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	const dayCount = 3653
	for input, expected := range map[string]int{
		"* * * * *": dayCount * 1440, "every 1m": dayCount * 1440, "every day 02:30": dayCount, "0 0 29 2 *": 3,
		"30 2,3 * * *": dayCount*2 - 10, // each spring, the two coincide
	} {
		r := parseRecurrence(t, input, referenceTime, berlin)
		require.Equal(t, expected, r.Count(referenceTime, referenceTime.AddDate(10, 0, 0)), input)
	}
}

func TestIntervalStaysOnItsGrid(t *testing.T) {
	anchor := referenceTime.Add(123456789)
	r := roundTripJSON(t, parseRecurrence(t, "every 90m", anchor, time.UTC))
	first := anchor.Add(90 * time.Minute)
	require.Equal(t, first, r.Next(anchor.Add(-24*time.Hour)))
	require.Equal(t, first, r.Next(first.Add(-1)))
	require.Equal(t, first.Add(90*time.Minute), r.Next(first))
	require.Equal(t, 0, r.Count(anchor, first.Add(-1)))
	require.Equal(t, 1, r.Count(first.Add(-1), first))
	require.Equal(t, 0, r.Count(first, anchor))

	later := anchor.AddDate(400, 0, 0) // more than a time.Duration can hold
	require.Equal(t, later, r.Next(later.Add(-1)))
	require.Equal(t, 146097*16, r.Count(anchor, later))
}

func TestRecurrenceEndsWithYear9999(t *testing.T) {
	for name, expectedCount := range map[string]int{"UTC": 23, "Asia/Tokyo": 14, "America/New_York": 23} {
		for _, input := range []string{"every 1h", "0 * * * *"} {
			r := parseRecurrence(t, input, referenceTime, loadLocation(t, name))
			start, count := time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC), 0
			for next := r.Next(start); !next.IsZero(); next = r.Next(next) {
				count++
			}
			require.Equal(t, expectedCount, count, "%s in %s", input, name)
			require.Equal(t, expectedCount, r.Count(start, start.AddDate(5, 0, 0)), "%s in %s", input, name)
		}
	}
	require.Zero(t, new(timeutil.Recurrence).Next(referenceTime))
	require.Zero(t, new(timeutil.Recurrence).Count(referenceTime, referenceTime.Add(time.Hour)))
}

func TestRecurrenceStoredFormat(t *testing.T) {
	berlin := loadLocation(t, "Europe/Berlin")
	for _, c := range []struct {
		input        string
		loc          *time.Location
		text, stored string
	}{
		{"every  30m", berlin, "every 30m", `{"rule":"every 30m","zone":"Europe/Berlin","anchor":"2027-01-06T09:00:00Z"}`},
		{"0 9\t* * 1-5", berlin, "0 9 * * 1-5 Europe/Berlin", `{"rule":"0 9 * * 1-5","zone":"Europe/Berlin"}`},
		{"every mon,thu 17:00, in Asia/Tokyo", berlin, "every mon,thu 17:00 Asia/Tokyo", `{"rule":"every mon,thu 17:00","zone":"Asia/Tokyo"}`},
		{"@daily", time.FixedZone("IST", 19800), "@daily UTC+05:30", `{"rule":"@daily","zone":"UTC+05:30"}`},
		{"@daily", time.FixedZone("Europe/Berlin", 3600), "@daily UTC+01:00", `{"rule":"@daily","zone":"UTC+01:00"}`},
		{"@daily", time.FixedZone("UTC", -3208), "@daily UTC-00:53:28", `{"rule":"@daily","zone":"UTC-00:53:28"}`},
		{"@daily", loadLocation(t, "CET"), "@daily Europe/Berlin", `{"rule":"@daily","zone":"Europe/Berlin"}`},
	} {
		r := parseRecurrence(t, c.input, referenceTime, c.loc)
		require.Equal(t, c.text, r.String())
		data, err := json.Marshal(r)
		require.NoError(t, err)
		require.Equal(t, c.stored, string(data))
		summer := referenceTime.AddDate(0, 6, 0)
		require.Equal(t, r.Next(summer).UTC(), roundTripJSON(t, r).Next(summer).UTC())
	}
	for _, stored := range []string{
		`{}`, `[]`, `{"rule":"5pm","zone":"UTC"}`, `{"rule":"every 1h","zone":"UTC"}`, `{"rule":"@daily"}`,
		`{"rule":"@daily","zone":"Mars/Olympus"}`, `{"rule":"0 0 30 2 *","zone":"UTC"}`,
	} {
		require.Error(t, json.Unmarshal([]byte(stored), new(timeutil.Recurrence)), stored)
	}
}

func BenchmarkCountOverTenYears(b *testing.B) {
	r := parseRecurrence(b, "* * * * *", referenceTime, loadLocation(b, "Europe/Berlin"))
	for end := referenceTime.AddDate(10, 0, 0); b.Loop(); {
		r.Count(referenceTime, end)
	}
}
