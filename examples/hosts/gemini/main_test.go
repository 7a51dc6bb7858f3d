package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

var harness = hosttest.Harness[content]{Provider: mock.Gemini, NewHost: newHost, SetEnvironment: setEnvironment}

func setEnvironment(t *testing.T, serverURL string) {
	t.Setenv("GOOGLE_GEMINI_BASE_URL", serverURL)
	t.Setenv("GEMINI_API_KEY", "test")
	t.Setenv("GOOGLE_API_KEY", "")
}

func TestGemini(t *testing.T) { harness.RunSuite(t) }

func TestResponseWithoutContent(t *testing.T) {
	agent := harness.StartAgent(t)
	agent.EnterLine("Hello")
	agent.WaitForRequest().SendJSON(`{"promptFeedback":{"blockReason":"SAFETY"}}`)
	agent.WaitForError("blocked")
	agent.EnterLine("")
	agent.WaitForRequest().SendJSON(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`)
	agent.WaitForError("MALFORMED_FUNCTION_CALL")
}

func TestNoticeIsUserMessage(t *testing.T) {
	messages, err := wire.Notice[content](wire.Gemini, tool.Notice{Call: tool.Call{Name: "timer_expired"}, Message: "Expired."})
	require.NoError(t, err)
	assert.Equal(t, []content{newUserMessage("Expired.")}, messages)
}
