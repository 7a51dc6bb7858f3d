package chat

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool"
)

// A fakeModel implements the rounds of a host whose messages are strings.
type fakeModel func(ctx context.Context, tools *tool.Registry, history []string) (Round[string], error)

func (m fakeModel) newHost(_ context.Context, config HostConfig) (Host[string], error) {
	return Host[string]{
		NewUserMessage: func(text string) string { return text },
		RunRound: func(ctx context.Context, history []string) (Round[string], error) {
			return m(ctx, config.Tools, history)
		},
	}, nil
}

func (m fakeModel) runConversation(ctx context.Context, input io.Reader) (string, error) {
	var output strings.Builder
	err := RunConversation(ctx, input, &output, Options{}, m.newHost)
	return output.String(), err
}

var roundWithCall = Round[string]{Reply: []string{"call"}, Results: []string{"result"}}

func TestEachLineStartsOneTurn(t *testing.T) {
	longLine := strings.Repeat("x", 1<<17)
	var lastHistory []string
	output, err := fakeModel(func(_ context.Context, _ *tool.Registry, history []string) (Round[string], error) {
		lastHistory = history
		return Round[string]{Text: "Yes.", Reply: []string{"yes"}}, nil
	}).runConversation(t.Context(), strings.NewReader(longLine+"\r\n\n \nno newline"))
	require.NoError(t, err)
	assert.Equal(t, []string{longLine, "yes", "no newline"}, lastHistory)
	assert.Equal(t, "> Yes.\n> > > Yes.\n> \n", output)
}

func TestRoundsAreLimited(t *testing.T) {
	requestCount := 0
	output, err := fakeModel(func(context.Context, *tool.Registry, []string) (Round[string], error) {
		requestCount++
		return roundWithCall, nil
	}).runConversation(t.Context(), strings.NewReader("Go\n\n"))
	require.ErrorContains(t, err, "before the model replied")
	assert.Equal(t, 2*maxRounds, requestCount, "an empty line allows another maxRounds")
	assert.Contains(t, output, "paused after 200 rounds")
}

func TestExpiryDuringTurnIsAppendedAfterResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lastHistory []string
		_, err := fakeModel(func(ctx context.Context, tools *tool.Registry, history []string) (Round[string], error) {
			if lastHistory = history; len(history) > 1 {
				return Round[string]{Text: "Done."}, nil
			}
			result := tools.Execute(ctx, "start_timer", json.RawMessage(`{"time":"1s","reminder":"Check the build"}`))
			time.Sleep(time.Minute)
			return roundWithCall, result.Err
		}).runConversation(t.Context(), strings.NewReader("Go\n"))
		require.NoError(t, err)
		require.Len(t, lastHistory, 4)
		assert.Equal(t, []string{"Go", "call", "result"}, lastHistory[:3])
		assert.Contains(t, lastHistory[3], "Check the build")
	})
}

func TestTaskDateWakesIdleAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input, inputWriter := io.Pipe()
		go func() {
			_, err := io.WriteString(inputWriter, "Go\n")
			time.Sleep(2 * time.Hour)
			inputWriter.CloseWithError(err)
		}()
		startTime := time.Now()
		var wakeupDelay time.Duration
		output, err := fakeModel(func(ctx context.Context, tools *tool.Registry, history []string) (Round[string], error) {
			if len(history) > 1 {
				wakeupDelay = time.Since(startTime)
				return Round[string]{Text: "Deploying."}, nil
			}
			result := tools.Execute(ctx, "create_task", json.RawMessage(`{"title":"Deploy","not_before":"1h"}`))
			return Round[string]{Text: "Scheduled."}, result.Err
		}).runConversation(t.Context(), input)
		require.NoError(t, err)
		assert.Equal(t, time.Hour, wakeupDelay)
		assert.Regexp(t, `\[task "Deploy": \w+\]\nDeploying`, output)
	})
}

// Each timer expires at the instant at which a line arrives.
func TestSimultaneousLineAndWakeupAreBothAppended(t *testing.T) {
	const lineCount = 50
	synctest.Test(t, func(t *testing.T) {
		input, inputWriter := io.Pipe()
		go func() {
			for range lineCount {
				_, err := io.WriteString(inputWriter, "User line\n")
				assert.NoError(t, err)
				time.Sleep(time.Second)
			}
			time.Sleep(time.Hour)
			assert.NoError(t, inputWriter.Close())
		}()
		var transcript string
		timerCount := 0
		_, err := fakeModel(func(ctx context.Context, tools *tool.Registry, history []string) (Round[string], error) {
			transcript = strings.Join(history, "\n")
			for ; timerCount < strings.Count(transcript, "User line"); timerCount++ {
				require.NoError(t, tools.Execute(ctx, "start_timer", json.RawMessage(`{"time":"1s","reminder":"Check the build"}`)).Err)
			}
			return Round[string]{Text: "OK."}, nil
		}).runConversation(t.Context(), input)
		require.NoError(t, err)
		assert.Equal(t, lineCount, strings.Count(transcript, "User line"))
		assert.Equal(t, lineCount, strings.Count(transcript, "Check the build"))
	})
}

func TestControlCharactersAreRemovedFromOutput(t *testing.T) {
	const unsafeText = "a\x1b[2J\u009b\r\a\u202eb"
	output, err := fakeModel(func(ctx context.Context, tools *tool.Registry, history []string) (Round[string], error) {
		if len(history) > 1 {
			return Round[string]{}, errors.New(unsafeText)
		}
		tools.Execute(ctx, unsafeText, nil)
		return Round[string]{Text: unsafeText + "\n\tc", Results: roundWithCall.Results}, nil
	}).runConversation(t.Context(), strings.NewReader("Go\n"))
	require.Error(t, err)
	assert.Equal(t, "> [a[2Jb: error]\na[2Jb\n\tc\n[a[2Jb]\n"+RetryHint+"\n> \n", output)
}

func TestCancellationEndsConversation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output, err := fakeModel(func(context.Context, *tool.Registry, []string) (Round[string], error) {
		cancel()
		return Round[string]{}, ctx.Err()
	}).runConversation(ctx, strings.NewReader("Go\n"))
	require.ErrorIs(t, err, context.Canceled)
	assert.NotContains(t, output, RetryHint)
}

func TestInputErrorIsReturned(t *testing.T) {
	_, err := fakeModel(nil).runConversation(t.Context(), iotest.ErrReader(io.ErrClosedPipe))
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestUnsupportedSyntheticCallsAreRejected(t *testing.T) {
	err := RunConversation(t.Context(), strings.NewReader(""), io.Discard, Options{UseSyntheticCalls: true}, fakeModel(nil).newHost)
	assert.ErrorContains(t, err, "-user-notices=false is not supported")
}
