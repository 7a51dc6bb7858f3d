package timeutil

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool"
)

type timeRequest struct{ from, to, timezone, add string }

// NewTool returns the time tool. Its local fields, and dates without an
// offset, are in the zone that the call names, else in the zone that
// [WithLocation] set on its context, else in loc. Nil is the machine's zone.
func NewTool(loc *time.Location) tool.Tool {
	return tool.New("time", func() tool.Spec[timeRequest] {
		run := func(ctx context.Context, r *timeRequest) (string, error) {
			return r.buildResult(GetLocation(ctx, loc))
		}
		return tool.Spec[timeRequest]{
			Description: "The current time, the span between dates, or a date moved by add.",
			Effect:      tool.EffectRead,
			Params: []tool.Param[timeRequest]{
				tool.ID("from", "ISO 8601, may end in [Zone/Name]. Alone: time since", func(r *timeRequest) *string { return &r.from }),
				tool.ID("to", "ISO 8601. Needs from", func(r *timeRequest) *string { return &r.to }),
				tool.ID("timezone", "IANA zone to read and answer in", func(r *timeRequest) *string { return &r.timezone }),
				tool.ID("add", "Added to from or now: -3d, 1 month", func(r *timeRequest) *string { return &r.add }),
			},
			Run: run,
			Check: func(ctx context.Context, r *timeRequest) error {
				_, err := run(ctx, r)
				return err
			},
		}
	})
}

func (r *timeRequest) buildResult(loc *time.Location) (string, error) {
	var errs validation.List
	addParamError := func(param string, err error) {
		if err != nil {
			errs.Add(validation.Invalid(param, "%v", err))
		}
	}
	if r.timezone != "" {
		named, err := loadZone(r.timezone)
		addParamError("timezone", err)
		loc = cmp.Or(named, time.UTC) // the call fails anyway, and the dates can still be validated
	}
	// ParseTime reports an unknown machine zone only for a date that depends on it.
	resultZone, zoneErr := resolveLocation(loc)
	returnsLocalFields := r.from == "" || r.add != ""
	if returnsLocalFields {
		addParamError("timezone", zoneErr)
	}
	var now, from, to time.Time
	var err error
	if r.to == "" || r.from == "" {
		now = time.Now().In(resultZone)
		from, to = now, now
	}
	if r.from != "" {
		if from, err = ParseTime(r.from, loc); err == nil && r.timezone != "" && r.add == "" && !isYearInRange(from.In(resultZone)) {
			err = errOutOfRange // from_local cannot be formatted
		}
		addParamError("from", err)
	}
	if r.to != "" {
		to, err = ParseTime(r.to, loc)
		addParamError("to", err)
		if r.add != "" {
			errs.Add(validation.Invalid("to", "cannot go with add; send one of the two"))
		} else if r.from == "" {
			errs.Add(validation.Invalid("from", "is needed with to; for the time until a date, send that date as from alone"))
		}
	}
	if r.add != "" {
		if errs != nil {
			from = time.Now().UTC() // from may be invalid; report only the errors of add itself
		}
		if r.timezone != "" && from.Location().String() == "" { // a named zone has a calendar, and a bare offset has none
			from = from.In(resultZone)
		}
		if to, err = Add(from, r.add); err == nil && !isYearInRange(to.In(resultZone)) {
			err = errOutOfRange
		}
		addParamError("add", err)
	}
	if errs != nil {
		return "", errs
	}
	if returnsLocalFields {
		return formatLocalFields(to.In(resultZone)), nil
	}
	b := jsonx.AppendString(append(make([]byte, 0, 256), '{'), "from", r.from)
	if r.timezone != "" {
		// RFC 3339 has no seconds in an offset, which zones had before standard time.
		minuteZone := time.FixedZone("", int(getOffset(from, resultZone).Truncate(time.Minute).Seconds()))
		b = jsonx.AppendString(b, "from_local", from.In(minuteZone).Format(time.RFC3339Nano))
	}
	if r.to == "" {
		b = jsonx.AppendString(jsonx.AppendTime(b, "now", now), "elapsed", formatSpan(from, now))
	} else {
		b = jsonx.AppendString(jsonx.AppendString(b, "to", r.to), "timespan", formatSpan(from, to))
	}
	return string(append(b, '}')), nil
}

func formatLocalFields(t time.Time) string {
	year, month, day := t.Date()
	hours, minutes, seconds := t.Clock()
	weekday := t.Weekday()
	timestamp := t.Format(time.RFC3339)
	date, clock, offset := timestamp[:10], timestamp[11:19], timestamp[19:]
	if offset == "Z" {
		offset = "+00:00"
	}
	b := jsonx.AppendTime(append(make([]byte, 0, 512), '{'), "iso", t)
	abbreviation, _ := t.Zone()
	if abbreviation == "" {
		abbreviation = t.Format("-0700")
	}
	b = jsonx.AppendString(b, "locale", weekday.String()+", "+strconv.Itoa(day)+" "+month.String()+" "+date[:4]+" at "+clock+" "+abbreviation)
	b = jsonx.AppendString(b, "date", date)
	b = jsonx.AppendString(b, "time", clock)
	b = jsonx.AppendString(b, "timezone", getZoneName(t))
	b = jsonx.AppendString(b, "utc_offset", offset)
	b = jsonx.AppendInt(b, "unix_ms", t.UnixMilli())
	b = jsonx.AppendInt(b, "year", year)
	b = jsonx.AppendInt(b, "month", int(month))
	b = jsonx.AppendString(b, "month_name", month.String())
	b = jsonx.AppendInt(b, "day_of_month", day)
	b = jsonx.AppendInt(b, "day_of_week", int(weekday))
	b = jsonx.AppendString(b, "day_of_week_name", weekday.String())
	b = jsonx.AppendInt(b, "day_of_year", t.YearDay())
	b = jsonx.AppendInt(b, "hours", hours)
	b = jsonx.AppendInt(b, "minutes", minutes)
	b = jsonx.AppendInt(b, "seconds", seconds)
	b = jsonx.AppendInt(b, "milliseconds", t.Nanosecond()/1e6)
	return string(append(b, '}'))
}
