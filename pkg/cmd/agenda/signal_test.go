//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The two projects share one wait, which must exceed the heartbeat timeout of ten seconds.
func TestClaimsLapseAfterAKillButNotAfterASuspension(t *testing.T) {
	t.Parallel()
	startWithClaim := func(p project, key string) session {
		s := p.startStdioServer()
		s.callTool("create_task", `{"key":"`+key+`","title":"t"}`)
		require.Contains(t, s.callTool("update_task", claimNext), `"owner"`)
		return s
	}
	killed, suspended := newProject(t), newProject(t)
	servers := []session{startWithClaim(suspended, "a"), startWithClaim(suspended, "b")}
	require.NoError(t, startWithClaim(killed, "a").server.Process.Kill())
	for _, s := range servers {
		require.NoError(t, s.server.Process.Signal(syscall.SIGSTOP))
	}
	time.Sleep(11 * time.Second)
	for _, s := range servers {
		require.NoError(t, s.server.Process.Signal(syscall.SIGCONT))
	}

	require.Contains(t, servers[0].callTool("update_task", claimNext), "2 held")
	require.NotContains(t, killed.runCommand("board"), "held by agent-", "a read-only command sees the lapse too")
	require.Contains(t, killed.runCommand("call", "update_task", claimNext, "--agent", "ann"), `"owner":"ann"`)
	require.Contains(t, servers[1].callTool("update_task", claimNext), "2 held")
	require.Equal(t, 2, strings.Count(suspended.runCommand("board"), "held by agent-"))
}

func TestDoneCheck(t *testing.T) {
	t.Parallel()
	const markDone = `{"id":"a","status":"done"}`
	p := newProject(t)
	p.runCommand("add", "$(touch injected)", "--key", "a")

	s := p.startStdioServer("--done-check", `cat > task.json; seq 100000; echo "2 tests failed" >&2; test -e fixed`)
	result := s.callTool("update_task", markDone)
	require.Regexp(t, `(?s)exit status 1.*\n100000\n2 tests failed`, result)
	require.Less(t, len(result), 5000)
	input, err := os.ReadFile(filepath.Join(p.directory, "task.json"))
	require.NoError(t, err)
	require.Contains(t, string(input), `"title":"$(touch injected)"`)
	require.NoFileExists(t, filepath.Join(p.directory, "injected"))
	require.Contains(t, p.runCommand("show", "a", "--json"), `"status":"ready"`)

	require.NoError(t, os.WriteFile(filepath.Join(p.directory, "fixed"), nil, 0o600))
	require.Contains(t, s.callTool("update_task", markDone), "status: done")
}

func TestDoneCheckIsKilledWithItsChildren(t *testing.T) {
	t.Parallel()
	for name, timeout := range map[string]string{"at the timeout": "1s", "when the server ends": "1h"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.runCommand("add", "t", "--key", "a")
			// The child holds the FIFO open, so reading it to the end waits until the child has died.
			fifo := filepath.Join(p.directory, "fifo")
			require.NoError(t, syscall.Mkfifo(fifo, 0o600))
			server := p.newCommand("serve", "--done-check", "sleep 60 > fifo & wait", "--done-check-timeout", timeout)
			stdin, err := server.StdinPipe()
			require.NoError(t, err)
			stdout, err := server.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, server.Start())
			fmt.Fprintln(stdin, initialization+`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"update_task","arguments":{"id":"a","status":"done"}}}`)
			child, err := os.Open(fifo)
			require.NoError(t, err)
			defer child.Close()

			start := time.Now()
			if timeout == "1s" {
				replies := bufio.NewScanner(stdout)
				require.True(t, replies.Scan(), "the reply to initialize")
				require.True(t, replies.Scan())
				require.Contains(t, replies.Text(), "timed out after 1s")
			}
			require.NoError(t, stdin.Close())
			_, err = io.ReadAll(child)
			require.NoError(t, err)
			require.Less(t, time.Since(start), 50*time.Second, "the child ran to its end")
			require.NoError(t, server.Wait())
			require.Contains(t, p.runCommand("show", "a", "--json"), `"status":"ready"`)
		})
	}
}

func TestBoardWatchPrintsChangesUntilInterrupted(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	watch := p.newCommand("board", "--watch")
	stdout, err := watch.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, watch.Start())
	lines := bufio.NewScanner(stdout)
	readUntil := func(expected string) {
		for !strings.Contains(lines.Text(), expected) {
			require.True(t, lines.Scan(), expected)
		}
	}
	readUntil("0 of 0 done")
	p.runCommand("add", "Add the API", "--key", "api")
	readUntil("Add the API")
	p.runCommand("done", "api")
	readUntil("1 of 1 done")
	require.NoError(t, watch.Process.Signal(os.Interrupt))
	require.NoError(t, watch.Wait())
}

func TestDeletedStoreAcknowledgesNoWrite(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.startStdioServer("--agent", "ann")
	require.Contains(t, s.callTool("create_task", `{"title":"t"}`), "Task created")
	require.NoError(t, os.RemoveAll(filepath.Join(p.directory, ".git", "agenda")))
	require.Regexp(t, "deleted|replaced", s.callTool("create_task", `{"title":"t"}`))
}
