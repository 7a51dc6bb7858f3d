package dbtest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool/store"
)

// Write n is a Load of 100 tasks titled n, a deletion of half of them, or an update of two fields.
func runWrite(t *testing.T, p *process, file string, n int) (ok bool) {
	var items []string
	switch n % 3 {
	case 0:
		for i := range 100 {
			items = append(items, fmt.Sprintf(`{"id":"t%d","title":"%d"}`, i, n))
		}
		require.NoError(t, os.WriteFile(file, []byte(`{"tasks":[`+strings.Join(items, ",")+`]}`), 0o600))
		_, ok = p.callTool("load", `{"of":%q}`, file)
	case 1:
		for i := range 50 {
			items = append(items, fmt.Sprintf(`"t%d"`, 50+i))
		}
		_, ok = p.callTool("delete", `{"of":[%s]}`, strings.Join(items, ","))
	default:
		_, ok = p.callTool("update_task", `{"id":"t0","status":"done","history":"finished"}`)
	}
	return ok
}

// identifyLastWrite returns the number of the write that produced tasks, and checks that it was applied completely.
func identifyLastWrite(t *testing.T, tasks []task.Task) int {
	for _, other := range tasks {
		require.Equal(t, tasks[0].Title, other.Title)
	}
	require.Contains(t, []int{100, 50}, len(tasks))
	require.Equal(t, tasks[0].Status == task.StatusDone, tasks[0].History != "")
	return tooltest.Decode[int](t, tasks[0].Title) + (100-len(tasks))/50 + min(len(tasks[0].History), 1)
}

func TestKillsDuringWrites(t *testing.T) {
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		file, last := filepath.Join(t.TempDir(), "tasks.json"), -1
		for range 30 {
			p := startProcess(t, location, os.DevNull)
			last++
			require.True(t, runWrite(t, p, file, last))
			time.AfterFunc(rand.N(20*time.Millisecond), func() { _ = p.cmd.Process.Kill() })
			for runWrite(t, p, file, last+1) {
				last++
			}
			p.kill()

			db := location.openDB(t) // with no other connection open, so that SQLite must recover its log
			readRecordsUnderLock(t, db.Scope(sharedScope), "tasks")
			acknowledged := last
			last = identifyLastWrite(t, listAllTasks(t, openTasks(t, db.Scope(sharedScope))))
			require.Contains(t, []int{acknowledged, acknowledged + 1}, last)
			require.NoError(t, db.Close())
		}
	})
}

// readRecordsUnderLock waits for any commit of a killed process, and returns the records.
func readRecordsUnderLock(t *testing.T, scope store.Scope, kind string) []store.Record {
	tx, batch, _, err := scope.Begin(t.Context(), kind, store.Position{})
	require.NoError(t, err)
	tx.Rollback()
	return batch.Records
}

func TestTimersAreDeliveredAfterTheirProcessIsKilled(t *testing.T) {
	const timerCount = 300
	runOnEachDatabase(t, func(t *testing.T, location databaseLocation) {
		file, scope := filepath.Join(t.TempDir(), "deliveries"), location.openDB(t).Scope(sharedScope)
		deliveries := func() map[string]int {
			data, _ := os.ReadFile(file) // until there is a file, there is no delivery
			counts := map[string]int{}
			for line := range strings.Lines(string(data)) {
				counts[line]++
			}
			return counts
		}
		replicas := []*process{startProcess(t, location, file), startProcess(t, location, file)}
		for i := range timerCount {
			replicas[i%2].mustCallTool(t, "start_timer", `{"time":"%dms"}`, 500+4*i)
		}
		require.Eventually(t, func() bool { return len(deliveries()) >= timerCount/2 }, waitTimeout, 5*time.Millisecond)
		replicas[0].kill()
		inFlight := map[string]bool{}
		for _, r := range readRecordsUnderLock(t, scope, "timers") {
			inFlight[r.Key] = strings.Contains(r.Value, `"lease":`)
		}

		require.Eventually(t, func() bool { return replicas[1].mustCallTool(t, "list_timers", "{}") == `{"timers":[]}` }, waitTimeout, 100*time.Millisecond)
		counts := deliveries()
		require.Len(t, counts, timerCount, "each timer arrives, under one delivery id")
		for line, count := range counts {
			require.True(t, count == 1 || count == 2 && inFlight[strings.Fields(line)[0]], "%s arrived %d times", line, count)
		}
	})
}

func runInEachProcess(processes []*process, work func(i int, p *process)) {
	var group sync.WaitGroup
	for i, p := range processes {
		group.Go(func() { work(i, p) })
	}
	group.Wait()
}

func formatKey(i int) string { return "k" + strconv.Itoa(i) }
