//go:build unix

package cli

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// newShellCommand returns a command that is killed, with its descendants, when ctx ends.
func newShellCommand(ctx context.Context, commandLine string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", commandLine)
	// A new session is a new process group, and cannot prompt on the client's terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

// enableEscapes reports whether the terminal now interprets ANSI escape sequences.
func enableEscapes(*os.File) bool { return true }
