package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/validation"
)

// A Timeline is the recent work on a pool's tasks, and their future dates.
type Timeline struct {
	// Periods are ordered by their start.
	Periods []WorkPeriod
	// Dates are ordered by time.
	Dates []Date
	// HasMorePeriods reports that the limit omitted some periods.
	HasMorePeriods bool
}

// A WorkPeriod is an interval in which one caller had a task in progress. It
// is empty for a task that was marked done without being started.
type WorkPeriod struct {
	Task       Summary
	Caller     string
	Start, End time.Time // End is zero while the period lasts
}

// A Date is the Due or the NotBefore of an open task.
type Date struct {
	Task  Summary
	Time  time.Time
	IsDue bool
}

// GetTimeline returns up to limit work periods that last or that ended at or
// after since, preferring the most recently changed tasks, and the next limit dates.
func (p *Pool) GetTimeline(ctx context.Context, since time.Time, limit int) (timeline Timeline, err error) {
	if limit < 1 {
		return Timeline{}, validation.Invalid("limit", "must be at least 1")
	}
	err = p.view(ctx, func() error {
		periods := p.state.listWorkPeriods(since, limit+1)
		timeline = Timeline{periods[:min(len(periods), limit)], p.state.listFutureDates(limit), len(periods) > limit}
		return nil
	})
	slices.SortStableFunc(timeline.Periods, func(a, b WorkPeriod) int { return a.Start.Compare(b.Start) })
	return timeline, err
}

// listWorkPeriods stops at the first task that brings the count to limit.
func (s *state) listWorkPeriods(since time.Time, limit int) (periods []WorkPeriod) {
	addPeriods := func(n *node) bool {
		for _, period := range slices.Backward(n.getWorkPeriods()) {
			if period.End.IsZero() || !period.End.Before(since) {
				period.Task = s.getSummary(n)
				periods = append(periods, period)
			}
		}
		return len(periods) < limit
	}
	iterateByCreation(s.all.Select(func(k bucketKey) bool { return k.getStatus() == StatusInProgress })).All(addPeriods)
	for n := range s.getUpdateOrder().Backward() {
		if len(periods) >= limit || n.UpdatedAt < toTimestamp(since) {
			break
		}
		if n.Status == StatusDone || n.Status != StatusInProgress && n.StartedAt != 0 {
			addPeriods(n)
		}
	}
	return periods
}

// getWorkPeriods returns r's periods, oldest first and without their Task.
func (r *record) getWorkPeriods() (periods []WorkPeriod) {
	isRunning := false
	for _, entry := range r.Activity {
		status, at := Status(entry.Detail), entry.At.toTime()
		isStart := entry.Kind == ActivityClaimed || entry.Kind == ActivityStatus && status == StatusInProgress
		if !isStart && entry.Kind != ActivityStatus || isStart && isRunning && periods[len(periods)-1].Caller == entry.By {
			continue
		}
		if isRunning {
			periods[len(periods)-1].End = at
		} else if status == StatusDone {
			periods = append(periods, WorkPeriod{Caller: entry.By, Start: at, End: at})
		}
		if isRunning = isStart; isStart {
			periods = append(periods, WorkPeriod{Caller: entry.By, Start: at})
		}
	}
	// The activity lacks the start if it was truncated, or if the task was imported.
	if start := cmp.Or(r.InProgressSince, r.ClaimedAt, r.StartedAt, r.UpdatedAt); r.Status == StatusInProgress && !isRunning && start != 0 {
		return append(periods, WorkPeriod{Caller: r.Owner, Start: start.toTime()})
	}
	if r.Status == StatusDone && periods == nil && r.ClosedAt != 0 {
		return []WorkPeriod{{Caller: r.ClosedBy, Start: cmp.Or(r.StartedAt, r.ClosedAt).toTime(), End: r.ClosedAt.toTime()}}
	}
	return periods
}

// listFutureDates reads the clock queue, where no task's key is after one of its future dates.
func (s *state) listFutureDates(limit int) (dates []Date) {
	for c := s.clock.First(); c.Valid() && (len(dates) < limit || c.Key() < toTimestamp(dates[limit-1].Time)); c.Next() {
		n := c.Value()
		for _, date := range [...]Date{{Time: n.NotBefore}, {Time: n.Due, IsDue: true}} {
			if toTimestamp(date.Time) <= s.now {
				continue
			}
			i := len(dates)
			for i > 0 && dates[i-1].Time.After(date.Time) {
				i--
			}
			date.Task = s.getSummary(n)
			dates = slices.Insert(dates, i, date)[:min(len(dates)+1, limit)]
		}
	}
	return dates
}
