package task

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
)

// A provenance describes the version of another tracker's task that was last imported.
type provenance struct {
	Source          string    `json:"source"`        // the Name of the ExternalFile
	SourceAliases   string    `json:"sourceAliases"` // see computeAliases
	SourceDigest    string    `json:"sourceDigest"`  // see computeDigest
	SourceUpdatedAt timestamp `json:"sourceUpdatedAt"`
	SourceRemovedAt timestamp `json:"sourceRemovedAt"` // when a merge found that the file lacks the task
}

func (p *provenance) appendProvenance(b []byte) []byte {
	b = jsonx.AppendOptionalString(jsonx.AppendOptionalString(b, "source", p.Source), "sourceAliases", p.SourceAliases)
	b = jsonx.AppendOptionalString(p.SourceUpdatedAt.appendMember(b, "sourceUpdatedAt"), "sourceDigest", p.SourceDigest)
	return p.SourceRemovedAt.appendMember(b, "sourceRemovedAt")
}

func compareProvenance(a, b provenance) int {
	return cmp.Or(cmp.Compare(a.SourceUpdatedAt, b.SourceUpdatedAt), cmp.Compare(a.SourceDigest, b.SourceDigest),
		cmp.Compare(a.Source, b.Source), cmp.Compare(a.SourceAliases, b.SourceAliases), cmp.Compare(b.SourceRemovedAt, a.SourceRemovedAt))
}

// mergeExternal applies the changes that another tracker's task has had since it was last imported.
func (m *merger) mergeExternal(e *mergeEntry) {
	local, incoming, merged := e.local, e.incoming, e.merged
	if incoming.Status == local.Status {
		statusAttribute.copyValue(incoming, local) // the tracker knows no claims
	}
	m.addExternalNotes(e)
	if incoming.SourceUpdatedAt != 0 && incoming.SourceUpdatedAt < local.SourceUpdatedAt {
		incoming.Key = local.Key // it may have a suffix
		return                   // an older version than the last import's
	}
	changedAt := m.getExternalChangeTime(incoming)
	for i, a := range getAttributes() {
		value, current := a.formatValue(incoming), a.getRevision(local)
		isChanged := value != "" && a != keyAttribute
		if previous := getChecksum(local.SourceDigest, i); previous != "" && incoming.SourceDigest != "" {
			isChanged = previous != getChecksum(incoming.SourceDigest, i)
		}
		switch {
		case isChanged && value != current.value && changedAt >= current.changedAt:
			a.copyValue(merged, incoming)
		case !isChanged, a == statusAttribute && incoming.SourceDigest == "" && incoming.Status == StatusReady:
			a.copyValue(incoming, local) // the file has no change that could be superseded
		}
	}
	if incoming.SourceDigest != "" {
		merged.provenance = incoming.provenance
	}
}

// markRemovedTasks marks each task that was imported from the file and is no longer in it.
func (m *merger) markRemovedTasks() {
	for _, e := range m.entries {
		if e.incoming == nil && e.local.SourceRemovedAt == 0 && slices.Contains(m.sourceNames, e.local.Source) {
			e.merged.SourceRemovedAt = m.now
		}
	}
}

func (e *mergeEntry) isRemoved() bool {
	return e.incoming == nil && e.merged.SourceRemovedAt != e.local.SourceRemovedAt
}

func (m *merger) getExternalChangeTime(incoming *record) timestamp {
	return cmp.Or(incoming.SourceUpdatedAt, getEarliest(convertTime(m.job.source.external.ModifiedAt), m.now))
}

// recordExternalChanges adds the activity that dates the changes of mergeExternal, for later merges.
func (m *merger) recordExternalChanges(e *mergeEntry) {
	local, merged, changedAt := e.local, e.merged, m.getExternalChangeTime(e.incoming)
	var events []activityEntry
	if merged.Status != local.Status {
		merged.TimeSpentMillis, merged.StartedAt = local.getTimeSpentMillis(changedAt), getEarliest(local.StartedAt, e.incoming.StartedAt)
		if merged.Status.isClosed() {
			merged.ClosedAt = cmp.Or(merged.ClosedAt, changedAt)
		}
		events = append(events, activityEntry{changedAt, m.job.caller, ActivityStatus, string(merged.Status)})
	}
	var editedParams []string
	for _, a := range getAttributes() {
		if a != statusAttribute && a.formatValue(merged) != a.formatValue(local) {
			editedParams = append(editedParams, a.param)
		}
	}
	if editedParams != nil {
		events = append(events, activityEntry{changedAt, m.job.caller, ActivityEdited, strings.Join(editedParams, " ")})
	}
	merged.insertActivity(events)
}

// addExternalNotes compares notes by text only, because the time of an undated note differs on each import.
func (m *merger) addExternalNotes(e *mergeEntry) {
	localEntries := splitHistory(e.local.History)
	getText := func(entry string) string {
		_, content := splitEntry(entry)
		return text.ToSingleLine(content)
	}
	newEntries := subtractMultiset(splitHistory(e.incoming.History), localEntries, getText)
	if len(newEntries) == 0 {
		return
	}
	newCounts := map[string]int{}
	for _, entry := range newEntries {
		time, _ := splitEntry(entry)
		newCounts[time]++
	}
	e.merged.insertActivity(slices.DeleteFunc(slices.Clone(e.incoming.Activity), func(event activityEntry) bool {
		if event.Kind != ActivityNote {
			return true
		}
		newCounts[event.At.String()]--
		return newCounts[event.At.String()] < 0
	}))
	e.merged.History = joinHistory(append(localEntries, newEntries...))
}

// insertActivity adds events to r, a draft, in time order.
func (r *record) insertActivity(events []activityEntry) {
	if len(events) > 0 {
		events = slices.Concat(r.Activity, events)
		sortActivity(events)
		r.Activity, r.UpdatedAt = truncateActivity(events), max(r.UpdatedAt, events[len(events)-1].At)
	}
}
