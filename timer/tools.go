package timer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

const (
	expiredToolName = "timer_expired"
	// previewCount is how many deadlines of a repeating timer start_timer returns.
	previewCount = 3
)

// ToolConfig configures the timer tools. The zero value gives the defaults.
type ToolConfig struct {
	// Location is the zone of local times, unless the call or its context names one. Nil is the machine's.
	Location *time.Location
	// MaxWait bounds get_timer's wait. Unless positive it is 50 seconds, because MCP clients time out at 60.
	MaxWait time.Duration
}

// Tools returns start_timer, get_timer, list_timers, cancel_timer and timer_expired over p.
func Tools(p *Pool, config ToolConfig) []tool.Tool {
	return NewTools(func(context.Context) (*Pool, error) { return p, nil }, config)
}

// NewTools is [Tools] over the pool that getPool returns for each call.
func NewTools(getPool func(context.Context) (*Pool, error), config ToolConfig) []tool.Tool {
	if config.MaxWait <= 0 {
		config.MaxWait = 50 * time.Second
	}
	t := &toolset{getPool, config}
	return []tool.Tool{
		tool.New("start_timer", t.declareStart),
		tool.New("get_timer", t.declareGet),
		tool.New("list_timers", t.declareList),
		tool.New("cancel_timer", t.declareCancel),
		tool.New(expiredToolName, declareExpired),
	}
}

type toolset struct {
	getPool func(context.Context) (*Pool, error)
	ToolConfig
}

type request struct {
	id   string
	wait bool
}

var idParam = tool.ID("timer_id", "Its id", func(r *request) *string { return &r.id }).Alias("id")

func (t *toolset) declareStart() tool.Spec[ScheduleInput] {
	type input = ScheduleInput
	return tool.Spec[input]{
		Description: "Start or move a timer. You are told when it expires: don't poll.",
		Effect:      tool.EffectModify,
		Params: []tool.Param[input]{
			tool.String("time", "90s, 5pm, friday 9am, ISO date-time, every 30m, every weekday 9am, or cron",
				func(in *input) *string { return &in.Time }).Required().Alias("duration"),
			tool.String("reminder", fmt.Sprintf("What to do then. Max %d chars", maxReminderLength), func(in *input) *string { return &in.Reminder }),
			tool.ID("timezone", "IANA zone", func(in *input) *string { return &in.Timezone }),
			tool.Int("count", "Max repeats", func(in *input) *int { return &in.Count }),
			tool.ID("timer_id", "Replace its time; snoozes an expired one", func(in *input) *string { return &in.TimerID }).Alias("id"),
		},
		Check: func(ctx context.Context, in *input) error {
			p, err := t.getPool(ctx)
			if err == nil {
				_, _, err = p.parseInput(ctx, in, t.Location, getCurrentTime())
			}
			return err
		},
		Run: t.runStart,
	}
}

func (t *toolset) runStart(ctx context.Context, in *ScheduleInput) (string, error) {
	p, err := t.getPool(ctx)
	if err != nil {
		return "", err
	}
	now := getCurrentTime()
	r, schedule, err := p.parseInput(ctx, in, t.Location, now)
	if err != nil {
		return "", err
	}
	var previous Timer
	if in.TimerID != "" {
		previous, _ = p.Get(ctx, in.TimerID) // startRecord reports any error
	}
	if _, err := p.startRecord(ctx, r, in.TimerID, now); err != nil {
		return "", err
	}
	b := jsonx.AppendString(append(make([]byte, 0, 256), '{'), "timer_id", r.ID)
	b = jsonx.AppendTime(b, "scheduled_end_at", r.Deadline)
	if !schedule.IsDuration() {
		b = jsonx.AppendString(b, "local", timeutil.FormatLocal(schedule.First()))
	}
	if r.Recurrence != nil {
		b = append(jsonx.AppendKey(b, "next"), '[')
		for i, deadline := 1, r.Deadline; !deadline.IsZero(); i, deadline = i+1, r.Recurrence.Next(deadline) {
			b = append(jsonx.AppendTimestamp(append(jsonx.AppendComma(b), '"'), deadline), '"')
			if i == previewCount || i == r.MaxOccurrence {
				break
			}
		}
		b = append(b, ']')
	} else {
		b = jsonx.AppendOptionalString(b, "no_longer_repeats", previous.Repeat)
	}
	return string(append(b, '}')), nil
}

func (t *toolset) declareGet() tool.Spec[request] {
	return tool.Spec[request]{
		Description: "Read a timer, or wait for it.",
		Effect:      tool.EffectAdd, // a wait delivers the timer
		Params: []tool.Param[request]{
			idParam.Required(),
			tool.Bool("wait", "Block until due, up to "+timeutil.FormatDuration(t.MaxWait), func(r *request) *bool { return &r.wait }),
		},
		Check: t.checkID,
		Run: func(ctx context.Context, r *request) (string, error) {
			p, err := t.getPool(ctx)
			if err != nil {
				return "", err
			}
			if !r.wait {
				found, err := p.Get(ctx, r.id)
				return formatTimer(found, tool.Caller(ctx)), err
			}
			event, pending, err := p.waitUntil(ctx, r.id, getCurrentTime().Add(delivery.GetMaxWait(ctx, t.MaxWait)))
			if pending != nil {
				return formatTimer(*pending, tool.Caller(ctx)), nil
			}
			return formatEvent(event, event.Caller != tool.Caller(ctx)), err
		},
	}
}

func (t *toolset) checkID(ctx context.Context, r *request) error {
	p, err := t.getPool(ctx)
	if err != nil {
		return err
	}
	if _, err := p.Get(ctx, r.id); errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func (t *toolset) declareList() tool.Spec[struct{}] {
	return tool.Spec[struct{}]{
		Description: "List timers, soonest first.",
		Effect:      tool.EffectRead,
		Run: func(ctx context.Context, _ *struct{}) (reply string, err error) {
			p, err := t.getPool(ctx)
			if err != nil {
				return "", err
			}
			caller := tool.Caller(ctx)
			err = p.view(ctx, func() error {
				reply = jsonx.FormatListing("timers", p.index.running.Len(), p.index.yieldSnapshots, func(b []byte, t Timer) []byte {
					return appendTimer(b, "id", t, caller)
				})
				return nil
			})
			return reply, err
		},
	}
}

func (t *toolset) declareCancel() tool.Spec[request] {
	return tool.Spec[request]{
		Description: "Cancel a timer.",
		Effect:      tool.EffectModify,
		Params:      []tool.Param[request]{idParam.Required()},
		Check:       t.checkID,
		Run: func(ctx context.Context, r *request) (string, error) {
			p, err := t.getPool(ctx)
			if err != nil {
				return "", err
			}
			return `{"timer_id":"` + strings.TrimSpace(r.id) + `","status":"cancelled"}`, p.Cancel(ctx, r.id)
		},
	}
}

// declareExpired exists so that a synthetic call names a tool that the provider knows.
func declareExpired() tool.Spec[request] {
	return tool.Spec[request]{
		Description: "Called for you on expiry. Never call it.",
		Effect:      tool.EffectRead,
		Params:      []tool.Param[request]{idParam},
		Run:         func(context.Context, *request) (string, error) { return `{"expired":false}`, nil },
	}
}

func formatTimer(t Timer, caller string) string {
	return string(append(appendTimer(append(make([]byte, 0, 192), '{'), "timer_id", t, caller), '}'))
}

func appendTimer(b []byte, idKey string, t Timer, caller string) []byte {
	b = jsonx.AppendBool(jsonx.AppendString(b, idKey, t.ID), "running", t.Remaining > 0)
	b = jsonx.AppendString(b, "duration", timeutil.FormatDuration(t.Duration))
	// It is rounded up, so that a running timer never shows 0ms.
	b = jsonx.AppendString(b, "remaining", timeutil.FormatDuration(t.Remaining+time.Millisecond-1))
	b = jsonx.AppendTime(jsonx.AppendOptionalString(b, "reminder", t.Reminder), "scheduled_end_at", t.Deadline)
	b = jsonx.AppendOptionalString(b, "repeat", t.Repeat)
	if t.Remaining == 0 {
		b = jsonx.AppendString(b, "late_by", timeutil.FormatDuration(time.Since(t.Deadline)))
	}
	if t.Caller != caller {
		b = jsonx.AppendOptionalString(b, "started_by", t.Caller)
	}
	return b
}
