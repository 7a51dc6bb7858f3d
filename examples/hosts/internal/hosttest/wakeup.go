package hosttest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

// RunWakeupTests runs the tests whose result depends on UseSyntheticCalls.
func (h Harness[M]) RunWakeupTests(t *testing.T) {
	t.Run("a timer wakes the agent", h.testTimerWakeup)
	t.Run("an answer wakes the agent", h.testAnswerWakeup)
	t.Run("wake-ups are resent after failed requests", h.testFailedRequests)
}

// waitForExpiry returns the request that a timer causes while the agent waits for input.
func (h Harness[M]) waitForExpiry(t *testing.T) (*Agent, *mock.Request) {
	t.Helper()
	agent := h.StartAgent(t)
	agent.EnterLine("Remind me")
	request := agent.WaitForRequest()
	// A timer that expires before the next request is delivered in the same turn. Retry with a longer one.
	for _, duration := range []string{"50ms", "500ms", "5s"} {
		call := mock.NewCall(duration, "start_timer", `{"time":"`+duration+`","reminder":"Check the build"}`)
		request.SendReply("", call)
		if request = agent.WaitForRequest(); GetLastEntries(t, request, 1)[0].CallID == call.ID {
			break
		}
	}
	require.False(t, h.getResults(t, request, 1)[0].IsError)
	request.SendReply("I will.")
	return agent, agent.WaitForRequest()
}

func (h Harness[M]) testTimerWakeup(t *testing.T) {
	agent, request := h.waitForExpiry(t)
	entries := GetLastEntries(t, request, 3)
	assert.Contains(t, entries[2].Text, "Check the build")
	if h.UseSyntheticCalls {
		assert.Equal(t, "I will.", entries[0].Text)
		assert.Equal(t, mock.Entry{Kind: mock.ToolCall, CallID: entries[2].CallID, Text: "timer_expired"}, entries[1])
		assert.Regexp(t, "^[A-Za-z0-9]{9}$", entries[2].CallID)
	} else {
		assert.Equal(t, "I will.", entries[1].Text)
		assert.Equal(t, mock.UserText, entries[2].Kind)
		assert.Contains(t, entries[2].Text, "not from the user")
	}
	// The provider must also accept tool calls that follow the wake-up.
	request.SendReply("", mock.NewCall("after", "list_timers", `{}`))
	agent.WaitForRequest().SendReply("The build has finished.")
	agent.WaitForOutput("The build has finished.")
}

func (h Harness[M]) testAnswerWakeup(t *testing.T) {
	agent := h.StartAgent(t)
	agent.EnterLine("Deploy it")
	agent.WaitForRequest().SendReply("", mock.NewCall("a", "create_task", `{"title":"Deploy","key":"deploy","question":"Which region?"}`))
	agent.WaitForRequest().SendReply("Waiting for an answer.")
	agent.WaitForOutput("Waiting for an answer.")

	agent.executeAsUser("update_task", `{"id":"deploy","answer":"eu-north-1"}`)
	entries := GetLastEntries(t, agent.WaitForRequest(), 2)
	assert.Equal(t, "Waiting for an answer.", entries[0].Text)
	assert.Equal(t, mock.UserText, entries[1].Kind)
	assert.Contains(t, entries[1].Text, "not from the user")
	assert.Contains(t, entries[1].Text, "eu-north-1")
}

func (h Harness[M]) testFailedRequests(t *testing.T) {
	agent, request := h.waitForExpiry(t)
	request.SendError("service unavailable")
	agent.WaitForError("service unavailable")
	agent.EnterLine("")
	retry := agent.WaitForRequest()
	assert.Equal(t, request.History, retry.History)
	retry.SendError("service unavailable")
	agent.WaitForError("service unavailable")

	// A later wake-up also causes a retry, which contains both.
	agent.executeAsUser("create_task", `{"title":"Review the logs","assignee":"assistant"}`)
	retry = agent.WaitForRequest()
	require.Len(t, retry.History, len(request.History)+1)
	assert.Equal(t, request.History, retry.History[:len(request.History)])
	assert.Contains(t, GetLastEntries(t, retry, 1)[0].Text, "Review the logs")
}
