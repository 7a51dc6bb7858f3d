package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Cluster is a server on a loopback port that the system chose.
type Cluster struct {
	URL                string
	t                  testing.TB
	directory, options string
	isRunning          bool
}

// New starts a cluster from the installed programs, and removes it when the test ends.
func New(t testing.TB) *Cluster {
	requireProgram(t, "initdb")
	c := &Cluster{t: t}
	t.Cleanup(func() { require.NoError(t, c.remove()) })
	require.NoError(t, c.create(""))
	return c
}

// RunWithCluster is [New] for a program that is not a test. The cluster exists while fn runs.
func RunWithCluster(fn func(url string)) (err error) {
	c := new(Cluster)
	defer func() { err = errors.Join(err, c.remove()) }()
	if err = c.create(""); err == nil {
		fn(c.URL)
	}
	return err
}

// Start starts the server, and waits until it accepts connections.
func (c *Cluster) Start() { require.NoError(c.t, c.startServer()) }

// Crash stops the server without a checkpoint.
func (c *Cluster) Crash() { require.NoError(c.t, c.stopServer()) }

func (c *Cluster) create(serverOptions string) (err error) {
	password := rand.Text()
	if c.directory, err = createServerDirectory(map[string]string{"password": password}); err != nil {
		return err
	}
	err = c.runProgram("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", "--username=agenda", "--auth=scram-sha-256", "--pwfile=password")
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	c.URL = fmt.Sprintf("postgres://agenda:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port)
	c.options = fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= %s", port, serverOptions)
	if err := listener.Close(); err != nil {
		return err
	}
	return c.startServer()
}

func (c *Cluster) remove() error { return errors.Join(c.stopServer(), os.RemoveAll(c.directory)) }

func (c *Cluster) startServer() error {
	err := c.runProgram("pg_ctl", "start", "--wait", "--log=log", "--options="+c.options)
	c.isRunning = err == nil
	return err
}

func (c *Cluster) stopServer() error {
	if !c.isRunning {
		return nil
	}
	c.isRunning = false
	return c.runProgram("pg_ctl", "stop", "--wait", "--mode=immediate")
}

func (c *Cluster) runProgram(name string, args ...string) error {
	cmd := exec.CommandContext(context.Background(), filepath.Join(filepath.Dir(findProgram("initdb")), name), args...)
	cmd.Dir, cmd.Env = c.directory, append(os.Environ(), "PGDATA=data")
	dropRootPrivileges(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

// createServerDirectory creates a temporary directory, with files by name, that
// the server's user owns. That user cannot reach a test's TempDir.
func createServerDirectory(files map[string]string) (string, error) {
	directory, err := os.MkdirTemp("", "agenda-postgres")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(directory, name)
		err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600), chownToServerUser(path))
	}
	return directory, errors.Join(err, chownToServerUser(directory))
}

// findProgram also searches the directories that Debian keeps off the PATH. It returns "" if there is no such program.
func findProgram(name string) string {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name)
	for _, candidate := range append([]string{name, "/usr/sbin/" + name}, candidates...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

// requireProgram skips the test if the program is not installed, or fails it if AGENDA_TEST_NO_SKIP is set.
func requireProgram(t testing.TB, name string) (path string) {
	if path = findProgram(name); path == "" {
		require.Empty(t, os.Getenv("AGENDA_TEST_NO_SKIP"), "%s is not installed", name)
		t.Skipf("skipped the PostgreSQL tests that need %s: install it", name)
	}
	return path
}
