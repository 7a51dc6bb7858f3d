package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/tool/store"
)

// watchInterval is how often the board is formatted again. Relative times and the terminal's size change without a commit.
const watchInterval = 500 * time.Millisecond

// ANSI escape sequences.
const (
	enterFullScreen = "\x1b[?1049h\x1b[?25l" // the alternate screen, with no cursor
	leaveFullScreen = "\x1b[?25h\x1b[?1049l"
	moveToTop       = "\x1b[H"
	eraseLine       = "\x1b[2K"
	eraseBelow      = "\x1b[J"
)

// watchBoard prints the board whenever it changes, until ctx ends. On a terminal, a text board replaces the previous one.
func watchBoard(ctx context.Context, t target, format boardFormatter, isText bool) (err error) {
	printFrame := printRendered
	if isText && supportsEscapes(os.Stdout) {
		if err := printRendered(enterFullScreen); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, printRendered(leaveFullScreen)) }()
		printFrame = redrawScreen
	}
	var previous string
	refresh := func(ctx context.Context, service *agenda.Service) error {
		frame, err := format(ctx, service)
		if err == nil && frame != previous {
			previous, err = frame, printFrame(frame)
		}
		if err != nil {
			return err
		}
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	for err == nil {
		err = t.withService(ctx, storelocation.ReadOnly, func(ctx context.Context, service *agenda.Service) (err error) {
			for err == nil {
				err = refresh(ctx, service)
			}
			return err
		})
		if errors.Is(err, store.ErrNotExist) { // an agent may create it later
			err = t.runService(ctx, nil, refresh)
		}
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // an interrupt is how a watch ends
	}
	return err
}

// redrawScreen overwrites each line instead of clearing the screen first, which would flicker.
func redrawScreen(frame string) error {
	_, height := getTerminalSize(os.Stdout)
	lines := strings.Split(frame, "\n")
	if height > 0 {
		lines = lines[:min(len(lines), height)]
	}
	return printRendered(moveToTop + eraseLine + strings.Join(lines, "\n"+eraseLine) + eraseBelow)
}
