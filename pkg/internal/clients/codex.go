package clients

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

const (
	// CodexWakeFlag is the flag of agenda serve that sets [SessionOptions.WakesCodex].
	CodexWakeFlag = "wake-codex"

	codexName         = "codex"
	codexServerTable  = "mcp_servers.agenda"
	codexQueueTimeout = 30 * time.Second
	// By default, Codex's daemon keeps a thread for a minute after its terminal quits, and would run a queued turn in that time.
	codexUnloadDelayKey = "thread_unload_delay_secs"
	// codexUnloadDelayComment tells --remove that the setting is not the user's.
	codexUnloadDelayComment = "added by agenda setup, so that no wake-up starts a turn after you quit"
)

func newCodexClient() *Client {
	return &Client{
		Name: codexName, mcpName: "codex-mcp-client", maxWait: 290 * time.Second, planSetup: planCodexSetup,
		hooks: []hook{
			{action: "start", run: handleStart, event: "SessionStart"},
			// The server learns of a thread only from a tool call, which a resumed thread may never make.
			{action: "resume", run: handleCodexResume, event: "SessionStart", matcher: "resume", options: handlerOptions{Async: true, Timeout: maxBackgroundWait.Seconds()}},
			{action: "prompt", run: handleCodexPrompt, event: "UserPromptSubmit"},
			{action: "tool-result", run: handleToolResult, event: "PostToolUse"},
			{action: "stop", run: handleCodexStop, event: "Stop"},
			{action: "end", run: handleEnd, event: "SessionEnd", options: handlerOptions{Timeout: 3}}, // the most that Codex allows
		},
	}
}

func planCodexSetup(s *setup) error {
	directory, err := getConfigDirectory("CODEX_HOME", ".codex")
	if err != nil {
		return err
	}
	s.Allowed = `agenda's tools, with default_tools_approval_mode = "approve" for its server`
	s.Steps = []string{
		"Start codex in a terminal, and trust agenda's hooks when it asks. Until then the tools work, but Codex skips the hooks, so the model gets no briefing.",
		"If Codex is running, quit it and run: codex app-server daemon restart",
	}
	change, err := configfile.EditTOML(filepath.Join(directory, "config.toml"), func(document *configfile.TOML) error { return editCodexConfig(s, document) })
	if err != nil {
		return err
	}
	s.addChange(change, "the MCP server and "+codexUnloadDelayKey)
	return s.editJSON(filepath.Join(directory, "hooks.json"), "the hooks", func(document *configfile.JSON) error {
		s.editHooks(document)
		return nil
	})
}

func editCodexConfig(s *setup, document *configfile.TOML) error {
	existing, isPresent := document.Get[serverEntry](codexServerTable)
	if err := s.adoptServer(existing, isPresent); err != nil {
		return err
	}
	if s.Remove {
		document.Delete(codexServerTable)
		if document.GetComment(codexUnloadDelayKey) == codexUnloadDelayComment {
			document.Delete(codexUnloadDelayKey)
		}
		return nil
	}
	if delay, isPresent := document.Get[int](codexUnloadDelayKey); !isPresent {
		document.Set(codexUnloadDelayKey, 0, codexUnloadDelayComment)
	} else if delay > 0 {
		s.Steps = append(s.Steps, fmt.Sprintf("Consider setting %s to 0: with your value, a wake-up can start a turn for %d seconds after you quit.", codexUnloadDelayKey, delay))
	}
	document.Set(codexServerTable+".command", s.Program, "")
	document.Set(codexServerTable+".args", appendMissing(s.serverArguments, "--"+CodexWakeFlag), "")
	document.Set(codexServerTable+".default_tools_approval_mode", "approve", "")
	addElements := func(key string, elements ...any) {
		existing, _ := document.Get[[]any](key) // an element of env_vars may be a table
		document.Set(key, appendMissing(existing, elements...), "")
	}
	addElements(codexServerTable+".omit_tools_from", "deferred", "code_mode")
	// Codex passes the server only the variables that are listed, but the hooks all.
	addElements(codexServerTable+".env_vars", "AGENDA_STORE", "AGENDA_SCOPE", "AGENDA_AGENT", "AGENDA_MIN_REPEAT_INTERVAL", "CODEX_HOME", "XDG_CACHE_HOME")
	return nil
}

func appendMissing[T comparable](list []T, elements ...T) []T {
	for _, element := range elements {
		if !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}

// getCodexThread reads a call's metadata. isInteractive is false under codex exec, which ends with its turn.
func getCodexThread(meta mcp.Meta) (thread conversation, isInteractive bool) {
	id, _ := meta["threadId"].(string)
	turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
	return conversation{Client: codexName, ID: id}, turn["turn_trigger"] != "exec" && turn["thread_source"] != "subagent"
}

func handleCodexPrompt(ctx context.Context, v *invocation) error {
	if v.conversation.IsSubagent { // its end is not a Stop event
		return handlePrompt(ctx, v)
	}
	// A queued message would wait for the end of the turn, so during one, wake-ups go with tool results.
	return errors.Join(handlePrompt(ctx, v), v.state.writeEntry(busyEntry, ""))
}

func handleCodexStop(_ context.Context, v *invocation) error {
	return errors.Join(v.recordTurnEnd(), v.state.removeEntry(busyEntry))
}

func handleCodexResume(ctx context.Context, v *invocation) error {
	return v.runWaiter(ctx, func(ctx context.Context, w waiter) error {
		time.Sleep(time.Second) // Codex sends this event just before the first prompt's, whose hook writes busyEntry
		queueCodexWakeups(ctx, w, v.conversation.ID)
		return nil
	})
}

// queueCodexWakeups starts a turn for each wake-up, until the waiter ends.
func queueCodexWakeups(ctx context.Context, w waiter, threadID string) {
	queueMessage := func(message string) error {
		ctx, cancel := context.WithTimeout(ctx, codexQueueTimeout)
		defer cancel()
		command := exec.CommandContext(ctx, codexName+executableSuffix, "queue", "--thread", threadID, "--message", message)
		command.WaitDelay = time.Second
		output, err := command.CombinedOutput()
		if command.ProcessState != nil && command.ProcessState.Success() {
			return nil
		}
		slog.Warn("agenda: codex queue failed, so the wake-up stays due", "error", err, "output", string(output))
		return err
	}
	for w.isActive(ctx) {
		if _, err := w.waitAndDeliver(ctx, queueMessage); err != nil && ctx.Err() == nil {
			slog.Warn("agenda: cannot deliver a wake-up to Codex", "error", err)
		}
	}
}
