package task

import (
	"slices"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// maxSummaries bounds a task's Subtasks and DependencyDetails.
const maxSummaries = 20

// getSnapshot returns n as a Task that shares no mutable memory with the pool.
func (p *Pool) getSnapshot(n *node, withSummaries bool) (t Task) {
	p.fillTask(&t, n, withSummaries)
	p.scratchFields = t.Fields // cloning t's own would move all of t to the heap
	p.scratchFields.cloneLists()
	t.Fields = p.scratchFields
	t.ShortID, t.Dependencies = p.state.getShortID(n), slices.Clone(t.Dependencies)
	return t
}

// fillTask sets all of t but ShortID. Its lists are those of n's record.
func (p *Pool) fillTask(t *Task, n *node, withSummaries bool) {
	s := &p.state
	*t = Task{
		ID: n.ID, Key: n.Key, Fields: *n.Fields, Overdue: n.key.isOverdue,
		Owner: n.Owner, ClaimedAt: n.ClaimedAt.toTime(), ClaimExpiresAt: n.ClaimExpiresAt.toTime(),
		CreatedAt: n.CreatedAt.toTime(), UpdatedAt: n.UpdatedAt.toTime(), StartedAt: n.StartedAt.toTime(),
		ClosedAt: n.ClosedAt.toTime(), ClosedBy: n.ClosedBy, TimeSpent: time.Duration(n.getTimeSpentMillis(s.now)/1000) * time.Second,
		Status: n.getStatus(), History: n.History, LastEntryBy: n.LastEntryBy,
		SubtaskCount: n.children.Len(), OpenSubtaskCount: int(n.openChildCount), DoneSubtaskCount: int(n.doneChildCount),
	}
	if n.Owner != "" && !s.isClaimed(n.record) && n.getRemainingMillis(s.now) > 0 { // its owner's process has ended
		t.ClaimExpiresAt = t.UpdatedAt
	}
	if n.parent != nil {
		t.Parent, t.ParentID = s.getShortID(n.parent), n.parent.ID
	}
	if len(n.Dependencies) > 0 {
		t.Dependencies = n.Dependencies
	}
	n.yieldBlockReasons(s.now, func(reason BlockReason) bool {
		t.BlockedBy = append(t.BlockedBy, reason)
		return true
	})
	for dependency := range n.yieldUnfinishedDependencies {
		t.UnfinishedDependencies = append(t.UnfinishedDependencies, dependency.ID)
	}
	if !withSummaries {
		return
	}
	for c := n.children.First(); c.Valid() && len(t.Subtasks) < maxSummaries; c.Next() {
		t.Subtasks = append(t.Subtasks, s.getSummary(c.Value()))
	}
	for _, dependency := range n.dependencies[:min(len(n.dependencies), maxSummaries)] {
		summary := s.getSummary(dependency)
		summary.LastEntry, _ = text.Truncate(getLastEntry(dependency.History), p.config.HistoryPreviewLength)
		t.DependencyDetails = append(t.DependencyDetails, summary)
	}
}

func (s *state) getSummary(n *node) Summary {
	return Summary{ID: s.getShortID(n), Title: n.Title, Status: n.getStatus()}
}
