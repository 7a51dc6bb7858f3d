package clients

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

// claudePermission allows every tool of the server named agenda.
const claudePermission = "mcp__agenda"

func newClaudeClient() *Client {
	// An asyncRewake hook runs in the background. Exit code 2 starts a turn with its standard error.
	rewake := handlerOptions{AsyncRewake: true, Timeout: maxBackgroundWait.Seconds(), RewakeMessage: "agenda:", RewakeSummary: "agenda wake-up"}
	return &Client{
		Name: "claude", mcpName: "claude-code", maxWait: 10 * time.Minute,
		directoryVariable: "CLAUDE_PROJECT_DIR", planSetup: planClaudeSetup,
		hooks: []hook{
			{action: "start", run: handleStart, event: "SessionStart"},
			{action: "resume", run: handleClaudeResume, event: "SessionStart", matcher: "resume", options: rewake},
			{action: "prompt", run: handlePrompt, event: "UserPromptSubmit"},
			{action: "tool-call", run: handleClaudeToolCall, event: "PreToolUse", matcher: "^mcp__agenda__.*"},
			{action: "tool-result", run: handleToolResult, event: "PostToolUse"},
			{action: "stop", run: handleClaudeStop, event: "Stop", options: rewake},
			{action: "end", run: handleEnd, event: "SessionEnd"},
		},
	}
}

func planClaudeSetup(s *setup) error {
	serversDirectory, serversErr := getConfigDirectory("CLAUDE_CONFIG_DIR", "")
	settingsDirectory, settingsErr := getConfigDirectory("CLAUDE_CONFIG_DIR", ".claude")
	if err := cmp.Or(serversErr, settingsErr); err != nil {
		return err
	}
	s.Allowed = "agenda's tools, with the permission rule " + claudePermission
	s.Steps = []string{"Restart Claude Code."}
	err := s.editJSON(filepath.Join(serversDirectory, ".claude.json"), "the MCP server", func(document *configfile.JSON) error {
		return s.editMCPServer(document, "alwaysLoad")
	})
	return errors.Join(err, s.editJSON(filepath.Join(settingsDirectory, "settings.json"), "the hooks and the permission", func(document *configfile.JSON) error {
		s.editElement(document, "/permissions/allow", claudePermission)
		s.editHooks(document)
		return nil
	}))
}

func handleClaudeToolCall(_ context.Context, v *invocation) error {
	arguments, err := v.getIdentifiedArguments()
	if err != nil {
		return err
	}
	return v.writeOutput(hookOutput{Specific: specificOutput{Event: v.event, UpdatedInput: arguments}})
}

// isClaudeUnattended reports whether Claude Code runs under -p or an SDK, where it waits for an asyncRewake hook before it exits.
func isClaudeUnattended() bool {
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" || strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-")
}

func handleClaudeResume(ctx context.Context, v *invocation) error {
	if isClaudeUnattended() {
		return nil
	}
	return rewakeClaude(ctx, v, waiter.waitAndDeliver)
}

func handleClaudeStop(ctx context.Context, v *invocation) error {
	if err := v.recordTurnEnd(); err != nil {
		return err
	}
	if isClaudeUnattended() {
		return rewakeClaude(ctx, v, waiter.holdAndDeliver)
	}
	return rewakeClaude(ctx, v, waiter.waitAndDeliver)
}

func rewakeClaude(ctx context.Context, v *invocation, deliver func(waiter, context.Context, sendFunc) (bool, error)) error {
	return v.runWaiter(ctx, func(ctx context.Context, w waiter) error {
		isSent, err := deliver(w, ctx, func(message string) error {
			_, err := fmt.Fprintln(v.Stderr, message)
			return err
		})
		if isSent {
			return ErrRewake
		}
		return err
	})
}
