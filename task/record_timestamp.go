package task

import (
	"errors"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/timeutil"
)

// A timestamp is a time in Unix milliseconds, or 0 for none. It keeps records small.
type timestamp int64

func getCurrentTimestamp() timestamp { return timestamp(time.Now().UnixMilli()) }

func toTimestamp(t time.Time) timestamp {
	if t.IsZero() {
		return 0
	}
	return timestamp(t.UnixMilli())
}

func (t timestamp) toTime() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}

func (t timestamp) String() string { return string(jsonx.AppendTimestamp(nil, t.toTime())) }

func (t timestamp) MarshalText() ([]byte, error) { return jsonx.AppendTimestamp(nil, t.toTime()), nil }

func (t *timestamp) UnmarshalText(value []byte) error {
	parsed, err := parseSavedTime(string(value))
	*t = toTimestamp(parsed)
	return err
}

func (t timestamp) appendMember(b []byte, name string) []byte {
	return appendOptionalTime(b, name, t.toTime())
}

func parseSavedTime(value string) (time.Time, error) {
	parsed, err := timeutil.ParseTime(value, time.UTC)
	if parsed = parsed.UTC(); err != nil || parsed.Year() < 1 || parsed.Year() > 9999 {
		return time.Time{}, errors.New("must be a time such as 2027-01-04T17:33:05.123Z")
	}
	return parsed, nil
}
