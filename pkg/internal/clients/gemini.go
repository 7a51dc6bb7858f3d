package clients

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

// geminiInput has the members of a hook's input that only Gemini CLI sends.
type geminiInput struct {
	Prompt     string `json:"prompt"`
	Source     string `json:"source"`
	MCPContext struct {
		ServerName string `json:"server_name"`
	} `json:"mcp_context"`
	Request struct {
		Messages []jsontext.Value `json:"messages"`
	} `json:"llm_request"`
}

func newGeminiClient() *Client {
	return &Client{
		Name: "gemini", mcpName: "gemini-cli-mcp-client", maxWait: 590 * time.Second, planSetup: planGeminiSetup,
		hooks: []hook{
			{action: "start", run: handleGeminiStart, event: "SessionStart"},
			{action: "prompt", run: handleGeminiPrompt, event: "BeforeAgent"},
			{action: "request", run: handleGeminiRequest, event: "BeforeModel"},
			{action: "compress", run: handleGeminiCompress, event: "PreCompress", matcher: "manual"},
			{action: "tool-call", run: handleGeminiToolCall, event: "BeforeTool", matcher: "^mcp_agenda_.*"},
			{action: "tool-result", run: handleGeminiToolResult, event: "AfterTool"},
			{action: "stop", run: handleGeminiStop, event: "AfterAgent", options: handlerOptions{Timeout: float64((maxHold + time.Minute).Milliseconds())}},
			{action: "end", run: handleEnd, event: "SessionEnd"},
		},
	}
}

func planGeminiSetup(s *setup) error {
	home, err := getConfigDirectory("GEMINI_CLI_HOME", "")
	if err != nil {
		return err
	}
	s.Allowed = `agenda's tools, with "trust": true for its server`
	s.Steps = []string{"Restart Gemini CLI, and trust the project's folder if it asks."}
	return s.editJSON(filepath.Join(home, ".gemini", "settings.json"), "the MCP server and the hooks", func(document *configfile.JSON) error {
		if err := s.editMCPServer(document, "trust"); err != nil {
			return err
		}
		s.editHooks(document)
		return nil
	})
}

func handleGeminiStart(ctx context.Context, v *invocation) error {
	err := errors.Join(handleStart(ctx, v), v.state.removeEntry(historyEntry))
	if v.input.Source == "resume" { // in a terminal, the restored history replaces this hook's text
		return errors.Join(err, v.state.writeEntry(briefingDueEntry, ""))
	}
	return err
}

// writeDueBriefing tries once, so that a failure does not repeat at every event.
func writeDueBriefing(ctx context.Context, v *invocation, suffix string) error {
	return errors.Join(v.state.removeEntry(briefingDueEntry), v.withProject(ctx, func(ctx context.Context, p Project) error {
		return v.writeBriefing(ctx, p, suffix)
	}))
}

// handleGeminiPrompt also repairs a cancelled turn. Gemini CLI lets that turn's stop hook run on, and discards its wake-up.
func handleGeminiPrompt(ctx context.Context, v *invocation) error {
	err := v.state.removeEntry(waiterEntry)
	suffix := v.describeLastTurn()
	if message := v.state.readEntry(unconfirmedEntry); !strings.Contains(v.input.Prompt, message) {
		suffix += "\n" + message
	}
	if v.state.hasEntry(briefingDueEntry) {
		return errors.Join(err, writeDueBriefing(ctx, v, suffix))
	}
	return errors.Join(err, v.writeTime(suffix))
}

func handleGeminiToolResult(ctx context.Context, v *invocation) error {
	if v.state.hasEntry(briefingDueEntry) {
		return writeDueBriefing(ctx, v, "")
	}
	return handleToolResult(ctx, v)
}

func handleGeminiCompress(_ context.Context, v *invocation) error {
	return errors.Join(v.state.writeEntry(briefingDueEntry, ""), v.state.removeEntry(historyEntry))
}

// handleGeminiRequest detects an automatic compression, after which a request
// does not start with the messages of the previous one. No event follows a
// compression, and PreCompress precedes every request, compressed or not.
func handleGeminiRequest(_ context.Context, v *invocation) (err error) {
	messages, previous := v.input.Request.Messages, v.state.readEntry(historyEntry)
	countText, _, _ := strings.Cut(previous, " ")
	if count, parseErr := strconv.ParseUint(countText, 10, 31); parseErr == nil && describeHistory(messages[:min(int(count), len(messages))]) != previous {
		err = v.state.writeEntry(briefingDueEntry, "")
	}
	return errors.Join(err, v.state.writeEntry(historyEntry, describeHistory(messages)), v.state.removeEntry(unconfirmedEntry))
}

func describeHistory(messages []jsontext.Value) string {
	digest := sha256.New()
	for _, message := range messages {
		digest.Write(message)
	}
	return fmt.Sprintf("%d %x", len(messages), digest.Sum(nil))
}

func handleGeminiToolCall(_ context.Context, v *invocation) error {
	if name := v.input.MCPContext.ServerName; name != "" && name != serverName { // the matcher also selects a server named agenda_x
		return nil
	}
	arguments, err := v.getIdentifiedArguments()
	if err != nil {
		return err
	}
	return v.writeOutput(hookOutput{Specific: specificOutput{Event: v.event, ToolInput: arguments}})
}

func handleGeminiStop(ctx context.Context, v *invocation) error {
	return errors.Join(v.recordTurnEnd(), v.runWaiter(ctx, func(ctx context.Context, w waiter) error {
		_, err := w.holdAndDeliver(ctx, func(message string) error {
			if err := v.writeOutput(hookOutput{Decision: "block", Reason: message}); err != nil {
				return err
			}
			return v.state.writeEntry(unconfirmedEntry, message)
		})
		return err
	}))
}
