package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/text"
)

// catchBrokenPipe makes a write to a closed standard output fail instead of
// ending the process, which may have leases and claims to release. Unlike
// signal.Ignore, it is not inherited by child processes.
func catchBrokenPipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// deliverByPrinting counts the wake-ups that takeAndPrint takes as delivered only if it returns nil.
func deliverByPrinting(ctx context.Context, takeAndPrint func(context.Context) error) error {
	catchBrokenPipe()
	ctx, receipts := delivery.Defer(ctx)
	if err := takeAndPrint(ctx); err != nil {
		return errors.Join(err, receipts.Settle(delivery.Failed))
	}
	return receipts.Settle(delivery.Delivered)
}

// printOutput writes to standard output, with control characters escaped.
func printOutput(output string) error { return printRendered(text.EscapeTerminal(output)) }

// printRendered writes output unchanged, so its stored text must have been through package render or formatJSON.
func printRendered(output string) error {
	_, err := os.Stdout.WriteString(output)
	return err
}

// formatJSON returns one line, in which a nil slice is [].
func formatJSON[T any](value T) (string, error) {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return text.EscapeTerminal(string(data)) + "\n", err
}

func printJSON[T any](value T) error {
	output, err := formatJSON(value)
	if err != nil {
		return err
	}
	return printRendered(output)
}

// printDiagnostic writes a line to standard error, with control characters escaped.
func printDiagnostic(message string) {
	fmt.Fprintln(os.Stderr, "agenda:", text.EscapeTerminal(strings.ReplaceAll(message, "\t", "  ")))
}

// formatTaskCount returns "1 task" or, for example, "2 tasks".
func formatTaskCount(count int) string {
	if count == 1 {
		return "1 task"
	}
	return fmt.Sprint(count, " tasks")
}
