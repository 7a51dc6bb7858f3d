package main

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
)

//go:embed testdata/release-0.1.sql
var legacyStoreSQL string

// commonEnvironment isolates a test from the machine's zone and git configuration.
var commonEnvironment = []string{
	"TZ=UTC", "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// TestMain puts the test binary on PATH as agenda, where it runs main.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"agenda": main}) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, newScriptParams("testdata/script"))
}

func TestScriptsOnPostgreSQL(t *testing.T) {
	t.Parallel()
	testscript.Run(t, newScriptParams("testdata/postgres", "AGENDA_STORE="+pgtest.URL(t)))
}

func newScriptParams(directory string, environment ...string) testscript.Params {
	return testscript.Params{
		Dir: directory,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = slices.Concat(env.Vars, commonEnvironment, environment, []string{"HOME=" + home, "USERPROFILE=" + home})
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": checkExitCode,
			// execute-sql FILE STATEMENT changes a SQLite file.
			"execute-sql": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(executeSQL(ts.MkAbs(args[0]), args[1]))
			},
			// legacy-store DIRECTORY creates the default store of release 0.1 there.
			"legacy-store": func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(createLegacyStore(ts.MkAbs(args[0]))) },
		},
	}
}

// checkExitCode is the script command "exits CODE PROGRAM ARGUMENT...". The program must print nothing to standard output.
func checkExitCode(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exitErr.ExitCode()) != args[0] {
		ts.Fatalf("expected the exit code %s, but the error is %v", args[0], err)
	}
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("expected nothing on standard output")
	}
}

func createLegacyStore(projectDirectory string) error {
	directory := filepath.Join(projectDirectory, ".agenda")
	if err := errors.Join(os.MkdirAll(directory, 0o700), os.WriteFile(filepath.Join(directory, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
		return err
	}
	return executeSQL(filepath.Join(directory, "agenda.db"), legacyStoreSQL)
}

func executeSQL(path, statements string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(context.Background(), statements)
	return errors.Join(err, db.Close())
}

func TestLargeImportShowsProgress(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, os.WriteFile(filepath.Join(p.directory, "TODO.md"), []byte(strings.Repeat("- [ ] A task\n", 5000)), 0o600))
	output, err := p.newCommand("import", "TODO.md", "--store", "memory").CombinedOutput()
	require.NoError(t, err)
	require.Regexp(t, `(?s)reading: 5000 tasks\n.*writing: 0 of 5000 tasks\nImported 5000 tasks`, string(output))
}

// A project runs the command in a new git repository, for the tests that a script cannot express.
type project struct {
	t           *testing.T
	directory   string
	environment []string
}

func newProject(t *testing.T, environment ...string) project {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "AGENDA_") || strings.HasPrefix(variable, "GIT_")
	})
	p := project{t, t.TempDir(), slices.Concat(inherited, commonEnvironment, environment)}
	git := exec.CommandContext(t.Context(), "git", "init", "-q", p.directory)
	git.Env = p.environment
	require.NoError(t, git.Run())
	return p
}

func (p project) newCommand(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), "agenda", args...)
	command.Dir, command.Env = p.directory, p.environment
	return command
}

// runCommand requires success, and returns standard output.
func (p project) runCommand(args ...string) string {
	p.t.Helper()
	var stderr strings.Builder
	command := p.newCommand(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(p.t, err, stderr.String())
	return string(stdout)
}
