package cli

import (
	"fmt"
	"os"

	"github.com/agenda/agenda/task"
)

const (
	// minProgressCount is the number of tasks from which an import shows its progress.
	minProgressCount = 5000
	// progressLineInterval is the number of tasks for each line, where a line cannot be overwritten.
	progressLineInterval = 20_000
)

// A progressPrinter shows the progress of an import on standard error.
type progressPrinter struct {
	overwritesLine bool
	printed        task.ImportProgress // the newest
}

func newProgressPrinter() *progressPrinter {
	return &progressPrinter{overwritesLine: supportsEscapes(os.Stderr)}
}

func (p *progressPrinter) printProgress(progress task.ImportProgress) {
	message := fmt.Sprintf("%s: %d tasks", progress.Stage, progress.Completed)
	if progress.Total > 0 {
		message = fmt.Sprintf("%s: %d of %d tasks", progress.Stage, progress.Completed, progress.Total)
	}
	switch {
	case max(progress.Completed, progress.Total) < minProgressCount:
		return
	case p.overwritesLine:
		fmt.Fprint(os.Stderr, "\r"+eraseLine+message)
	case progress.Stage != p.printed.Stage || progress.Completed >= p.printed.Completed+progressLineInterval:
		printDiagnostic(message)
	default:
		return
	}
	p.printed = progress
}

func (p *progressPrinter) eraseLine() {
	if p.overwritesLine && p.printed.Stage != "" {
		fmt.Fprint(os.Stderr, "\r"+eraseLine)
	}
}
