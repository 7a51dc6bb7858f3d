package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/replica"
)

// A merger plans an import. It merges each pair of tasks, repairs the rules that span tasks
// (merge_repair.go), and then records in the histories every value that the result lacks.
type merger struct {
	job      *importJob
	snapshot *poolSnapshot
	now      timestamp
	// sourceNames has the Name of another tracker's file, and that of the checklist of which it is a copy.
	sourceNames []string

	entries     []*mergeEntry // the pool's tasks, then the new ones
	entriesByID map[string]*mergeEntry
	importPlan
}

// A mergeEntry is one task of either side, or of both.
type mergeEntry struct {
	local, incoming *record // nil for a side that lacks the task
	merged          *record // a draft
	mergeGraphNode
}

func (job *importJob) planMerge(snapshot *poolSnapshot) (*importPlan, error) {
	m := &merger{job: job, snapshot: snapshot, now: getCurrentTimestamp(), entriesByID: map[string]*mergeEntry{}}
	for _, r := range snapshot.records {
		m.addEntry(&mergeEntry{local: r, merged: new(*r)})
	}
	records := job.source.records
	if m.isExternal() {
		records = m.convertExternal(job.source.external)
	}
	for i, r := range records {
		m.mergeRecord(r)
		if err := job.progress.reportCount(StageChecking, i+1, len(records)); err != nil {
			return nil, err
		}
	}
	if len(m.entries) > maxTasks {
		return nil, errTooManyTasks
	}
	m.markRemovedTasks()
	m.repairTaskSet()
	for _, e := range m.entries {
		if m.isExternal() && e.local != nil && e.incoming != nil {
			m.recordExternalChanges(e)
		}
		if e.isRemoved() {
			m.addWarning(WarningRemoved, e.merged, "is no longer in %q, and stays in the scope", job.source.external.Name)
		}
		m.recordSupersededValues(e)
	}
	return &m.importPlan, m.collectChanges()
}

func (m *merger) isExternal() bool { return m.job.source.external != nil }

func (m *merger) addEntry(e *mergeEntry) {
	m.entries, m.entriesByID[strings.ToLower(e.merged.ID)] = append(m.entries, e), e
}

func (m *merger) findEntry(id string) *mergeEntry { return m.entriesByID[strings.ToLower(id)] }

func (m *merger) addWarning(kind WarningKind, r *record, format string, arguments ...any) {
	warning := ImportWarning{Kind: kind, Task: r.Key, Message: fmt.Sprintf(format, arguments...)}
	if r.Key == "" {
		warning.Task, warning.Title = r.ID, r.Title
	}
	m.report.Warnings = append(m.report.Warnings, warning)
}

func (m *merger) mergeRecord(incoming *record) {
	if m.isExternal() && !m.job.source.external.HasShortIDs {
		incoming.SourceDigest = computeDigest(incoming)
	}
	e := m.findEntry(incoming.ID)
	if e == nil {
		e = &mergeEntry{incoming: incoming, merged: new(*incoming)}
		e.merged.SequenceNumber = m.snapshot.firstSequenceNumber + int64(len(m.entries)-len(m.snapshot.records))
		e.merged.Wakeups = nil // they are delivered by the pool that saved the file
		m.addEntry(e)
		return
	}
	e.incoming = incoming
	e.merged.editFields()
	if m.isExternal() {
		m.mergeExternal(e)
	} else {
		e.mergeSaved()
	}
	if e.merged.Status.isClosed() {
		e.merged.removeQuestion()
	}
}

// mergeSaved merges two copies of a task. The result does not depend on which of them is local.
func (e *mergeEntry) mergeSaved() {
	local, incoming, merged := e.local, e.incoming, e.merged
	for _, a := range getAttributes() {
		if compareRevisions(a, incoming, local) > 0 {
			a.copyValue(merged, incoming)
		}
	}
	merged.History, merged.Activity = uniteHistories(local.History, incoming.History), uniteActivity(local.Activity, incoming.Activity)
	merged.CreatedAt, merged.StartedAt = getEarliest(local.CreatedAt, incoming.CreatedAt), getEarliest(local.StartedAt, incoming.StartedAt)
	merged.UpdatedAt, merged.TimeSpentMillis = max(local.UpdatedAt, incoming.UpdatedAt), max(local.TimeSpentMillis, incoming.TimeSpentMillis)
	if compareProvenance(incoming.provenance, local.provenance) > 0 {
		merged.provenance = incoming.provenance
	}
	if cmp.Or(cmp.Compare(min(len(incoming.Unknown), 1), min(len(local.Unknown), 1)), cmp.Compare(incoming.UpdatedAt, local.UpdatedAt)) > 0 {
		merged.Unknown = incoming.Unknown
	}
}

// getEarliest ignores an unset timestamp.
func getEarliest(a, b timestamp) timestamp { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// compareRevisions returns a positive number if x's value of a supersedes y's.
func compareRevisions(a *attribute, x, y *record) int {
	xRevision, yRevision := a.getRevision(x), a.getRevision(y)
	if xRevision.value != yRevision.value {
		// An earlier merge's decision stands, even if it was a repair or its activity has been truncated since.
		xIsSuperseded, yIsSuperseded := hasSuperseded(y, a, x, xRevision), hasSuperseded(x, a, y, yRevision)
		if xIsSuperseded && !yIsSuperseded {
			return -1
		} else if yIsSuperseded && !xIsSuperseded {
			return +1
		}
	}
	return cmp.Or(
		cmp.Compare(xRevision.changedAt, yRevision.changedAt), cmp.Compare(xRevision.editCount, yRevision.editCount),
		cmp.Compare(min(len(xRevision.value), 1), min(len(yRevision.value), 1)), cmp.Compare(x.UpdatedAt, y.UpdatedAt),
		cmp.Compare(xRevision.value, yRevision.value), cmp.Compare(x.ClosedBy, y.ClosedBy), cmp.Compare(x.AskedBy, y.AskedBy),
	)
}

// collectChanges validates the merged tasks as Load does, and lists those that differ from the pool's.
func (m *merger) collectChanges() error {
	all := make([]replica.Change[*record], len(m.entries))
	for i, e := range m.entries {
		if e.incoming != nil {
			e.merged.restoreDateWakeups(m.now)
		}
		all[i] = replica.Change[*record]{Key: e.merged.ID, Record: e.merged}
	}
	s, err := buildValidState(all, m.now)
	if err != nil {
		return err
	}
	tx := transaction{state: s, caller: m.job.caller}
	for i, e := range m.entries {
		r, n := e.merged, s.findByID(e.merged.ID)
		if r.claim = s.getAdjustedClaim(n); e.local != nil && n.unblockTime != m.snapshot.unblockTimes[i] {
			r.Wakeups = tx.getUnblockWakeups(n, m.snapshot.unblockTimes[i])
		}
		isUntouched := e.incoming == nil && !e.isRemoved() && e.repairedAttributes == nil && r.claim == e.local.claim && isSameList(r.Wakeups, e.local.Wakeups)
		isChanged := e.local == nil || !isUntouched && r.Encode() != e.local.Encode()
		if isChanged {
			r.Activity = slices.Clip(r.Activity) // a pool appends in place
			m.changes = append(m.changes, all[i])
		}
		if e.incoming != nil {
			m.countTask(e, isChanged)
		}
	}
	return nil
}

func (m *merger) countTask(e *mergeEntry, isChanged bool) {
	m.report.TaskCount++
	m.countEdges(e.merged)
	switch {
	case e.local == nil:
		m.report.AddedCount++
	case isChanged && (!m.isExternal() || e.merged.History != e.local.History || !slices.Equal(e.merged.Activity, e.local.Activity)): // not only its provenance
		m.report.UpdatedCount++
	default:
		m.report.UnchangedCount++
	}
}
