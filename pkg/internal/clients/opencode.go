package clients

import (
	"context"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

// opencodePlugin turns opencode's events into runs of agenda hook. Setup replaces SETTINGS in it.
//
//go:embed opencode.js
var opencodePlugin string

func newOpencodeClient() *Client {
	return &Client{
		Name: "opencode", mcpName: "opencode", maxWait: 50 * time.Second, planSetup: planOpencodeSetup,
		hooks: []hook{
			{action: "start", run: handleStart, event: "SessionStart"},
			{action: "prompt", run: handlePrompt, event: "UserPromptSubmit"},
			{action: "tool-result", run: handleToolResult, event: "PostToolUse"},
			{action: "stop", run: handleOpencodeStop, event: "Stop"},
			{action: "end", run: handleEnd, event: "SessionEnd"},
		},
	}
}

func planOpencodeSetup(s *setup) error {
	directory, err := getConfigDirectory("XDG_CONFIG_HOME", ".config")
	if err != nil {
		return err
	}
	directory = filepath.Join(directory, "opencode")
	s.Allowed = "nothing more, since opencode allows MCP tools by default"
	s.Steps = []string{"Restart opencode."}
	// opencode merges both files, and the second wins.
	paths := []string{filepath.Join(directory, "opencode.json"), filepath.Join(directory, "opencode.jsonc")}
	if _, err := os.Stat(paths[1]); err != nil {
		paths = paths[:1]
	} else if !s.Remove {
		paths = paths[1:]
	}
	for _, path := range paths {
		if err := s.editJSON(path, "the MCP server", func(document *configfile.JSON) error { return editOpencodeConfig(s, document) }); err != nil {
			return err
		}
	}
	change, err := configfile.Edit(filepath.Join(directory, "plugins", "agenda.js"), func(content string) (string, error) {
		if header, _, _ := strings.Cut(opencodePlugin, "\n"); content != "" && !strings.HasPrefix(content, header) {
			return "", errors.New("agenda setup did not write this file; rename it")
		}
		if s.Remove {
			return "", nil
		}
		settings, err := json.Marshal(map[string][]string{"command": s.getHookCommand(), "toolNames": listOpencodeTools(s)}, json.Deterministic(true))
		return strings.Replace(opencodePlugin, "SETTINGS", string(settings), 1), err
	})
	s.addChange(change, "the plugin")
	return err
}

// listOpencodeTools returns opencode's names of the tools. The pattern agenda_* could match another server's too.
func listOpencodeTools(s *setup) (names []string) {
	for _, name := range s.ToolNames {
		names = append(names, serverName+"_"+name)
	}
	return names
}

func editOpencodeConfig(s *setup, document *configfile.JSON) error {
	const serverPointer, permissionPointer jsontext.Pointer = "/mcp/agenda", "/permission"
	existing, isPresent := document.Get[struct {
		Command     []string          `json:"command"`
		Environment map[string]string `json:"environment"`
	}](serverPointer)
	if err := s.adoptServer(serverEntry{Args: existing.Command[min(1, len(existing.Command)):], Env: existing.Environment}, isPresent); err != nil {
		return err
	}
	if s.Remove {
		document.Delete(serverPointer)
	} else {
		document.Set(serverPointer.AppendToken("type"), "local")
		document.Set(serverPointer.AppendToken("command"), slices.Concat([]string{s.Program}, s.serverArguments))
	}
	if permission, _ := document.Get[jsontext.Value](permissionPointer); permission.Kind() == '"' && string(permission) != `"allow"` {
		s.Steps = append(s.Steps, `Your "permission": `+string(permission)+` applies to agenda's tools too. Write it as {"*": `+string(permission)+`}, and run setup again.`)
	}
	if defaultRule, _ := document.Get[jsontext.Value](permissionPointer.AppendToken("*")); defaultRule == nil || string(defaultRule) == `"allow"` {
		return nil
	}
	s.Allowed = "agenda's tools, with a permission rule for each"
	for _, name := range listOpencodeTools(s) {
		pointer := permissionPointer.AppendToken(name)
		if rule, isPresent := document.Get[jsontext.Value](pointer); s.Remove && string(rule) == `"allow"` {
			document.Delete(pointer)
		} else if !s.Remove && !isPresent {
			document.Set(pointer, "allow")
		}
	}
	return nil
}

// handleOpencodeStop writes the next wake-up. The plugin answers true on standard input once opencode has accepted it.
func handleOpencodeStop(ctx context.Context, v *invocation) error {
	if err := v.recordTurnEnd(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	isAccepted := make(chan bool, 1)
	go func() {
		var answer bool
		err := json.UnmarshalDecode(v.decoder, &answer)
		isAccepted <- err == nil && answer
		cancel() // the plugin closes standard input when a turn starts
	}()
	return v.runWaiter(ctx, func(ctx context.Context, w waiter) error {
		_, err := w.waitAndDeliver(ctx, func(message string) error {
			if err := v.writeContext(message); err != nil || <-isAccepted {
				return err
			}
			return errors.New("opencode did not accept the wake-up, so it stays due")
		})
		return err
	})
}
