package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
)

// maxRounds limits the requests of one turn, and therefore the cost of a model
// that loops. A plan takes about two rounds for each task.
const maxRounds = 200

// RetryHint is printed after a turn that did not finish.
const RetryHint = "[Press Enter to retry.]"

// RunConversation runs a conversation until input ends or ctx is cancelled.
func RunConversation[M any](ctx context.Context, input io.Reader, output io.Writer, options Options, newHost HostFactory[M]) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	service, err := agenda.New(nil, agenda.Config{}) // with a nil database, state is in memory
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	tools := service.Registry()
	ctx = tool.WithCaller(agenda.WithScope(ctx, "terminal"), "assistant")

	c := conversation[M]{service: service, options: options, output: output}
	systemPrompt := "You are an assistant in a terminal. Answer briefly, in plain text.\n\n" + tools.Instructions()
	if c.host, err = newHost(ctx, HostConfig{options.Model, systemPrompt, tools.With(c.printCall)}); err != nil {
		return err
	}
	if options.UseSyntheticCalls && c.host.ConvertNotice == nil {
		return errors.New("-user-notices=false is not supported: this provider rejects synthetic calls")
	}
	return c.runLoop(ctx, readLines(ctx, input))
}

// A conversation's history is append-only, and a reply is appended together
// with its results. After a failed request it is therefore valid to resend,
// and it still contains every wake-up.
type conversation[M any] struct {
	printer
	options    Options
	host       Host[M]
	service    *agenda.Service
	history    []M
	needsReply bool // the model has not replied to the last message of history
}

func (c *conversation[M]) runLoop(ctx context.Context, lines <-chan inputLine) error {
	for {
		c.printf("> ")
		if err := c.waitForMessage(ctx, lines); errors.Is(err, io.EOF) {
			c.printf("\n")
			if c.needsReply {
				return errors.New("the input ended before the model replied")
			}
			return nil
		} else if err != nil {
			return err
		}
		if err := c.runTurn(ctx); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			c.printf("[%s]\n%s\n", formatError(err), RetryHint)
		}
	}
}

// waitForMessage blocks until the user enters a line or a wake-up is due. If
// both happen at once, it appends both.
func (c *conversation[M]) waitForMessage(ctx context.Context, lines <-chan inputLine) error {
	waitCtx, stopWaiting := context.WithCancel(ctx)
	var line inputLine
	var receiver sync.WaitGroup
	receiver.Go(func() {
		select {
		case line = <-lines:
			stopWaiting()
		case <-waitCtx.Done():
		}
	})
	wakeup, err := c.service.Wait(waitCtx)
	stopWaiting()
	receiver.Wait()
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	if err := c.appendWakeup(wakeup); err != nil {
		return err
	}
	if line.text != "" {
		c.appendMessages(c.host.NewUserMessage(line.text))
	}
	return cmp.Or(ctx.Err(), line.err)
}

// runTurn sends requests until a reply has no tool calls.
func (c *conversation[M]) runTurn(ctx context.Context) error {
	for roundCount := 0; c.needsReply; roundCount++ {
		if roundCount == maxRounds {
			return fmt.Errorf("paused after %d rounds of tool calls", maxRounds)
		}
		wakeup, err := c.service.Take(ctx, 0)
		if err != nil {
			return err
		}
		if err := c.appendWakeup(wakeup); err != nil {
			return err
		}
		round, err := c.host.RunRound(ctx, c.history)
		if err != nil {
			return err
		}
		if text := strings.TrimSpace(round.Text); text != "" {
			c.printf("%s\n", text)
		} else if len(round.Results) == 0 {
			// Providers reject a history that contains an empty reply.
			c.printf("[The reply was empty.]\n")
			round.Reply = nil
		}
		c.history = slices.Concat(c.history, round.Reply, round.Results)
		c.needsReply = len(round.Results) > 0
	}
	return nil
}

// appendWakeup appends the messages of wakeup, which may have no events.
func (c *conversation[M]) appendWakeup(wakeup agenda.Wakeup) error {
	if len(wakeup.Events) == 0 {
		return nil
	}
	c.printEvents(wakeup.Events)
	if !c.options.UseSyntheticCalls {
		c.appendMessages(c.host.NewUserMessage(wakeup.Message))
		return nil
	}
	for _, notice := range wakeup.Notices {
		messages, err := c.host.ConvertNotice(notice)
		if err != nil {
			return err
		}
		c.appendMessages(messages...)
	}
	return nil
}

func (c *conversation[M]) appendMessages(messages ...M) {
	c.history, c.needsReply = append(c.history, messages...), true
}
