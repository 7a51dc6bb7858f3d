package timeutil_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

func readTable(t testing.TB, name string) (rows [][]string) {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	require.NotEmpty(t, rows)
	return rows
}

func TestFormatDuration(t *testing.T) {
	for _, row := range readTable(t, "duration-format.tsv") {
		require.Equal(t, row[1], timeutil.FormatDuration(tooltest.Decode[time.Duration](t, row[0])*time.Millisecond))
	}
}

func TestParseDuration(t *testing.T) {
	substringByReason := map[string]string{
		"empty": "missing", "no unit": "no unit", "no number": "number", "not positive": "positive", "sign inside": "sign",
		"months have no fixed length": "months", "ambiguous": "ambiguous", "ambiguous comma": "comma", "bad number": "not a number",
		"unknown unit": "not a unit", "text left over": "later", "too long": "too long",
	}
	rows := append(readTable(t, "duration-parse.tsv"),
		[]string{`"1ms"`, "1"}, []string{`"100y"`, "3153600000000"}, []string{`"100y 1ms"`, "refused: too long"},
		[]string{`"0.5ms"`, "refused: not positive"}, []string{`"1h and"`, "refused: empty"}, []string{`"PT"`, "refused: empty"})
	for _, row := range rows {
		d, err := timeutil.ParseDuration(tooltest.Decode[string](t, row[0]))
		if reason, isInvalid := strings.CutPrefix(row[1], "refused: "); isInvalid {
			require.ErrorIs(t, err, tool.ErrInvalid, row[0])
			require.Contains(t, substringByReason, reason)
			require.ErrorContains(t, err, substringByReason[reason])
			require.ErrorContains(t, err, `such as "90s"`)
		} else {
			require.NoError(t, err)
			require.Equal(t, row[1], strconv.FormatInt(d.Milliseconds(), 10), row[0])
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, row := range readTable(f, "duration-parse.tsv") {
		f.Add(tooltest.Decode[string](f, row[0]))
	}
	f.Fuzz(func(t *testing.T, s string) {
		if sum, err := timeutil.Add(time.Unix(1e9, 0), s); err == nil {
			require.True(t, sum.Year() >= 1 && sum.Year() <= 9999)
		}
		d, err := timeutil.ParseDuration(s)
		if err != nil {
			require.ErrorIs(t, err, tool.ErrInvalid)
			return
		}
		require.True(t, d >= time.Millisecond && d <= timeutil.MaxDuration)
		reparsed, err := timeutil.ParseDuration(timeutil.FormatDuration(d))
		require.NoError(t, err)
		require.True(t, reparsed <= d && d-reparsed < 100*time.Millisecond, "%v formatted and parsed is %v", d, reparsed)
	})
}

func BenchmarkParseDuration(b *testing.B) {
	for b.Loop() {
		_, _ = timeutil.ParseDuration("1h 30m")
	}
}
