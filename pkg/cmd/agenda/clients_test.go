package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// callerSuffix follows a client's name in the caller name of its conversation "a".
const callerSuffix = "-ca978112"

// newClientProject returns a project with a store and a temporary home directory, outside any client's session.
func newClientProject(t *testing.T, environment ...string) project {
	t.Parallel()
	p := newProject(t)
	p.environment = append(slices.DeleteFunc(p.environment, func(variable string) bool { return strings.HasPrefix(variable, "CLAUDE_") }), environment...)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "LocalAppData"} {
		p.environment = append(p.environment, name+"="+p.getHome())
	}
	p.runCommand("add", "Add the API", "--key", "api")
	return p
}

func (p project) getHome() string { return filepath.Join(p.directory, "home") }

// A runningHook is a hook of the conversation "a", with its standard input still open.
type runningHook struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr *strings.Builder
}

func (p project) startHook(client, action string) runningHook {
	h := runningHook{Cmd: p.newCommand("hook", client, action), stderr: new(strings.Builder)}
	h.Stderr = h.stderr
	var err error
	h.stdin, err = h.StdinPipe()
	require.NoError(p.t, err)
	h.stdout, err = h.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, h.Start())
	_, err = io.WriteString(h.stdin, `{"session_id":"a"}`)
	require.NoError(p.t, err)
	return h
}

// waitForExit returns the exit code.
func (h runningHook) waitForExit() int {
	_ = h.Wait() // the exit code is the result
	return h.ProcessState.ExitCode()
}

// startWaiter returns once the hook has become its conversation's waiter.
func (p project) startWaiter(client, action string) runningHook {
	p.t.Helper()
	readToken := func() string {
		home := p.getHome()
		if runtime.GOOS == "darwin" {
			home = filepath.Join(home, "Library", "Caches")
		}
		token, _ := os.ReadFile(filepath.Join(home, "agenda", "conversations", client+callerSuffix, "waiter"))
		return string(token)
	}
	previous := readToken()
	h := p.startHook(client, action)
	waitUntil(p.t, func() bool { token := readToken(); return token != previous && token != "" })
	return h
}

func waitUntil(t *testing.T, isTrue func() bool) {
	t.Helper()
	require.Eventually(t, isTrue, 30*time.Second, 20*time.Millisecond)
}

func TestClaudeIsWokenOnceByItsNewestWaiter(t *testing.T) {
	p := newClientProject(t)
	p.runCommand("edit", "api", "--question", "Which port?", "--agent", "claude"+callerSuffix)
	p.runCommand("remind", "1ms", "Not yours.", "--agent", "claude-other")
	older := p.startWaiter("claude", "resume")
	newer := p.startWaiter("claude", "stop")
	require.Equal(t, 0, older.waitForExit())
	require.Empty(t, older.stderr.String())

	p.runCommand("answer", "api", "Port 8080.")
	require.Equal(t, 2, newer.waitForExit())
	require.Regexp(t, `^\[Automatic agenda notice[^\n]*\n[^\n]*Port 8080\.[^\n]*\n$`, newer.stderr.String())

	last := p.startWaiter("claude", "stop")
	require.Equal(t, 0, p.startHook("claude", "end").waitForExit())
	require.Equal(t, 0, last.waitForExit())
	require.Empty(t, last.stderr.String())
}

func TestWaiterEndsWithItsClient(t *testing.T) {
	p := newClientProject(t)
	h := p.startWaiter("claude", "stop")
	require.NoError(t, h.stdout.Close())
	require.Equal(t, 0, h.waitForExit())
}

func TestUnattendedClaudeWaitsOnlyForANearTimer(t *testing.T) {
	p := newClientProject(t, "CLAUDE_CODE_ENTRYPOINT=sdk-cli")
	p.runCommand("remind", "3d", "Distant.", "--agent", "claude"+callerSuffix)
	require.Equal(t, 0, p.startHook("claude", "resume").waitForExit())
	require.Equal(t, 0, p.startHook("claude", "stop").waitForExit())
	p.runCommand("remind", "500ms", "Near.", "--agent", "claude"+callerSuffix)
	h := p.startHook("claude", "stop")
	require.Equal(t, 2, h.waitForExit())
	require.Contains(t, h.stderr.String(), "Near.")
}

func TestWakeupStaysDueUntilOpencodeAcceptsIt(t *testing.T) {
	p := newClientProject(t)
	p.runCommand("remind", "1ms", "Look.", "--agent", "opencode"+callerSuffix)
	for _, answer := range []string{"", "false\n", "true\n"} {
		h := p.startHook("opencode", "stop")
		line, err := bufio.NewReader(h.stdout).ReadString('\n')
		require.NoError(t, err)
		require.Contains(t, line, "Look.")
		_, err = io.WriteString(h.stdin, answer)
		require.NoError(t, err)
		require.NoError(t, h.stdin.Close())
		require.Equal(t, 0, h.waitForExit())
	}
	require.Equal(t, "{\"timers\":[]}\n", p.runCommand("call", "list_timers"))
}

func TestOpencodePlugin(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	p := newClientProject(t)
	p.runCommand("setup", "opencode")
	script, err := filepath.Abs("testdata/opencode_plugin.mjs")
	require.NoError(t, err)
	node := exec.CommandContext(t.Context(), "node", script)
	node.Dir, node.Env = p.directory, p.environment
	output, err := node.CombinedOutput()
	require.NoError(t, err, string(output))
}

func TestServerRunsEachCallAsItsConversation(t *testing.T) {
	p := newClientProject(t)
	s := p.startStdioServer()
	const a, b = `"agenda_conversation":{"client":"claude","id":"a"}`, `"agenda_conversation":{"client":"claude","id":"b"}`
	require.Contains(t, s.callTool("update_task", `{"id":"next",`+a+`,"status":"in_progress"}`), `"owner":"claude`+callerSuffix)
	require.Contains(t, s.callTool("update_task", `{"id":"api","status":"done",`+b+`}`), "has held it since")

	p.runCommand("note", "api", "Use port 8080.")
	require.NotContains(t, s.callTool("time", `{`+b+`}`), "8080.")
	require.NotContains(t, s.callTool("time", `{"agenda_conversation":{"client":"claude","id":"a","subagent":true}}`), "8080.")
	require.Contains(t, s.callTool("time", `{`+a+`}`), "Use port 8080.")
	require.Equal(t, "{\"timers\":[]}\n", s.callTool("list_timers", `{"agenda_conversation":"a"}`))

	require.NoError(t, s.Close())
	require.Contains(t, p.runCommand("call", "read_task", `{"brief":true}`), "@claude"+callerSuffix+" (lapsed)")

	named := p.startStdioServer("--agent", "builder")
	require.Contains(t, named.callTool("update_task", `{"id":"next","status":"in_progress",`+a+`}`), `"owner":"builder"`)
}

func TestServerDescribesTheWaitThatTheClientAllows(t *testing.T) {
	p := newClientProject(t)
	for name, expected := range map[string]string{"claude-code": "10m", "codex-mcp-client": "4m 50s", "unknown": "50s"} {
		s, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: p.newCommand("serve")}, nil)
		require.NoError(t, err)
		list, err := s.ListTools(t.Context(), nil)
		require.NoError(t, err)
		encoded, err := json.Marshal(list)
		require.NoError(t, err)
		require.Contains(t, string(encoded), `"Block until due, up to `+expected+`"`)
		require.NoError(t, s.Close())
	}
}

// newCodexProject puts a codex on PATH that records its arguments. readQueue returns them.
func newCodexProject(t *testing.T) (p project, readQueue func() string) {
	if runtime.GOOS == "windows" {
		t.Skip("the substitute for codex is a shell script")
	}
	directory := t.TempDir()
	p = newClientProject(t, "PATH="+directory+string(os.PathListSeparator)+os.Getenv("PATH"))
	require.NoError(t, os.WriteFile(filepath.Join(directory, "codex"), []byte("#!/bin/sh\nprintf '%s|' \"$@\" >> \"$0.log\"\n"), 0o700))
	return p, func() string {
		content, _ := os.ReadFile(filepath.Join(directory, "codex.log"))
		return string(content)
	}
}

func TestServerWakesAnIdleCodexThread(t *testing.T) {
	p, readQueue := newCodexProject(t)
	server := p.newCommand("serve", "--wake-codex")
	s := connectClient(t, server, &mcp.CommandTransport{Command: server})
	startTimer := func(meta mcp.Meta, reminder string) {
		_, err := s.CallTool(t.Context(), &mcp.CallToolParams{Meta: meta, Name: "start_timer", Arguments: map[string]string{"time": "1h", "reminder": reminder}})
		require.NoError(t, err)
	}
	require.Equal(t, 0, p.startHook("codex", "prompt").waitForExit())
	startTimer(mcp.Meta{"threadId": "a"}, "Interactive.")
	startTimer(mcp.Meta{"threadId": "b", "x-codex-turn-metadata": map[string]string{"turn_trigger": "exec"}}, "Unattended.")
	p.runCommand("call", "start_timer", `{"timer_id":"timer-2","time":"1ms"}`, "--agent", "codex-3e23e816")
	p.runCommand("call", "start_timer", `{"timer_id":"timer-1","time":"1ms"}`, "--agent", "codex"+callerSuffix)
	time.Sleep(600 * time.Millisecond) // two polls
	require.Empty(t, readQueue(), "the thread is in a turn")

	require.Equal(t, 0, p.startHook("codex", "stop").waitForExit())
	waitUntil(t, func() bool { return !strings.Contains(p.runCommand("call", "list_timers"), "Interactive.") })
	require.Regexp(t, `^queue\|--thread\|a\|--message\|\[Automatic[^|]*"Interactive\."[^|]*\|$`, readQueue())
	require.Contains(t, p.runCommand("call", "list_timers"), "Unattended.")
}

func TestHookWakesAResumedCodexThread(t *testing.T) {
	p, readQueue := newCodexProject(t)
	h := p.startWaiter("codex", "resume")
	p.runCommand("remind", "1ms", "Look.", "--agent", "codex"+callerSuffix)
	waitUntil(t, func() bool { return strings.Contains(readQueue(), "Look.") })
	require.Equal(t, 0, p.startHook("codex", "end").waitForExit())
	require.Equal(t, 0, h.waitForExit())
	require.Equal(t, 1, strings.Count(readQueue(), "queue|--thread|a|"))
}
