//go:build unix

// Peer runs the same work through agenda and through a baseline, and prints the
// ratios as Markdown tables. The baselines are the TypeScript packages, River,
// eino's plantask and an earlier build of the agenda command.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/agenda/agenda/pkg/internal/bench"
)

var (
	seed        = flag.Uint64("seed", 1, "seed of the generated calls")
	script      = flag.String("text", string(bench.ASCII), "text of the generated calls: ascii, unicode or escaped")
	rowPattern  = flag.String("only", "", "regular expression that selects rows by name")
	burstCount  = flag.Int("burst-count", 3, "number of timer bursts for each median")
	burstDelay  = flag.Duration("burst-delay", 15*time.Second, "time from the start of a burst's setup to its deadline")
	profilePath = flag.String("burst-profile", "", "absolute path for a CPU profile of agenda's last burst")
)

func main() {
	flag.Parse()
	// An interrupt fails the current step, so that the deferred calls stop the servers and remove the files.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	directory := must(os.MkdirTemp("", "agenda-peer"))
	defer func() { check(os.RemoveAll(directory)) }()
	typescript := &typescriptPeer{directory: filepath.Join(directory, "typescript")}
	defer typescript.stop()

	selector := must(regexp.Compile(*rowPattern))
	rowCount := 0
	for _, t := range []table{
		newTypeScriptTable(ctx, typescript, directory),
		newCronTable(),
		newEinoTable(ctx),
		newCommandTable(ctx, directory),
		newBurstTable(ctx),
	} {
		rowCount += t.printRows(ctx, selector)
	}
	if rowCount == 0 {
		log.Panicf("-only %q matches no row", *rowPattern)
	}
}

// newSource returns the same sequence on every call, so that no row's input depends on -only.
func newSource() bench.Source { return bench.NewSource(*seed, bench.Script(*script)) }

func newCommand(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
