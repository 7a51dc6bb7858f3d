package timeutil_test

import (
	"fmt"
	"log"
	"time"

	"github.com/agenda/agenda/timeutil"
)

func Example() {
	d, err := timeutil.ParseDuration("in 1 hour and 90 minutes")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(timeutil.FormatDuration(d))

	start, err := timeutil.ParseTime("2027-01-31T09:00[America/New_York]", nil)
	if err != nil {
		log.Fatal(err)
	}
	end, err := timeutil.Add(start, "3 months")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(end.Format(time.RFC3339))
	// Output:
	// 2h 30m
	// 2027-04-30T09:00:00-04:00
}

func ExampleParseSchedule() {
	now := time.Date(2027, 3, 26, 12, 0, 0, 0, time.UTC)
	schedule, err := timeutil.ParseSchedule("every day at 2:30am Europe/Berlin", now, nil)
	if err != nil {
		log.Fatal(err)
	}
	deadline := schedule.First()
	for range 3 {
		fmt.Println(timeutil.FormatLocal(deadline))
		deadline = schedule.Recurrence().Next(deadline)
	}
	// Output:
	// Sat 2027-03-27 02:30 Europe/Berlin
	// Sun 2027-03-28 03:30 Europe/Berlin
	// Mon 2027-03-29 02:30 Europe/Berlin
}
