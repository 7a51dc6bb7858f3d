//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/postgres"
)

const (
	burstSize    = 10_000
	replicaCount = 2
	burstTimeout = 5 * time.Minute
	// settleTime is the minimum pause before the deadline, and the wait for duplicates after the last delivery.
	settleTime = 2 * time.Second
)

// A burst is burstSize timers with one deadline, on a PostgreSQL cluster of its own.
type burst struct {
	url            string
	deadline       time.Time
	isDelivered    [burstSize]atomic.Bool
	deliveredCount atomic.Int64
	duplicateCount atomic.Int64
	lastDelivery   chan time.Time
	duration       time.Duration // from the deadline to the last delivery
}

// A burstSummary describes the bursts of one configuration.
type burstSummary struct {
	medianSeconds  float64
	duplicateCount int64
}

func newBurstTable(ctx context.Context) table {
	// Each configuration is measured once, and appears in two rows.
	type configuration struct {
		name    string
		measure func() burstSummary
	}
	newConfiguration := func(name string, run func(context.Context, *burst, bool), option bool) configuration {
		return configuration{name, sync.OnceValue(func() burstSummary { return measureBursts(func(b *burst) { run(ctx, b, option) }) })}
	}
	rivers := []configuration{newConfiguration("default River", runRiverBurst, false), newConfiguration("tuned River", runRiverBurst, true)}
	services := []configuration{newConfiguration("open scopes", runAgendaBurst, false), newConfiguration("fresh replicas", runAgendaBurst, true)}
	var rows []row
	for _, service := range services {
		for _, river := range rivers {
			name := "burst of 10,000 timers, " + service.name + ", " + river.name
			rows = append(rows, row{name, "s", 2, func() result {
				baseline, actual := river.measure(), service.measure()
				note := fmt.Sprintf("Duplicates in the %s: %d by River, %d by agenda.", name, baseline.duplicateCount, actual.duplicateCount)
				return result{baseline.medianSeconds, actual.medianSeconds, note, actual.duplicateCount > 0}
			}})
		}
	}
	return table{"River", rows}
}

func measureBursts(run func(*burst)) (summary burstSummary) {
	var durations []float64
	for range *burstCount {
		check(pgtest.RunWithCluster(func(url string) {
			b := &burst{url: url, deadline: time.Now().Add(*burstDelay).Truncate(time.Millisecond), lastDelivery: make(chan time.Time, 1)}
			run(b)
			durations = append(durations, b.duration.Seconds())
			summary.duplicateCount += b.duplicateCount.Load()
		}))
	}
	summary.medianSeconds = getMedian(durations)
	return summary
}

func (b *burst) recordDelivery(timerIndex int) {
	if b.isDelivered[timerIndex].Swap(true) {
		b.duplicateCount.Add(1)
	} else if b.deliveredCount.Add(1) == burstSize {
		b.lastDelivery <- time.Now()
	}
}

// checkSetupTime fails if the setup is too close to the deadline to leave the measurement unaffected.
func (b *burst) checkSetupTime() error {
	if time.Until(b.deadline) < settleTime {
		return fmt.Errorf("the setup of a burst did not finish %v before its deadline; increase -burst-delay from %v", settleTime, *burstDelay)
	}
	return nil
}

func (b *burst) waitForDeliveries(ctx context.Context) {
	check(b.checkSetupTime())
	ctx, cancel := context.WithDeadline(ctx, b.deadline.Add(burstTimeout))
	defer cancel()
	select {
	case last := <-b.lastDelivery:
		b.duration = last.Sub(b.deadline)
		time.Sleep(settleTime)
	case <-ctx.Done():
		log.Panicf("%d of %d timers were delivered: %v", b.deliveredCount.Load(), burstSize, ctx.Err())
	}
}

// runAgendaBurst starts each timer in a scope of its own, through one of the
// replicas. With restartReplicas, new replicas with no open scope deliver them.
func runAgendaBurst(ctx context.Context, b *burst, restartReplicas bool) {
	replicas, stopReplicas := startAgendaReplicas(ctx, b)
	defer stopReplicas()
	var writers errgroup.Group
	writers.SetLimit(64)
	for i := range burstSize {
		writers.Go(func() error {
			timers, err := replicas[i%replicaCount].Timers(agenda.WithScope(ctx, strconv.Itoa(i)))
			if err = errors.Join(err, b.checkSetupTime()); err == nil {
				_, err = timers.StartAt(ctx, b.deadline, reminder)
			}
			return err
		})
	}
	check(writers.Wait())
	if restartReplicas {
		stopReplicas()
		_, stopNewReplicas := startAgendaReplicas(ctx, b)
		defer stopNewReplicas()
	}
	if *profilePath != "" {
		profile := must(os.Create(*profilePath))
		defer profile.Close()
		check(pprof.StartCPUProfile(profile))
		defer pprof.StopCPUProfile()
	}
	b.waitForDeliveries(ctx)
}

const reminder = "Check the build."

// startAgendaReplicas returns services with default settings, each with its own connections.
func startAgendaReplicas(ctx context.Context, b *burst) (replicas []*agenda.Service, stop func()) {
	config := agenda.Config{OnWake: func(_ context.Context, w agenda.Wakeup) error {
		for range w.Events {
			b.recordDelivery(must(strconv.Atoi(w.Scope)))
		}
		return nil
	}}
	var closers []func() error
	for range replicaCount {
		db := must(postgres.Open(ctx, b.url))
		service := must(agenda.New(db, config))
		replicas, closers = append(replicas, service), append(closers, service.Close, db.Close)
	}
	return replicas, sync.OnceFunc(func() {
		for _, closeResource := range closers {
			check(closeResource())
		}
	})
}
