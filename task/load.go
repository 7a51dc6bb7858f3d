package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task/internal/graph"
)

// maxSavedSequenceNumber is far beyond what a pool reaches. A file's larger
// numbers are replaced, so that later tasks cannot overflow.
const maxSavedSequenceNumber = 1 << 40

// Load replaces the pool's tasks, wholly or not at all, with those in a file
// of at most 2 GiB that [Pool.Save] wrote. It also reads the file of the
// TypeScript package, and its directory of one file for each task.
func (p *Pool) Load(ctx context.Context, path string) error { return p.loadPath(ctx, path, true) }

// LoadIfEmpty is Load, but returns [ErrExists] rather than replace any task.
func (p *Pool) LoadIfEmpty(ctx context.Context, path string) error {
	return p.loadPath(ctx, path, false)
}

func (p *Pool) loadPath(ctx context.Context, path string, replace bool) error {
	records, err := readRecords(path, progressReporter{ctx: ctx})
	var changes []replica.Change[*record]
	if err == nil {
		changes, err = validateTaskSet(records)
	}
	if err != nil {
		return fmt.Errorf("loading %s: %w", path, err)
	}
	return p.replica.Replace(ctx, changes, func() error {
		if count := len(p.state.byID); !replace && count > 0 {
			return validation.New(ErrExists, "", "loading %s would replace %d tasks", path, count)
		}
		return nil
	})
}

// validateTaskSet numbers records, and checks the rules that span tasks on a state of their own.
func validateTaskSet(records []*record) ([]replica.Change[*record], error) {
	changes := make([]replica.Change[*record], len(records))
	recordsByName := make(map[string]*record, len(records))
	var sequenceNumber int64
	now := getCurrentTimestamp()
	for i, r := range records {
		for _, name := range [...]string{r.ID, r.Key} {
			lower := strings.ToLower(name)
			if other := recordsByName[lower]; name != "" && other != nil && other != r {
				return nil, fmt.Errorf("task %s: duplicate id or key %q, also in task %s", r.formatName(), name, other.formatName())
			}
			recordsByName[lower] = r
		}
		if sequenceNumber++; r.SequenceNumber <= maxSavedSequenceNumber {
			sequenceNumber = max(sequenceNumber, r.SequenceNumber)
		}
		r.restoreDateWakeups(now)
		r.SequenceNumber, changes[i] = sequenceNumber, replica.Change[*record]{Key: r.ID, Record: r}
	}
	_, err := buildValidState(changes, now)
	return changes, err
}

// buildValidState returns a state of the records in changes, unless an edge dangles or forms a cycle.
func buildValidState(changes []replica.Change[*record], now timestamp) (*state, error) {
	s := &state{now: now}
	if err := s.ApplyChanges(changes, true); err != nil {
		return nil, err
	}
	var vertices []vertex
	for n := range s.iterateAll().All {
		if n.parent != nil || n.children.Len()+len(n.dependencies)+n.dependents.Len() > 0 {
			vertices = append(vertices, n.getStart(), n.getFinish())
		}
	}
	if cycle := graph.FindCycle(vertices); cycle != nil {
		return nil, validation.New(ErrDependency, "", "the dependencies make a cycle: %s", formatCycle(cycle))
	}
	return s, nil
}

// restoreDateWakeups makes r's events agree with dates that were written outside a pool.
func (r *record) restoreDateWakeups(now timestamp) {
	for _, date := range [...]wakeup{{Kind: EventNotBefore, At: toTimestamp(r.NotBefore)}, {Kind: EventOverdue, At: toTimestamp(r.Due)}} {
		if !slices.ContainsFunc(r.Wakeups, func(w wakeup) bool { return w.Kind == date.Kind && w.At == date.At }) {
			r.setDateWakeup(date.Kind, date.At.toTime(), "", now)
		}
	}
}
