//go:build unix

package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// riverWorkerCount is the total of all replicas. River's published benchmark uses the same number.
const riverWorkerCount = 2000

type reminderArgs struct {
	TimerIndex int
	Reminder   string
}

func (reminderArgs) Kind() string { return "reminder" }

// runRiverBurst schedules a job for each timer. By default, River polls every
// second and fetches at most every 100 ms. With isTuned, it has the intervals
// of the `river bench` command.
func runRiverBurst(ctx context.Context, b *burst, isTuned bool) {
	config := river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: riverWorkerCount / replicaCount}},
		Workers: river.NewWorkers(),
	}
	if isTuned {
		config.FetchPollInterval, config.FetchCooldown = 20*time.Millisecond, 2*time.Millisecond
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(_ context.Context, job *river.Job[reminderArgs]) error {
		b.recordDelivery(job.Args.TimerIndex)
		return nil
	}))
	jobs := make([]river.InsertManyParams, burstSize)
	for i := range jobs {
		jobs[i] = river.InsertManyParams{Args: reminderArgs{i, reminder}, InsertOpts: &river.InsertOpts{ScheduledAt: b.deadline}}
	}
	for i := range replicaCount {
		pool := must(pgxpool.New(ctx, b.url))
		defer pool.Close()
		driver := riverpgxv5.New(pool)
		client := must(river.NewClient(driver, &config))
		if i == 0 {
			must(must(rivermigrate.New(driver, nil)).Migrate(ctx, rivermigrate.DirectionUp, nil))
			must(client.InsertMany(ctx, jobs))
		}
		check(client.Start(ctx))
		defer func() { check(client.Stop(context.WithoutCancel(ctx))) }()
	}
	b.waitForDeliveries(ctx)
}
