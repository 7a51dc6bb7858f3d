package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
)

const (
	// maxCheckOutputBytes is how much of the end of a done check's output the model reads.
	maxCheckOutputBytes = 4000
	// checkPipeTimeout is how long a check's background processes may hold its output open after it exits.
	checkPipeTimeout = time.Second
)

// A doneCheck is the operator's shell command, which must succeed before a tool call marks a task done.
type doneCheck struct {
	commandLine string
	timeout     time.Duration
}

// checkTask runs the command with t on its standard input. Its error is written for the model.
func (c doneCheck) checkTask(ctx context.Context, t task.Task) error {
	input, err := json.Marshal(t)
	if err != nil {
		return err
	}
	checkCtx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var output tailBuffer
	command := newShellCommand(checkCtx, c.commandLine)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(append(input, '\n')), &output, &output
	command.WaitDelay = checkPipeTimeout
	switch err = command.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case checkCtx.Err() != nil:
		err = fmt.Errorf("timed out after %s", timeutil.FormatDuration(c.timeout))
	}
	if tail := output.String(); tail != "" {
		return fmt.Errorf("the done check failed (%w); its output ends with:\n%s", err, tail)
	}
	return fmt.Errorf("the done check failed (%w), with no output", err)
}

// A tailBuffer keeps the last maxCheckOutputBytes that were written to it.
type tailBuffer struct{ data []byte }

func (b *tailBuffer) Write(data []byte) (int, error) {
	b.data = append(b.data, data...)
	b.data = b.data[max(0, len(b.data)-maxCheckOutputBytes):]
	return len(data), nil
}

func (b *tailBuffer) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(b.data), ""))
}
