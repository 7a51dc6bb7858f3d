package task

import (
	"context"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// statusAll is the value of read_task's status that sets Filter.All.
const statusAll Status = "all"

type readRequest struct {
	Filter
	id      string
	isBrief bool
}

func (t *toolset) declareRead() tool.Spec[readRequest] {
	type request = readRequest
	return tool.Spec[request]{
		Description: "Read one whole task by id, or list open tasks that match.",
		Effect:      tool.EffectRead,
		Params: []tool.Param[request]{
			tool.ID("id", "Key or id", func(r *request) *string { return &r.id }).Alias("task_id").AcceptNumber(),
			tool.Bool("brief", "Cheapest: a line per task, yours first, <- blockers", func(r *request) *bool { return &r.isBrief }),
			tool.Bool("available", "Only what you can work on now", func(r *request) *bool { return &r.Available }),
			tool.Enum("status", "Filter", append(slices.Clip(statuses), statusAll), func(r *request) *Status { return &r.Status }).
				Reject("blocked", "blocked tasks that are not started are pending; brief shows what blocks each"),
			tool.Enum("priority", "Filter", priorities, func(r *request) *Priority { return &r.Priority }),
			tool.Enum("type", "Filter", types, func(r *request) *Type { return &r.Type }),
			tool.String("milestone", "Filter", func(r *request) *string { return &r.Milestone }),
			tool.ID("parent", "Its descendants", func(r *request) *string { return &r.Parent }).Alias("parent_id").AcceptNumber(),
			tool.ID("assignee", "Or owner; me", func(r *request) *string { return &r.Assignee }).Alias("owner"),
			tool.Parsed("since", "Changed since a date, or within 1d", func(ctx context.Context, r *request, value string) (err error) {
				r.Since, err = timeutil.ParseSince(value, time.Now(), timeutil.GetLocation(ctx, t.Location))
				return err
			}),
			tool.String("query", "Text or regex; finds done tasks too", func(r *request) *string { return &r.Query }),
			tool.Int("limit", "Max tasks", func(r *request) *int { return &r.Limit }),
			tool.ID("cursor", "From the last page", func(r *request) *string { return &r.Cursor }),
		},
		Run: t.runRead,
		Check: func(ctx context.Context, r *request) error {
			_, err := t.runRead(ctx, r)
			return err
		},
	}
}

func (t *toolset) runRead(ctx context.Context, r *readRequest) (reply string, err error) {
	p, err := t.getPool(ctx)
	if err != nil {
		return "", err
	}
	if r.id != "" {
		return p.readTaskJSON(ctx, r)
	}
	if r.Status == statusAll {
		r.Status, r.All = "", true
	}
	err = p.runListing(ctx, &r.Filter, r.isBrief, func(l *listing) {
		if r.isBrief {
			reply = p.formatBrief(l)
		} else {
			reply = buildString(func(b []byte) []byte { return p.appendPage(b, l) })
		}
	})
	return reply, err
}

func (p *Pool) readTaskJSON(ctx context.Context, r *readRequest) (reply string, err error) {
	err = p.view(ctx, func() error {
		var errs validation.List
		n, err := p.state.resolveName("id", r.id)
		if errs.Add(err); r.Available {
			errs.Add(validation.Invalid("available", "cannot go with id; send one of the two"))
		}
		if errs == nil {
			reply = buildString(func(b []byte) []byte { return p.appendTaskJSON(b, n) })
		}
		return errs.Err()
	})
	return reply, err
}

func (p *Pool) appendPage(b []byte, l *listing) []byte {
	const maxMoreLength = len(`,{"more":1000000,"cursor":"p1099511627776.b2k3j2h4g5x"}`)
	budget := text.Budget{Limit: p.config.MaxListLength}
	b = append(b, '[')
	for n := range l.All {
		previousLength := len(b)
		b = p.appendListedJSON(jsonx.AppendComma(b), n, l)
		if previousLength > 1 && !budget.Fits(b, min(l.Remaining-1, 1)*maxMoreLength+len("]")) {
			b = b[:previousLength]
			break
		}
	}
	if l.Remaining > 0 {
		b = append(jsonx.AppendString(jsonx.AppendInt(append(b, ",{"...), "more", l.Remaining), "cursor", l.formatCursor()), '}')
	}
	return append(b, ']')
}
