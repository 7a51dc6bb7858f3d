package web

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// A page is the data of templates/page.html. Exactly one of its views is set.
type page struct {
	Title, Scope, Zone, AssetVersion string
	Viewer                           *person
	QuestionCount                    int

	Board    *boardView
	Task     *taskView
	Graph    *graphView
	Timeline *timelineView
	Error    *errorView
}

type errorView struct{ Heading, Message string }

// A pageRequest is what every view is built from.
type pageRequest struct {
	clock
	pool   *task.Pool
	query  url.Values
	viewer string
}

func (h *handler) servePage(w http.ResponseWriter, r *http.Request) {
	ctx, status := r.Context(), http.StatusOK
	request := &pageRequest{clock: newClock(ctx), query: r.URL.Query(), viewer: tool.Caller(ctx)}
	p := page{Scope: agenda.GetScope(ctx), Zone: request.formatZone(), AssetVersion: getAssetVersion(), Viewer: newPerson(request.viewer)}
	if err := h.fillPage(ctx, request, &p); err != nil {
		p.Error = &errorView{Heading: "The board is unavailable"}
		if status, p.Error.Message = describeError(ctx, err); status < http.StatusInternalServerError {
			p.Error.Heading = "There is no such page"
		}
		p.Title = p.Error.Heading
	}
	var body bytes.Buffer
	if err := getTemplates().ExecuteTemplate(&body, "page.html", &p); err != nil {
		panic(err) // the templates and their data are this package's own
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // an error means that the browser has gone
}

func (h *handler) fillPage(ctx context.Context, r *pageRequest, p *page) (err error) {
	if r.pool, err = h.service.Tasks(ctx); err != nil {
		return err
	}
	if p.QuestionCount, err = r.countTasks(ctx, task.Filter{HasQuestion: true}); err != nil {
		return err
	}
	switch view := r.query.Get("view"); {
	case view == "graph":
		p.Title = "Graph"
		p.Graph, err = r.buildGraphView(ctx)
	case view == "timeline":
		p.Title = "Timeline"
		p.Timeline, err = r.buildTimelineView(ctx, h.service)
	case view != "" && view != "board":
		err = validation.New(task.ErrNotFound, "view", "%s is not board, graph or timeline", text.Quote(view))
	case r.query.Has("task"):
		if p.Task, err = r.buildTaskView(ctx); err == nil {
			p.Title = p.Task.Title
		}
	default:
		p.Title = "Board"
		p.Board, err = r.buildBoardView(ctx)
	}
	return err
}

func (r *pageRequest) countTasks(ctx context.Context, filter task.Filter) (int, error) {
	filter.Limit = 1
	listing, err := r.pool.ListTasks(ctx, filter)
	return len(listing.Tasks) + listing.More, err
}

// A clock formats times relative to one instant, in the request's zone.
type clock struct {
	render.Terminal
	Now time.Time
}

func newClock(ctx context.Context) clock {
	now := time.Now()
	return clock{render.Terminal{GetNow: func() time.Time { return now }, Location: timeutil.GetLocation(ctx, nil)}, now}
}

// formatAge is FormatRelativeTime, but does not count seconds, which would be stale before the next refresh.
func (c clock) formatAge(at time.Time) string {
	if at.Sub(c.Now).Abs() < time.Minute && !at.After(c.Now) {
		return "just now"
	}
	return c.FormatRelativeTime(at)
}

func (c clock) formatZone() string {
	if name := c.Location.String(); name != "Local" {
		return name
	}
	return c.Now.In(c.Location).Format("UTC-07:00")
}

// formatCount returns "1 task" or "2 tasks".
func formatCount(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
