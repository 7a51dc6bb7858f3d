package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
)

// maxBoardRows bounds each section of the board on a terminal, so that its start stays in view.
const maxBoardRows = 20

type boardOptions struct {
	format        string
	isJSON, watch bool
}

func newBoardCommand(o *globalOptions) *cobra.Command {
	var options boardOptions
	command := &cobra.Command{
		Use:     "board",
		Short:   "Show the plan, starting with what needs you",
		Example: "  agenda board\n  agenda board --watch\n  agenda board --web\n  agenda board --format markdown > PLAN.md",
		Args:    requireArguments(0, 0),
		RunE:    func(command *cobra.Command, _ []string) error { return runBoard(command.Context(), o, options) },
	}
	command.Flags().StringVar(&options.format, "format", "text", "the output's `format`: text, markdown or mermaid")
	command.Flags().BoolVar(&options.isJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&options.watch, "watch", false, "keep it up to date until interrupted")
	command.MarkFlagsMutuallyExclusive("format", "json")
	addWebFlags(command, o)
	return command
}

// A boardFormatter returns the board in a form that is safe to print.
type boardFormatter func(ctx context.Context, service *agenda.Service) (string, error)

func runBoard(ctx context.Context, o *globalOptions, options boardOptions) error {
	format, err := options.getFormatter(o.getPersonName())
	if err != nil {
		return err
	}
	t, err := resolveTarget(o)
	if err != nil {
		return err
	}
	if options.watch {
		return watchBoard(ctx, t, format, options.format == "text" && !options.isJSON)
	}
	return t.withServiceOrEmpty(ctx, func(ctx context.Context, service *agenda.Service) error {
		output, err := format(ctx, service)
		if err != nil {
			return err
		}
		return printRendered(output)
	})
}

func (options boardOptions) getFormatter(viewer string) (boardFormatter, error) {
	var format func(render.Board) (string, error)
	switch {
	case options.isJSON:
		return formatBoardJSON, nil
	case options.format == "text":
		format = func(board render.Board) (string, error) { return formatTextBoard(board, options.watch) }
	case options.format == "markdown":
		format = func(board render.Board) (string, error) {
			return render.FormatMarkdown(board.Plan) + render.FormatMarkdownTimers(board.Timers, time.Now()), nil
		}
	case options.format == "mermaid":
		format = func(board render.Board) (string, error) { return render.FormatMermaid(board.Plan), nil }
	default:
		return nil, newUsageError("--format must be text, markdown or mermaid")
	}
	return func(ctx context.Context, service *agenda.Service) (string, error) {
		board := render.Board{Viewer: viewer}
		pool, err := service.Tasks(ctx)
		if err != nil {
			return "", err
		}
		if board.Plan, err = pool.Outline(ctx); err != nil {
			return "", err
		}
		if board.Timers, err = listTimers(ctx, service); err != nil {
			return "", err
		}
		return format(board)
	}, nil
}

// formatTextBoard omits rows only on a terminal. With fitsScreen, it omits as many as its height requires.
func formatTextBoard(board render.Board, fitsScreen bool) (string, error) {
	terminal, err := newTerminal()
	if err != nil {
		return "", err
	}
	_, height := getTerminalSize(os.Stdout)
	if height > 0 {
		board.MaxRows = maxBoardRows
	}
	output := terminal.FormatBoard(board)
	for fitsScreen && board.MaxRows > 1 && strings.Count(output, "\n") >= height {
		board.MaxRows = board.MaxRows * 3 / 4
		output = terminal.FormatBoard(board)
	}
	return output, nil
}

func formatBoardJSON(ctx context.Context, service *agenda.Service) (string, error) {
	var board struct {
		Tasks  []task.Task    `json:"tasks"`
		Timers []render.Timer `json:"timers"`
	}
	pool, err := service.Tasks(ctx)
	if err != nil {
		return "", err
	}
	if board.Tasks, err = listAllTasks(ctx, pool); err != nil {
		return "", err
	}
	if board.Timers, err = listTimers(ctx, service); err != nil {
		return "", err
	}
	return formatJSON(board)
}
