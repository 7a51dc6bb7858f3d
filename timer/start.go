package timer

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

const (
	maxTimers          = 100_000
	maxRepeatingTimers = 100
	maxReminderLength  = 2000
)

// ScheduleInput describes a timer as start_timer does. Only Time is required.
type ScheduleInput struct {
	// Time is a duration, a date, a clock time, an interval, a calendar rule
	// or a cron expression, as timeutil.ParseSchedule reads them.
	Time string
	// Timezone is the IANA zone in which Time is read. The default is that of
	// timeutil.WithLocation, or else the machine's.
	Timezone string
	Reminder string
	// Count ends a repeating timer after this many deliveries, unless it is 0.
	Count int
	// TimerID moves that timer to Time, and keeps its reminder and its Timezone
	// unless they are given. Time replaces a repeating timer's rule. If that timer
	// has expired, a new one with its reminder is started.
	TimerID string
}

// Start starts a timer of 1 ms to 100 years. The reminder, of at most 2,000
// characters, may be empty.
func (p *Pool) Start(ctx context.Context, d time.Duration, reminder string) (Timer, error) {
	now := getCurrentTime()
	return p.startOnce(ctx, now, now.Add(d), reminder)
}

// StartAt is Start with a deadline in place of a duration.
func (p *Pool) StartAt(ctx context.Context, deadline time.Time, reminder string) (Timer, error) {
	return p.startOnce(ctx, getCurrentTime(), deadline.UTC(), reminder)
}

func (p *Pool) startOnce(ctx context.Context, now, deadline time.Time, reminder string) (Timer, error) {
	r := &record{Reminder: reminder, Deadline: deadline}
	if err := validateRecord(r, now); err != nil {
		return Timer{}, err
	}
	return p.startRecord(ctx, r, "", now)
}

// Schedule starts or moves a timer, which may repeat.
func (p *Pool) Schedule(ctx context.Context, in ScheduleInput) (Timer, error) {
	now := getCurrentTime()
	r, _, err := p.parseInput(ctx, &in, nil, now)
	if err != nil {
		return Timer{}, err
	}
	return p.startRecord(ctx, r, in.TimerID, now)
}

// parseInput returns the part of a record that in determines.
func (p *Pool) parseInput(ctx context.Context, in *ScheduleInput, defaultLocation *time.Location, now time.Time) (*record, timeutil.Schedule, error) {
	var errs validation.List
	r := &record{Reminder: in.Reminder, MaxOccurrence: in.Count, Timezone: in.Timezone}
	if r.Timezone == "" && in.TimerID != "" {
		errs.Add(p.view(ctx, func() error {
			if moved, _ := p.index.findEntry(in.TimerID); moved != nil { // startRecord reports any error
				r.Timezone = moved.Timezone
			}
			return nil
		}))
	}
	location := timeutil.GetLocation(ctx, defaultLocation)
	if r.Timezone != "" {
		var err error
		if location, err = timeutil.LoadZone(r.Timezone); err != nil {
			errs.Add(validation.Invalid("timezone", "%v", err))
			location = time.UTC // so that the errors in Time are reported too
		}
	}
	schedule, err := timeutil.ParseSchedule(in.Time, now, location)
	if err != nil {
		errs.Add(validation.Invalid("time", "%v", err))
	} else {
		r.Deadline, r.Recurrence = schedule.First().UTC(), schedule.Recurrence()
	}
	switch {
	case in.Count < 0:
		errs.Add(validation.Invalid("count", "must be at least 1; leave it out to repeat until cancelled"))
	case r.Recurrence == nil && in.Count > 1 && err == nil:
		errs.Add(validation.Invalid("count", `needs a time that repeats, such as "every 30m"`))
	case r.Recurrence == nil:
		r.MaxOccurrence = 0
	default:
		r.Occurrence = 1
	}
	if r.Recurrence != nil && r.Recurrence.MinInterval() < p.minRepeatInterval {
		limit := timeutil.FormatDuration(p.minRepeatInterval)
		errs.Add(validation.Invalid("time", `repeats more often than the limit of once in %s; send a rule such as "every %[1]s"`, limit))
	}
	errs.AddNew(validateRecord(r, now))
	return r, schedule, errs.Err()
}

func validateRecord(r *record, now time.Time) error {
	var errs validation.List
	minDuration := time.Millisecond
	if r.Recurrence != nil { // its first occurrence may be at any time after now
		minDuration = 0
	}
	if d := r.Deadline.Sub(now); d < minDuration || d > timeutil.MaxDuration {
		errs.Add(validation.Invalid("time", "must be from 1ms to 100 years in the future; it is now %s", jsonx.AppendTimestamp(nil, now)))
	}
	errs.Add(validation.CheckText("reminder", r.Reminder, maxReminderLength))
	return errs.Err()
}

// startRecord completes and commits r, as a new timer or in place of the one with existingID.
func (p *Pool) startRecord(ctx context.Context, r *record, existingID string, now time.Time) (Timer, error) {
	if err := p.retainHeartbeat(ctx); err != nil {
		return Timer{}, err
	}
	r.Version, r.DeliveryID, r.DurationNanos = recordVersion, delivery.NewID(), int64(r.Deadline.Sub(now))
	r.Caller = tool.Caller(ctx)
	template := *r
	err := p.update(ctx, func(tx *replica.Tx[*record]) error {
		*r = template // the function may run again
		moved, err := p.findTimerToMove(ctx, r, existingID)
		if err != nil {
			return err
		}
		if err := p.checkCapacity(r, moved); err != nil {
			return err
		}
		if p.service != nil {
			r.ReservedBy, r.Process = p.id, p.processID
		}
		if moved == nil {
			r.SequenceNumber = tx.NextSequenceNumber()
			r.ID = "timer-" + strconv.FormatInt(r.SequenceNumber, 10)
		} else {
			r.ID, r.SequenceNumber, r.Unknown = moved.ID, moved.SequenceNumber, moved.Unknown
			r.Caller, r.CallerEnded = moved.Caller, moved.CallerEnded
			if p.service == nil || moved.Caller != tool.Caller(ctx) { // the pool that serves its caller still delivers it
				r.ReservedBy, r.Process, r.Adopted = moved.ReservedBy, moved.getReservingProcess(), moved.Adopted
			}
		}
		tx.Put(r)
		return nil
	})
	if err != nil {
		return Timer{}, err
	}
	return r.getSnapshot(now), nil
}

// findTimerToMove gives r the reminder of the timer with this id, and returns that timer unless it has expired.
func (p *Pool) findTimerToMove(ctx context.Context, r *record, id string) (moved *record, err error) {
	if id == "" {
		return nil, nil
	}
	e, err := p.findChangeable(ctx, id)
	switch {
	case errors.Is(err, ErrCancelled):
		return nil, validation.WithHint(err, "leave timer_id out to start a new timer")
	case err == nil:
		moved = e.record
	case !errors.Is(err, ErrExpired):
		return nil, err
	}
	r.Reminder = cmp.Or(r.Reminder, e.Reminder)
	return moved, nil
}

func (p *Pool) checkCapacity(r, moved *record) error {
	switch {
	case moved == nil && p.index.running.Len() >= maxTimers:
		return validation.New(ErrFull, "", "%d timers are running, which is the limit; cancel one first", maxTimers)
	case r.Recurrence != nil && (moved == nil || moved.Recurrence == nil) && p.index.repeatingCount >= maxRepeatingTimers:
		return validation.New(ErrFull, "time", "%d timers repeat already, which is the limit; cancel one first", maxRepeatingTimers)
	}
	return nil
}
