package agenda

import (
	"context"
	"errors"
	"hash/crc32"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/orderedmap"
)

const (
	// closeTimeout bounds Close's wait for an OnWake that ignores its context, or itself called Close.
	closeTimeout = 5 * time.Second
	// lookahead is how long before a wake-up its scope is opened, so that a burst needs only its commits.
	lookahead = 3 * time.Second
	// lockRetryDelay can be long, because the replica that has the lock also finds what comes due meanwhile.
	lockRetryDelay = 2 * time.Second
	// acknowledgementDelay is how long a delivery stays leased during a burst. A crash meanwhile repeats it.
	acknowledgementDelay = time.Second
)

// A dispatcher calls OnWake. It runs two kinds of job, in the order of their
// times: a scan finds the callers that a scope has wake-ups for, and a delivery
// wakes one of them. The pools' commits schedule scans, and so does a poll of the database.
type dispatcher struct {
	service *Service
	workers sync.WaitGroup

	mu           sync.Mutex
	jobs         map[jobKey]*job // those that are queued or running
	queue        orderedmap.Map[int64, *job]
	createdCount uint32
	runningCount int
	timer        *time.Timer
	// deliveryCounts has the scopes with delivery jobs, whose wake-ups a poll finds again and again.
	deliveryCounts map[string]int
}

type jobKey struct {
	scope, caller string
	isDelivery    bool
}

type job struct {
	jobKey
	at           time.Time // when to run it, or to run it again if it is running; zero for never
	tieBreaker   int64
	isRunning    bool
	failureCount int
}

func newDispatcher(s *Service) *dispatcher {
	return &dispatcher{service: s, jobs: map[jobKey]*job{}, deliveryCounts: map[string]int{}}
}

func (d *dispatcher) start() {
	if d.service.db != nil {
		d.workers.Go(d.pollDatabase)
	}
}

// handleWake schedules a scan. With a database, a poll finds a distant wake-up in time, so it takes no memory until then.
func (d *dispatcher) handleWake(scope string, at time.Time) {
	if d.service.db == nil || time.Until(at) < lookahead+pollInterval {
		d.scheduleJob(jobKey{scope: scope}, at)
	}
}

// scheduleJob makes the job run at the given time or earlier, unless it is in its backoff.
// It reports whether the job is now queued for exactly that time.
func (d *dispatcher) scheduleJob(key jobKey, at time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.jobs[key]
	switch {
	case j == nil:
		// All replicas work through a burst in the same order. So each skips what another has locked, without reading it.
		d.createdCount++
		j = &job{jobKey: key, tieBreaker: int64(crc32.ChecksumIEEE([]byte(key.scope)))<<32 | int64(d.createdCount)}
		if d.jobs[key] = j; key.isDelivery {
			d.deliveryCounts[key.scope]++
		}
	case j.isRunning:
		j.at = delivery.GetEarlier(j.at, at)
		return false
	case j.failureCount > 0 || !at.Before(j.at):
		return at.Equal(j.at)
	default:
		d.queue.Remove(j.at.UnixNano(), j.tieBreaker)
	}
	j.at = at
	d.queue.Add(at.UnixNano(), j.tieBreaker, j)
	d.startDueJobs()
	return true
}

func (d *dispatcher) removeScan(scope string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if j := d.jobs[jobKey{scope: scope}]; j != nil && !j.isRunning {
		d.queue.Remove(j.at.UnixNano(), j.tieBreaker)
		delete(d.jobs, j.jobKey)
	}
}

// startDueJobs starts as many as the limit allows, and sets the timer for the next. The caller holds d.mu.
func (d *dispatcher) startDueJobs() {
	for d.runningCount < d.service.config.MaxConcurrentWakeups && d.service.ctx.Err() == nil {
		first := d.queue.First()
		if !first.Valid() {
			return
		}
		j := first.Value()
		if delay := time.Until(j.at.Round(0)); delay > 0 {
			d.resetTimer(min(delay, delivery.MaxSleep))
			return
		}
		d.queue.Remove(first.Key(), j.tieBreaker)
		j.at, j.isRunning = time.Time{}, true
		d.runningCount++
		d.workers.Go(func() { d.runJob(j) })
	}
}

// hasBacklog reports whether a due job is waiting for the concurrency limit.
func (d *dispatcher) hasBacklog() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	first := d.queue.First()
	return first.Valid() && first.Key() <= time.Now().UnixNano()
}

func (d *dispatcher) resetTimer(delay time.Duration) {
	if d.timer != nil {
		d.timer.Reset(delay)
		return
	}
	d.timer = time.AfterFunc(delay, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.startDueJobs()
	})
}

func (d *dispatcher) runJob(j *job) {
	err := errors.New("OnWake ended its goroutine")
	defer func() {
		if err != nil && !errors.Is(err, errLocked) && d.service.ctx.Err() == nil {
			d.service.getLogger().Warn("agenda: a wake-up failed and will be retried", "scope", j.scope, "caller", j.caller, "error", err)
		}
		d.finishJob(j, err)
	}()
	if j.isDelivery {
		err = d.wakeCaller(j.scope, j.caller)
	} else {
		err = d.scanScope(j.scope)
	}
}

func (d *dispatcher) finishJob(j *job, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.runningCount--
	switch j.isRunning = false; {
	case err == nil:
		j.failureCount = 0
	case errors.Is(err, errLocked):
		j.at = time.Now().Add(max(lockRetryDelay, delivery.GetBackoff(j.failureCount+1)))
	default:
		j.failureCount++
		j.at = time.Now().Add(delivery.GetBackoff(j.failureCount))
	}
	if !j.at.IsZero() {
		d.queue.Add(j.at.UnixNano(), j.tieBreaker, j)
	} else if delete(d.jobs, j.jobKey); j.isDelivery {
		if d.deliveryCounts[j.scope]--; d.deliveryCounts[j.scope] == 0 {
			delete(d.deliveryCounts, j.scope)
		}
	}
	d.startDueJobs()
}

// waitForJobs must follow the end of the service's context.
func (d *dispatcher) waitForJobs() {
	d.mu.Lock() // no job starts after this
	if d.timer != nil {
		d.timer.Stop()
	}
	d.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	go func() {
		d.workers.Wait()
		cancel()
	}()
	<-ctx.Done()
}
