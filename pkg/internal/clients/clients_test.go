package clients

import (
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/tool"
)

func newService(t *testing.T) *agenda.Service {
	service, err := agenda.New(nil, agenda.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, service.Close()) })
	return service
}

func TestWaitLastsAsLongAsTheClientAllows(t *testing.T) {
	for name, expected := range map[string]time.Duration{
		"claude-code": 10 * time.Minute, "codex-mcp-client": 290 * time.Second, "gemini-cli-mcp-client": 590 * time.Second,
		"opencode": 50 * time.Second, "unknown": 50 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			server := mcpserver.New(newService(t).Registry(), mcpserver.Options{})
			server.AddReceivingMiddleware(ExtendMaxWait)
			serverTransport, clientTransport := mcp.NewInMemoryTransports()
			_, err := server.Connect(agenda.WithScope(t.Context(), "test"), serverTransport, nil)
			require.NoError(t, err)
			session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(t.Context(), clientTransport, nil)
			require.NoError(t, err)
			defer session.Close()

			start := time.Now()
			_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "start_timer", Arguments: jsontext.Value(`{"time":"1h"}`)})
			require.NoError(t, err)
			_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_timer", Arguments: jsontext.Value(`{"timer_id":"timer-1","wait":true}`)})
			require.NoError(t, err)
			require.Equal(t, expected, time.Since(start), name)
		})
	}
}

func TestHoldLastsOnlyUntilATimerWithinMaxHold(t *testing.T) {
	for _, c := range []struct {
		duration, expectedHold time.Duration
	}{{maxHold, maxHold}, {maxHold + time.Second, 0}} {
		synctest.Test(t, func(t *testing.T) {
			service := newService(t)
			ctx := tool.WithCaller(agenda.WithScope(t.Context(), "test"), "agent")
			timers, err := service.Timers(ctx)
			require.NoError(t, err)
			_, err = timers.Start(ctx, c.duration, "")
			require.NoError(t, err)
			w, err := receiver{Project{Service: service}, stateDirectory(t.TempDir())}.startWaiter(func() bool { return false })
			require.NoError(t, err)

			start := time.Now()
			isSent, err := w.holdAndDeliver(ctx, func(string) error { return nil })
			require.NoError(t, err)
			require.Equal(t, c.expectedHold, time.Since(start))
			require.Equal(t, c.expectedHold > 0, isSent)
		})
	}
}

func TestOnlyExpiredStateIsRemoved(t *testing.T) {
	parent := t.TempDir()
	createState := func(name string, age time.Duration) stateDirectory {
		state := stateDirectory(filepath.Join(parent, name))
		require.NoError(t, state.writeEntry(turnEndEntry, ""))
		require.NoError(t, os.Chtimes(string(state), time.Time{}, time.Now().Add(-age)))
		return state
	}
	resumed, expired, recent := createState("resumed", 2*stateRetention), createState("expired", 2*stateRetention), createState("recent", stateRetention/2)
	require.NoError(t, resumed.removeExpiredSiblings())
	require.True(t, resumed.hasEntry(turnEndEntry))
	require.True(t, recent.hasEntry(turnEndEntry))
	require.NoDirExists(t, string(expired))
}

func TestCutConversationKeepsTheOtherArguments(t *testing.T) {
	const member = `"agenda_conversation":{"client":"claude","id":"a"}`
	for arguments, expected := range map[string]string{
		`{` + member + `}`: `{}`,
		`{"b":1.50,` + member + `,"a":"\ud800","a":[]}`: `{"b":1.50,"a":"\ud800","a":[]}`,
	} {
		params := &mcp.CallToolParamsRaw{Arguments: []byte(arguments)}
		require.Equal(t, conversation{Client: "claude", ID: "a"}, cutConversation(params))
		require.Equal(t, expected, string(params.Arguments))
	}
	for _, arguments := range []string{`{"title":"agenda_conversation"}`, `{` + member, `"agenda_conversation"`} {
		params := &mcp.CallToolParamsRaw{Arguments: []byte(arguments)}
		require.Zero(t, cutConversation(params))
		require.Equal(t, arguments, string(params.Arguments))
	}
}
