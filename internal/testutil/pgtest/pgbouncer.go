package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const pgBouncerConfig = `[databases]
* = host=%s port=%s
[pgbouncer]
unix_socket_dir = .
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 8
server_round_robin = 1
`

// StartPgBouncer returns the URL of a new database behind PgBouncer in
// transaction mode, which listens on a Unix socket until the test ends.
func StartPgBouncer(t testing.TB) string {
	program, address := requireProgram(t, "pgbouncer"), ParseURL(t, NewDatabase(t))
	password, _ := address.User.Password()
	directory, err := createServerDirectory(map[string]string{
		"users":  fmt.Sprintf("%q %q\n", address.User.Username(), password),
		"config": fmt.Sprintf(pgBouncerConfig, address.Hostname(), address.Port()),
	})
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(directory)) })
	require.NoError(t, err)

	cmd := exec.CommandContext(t.Context(), program, "config")
	cmd.Dir = directory
	dropRootPrivileges(cmd)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	for reader, output := bufio.NewReader(stderr), ""; !strings.Contains(output, "process up"); {
		line, err := reader.ReadString('\n')
		output += line
		require.NoError(t, err, output)
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()

	address.Host = ""
	return With(t, With(t, address.String(), "host", directory), "port", "6432")
}
