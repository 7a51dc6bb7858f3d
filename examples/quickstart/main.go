// Quickstart runs an agent loop over agenda's real tools and prints the
// conversation. It needs no key and no network: the model and the person are scripted.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func main() {
	if err := runConversation(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func runConversation(ctx context.Context, out io.Writer) error {
	wakeups := make(chan agenda.Wakeup, 1)
	service, err := agenda.New(nil, agenda.Config{OnWake: func(_ context.Context, w agenda.Wakeup) error {
		wakeups <- w
		return nil
	}})
	if err != nil {
		return err
	}
	defer service.Close()
	ctx = agenda.WithScope(ctx, "release")

	fmt.Fprintln(out, "(The model and the person are scripted. The tools and the wake-ups are real.)")
	fmt.Fprintln(out, "\nuser: Release version 2, and check on it once it has settled.")
	for model := newScript(); ; {
		text, calls := model.takeReply()
		fmt.Fprintf(out, "\nmodel: %s\n", text)
		for _, call := range calls {
			printCall(out, call, service.Registry().ExecuteCall(tool.WithCaller(ctx, "agent"), call))
		}
		if len(model) == 0 {
			return nil
		} else if calls != nil {
			continue
		}
		// The model has ended its turn, and costs nothing until it is woken.
		if err := answerQuestions(tool.WithCaller(ctx, "person"), service, out); err != nil {
			return err
		}
		for _, notice := range (<-wakeups).Notices {
			printNotice(out, notice)
		}
	}
}

// answerQuestions stands for the host's own interface.
func answerQuestions(ctx context.Context, service *agenda.Service, out io.Writer) error {
	tasks, err := service.Tasks(ctx)
	if err != nil {
		return err
	}
	page, err := tasks.ListTasks(ctx, task.Filter{HasQuestion: true})
	for _, t := range page.Tasks {
		fmt.Fprintf(out, "\n(a person answers %q)\n", t.Question)
		if _, err := tasks.UpdateTask(ctx, t.ID, task.Update{Answer: new("Yes, go ahead.")}); err != nil {
			return err
		}
	}
	return err
}
