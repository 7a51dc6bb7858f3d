package timeutil_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

func newTimeModel(t *testing.T, loc *time.Location) tooltest.Model {
	return tooltest.New(t, tool.Set{timeutil.NewTool(loc)})
}

func TestTimeTool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 2, 23, 33, 5, 123e6, time.UTC)))
		model := newTimeModel(t, loadLocation(t, "Europe/Berlin"))
		require.Equal(t, `{"iso":"2027-01-02T23:33:05.123Z","locale":"Sunday, 3 January 2027 at 00:33:05 CET","date":"2027-01-03",`+
			`"time":"00:33:05","timezone":"Europe/Berlin","utc_offset":"+01:00","unix_ms":1798932785123,"year":2027,"month":1,`+
			`"month_name":"January","day_of_month":3,"day_of_week":0,"day_of_week_name":"Sunday","day_of_year":3,"hours":0,`+
			`"minutes":33,"seconds":5,"milliseconds":123}`, model.Call("time", ""))
		for _, c := range [][2]string{
			{`{"from":"2027-01-03"}`, `{"from":"2027-01-03","now":"2027-01-02T23:33:05.123Z","elapsed":"33m 5.1s"}`},
			{`{"from":"2027-01-04"}`, `"elapsed":"-23h 26m 54.8s"}`},
			{`{"from":"2027-03-28","to":"2027-03-29"}`, `{"from":"2027-03-28","to":"2027-03-29","timespan":"23h"}`},
			{`{"from":"2027-03-28","to":"2027-03-29","timezone":"UTC"}`, `"timespan":"1d"`},
			{`{"from":"0001-01-01T00:00Z","to":"9999-12-31T00:00Z"}`, `"timespan":"10005y 233d"`},
			{`{"timezone":"Asia/Kathmandu"}`, `"time":"05:18:05","timezone":"Asia/Kathmandu","utc_offset":"+05:45"`},
			{`{"timezone":"UTC"}`, `"timezone":"UTC","utc_offset":"+00:00"`},
			{`{"from":"2027-03-01T09:00[America/New_York]","timezone":"Asia/Kolkata"}`, `"from_local":"2027-03-01T19:30:00+05:30"`},
			{`{"from":"2027-05-01T00:30+09:00","add":"1 month"}`, `{"iso":"2027-05-31T15:30:00.000Z",`},
			{`{"from":"2027-03-27T10:00+02:00","add":"1d","timezone":"Europe/Berlin"}`, `"date":"2027-03-28","time":"09:00:00"`},
			{`{"add":"-3d"}`, `"date":"2026-12-31","time":"00:33:05"`},
			{`{"from":"2027-01-31T09:00","add":"1 month"}`, `{"iso":"2027-02-28T08:00:00.000Z",`},
			{`{"from":"2027-03-13T09:00[America/New_York]","add":"1d"}`, `"date":"2027-03-14","time":"14:00:00"`},
		} {
			require.Contains(t, model.Call("time", c[0]), c[1])
		}
		for _, c := range [][2]string{
			{`{"from":"9999-12-31T23:00[UTC]","add":"1s","timezone":"Asia/Tokyo"}`, "^add: .*9999"},
			{`{"to":"2027-01-01"}`, "^from: is needed"},
			{`{"from":"9999-12-31T23:00Z","timezone":"Asia/Tokyo"}`, "^from: .*9999"},
			{`{"timezone":"localtime"}`, "^timezone: .*not an IANA zone"},
			{`{"from":"2027-01-01","to":"2027-01-02","add":"1d"}`, "^to: cannot go with add"},
			{`{"timezone":"CEST+2","from":"soon","add":"3"}`, "^timezone: .*\nfrom: .*\nadd: .*no unit"},
			{`{"from":5,"timezone":"Nowhere"}`, "^from: must be a string.*\ntimezone: "},
		} {
			require.Regexp(t, c[1], model.Fail(tool.ErrInvalid, "time", c[0]))
		}
	})
}

func TestTimeToolNamesEveryZone(t *testing.T) {
	require.Regexp(t, `"timezone":"[A-Z]`, newTimeModel(t, nil).Call("time", ""))
	require.NotContains(t, newTimeModel(t, nil).Call("time", ""), "Local")
	require.Contains(t, newTimeModel(t, time.FixedZone("", 5*3600+1800)).Call("time", ""), `"timezone":"UTC+05:30"`)
}

func TestTimeToolUsesContextLocation(t *testing.T) {
	timeTool := timeutil.NewTool(loadLocation(t, "Europe/Berlin"))
	ctx := timeutil.WithLocation(t.Context(), loadLocation(t, "Asia/Tokyo"))
	require.Contains(t, timeTool.Execute(ctx, []byte(`{}`)).Result, `"timezone":"Asia/Tokyo"`)
	require.Contains(t, timeTool.Execute(ctx, []byte(`{"timezone":"UTC"}`)).Result, `"timezone":"UTC"`)
	require.Contains(t, timeTool.Execute(timeutil.WithLocation(ctx, nil), []byte(`{}`)).Result, `"timezone":"Europe/Berlin"`)
	require.Nil(t, timeutil.GetLocation(t.Context(), nil))
}

func BenchmarkTimeTool(b *testing.B) {
	for _, c := range []struct {
		name, arguments string
		loc             *time.Location
	}{
		{"now", `{}`, nil},
		{"now_in_zone", `{}`, loadLocation(b, "Europe/Berlin")},
		{"span", `{"from":"2027-01-01T09:00:00Z","to":"2027-03-01T17:30"}`, nil},
	} {
		timeTool, arguments := timeutil.NewTool(c.loc), []byte(c.arguments)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				timeTool.Execute(b.Context(), arguments)
			}
		})
	}
}
