package chat

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
)

// An inputLine is a line of input, or the error that ended the input.
type inputLine struct {
	text string
	err  error
}

// readLines reads input in a goroutine, so that a wake-up can interrupt the wait for a line.
func readLines(ctx context.Context, input io.Reader) <-chan inputLine {
	lines := make(chan inputLine)
	go func() {
		reader := bufio.NewReader(input)
		for {
			text, err := reader.ReadString('\n')
			if text != "" {
				err = nil // the last line has no newline; the next read returns the error again
			}
			select {
			case lines <- inputLine{strings.TrimSpace(text), err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

// A printer sanitizes all terminal output, because any of it may come from a model.
type printer struct{ output io.Writer }

func (p printer) printf(format string, args ...any) {
	fmt.Fprint(p.output, removeControlCharacters(fmt.Sprintf(format, args...)))
}

// printCall is a [tool.Hook] that prints each call's name and status.
func (p printer) printCall(ctx context.Context, call tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
	result := next(ctx, call)
	p.printf("[%s: %s]\n", call.Name, result.Status)
	return result
}

func (p printer) printEvents(events []agenda.Event) {
	for _, event := range events {
		if event.Timer != nil {
			p.printf("[timer expired: %q]\n", event.Timer.Reminder)
		} else {
			p.printf("[task %q: %s]\n", event.Task.Task.Title, event.Task.Kind)
		}
	}
}

// formatError appends the response body to the text of err. openai-go omits the
// body because it can contain secrets, so do not write the result to a log.
func formatError(err error) string {
	type responseError interface {
		error
		RawJSON() string
	}
	if response, ok := errors.AsType[responseError](err); ok && !strings.Contains(err.Error(), response.RawJSON()) {
		return err.Error() + ": " + response.RawJSON()
	}
	return err.Error()
}

// removeControlCharacters removes control and bidirectional formatting characters, except newline and tab.
func removeControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, text)
}
