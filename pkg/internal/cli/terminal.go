package cli

import (
	"os"
	"strconv"
	"time"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/agenda/agenda/internal/render"
	"github.com/agenda/agenda/timeutil"
)

// newTerminal describes standard output as it is now. It fails if the machine's zone cannot be loaded.
func newTerminal() (render.Terminal, error) {
	location, err := timeutil.GetMachineZone()
	width, _ := getTerminalSize(os.Stdout)
	return render.Terminal{
		Width: width, HasColor: os.Getenv("NO_COLOR") == "" && supportsEscapes(os.Stdout),
		GetWidth: uniseg.StringWidth, GetNow: time.Now, Location: location,
	}, err
}

// getTerminalSize returns zeros unless file is a terminal. COLUMNS overrides the width in either case.
func getTerminalSize(file *os.File) (width, height int) {
	width, height, _ = term.GetSize(int(file.Fd()))
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		width = columns
	}
	return max(0, width), max(0, height)
}

// supportsEscapes reports whether file is a terminal that interprets ANSI escape sequences.
func supportsEscapes(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}
