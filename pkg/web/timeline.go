package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
)

const (
	maxPeriodCount   = 50
	maxUpcomingCount = 20
	maxTickCount     = 6
	// minBarWidth keeps an empty period visible. It is a percentage of the axis.
	minBarWidth = 0.8
	day         = 24 * time.Hour
)

var timeRanges = []timeRange{{"1h", "Hour", time.Hour}, {"1d", "Day", day}, {"7d", "Week", 7 * day}, {"30d", "Month", 30 * day}}

type timeRange struct {
	name, label string
	duration    time.Duration
}

var tickIntervals = []time.Duration{
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day,
}

type timelineView struct {
	Ranges      []option
	Ticks       []tick
	Lanes       []lane
	PeriodCount int // those shown
	Upcoming    []upcomingItem

	HasMorePeriods, HasMoreUpcoming bool
}

type tick struct{ X, Label string }

// A lane has the work of one caller.
type lane struct {
	Person *person
	Bars   []bar
}

type bar struct {
	taskLink
	X, Width, Interval, Duration string
	IsRunning                    bool
}

// An upcomingItem is a task's date or a timer.
type upcomingItem struct {
	at             time.Time
	Time, Relative string
	Kind           string
	Task           *taskLink
	Timer          *timer.Timer
	Person         *person // who started Timer
}

func (r *pageRequest) buildTimelineView(ctx context.Context, service *agenda.Service) (*timelineView, error) {
	view, rangeName := new(timelineView), cmp.Or(r.query.Get("range"), "1d")
	var since time.Time
	for _, choice := range timeRanges {
		if view.Ranges = append(view.Ranges, option{choice.name, choice.label, choice.name == rangeName}); choice.name == rangeName {
			since = r.Now.Add(-choice.duration)
		}
	}
	if since.IsZero() {
		return nil, validation.Invalid("range", "%s is not 1h, 1d, 7d or 30d", text.Quote(rangeName))
	}
	timeline, err := r.pool.GetTimeline(ctx, since, maxPeriodCount)
	if err != nil {
		return nil, err
	}
	timerPool, err := service.Timers(ctx)
	if err != nil {
		return nil, err
	}
	timers, err := timerPool.ListFirst(ctx, maxUpcomingCount+1)
	if err != nil {
		return nil, err
	}
	upcoming := r.listUpcoming(timeline.Dates, timers)
	view.Upcoming, view.HasMoreUpcoming = upcoming[:min(len(upcoming), maxUpcomingCount)], len(upcoming) > maxUpcomingCount
	view.PeriodCount, view.HasMorePeriods = len(timeline.Periods), timeline.HasMorePeriods
	if len(timeline.Periods) > 0 {
		start := slices.MaxFunc([]time.Time{since, timeline.Periods[0].Start}, time.Time.Compare)
		a := axis{r.clock, max(r.Now.Sub(start), 5*time.Minute)}
		view.Ticks, view.Lanes = a.listTicks(), a.listLanes(timeline.Periods)
	}
	return view, nil
}

func (c clock) listUpcoming(dates []task.Date, timers []timer.Timer) (items []upcomingItem) {
	for _, date := range dates {
		item := upcomingItem{at: date.Time, Kind: "Not before", Task: new(newTaskLink(date.Task))}
		if date.IsDue {
			item.Kind = "Due"
		}
		items = append(items, item)
	}
	for _, t := range timers {
		t.Reminder = truncatePreview(t.Reminder)
		items = append(items, upcomingItem{at: t.Deadline, Kind: "Timer", Timer: &t, Person: newPerson(t.Caller)})
	}
	slices.SortStableFunc(items, func(a, b upcomingItem) int { return a.at.Compare(b.at) })
	for i := range items {
		items[i].Time, items[i].Relative = c.FormatLocalTime(items[i].at), c.formatAge(items[i].at)
	}
	return items
}

// An axis spans the duration that ends now.
type axis struct {
	clock
	duration time.Duration
}

func (a axis) getPercentage(at time.Time) float64 {
	return min(100, max(0, 100-100*a.Now.Sub(at).Seconds()/a.duration.Seconds()))
}

func formatPercentage(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) + "%" }

func (a axis) listTicks() (ticks []tick) {
	interval := tickIntervals[slices.IndexFunc(tickIntervals, func(d time.Duration) bool { return a.duration <= maxTickCount*d })]
	layout := "15:04"
	if interval >= day {
		layout = "Jan 2"
	} else if a.duration > day {
		layout = "Mon 15:04"
	}
	_, offsetSeconds := a.Now.In(a.Location).Zone()
	offset := time.Duration(offsetSeconds) * time.Second
	for at := a.Now.Add(offset).Truncate(interval).Add(-offset); a.Now.Sub(at) < a.duration; at = at.Add(-interval) {
		if x := a.getPercentage(at); x > 4 && x < 90 { // a label nearer to an end would be clipped, or overlap "now"
			ticks = append(ticks, tick{formatPercentage(x), at.In(a.Location).Format(layout)})
		}
	}
	return ticks
}

func (a axis) listLanes(periods []task.WorkPeriod) (lanes []lane) {
	indexByCaller := map[string]int{}
	for _, period := range periods {
		i, ok := indexByCaller[period.Caller]
		if !ok {
			i = len(lanes)
			indexByCaller[period.Caller], lanes = i, append(lanes, lane{Person: newPerson(period.Caller)})
		}
		end, endText := a.Now, "now"
		if !period.End.IsZero() {
			end, endText = period.End, a.FormatLocalTime(period.End)
		}
		x := min(a.getPercentage(period.Start), 100-minBarWidth)
		lanes[i].Bars = append(lanes[i].Bars, bar{
			taskLink: newTaskLink(period.Task), X: formatPercentage(x), Width: formatPercentage(max(a.getPercentage(end)-x, minBarWidth)),
			Interval: a.FormatLocalTime(period.Start) + " to " + endText, Duration: render.FormatDuration(end.Sub(period.Start)),
			IsRunning: period.End.IsZero(),
		})
	}
	return lanes
}
