package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// describeError returns the HTTP status and the message for a person. It logs
// an internal error instead of describing it, since it may name the database.
func describeError(ctx context.Context, err error) (status int, message string) {
	_, isRejection := errors.AsType[*tool.ParamError](err)
	switch {
	case errors.Is(err, agenda.ErrClosed):
		return http.StatusServiceUnavailable, "The server is shutting down."
	case errors.Is(err, agenda.ErrNoScope):
		return http.StatusInternalServerError, "The request names no scope. The host must pass a context from agenda.WithScope."
	case !isRejection:
		if ctx.Err() == nil {
			slog.ErrorContext(ctx, "agenda: a request to the web board failed", "scope", agenda.GetScope(ctx), "error", err)
		}
		return http.StatusInternalServerError, "The store cannot be used right now. The server's log has the cause."
	case errors.Is(err, task.ErrConflict):
		status = http.StatusConflict
	case errors.Is(err, task.ErrHeld):
		status = http.StatusLocked
	case errors.Is(err, task.ErrNotFound), errors.Is(err, timer.ErrNotFound):
		status = http.StatusNotFound
	default:
		status = http.StatusUnprocessableEntity
	}
	var lines []string
	for _, rejection := range listRejections(err) {
		lines = append(lines, formatRejection(rejection))
	}
	return status, strings.Join(lines, "\n")
}

func listRejections(err error) (rejections []*tool.ParamError) {
	var list validation.List
	list.Add(err)
	for _, item := range list {
		if rejection, ok := errors.AsType[*tool.ParamError](item); ok {
			rejections = append(rejections, rejection)
		}
	}
	return rejections
}

// formatRejection names the form's label in place of the tool parameter.
func formatRejection(rejection *tool.ParamError) string {
	param, _, _ := strings.Cut(rejection.Param, "[")
	if param == "" || param == "id" || param == "timer_id" {
		return capitalize(rejection.Message)
	}
	return getLabel(param) + ": " + rejection.Message
}

func getLabel(param string) string {
	switch param {
	case "history":
		return "Note"
	case "query":
		return "Search"
	case "depends_on", "remove_dependencies":
		return "Dependencies"
	}
	return capitalize(strings.ReplaceAll(param, "_", " "))
}

// capitalize is for the board's own ASCII text.
func capitalize(s string) string { return strings.ToUpper(s[:min(1, len(s))]) + s[min(1, len(s)):] }
