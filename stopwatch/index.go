package stopwatch

import (
	"strings"
	"time"

	"github.com/agenda/agenda/internal/orderedmap"
	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// An index is a pool's memory.
type index struct {
	byID       map[string]*record
	byCreation orderedmap.Map[int64, *record]
}

func (x *index) GetRecord(id string) *record { return x.byID[id] }

func (x *index) ApplyChanges(changes []replica.Change[*record], replace bool) error {
	if replace || x.byID == nil {
		*x = index{byID: map[string]*record{}}
	}
	for _, change := range changes {
		if previous := x.byID[change.Key]; previous != nil {
			delete(x.byID, change.Key)
			x.byCreation.Remove(previous.SequenceNumber, 0)
		}
		if r := change.Record; r != nil {
			x.byID[change.Key] = r
			x.byCreation.Add(r.SequenceNumber, 0, r)
		}
	}
	return nil
}

func (x *index) findRecord(id string) (*record, error) {
	if r := x.byID[strings.TrimSpace(id)]; r != nil {
		return r, nil
	}
	return nil, validation.WithHint(validation.New(ErrNotFound, "stopwatch_id", "%s is not running", text.Quote(id)),
		"list_stopwatches shows those that are")
}

func (x *index) yieldSnapshots(yield func(Stopwatch) bool) {
	now := time.Now()
	for r := range x.byCreation.All() {
		if !yield(r.getSnapshot(now)) {
			return
		}
	}
}
