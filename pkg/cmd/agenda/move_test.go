package main

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/sqlite"
)

func newLegacyProject(t *testing.T) project {
	p := newProject(t)
	require.NoError(t, createLegacyStore(p.directory))
	return p
}

// requireMovedOnce checks the shared store against testdata/release-0.1.sql.
func (p project) requireMovedOnce() {
	p.t.Helper()
	require.Contains(p.t, p.runCommand("call", "read_task", `{"id":"api"}`), "Routes are done.")
	require.NoFileExists(p.t, filepath.Join(p.directory, ".agenda", "agenda.db"))
	db, err := sqlite.OpenExisting(p.t.Context(), filepath.Join(p.directory, ".git", "agenda", "agenda.db"))
	require.NoError(p.t, err)
	defer db.Close()
	scopes, err := db.Scopes(p.t.Context())
	require.NoError(p.t, err)
	require.Equal(p.t, []string{"default", "other"}, scopes)
	due, err := db.ListDue(p.t.Context(), time.Time{}, time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))
	require.NoError(p.t, err)
	require.Len(p.t, due, 1)
	require.Equal(p.t, 2, due[0].Count, "the timers keep their wake times")
}

func TestConcurrentProcessesMoveALegacyStoreOnce(t *testing.T) {
	t.Parallel()
	p := newLegacyProject(t)
	var commands []*exec.Cmd
	for range 4 {
		command := p.newCommand("call", "read_task", `{"id":"api"}`)
		command.Stderr = new(strings.Builder)
		require.NoError(t, command.Start())
		commands = append(commands, command)
	}
	messageCount := 0
	for _, command := range commands {
		require.NoError(t, command.Wait(), command.Stderr)
		messageCount += strings.Count(command.Stderr.(*strings.Builder).String(), "moved")
	}
	require.Equal(t, 1, messageCount)
	p.requireMovedOnce()
}

func TestMoveResumesAfterAKill(t *testing.T) {
	t.Parallel()
	// Each file appears at a later step of the move.
	for _, file := range []string{"agenda.db.lock", "agenda.db.snapshot", "agenda.db.new", "agenda.db", "agenda.db-wal"} {
		p := newLegacyProject(t)
		command := p.newCommand("serve")
		_, err := command.StdinPipe() // keeps the server running
		require.NoError(t, err)
		require.NoError(t, command.Start())
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			_, fileErr := os.Stat(filepath.Join(p.directory, ".git", "agenda", file))
			if _, legacyErr := os.Stat(filepath.Join(p.directory, ".agenda")); fileErr == nil || legacyErr != nil {
				break
			}
		}
		require.NoError(t, command.Process.Kill())
		require.Error(t, command.Wait())
		p.requireMovedOnce()
	}
}

func TestRunningLegacyProcessCannotWriteAfterTheMove(t *testing.T) {
	t.Parallel()
	p := newLegacyProject(t)
	legacy, err := sql.Open("sqlite", filepath.Join(p.directory, ".agenda", "agenda.db"))
	require.NoError(t, err)
	defer legacy.Close()
	legacy.SetMaxOpenConns(1)
	// This commit is only in the write-ahead log, since the connection stays open.
	_, err = legacy.ExecContext(t.Context(), `UPDATE agenda_records SET value = replace(value, 'Draw a logo', 'Draw an icon')`)
	require.NoError(t, err)

	require.Contains(t, p.runCommand("call", "read_task", "--scope", "other"), "Draw an icon")
	_, err = legacy.ExecContext(t.Context(), `UPDATE agenda_heads SET revision = revision + 1`)
	require.Error(t, err)
}
