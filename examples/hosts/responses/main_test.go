package main

import (
	"testing"

	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

var harness = hosttest.Harness[item]{Provider: mock.OpenAIResponses, NewHost: newHost, SetEnvironment: hosttest.SetOpenAIEnvironment}

func TestResponses(t *testing.T) { harness.RunSuite(t) }

func TestSyntheticCalls(t *testing.T) {
	h := harness
	h.UseSyntheticCalls = true
	h.RunWakeupTests(t)
}

func TestFailedResponseAndRefusalArePrinted(t *testing.T) {
	agent := harness.StartAgent(t)
	agent.EnterLine("Hello")
	agent.WaitForRequest().SendJSON(`{"status":"failed","error":{"code":"server_error","message":"service unavailable"},"output":[]}`)
	agent.WaitForError("service unavailable")
	agent.EnterLine("")
	agent.WaitForRequest().SendJSON(`{"output":[{"type":"message","role":"assistant","content":[{"type":"refusal","refusal":"I won't."}]}]}`)
	agent.WaitForOutput("I won't.")
}
