// Package chat is the provider-independent part of a terminal agent. It creates
// the service, reads the user's input, and resumes the model on each wake-up.
// Each program supplies a [Host].
package chat

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/agenda/agenda/tool"
)

// A Host adapts one provider, whose messages have type M.
type Host[M any] struct {
	NewUserMessage func(text string) M
	// ConvertNotice returns a timer's notice as a synthetic call and its result,
	// and a task's as a user message. It is nil if the provider rejects synthetic calls.
	ConvertNotice func(tool.Notice) ([]M, error)
	// RunRound sends one request and executes the tool calls of the reply.
	RunRound func(ctx context.Context, history []M) (Round[M], error)
}

// A Round is a model's reply and the results of its tool calls.
type Round[M any] struct {
	Text    string // printed to the terminal
	Reply   []M
	Results []M // empty if the model's turn has ended
}

// A HostConfig is the input of a [HostFactory].
type HostConfig struct {
	Model        string
	SystemPrompt string
	Tools        *tool.Registry
}

// A HostFactory creates a host.
type HostFactory[M any] func(context.Context, HostConfig) (Host[M], error)

// Options are the command-line options of an agent.
type Options struct {
	Model string
	// UseSyntheticCalls delivers a timer's expiry as a synthetic tool call
	// instead of a user message. Some endpoints reject such calls.
	UseSyntheticCalls bool
}

// RunProgram parses the flags and runs a conversation on standard input and output.
func RunProgram[M any](defaultModel string, newHost HostFactory[M]) {
	model := flag.String("model", defaultModel, "the model's name")
	useUserNotices := flag.Bool("user-notices", true, "deliver a timer's expiry as a user message; if false, as a synthetic tool call")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := RunConversation(ctx, os.Stdin, os.Stdout, Options{Model: *model, UseSyntheticCalls: !*useUserNotices}, newHost)
	isInterrupted := ctx.Err() != nil
	stop()
	if err != nil && !isInterrupted {
		fmt.Fprintln(os.Stderr, removeControlCharacters(err.Error()))
		os.Exit(1)
	}
}
