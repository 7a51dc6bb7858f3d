package cli

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// newShellCommand returns a command that is killed, with its descendants, when ctx ends.
func newShellCommand(ctx context.Context, commandLine string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd.exe")
	// cmd.exe does not parse its command line by the rules that package exec quotes for.
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /C "` + commandLine + `"`}
	command.Cancel = func() error {
		return exec.CommandContext(context.WithoutCancel(ctx), "taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
	return command
}

// enableEscapes reports whether the console now interprets ANSI escape sequences.
func enableEscapes(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
