package main

import (
	"bufio"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/internal/browsertest"
)

// newWebProject keeps the board's token out of the user's cache directory.
func newWebProject(t *testing.T) project {
	home := t.TempDir()
	return newProject(t, "HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home)
}

// startWebBoard returns the first line of standard output, and a function that kills the server.
func (p project) startWebBoard(args ...string) (_ *url.URL, kill func()) {
	server := p.newCommand(append([]string{"board", "--web"}, args...)...)
	stdout, err := server.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, server.Start())
	kill = func() {
		_ = server.Process.Kill() // it may have been killed already
		_ = server.Wait()
	}
	p.t.Cleanup(kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(p.t, err)
	require.Regexp(p.t, `^http://127\.0\.0\.1:\d+/\?token=\w{26,}\n$`, line)
	address, err := url.Parse(strings.TrimSpace(line))
	require.NoError(p.t, err)
	return address, kill
}

func TestWebBoardRefusesRequestsWithoutItsTokenOrFromElsewhere(t *testing.T) {
	t.Parallel()
	p := newWebProject(t)
	first, _ := p.startWebBoard()
	second, _ := p.startWebBoard()
	require.NotEqual(t, first.RawQuery, second.RawQuery)

	getStatus := func(query string, modify func(*http.Request)) int {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+first.Host+"/?"+query, nil)
		require.NoError(t, err)
		r.AddCookie(&http.Cookie{Name: "agenda-token-" + first.Port(), Value: first.Query().Get("token")})
		modify(r)
		response, err := http.DefaultClient.Do(r)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	removeCookie := func(r *http.Request) { r.Header.Del("Cookie") }
	require.Equal(t, http.StatusOK, getStatus("", func(*http.Request) {}))
	require.Equal(t, http.StatusUnauthorized, getStatus("", removeCookie))
	require.Equal(t, http.StatusUnauthorized, getStatus(second.RawQuery, removeCookie))
	require.Equal(t, http.StatusForbidden, getStatus("", func(r *http.Request) { r.Host = "other.test" }))
	require.Equal(t, http.StatusForbidden, getStatus("events", func(r *http.Request) { r.Header.Set("Origin", "http://"+second.Host) }))
}

func TestWebBoardUsageErrors(t *testing.T) {
	t.Parallel()
	p := newWebProject(t)
	for args, expected := range map[string]string{
		"--http 127.0.0.1:0": "--http needs --web", "--web --http 8321": "a host and a port", "--web --json": "json",
	} {
		output, err := p.newCommand(append([]string{"board"}, strings.Fields(args)...)...).CombinedOutput()
		var exitErr *exec.ExitError
		require.ErrorAs(t, err, &exitErr)
		require.Equal(t, 2, exitErr.ExitCode())
		require.Contains(t, string(output), expected)
	}
}

func TestWebBoardFollowsOtherProcessesAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	browser, p := browsertest.Start(t), newWebProject(t)
	address, kill := p.startWebBoard("--agent", "person")
	tab := browser.OpenTab(t, address.String())
	tab.WaitUntil(`location.search === "?view=board"`)
	p.runCommand("call", "create_task", `{"key":"a","title":"First","question":"Which colour?"}`, "--agent", "worker")
	tab.Fill("[name=answer]", "Dark ")
	p.runCommand("add", "Second")
	tab.WaitForText("#column-ready", "Second")

	kill()
	tab.WaitForText("#connection-banner", "Disconnected")
	p.runCommand("add", "Third")
	p.startWebBoard("--agent", "person", "--http", address.Host)
	tab.WaitForText("#column-ready", "Third")
	tab.WaitForElement("#connection-banner[hidden]")

	tab.PressKeys("blue\t\n")
	tab.WaitForRemoval(".question")
	require.Contains(t, p.runCommand("wait", "--agent", "worker", "--timeout", "10s"), "Dark blue")
	require.Contains(t, p.runCommand("show", "a", "--json"), `"lastEntryBy":"person"`)
}
