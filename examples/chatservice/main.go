// Chatservice runs two replicas of a chat service on one database. Every
// conversation has a timer. One replica is killed in the middle of a delivery,
// and the handler fails at random, yet every wake-up arrives.
//
// It uses a temporary SQLite file, or PostgreSQL if CHATSERVICE_POSTGRES_URL is set.
// With -boards, it shows how a host mounts the web board.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agenda/agenda/pkg/agenda"
)

// replicaVariable holds the database's location in a replica's process.
const replicaVariable = "CHATSERVICE_REPLICA_OF"

func main() {
	if location := os.Getenv(replicaVariable); location != "" {
		if err := runReplica(context.Background(), location); err != nil {
			log.Fatal(err)
		}
		return
	}
	conversationCount := flag.Int("conversations", 1000, "how many there are")
	isBoardDemo := flag.Bool("boards", false, "serve the web boards of two conversations instead")
	flag.Parse()
	if *isBoardDemo {
		log.Fatal(serveBoards(context.Background(), os.Stdout))
	}
	directory, err := os.MkdirTemp("", "chatservice")
	if err != nil {
		log.Fatal(err)
	}
	location := cmp.Or(os.Getenv("CHATSERVICE_POSTGRES_URL"), filepath.Join(directory, "agenda.db"))
	if err := errors.Join(runDemo(context.Background(), os.Stdout, location, max(*conversationCount, 1)), os.RemoveAll(directory)); err != nil {
		log.Fatal(err)
	}
}

func runDemo(ctx context.Context, out io.Writer, location string, conversationCount int) error {
	if err := startConversations(ctx, location, conversationCount); err != nil {
		return err
	}
	reports, reportWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()
	defer reportWriter.Close()
	var replicas []*exec.Cmd
	defer func() {
		for _, replica := range replicas {
			_, _ = replica.Process.Kill(), replica.Wait() // both fail for one that has ended
		}
	}()
	for range 2 {
		replica := exec.CommandContext(ctx, os.Args[0])
		replica.Env, replica.Stdout, replica.Stderr = append(os.Environ(), replicaVariable+"="+location), reportWriter, os.Stderr
		if _, err := replica.StdinPipe(); err != nil { // its end tells the replica that this process has ended
			return err
		}
		if err := replica.Start(); err != nil {
			return err
		}
		replicas = append(replicas, replica)
	}
	if err := reportWriter.Close(); err != nil {
		return err
	}
	return followReports(reports, out, conversationCount)
}

// startConversations makes the tool call with which a model would end its turn.
func startConversations(ctx context.Context, location string, count int) error {
	db, err := openDatabase(ctx, location)
	if err != nil {
		return err
	}
	defer db.Close()
	service, err := agenda.New(db, agenda.Config{})
	if err != nil {
		return err
	}
	defer service.Close()
	for i := range count {
		ctx := agenda.WithScope(ctx, fmt.Sprint("chat-", i+1))
		if err := service.Registry().Execute(ctx, "start_timer", []byte(`{"time":"1s","reminder":"Check the build."}`)).Err; err != nil {
			return err
		}
	}
	return nil
}

// followReports kills the first replica that begins a delivery, and returns when every conversation was woken.
func followReports(reports io.Reader, out io.Writer, conversationCount int) error {
	counts, woken := map[string]int{}, map[string]bool{}
	for scanner := bufio.NewScanner(reports); scanner.Scan(); {
		var processID int
		var step, scope string
		if _, err := fmt.Fscan(strings.NewReader(scanner.Text()), &processID, &step, &scope); err != nil {
			return err
		}
		if counts[step]++; step == stepStarted && counts[step] == 1 {
			if err := killProcess(processID); err != nil {
				return err
			}
			fmt.Fprintf(out, "Killed a replica while it was waking %s. The other takes over in about ten seconds.\n", scope)
		}
		if step == stepFinished {
			woken[scope] = true
		}
		if len(woken) == conversationCount {
			fmt.Fprintf(out, "All %d conversations were woken, after %d failed attempts.\n", len(woken), counts[stepFailed])
			return nil
		}
	}
	return fmt.Errorf("both replicas ended after %d of %d wake-ups", len(woken), conversationCount)
}

func killProcess(id int) error {
	process, err := os.FindProcess(id)
	if err != nil {
		return err
	}
	return process.Kill()
}
