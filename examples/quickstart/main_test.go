package main

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestAnswerAndTimerWakeTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		require.NoError(t, runConversation(t.Context(), &out))
		require.NotContains(t, out.String(), "    error: ")
		require.Regexp(t, `(?s)Subtasks created.*person answers.*"event":"answered".*timer_expired.*"expired":true.*release Release version 2 2/3.*healthy`, out.String())
	})
}
