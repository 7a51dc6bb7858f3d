// Package stopwatch lets an agent measure how long something takes.
//
// A [Pool] holds the running stopwatches of one conversation, and [Tools]
// exposes it to a model. A stopwatch stores only its start time, so it
// counts while the machine is suspended and, in a pool from [OpenPool],
// across a restart.
package stopwatch

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool/store"
)

const (
	maxStopwatches = 100_000
	maxLabelLength = 100
)

var (
	// ErrNotFound marks an id that no running stopwatch has.
	ErrNotFound = errors.New("stopwatch not found")
	// ErrFull marks a start in a pool that holds 100,000 stopwatches.
	ErrFull = errors.New("stopwatch pool is full")
)

// A Stopwatch is a reading of one stopwatch.
type Stopwatch struct {
	ID        string
	Label     string
	StartedAt time.Time
	Elapsed   time.Duration
}

// A Pool holds stopwatches. It is safe for concurrent use, and needs no closing.
type Pool struct {
	replica replica.Replica[*record]
	index   index
}

// NewPool returns an empty pool in memory.
func NewPool() *Pool {
	p := new(Pool)
	p.replica.Init(&p.index)
	return p
}

// OpenPool returns a pool of the stopwatches in scope, which other pools may share.
func OpenPool(ctx context.Context, scope store.Scope) (*Pool, error) {
	p := NewPool()
	p.replica.Attach(scope, "stopwatches", decodeRecord)
	if err := p.replica.Refresh(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// Start starts a stopwatch. The label, of at most 100 characters, may be empty.
func (p *Pool) Start(ctx context.Context, label string) (Stopwatch, error) {
	r := &record{Label: strings.TrimSpace(label)}
	if err := validation.CheckText("label", r.Label, maxLabelLength); err != nil {
		return Stopwatch{}, err
	}
	err := p.replica.Update(ctx, func(tx *replica.Tx[*record]) error {
		if len(p.index.byID) >= maxStopwatches {
			return validation.New(ErrFull, "", "%d stopwatches are running, which is the limit; stop one first", maxStopwatches)
		}
		r.SequenceNumber, r.StartedAt = tx.NextSequenceNumber(), time.Now().UTC()
		r.ID = "stopwatch-" + strconv.FormatInt(r.SequenceNumber, 10)
		tx.Put(r)
		return nil
	})
	if err != nil {
		return Stopwatch{}, err
	}
	return r.getSnapshot(r.StartedAt), nil
}

// Stop removes a stopwatch and returns its last reading.
func (p *Pool) Stop(ctx context.Context, id string) (Stopwatch, error) {
	var stopped Stopwatch
	err := p.replica.Update(ctx, func(tx *replica.Tx[*record]) error {
		r, err := p.index.findRecord(id)
		if err == nil {
			stopped = r.getSnapshot(time.Now())
			tx.Delete(r.ID)
		}
		return err
	})
	if err != nil {
		return Stopwatch{}, err
	}
	return stopped, nil
}

// List returns the running stopwatches, oldest first.
func (p *Pool) List(ctx context.Context) (stopwatches []Stopwatch, err error) {
	err = p.replica.View(ctx, func() error {
		stopwatches = slices.Collect(p.index.yieldSnapshots)
		return nil
	})
	return stopwatches, err
}
