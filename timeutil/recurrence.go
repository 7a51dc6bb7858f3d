package timeutil

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// A Recurrence is a repeating schedule: an interval of elapsed time, or a
// calendar rule in a zone. It comes from [Schedule.Recurrence] or from JSON,
// and is immutable. The zero value has no occurrences.
//
// In a calendar rule, a time that a clock change skips moves later by the gap,
// and a repeated time occurs once, at the first. Occurrences that coincide
// count as one. A cron rule whose hour is "*" occurs whenever the clock shows a
// matching time, so it runs through both changes by elapsed time.
type Recurrence struct {
	// text is the rule without its zone.
	text string
	// location has a name that loadZone accepts.
	location *time.Location
	// If interval is positive, the occurrences are anchor plus each positive multiple of it.
	interval time.Duration
	anchor   time.Time
	calendar calendarRule
}

// Next returns the first occurrence strictly after the given time, in the
// rule's zone. It returns the zero time if there is none until the end of year 9999.
func (r *Recurrence) Next(after time.Time) time.Time {
	var next time.Time
	if r.location == nil || after.Unix() >= year10000 {
		return next
	}
	if r.interval > 0 {
		next = addMicroseconds(r.anchor, (r.countIntervals(after)+1)*r.interval.Microseconds())
	} else {
		next = time.Unix(r.calendar.findNext(r.location, after.Unix()+1), 0)
	}
	if next = next.In(r.location); next.Unix() >= year10000-secondsPerDay && !isRepresentable(next) {
		return time.Time{}
	}
	return next
}

// year10000 is the Unix time of 10000-01-01T00:00:00Z.
const year10000 = 253402300800

// Count returns the number of occurrences in (after, through]. It does not
// enumerate them: an interval takes constant time, and a calendar rule takes
// one step for each month and clock change.
func (r *Recurrence) Count(after, through time.Time) int {
	if r.location == nil {
		return 0
	}
	if through.Unix() >= year10000-secondsPerDay {
		offset, _ := lookupOffset(year10000, r.location)
		if last := time.Unix(year10000-max(0, offset), -1); through.After(last) {
			through = last
		}
	}
	switch {
	case !through.After(after):
		return 0
	case r.interval > 0:
		return int(r.countIntervals(through) - r.countIntervals(after))
	}
	return r.calendar.countOccurrences(r.location, after.Unix()+1, through.Unix()+1)
}

// countIntervals returns the number of whole intervals from the anchor to t.
func (r *Recurrence) countIntervals(t time.Time) int64 {
	if t.Before(r.anchor) {
		return 0
	}
	// t.Sub would saturate after 292 years.
	elapsed := t.Add(-time.Duration(r.anchor.Nanosecond())).UnixMicro() - r.anchor.Unix()*second
	return elapsed / r.interval.Microseconds()
}

// MinInterval returns the smallest gap between two occurrences, ignoring clock changes.
func (r *Recurrence) MinInterval() time.Duration {
	if r.interval > 0 {
		return r.interval
	}
	return r.calendar.getMinInterval()
}

// String returns the rule in a form that [ParseSchedule] accepts, such as
// "every 30m" or "0 9 * * 1-5 Europe/Berlin". A calendar rule ends in its zone.
func (r *Recurrence) String() string {
	if r.interval > 0 {
		return r.text
	}
	return r.text + " " + r.location.String()
}

// recurrenceRecord is the stored form of a Recurrence. Stores keep it
// indefinitely, so the meaning of a rule that parses must never change.
type recurrenceRecord struct {
	Rule   string    `json:"rule"`
	Zone   string    `json:"zone"`
	Anchor time.Time `json:"anchor,omitzero"`
}

// MarshalJSON encodes the rule, its zone and, for an interval, its anchor, as in
// {"rule":"every 30m","zone":"Europe/Berlin","anchor":"2027-01-06T09:00:00Z"}.
func (r *Recurrence) MarshalJSON() ([]byte, error) {
	return json.Marshal(recurrenceRecord{Rule: r.text, Zone: r.location.String(), Anchor: r.anchor})
}

// UnmarshalJSON decodes the result of [Recurrence.MarshalJSON].
func (r *Recurrence) UnmarshalJSON(data []byte) error {
	var record recurrenceRecord
	if err := json.Unmarshal(data, &record); err != nil {
		return err
	}
	decoded, err := record.parseRecurrence()
	if err != nil {
		return fmt.Errorf("cannot decode the recurrence %s: %w", text.Quote(record.Rule), err)
	}
	*r = *decoded
	return nil
}

func (record recurrenceRecord) parseRecurrence() (*Recurrence, error) {
	parsed, err := parseExpression(record.Rule)
	r := parsed.recurrence
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, errors.New("the rule does not repeat")
	case (r.interval > 0) == record.Anchor.IsZero():
		return nil, errors.New("an interval must have an anchor, and a calendar rule must not")
	}
	r.anchor = record.Anchor.UTC()
	r.location, err = loadZone(record.Zone)
	return r, err
}

// setAnchorAndZone completes a rule that has just been parsed.
func (r *Recurrence) setAnchorAndZone(now time.Time, loc *time.Location) (err error) {
	if r.interval > 0 {
		// An interval needs its zone only to display occurrences.
		r.anchor = now.UTC()
		if r.location, err = findPortableZone(convertToZone(now, loc)); err != nil {
			r.location = time.UTC
		}
		return nil
	}
	if r.location != nil {
		return nil
	}
	if loc, err = resolveLocation(loc); err == nil {
		r.location, err = findPortableZone(now.In(loc))
	}
	return err
}
