package task

import (
	"errors"
	"slices"

	"github.com/agenda/agenda/internal/replica"
)

var errStaleSnapshot = errors.New("the pool changed during the merge")

// A poolSnapshot is the part of a pool's state that planning a merge reads, so that planning needs no lock.
type poolSnapshot struct {
	records             []*record // in creation order
	unblockTimes        []timestamp
	firstSequenceNumber int64
	idsByShortID        map[string]string // for ExternalFile.HasShortIDs
}

func (tx *transaction) takeSnapshot(source *ImportSource) *poolSnapshot {
	snapshot := &poolSnapshot{firstSequenceNumber: tx.GetFirstSequenceNumber(), idsByShortID: map[string]string{}}
	for n := range tx.iterateAll().All {
		snapshot.records, snapshot.unblockTimes = append(snapshot.records, n.record), append(snapshot.unblockTimes, n.unblockTime)
	}
	if file := source.external; file != nil && file.HasShortIDs {
		for i := range file.Tasks {
			if n, err := tx.resolveName("", file.Tasks[i].SourceID); err == nil {
				snapshot.idsByShortID[file.Tasks[i].SourceID] = n.ID
			}
		}
	}
	return snapshot
}

// checkCurrent returns errStaleSnapshot if a commit since the snapshot invalidates changes. An edit
// of another task does not, unless it changes a key or an edge, so agents can work during a merge.
func (snapshot *poolSnapshot) checkCurrent(s *state, changes []replica.Change[*record]) error {
	if len(s.byID) != len(snapshot.records) {
		return errStaleSnapshot
	}
	isEdited := map[string]bool{}
	for _, previous := range snapshot.records {
		current := s.GetRecord(previous.ID)
		if current == previous {
			continue
		}
		if current == nil || current.Key != previous.Key || current.ParentID != previous.ParentID ||
			current.SequenceNumber != previous.SequenceNumber || !slices.Equal(current.Dependencies, previous.Dependencies) {
			return errStaleSnapshot
		}
		isEdited[previous.ID] = true
	}
	if slices.ContainsFunc(changes, func(change replica.Change[*record]) bool { return isEdited[change.Key] }) {
		return errStaleSnapshot
	}
	return nil
}
