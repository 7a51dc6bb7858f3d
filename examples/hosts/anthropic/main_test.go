package main

import (
	"testing"

	"github.com/agenda/agenda/examples/hosts/internal/hosttest"
	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

var harness = hosttest.Harness[message]{Provider: mock.Anthropic, NewHost: newHost, SetEnvironment: hosttest.SetAnthropicEnvironment}

func TestAnthropic(t *testing.T) { harness.RunSuite(t) }

func TestSyntheticCalls(t *testing.T) {
	h := harness
	h.UseSyntheticCalls = true
	h.RunWakeupTests(t)
}

func TestTruncatedCallIsNotRun(t *testing.T) {
	harness.AssertTruncatedCallIsNotRun(t, hosttest.TruncatedAnthropicReply)
}
