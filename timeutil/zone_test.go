package timeutil_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

func TestLoadZone(t *testing.T) {
	for name, expected := range map[string]string{
		"Europe/Berlin": "10:00 Europe/Berlin", "america/new_york": "04:00 America/New_York", "Etc/GMT+5": "04:00 Etc/GMT+5",
		"utc": "09:00 UTC", "GMT": "09:00 GMT", "EST5EDT": "04:00 EST5EDT", "UTC+01:00": "10:00 UTC+01:00",
		"GMT-3": "06:00 UTC-03:00", "+0545": "14:45 UTC+05:45", "UTC+00:53:28": "09:53:28 UTC+00:53:28",
	} {
		loc, err := timeutil.LoadZone(name)
		require.NoError(t, err)
		require.Equal(t, "Wed 2027-01-06 "+expected, timeutil.FormatLocal(referenceTime.In(loc)))
	}
	for name, expected := range map[string]string{
		"EST": "America/New_York", "pst": "America/Los_Angeles", "CET": "Europe/Paris", "IST": "Asia/Kolkata, Europe/Dublin",
		"": "IANA", "local": "IANA", "Factory": "IANA", "UTC+24:00": "IANA", "JST-9": "IANA", "Europe": "IANA", "Europe//Berlin": "IANA",
	} {
		_, err := timeutil.LoadZone(name)
		require.ErrorIs(t, err, tool.ErrInvalid, name)
		require.ErrorContains(t, err, expected)
	}
}

func TestReplyZoneIsAcceptedAsInput(t *testing.T) {
	for _, loc := range []*time.Location{
		nil, time.UTC, time.FixedZone("", -12600), time.FixedZone("PST", -8*3600), time.FixedZone("Asia/Tokyo", 0),
		loadLocation(t, "CET"), loadLocation(t, "EST"), loadLocation(t, "Asia/Kathmandu"),
	} {
		var first, second struct {
			Timezone string `json:"timezone"`
			Offset   string `json:"utc_offset"`
		}
		require.NoError(t, json.Unmarshal([]byte(newTimeModel(t, loc).Call("time", "")), &first))
		require.NoError(t, json.Unmarshal([]byte(newTimeModel(t, time.UTC).Call("time", `{"timezone":%s}`, first.Timezone)), &second))
		require.Equal(t, first, second)
	}
}

// machineZoneVariable makes the test binary print the results of printMachineZoneResults
// and exit. Package time reads TZ once, so each value needs its own process.
const machineZoneVariable = "TIMEUTIL_TEST_MACHINE_ZONE"

func TestMain(m *testing.M) {
	if os.Getenv(machineZoneVariable) == "" {
		os.Exit(m.Run())
	}
	printMachineZoneResults()
}

func printMachineZoneResults() {
	for _, input := range []string{"2027-07-01T09:00", "5pm", "@daily", "90s", "every 1h", "5pm Asia/Tokyo", "2027-07-01T09:00Z"} {
		schedule, err := timeutil.ParseSchedule(input, referenceTime, nil)
		if err != nil {
			fmt.Printf("%s: %v\n", input, err)
			continue
		}
		stored, _ := json.Marshal(schedule.Recurrence())
		fmt.Printf("%s: %s %s\n", input, schedule.First().UTC().Format("15:04"), stored)
	}
	for _, arguments := range []string{`{}`, `{"timezone":"UTC"}`, `{"from":"2027-01-01T00:00Z","to":"2027-01-01T00:00-01:00"}`} {
		fmt.Printf("%s: %s\n", arguments, timeutil.NewTool(nil).Execute(context.Background(), []byte(arguments)).Result)
	}
	_, err := timeutil.Add(referenceTime.Local(), "1d")
	fmt.Printf("Add: %v\n", err)
}

func TestMachineZone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("package time ignores TZ on Windows")
	}
	for value, patterns := range map[string][]string{
		"":                           {`T09:00: 09:00`, `^@daily: 00:00 .*"UTC"`},
		":Asia/Tokyo":                {`T09:00: 00:00`, `^{}: .*"timezone":"Asia/Tokyo"`},
		"JST-9":                      {`T09:00: 00:00`, `^@daily: 15:00 .*"UTC\+09:00"`, `^{}: .* JST",.*"timezone":"UTC\+09:00"`, `^Add: <nil>`},
		"<+0545>-5:45":               {`T09:00: 03:15`},
		"CET-1CEST,M3.5.0,M10.5.0/3": {`T09:00: 07:00`, `^5pm: 16:00`, `^@daily: 23:00 .*"Europe/Berlin"`},
		"AAA-1BBB,M2.1.0,M8.1.0":     {`T09:00: 07:00`, `^@daily: .*no IANA name`},
		"Europe/Berlim":              {`T09:00: .*TZ="Europe/Berlim"`, `^5pm: .*TZ=`, `^@daily: .*TZ=`, `^{}: .*TZ=`, `^Add: .*TZ=`},
		"CET-1CEST,M3":               {`^5pm: .*TZ=`},
		"PST":                        {`^5pm: .*TZ="PST"`},
		"/missing/zone":              {`^5pm: .*TZ=`},
	} {
		t.Run(value, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), os.Args[0])
			command.Env = append(os.Environ(), machineZoneVariable+"=1", "TZ="+value)
			output, err := command.Output()
			require.NoError(t, err)
			// These do not depend on the machine's zone.
			for _, pattern := range append(patterns, `^90s: 09:01`, `^every 1h: 10:00`, `^5pm Asia/Tokyo: 08:00`, `T09:00Z: 09:00`, `"timezone":"UTC"}: {"iso"`, `"timespan":"1h"`) {
				require.Regexp(t, "(?m)"+pattern, string(output))
			}
		})
	}
}
