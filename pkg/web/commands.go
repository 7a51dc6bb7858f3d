package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/timeutil"
)

const maxFormBytes = 2 << 20

// serveCommand runs the command that a form names. It replies with no content, or with an error as plain text.
func (h *handler) serveCommand(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The form is malformed, or larger than 2 MiB.", http.StatusBadRequest)
		return
	}
	for _, values := range r.PostForm {
		values[0] = normalizeNewlines(values[0])
	}
	if err := h.runCommand(r.Context(), r.PostForm, w.Header()); err != nil {
		status, message := describeError(r.Context(), err)
		http.Error(w, message, status)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// runCommand sets the Location header if it creates a task.
func (h *handler) runCommand(ctx context.Context, form url.Values, header http.Header) error {
	pools, err := h.openPools(ctx)
	if err != nil {
		return err
	}
	switch form.Get("command") {
	case "add":
		id, err := pools.tasks.CreateTask(ctx, task.CreateInput{Title: form.Get("title"), Parent: form.Get("parent"), Milestone: form.Get("milestone")})
		if err == nil {
			header.Set("Location", "?task="+id)
		}
		return err
	case "cancel-timer":
		return pools.timers.Cancel(ctx, form.Get("timer"))
	case "snooze":
		return snoozeTimer(ctx, pools.timers, form.Get("timer"), form.Get("delay"))
	}
	update, err := parseUpdate(form, newClock(ctx))
	if err != nil {
		return err
	}
	if _, err = pools.tasks.UpdateTask(ctx, form.Get("task"), update); errors.Is(err, task.ErrConflict) {
		addCurrentValues(ctx, pools.tasks, form.Get("task"), err)
	}
	return err
}

func parseUpdate(form url.Values, c clock) (task.Update, error) {
	switch command := form.Get("command"); command {
	case "edit":
		return parseEdit(form, c)
	case "answer":
		update := task.Update{Answer: new(form.Get("answer")), IfUnchanged: new(task.Task)}
		return update, decodeOriginal("answer", form.Get("original.answer"), &update.IfUnchanged.Question)
	case "note":
		return task.Update{History: new(form.Get("note"))}, nil
	case "set-status":
		return task.Update{
			Status: new(task.Status(form.Get("status"))), Takeover: form.Has("takeover"),
			IfUnchanged: &task.Task{Status: task.Status(form.Get("original.status"))},
		}, nil
	case "add-dependency":
		return task.Update{DependsOn: []string{form.Get("dependency")}}, nil
	case "remove-dependency":
		return task.Update{RemoveDependencies: []string{form.Get("dependency")}}, nil
	default:
		return task.Update{}, validation.Invalid("command", "%s is unknown; reload the page", text.Quote(command))
	}
}

// addCurrentValues extends each conflict in err with the value that the other caller wrote.
func addCurrentValues(ctx context.Context, pool *task.Pool, id string, err error) {
	current, getErr := pool.GetTask(ctx, id)
	if getErr != nil {
		return
	}
	fields := listAllFields()
	for _, rejection := range listRejections(err) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.param == rejection.Param })
		if i < 0 || !errors.Is(rejection, task.ErrConflict) {
			continue
		}
		if value := fields[i].newControl(&current, newClock(ctx)).Value; value == "" {
			rejection.Message += ". It is now empty."
		} else {
			rejection.Message += ". It is now “" + value + "”."
		}
	}
}

// snoozeTimer moves a timer to delay after its deadline, or after now if it is due.
func snoozeTimer(ctx context.Context, pool *timer.Pool, id, delay string) error {
	duration, err := timeutil.ParseDuration(delay)
	if err != nil {
		return validation.Invalid("delay", "%v", err)
	}
	current, err := pool.Get(ctx, id)
	if err != nil {
		return err
	}
	if current.Repeat != "" {
		return validation.Invalid("timer_id", "%s repeats, and a snooze would replace its rule", current.ID)
	}
	deadline := time.Now().Add(current.Remaining + duration)
	_, err = pool.Schedule(ctx, timer.ScheduleInput{TimerID: id, Time: deadline.UTC().Format(time.RFC3339Nano)})
	return err
}
