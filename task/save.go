package task

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/agenda/agenda/internal/atomicfile"
	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/validation"
)

const fileVersion = 2

// Save writes all tasks to a JSON file, one on each line. The file is replaced
// atomically and synced; a new one has mode 0600.
func (p *Pool) Save(ctx context.Context, path string) error {
	_, err := p.saveTasks(ctx, path)
	return err
}

type savedTask struct {
	*record
	status Status
}

// saveTasks returns what it saved.
func (p *Pool) saveTasks(ctx context.Context, path string) (tasks []savedTask, err error) {
	p.saveMutex.Lock()
	defer p.saveMutex.Unlock()
	err = p.view(ctx, func() error {
		tasks = make([]savedTask, 0, len(p.state.byID))
		for n := range p.state.iterateAll().All {
			tasks = append(tasks, savedTask{n.record, n.getStatus()})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		b := fmt.Appendf(nil, `{"version":%d,"tasks":[`, fileVersion)
		var previousSequenceNumber int64
		for i, t := range tasks {
			if i > 0 {
				b = append(b, ',')
			}
			// The order implies a task's sequence number, except after a deletion. Cursors rely on it.
			b = t.appendSavedJSON(append(b, '\n'), t.status, t.SequenceNumber != previousSequenceNumber+1)
			if _, err := w.Write(b); err != nil {
				return err
			}
			b, previousSequenceNumber = b[:0], t.SequenceNumber
		}
		if _, err := w.Write(append(b, "\n]}\n"...)); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("saving %s: %w", path, err)
	}
	return tasks, nil
}

// checkSaved returns an error unless saved has every task as it is now.
func (s *state) checkSaved(saved []savedTask) error {
	if len(saved) != len(s.byID) || slices.ContainsFunc(saved, func(t savedTask) bool { return s.GetRecord(t.ID) != t.record }) {
		return validation.New(ErrConflict, "", "the tasks changed while they were being backed up, so nothing was replaced; try again")
	}
	return nil
}

func (r *record) appendSavedJSON(b []byte, status Status, withSequenceNumber bool) []byte {
	wakeups := slices.Clone(r.Wakeups)
	for i := range wakeups {
		wakeups[i].Lease = delivery.Lease{}
	}
	if b = r.appendMembers(b, status, wakeups); withSequenceNumber {
		b = jsonx.AppendInt(b, "number", r.SequenceNumber)
	}
	if len(r.Unknown) > len("{}") { // they are nested, because Load rejects an unknown member as a typing error
		b = append(jsonx.AppendKey(b, "extensions"), r.Unknown...)
	}
	return append(b, '}')
}
