package task

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

// formatSupersededEntry returns the history entry that keeps a value. It depends
// only on the side r that had the value, so every merge writes the same entry.
func formatSupersededEntry(a *attribute, r *record, superseded revision) string {
	return formatHistory("", "Superseded "+a.param+": "+cmp.Or(superseded.value, "(none)"), cmp.Or(superseded.changedAt, r.CreatedAt, 1))
}

// hasSuperseded reports whether the history of r keeps the revision that other has.
func hasSuperseded(r *record, a *attribute, other *record, superseded revision) bool {
	return strings.Contains(r.History, "] Superseded ") && slices.Contains(splitHistory(r.History), formatSupersededEntry(a, other, superseded))
}

// recordSupersededValues adds to the history each side's values that the merged task lacks.
func (m *merger) recordSupersededValues(e *mergeEntry) {
	isMatched := e.local != nil && e.incoming != nil
	attributes := e.repairedAttributes
	if isMatched {
		attributes = getAttributes()
	}
	var newEntries []string
	for _, a := range attributes {
		for _, side := range [...]*record{e.local, e.incoming} {
			entry := m.findUnrecordedEntry(e, a, side)
			if entry == "" || slices.Contains(newEntries, entry) {
				continue
			}
			newEntries = append(newEntries, entry)
			if isMatched && a.formatValue(e.local) != a.formatValue(e.incoming) { // a repair has its own warning
				m.addWarning(WarningSuperseded, e.merged, "%s: %s supersedes %s, which is kept in the history",
					a.param, m.describeValue(a, a.formatValue(e.merged)), m.describeValue(a, a.formatValue(side)))
			}
		}
	}
	if newEntries != nil {
		slices.Sort(newEntries)
		e.merged.History = joinHistory(append(splitHistory(e.merged.History), newEntries...))
	}
	if isMatched || newEntries != nil {
		e.updateLastEntryBy()
	}
}

// findUnrecordedEntry returns the entry for side's value of a, or "" if the merged task needs none.
func (m *merger) findUnrecordedEntry(e *mergeEntry, a *attribute, side *record) string {
	if side == nil || a.formatValue(side) == a.formatValue(e.merged) {
		return ""
	}
	superseded, isFromTracker := a.getRevision(side), side == e.incoming && m.isExternal()
	if superseded.value == "" && (superseded.changedAt == 0 || isFromTracker) { // it was never set
		return ""
	}
	entry := formatSupersededEntry(a, side, superseded)
	if slices.ContainsFunc(splitHistory(e.merged.History), func(other string) bool {
		// The time of a tracker's value differs between imports.
		return other == entry || isFromTracker && len(other) == len(entry) && other[entryPrefixLength:] == entry[entryPrefixLength:]
	}) {
		return ""
	}
	return entry
}

func (e *mergeEntry) updateLastEntryBy() {
	e.merged.LastEntryBy = ""
	for _, side := range [...]*record{e.local, e.incoming} {
		if side != nil && getLastEntry(side.History) == getLastEntry(e.merged.History) {
			e.merged.LastEntryBy = max(e.merged.LastEntryBy, side.LastEntryBy)
		}
	}
}

func (m *merger) describeValue(a *attribute, value string) string {
	if value == "" {
		return "(none)"
	} else if !a.holdsIDs {
		return text.Quote(value)
	}
	ids := strings.Fields(value)
	return text.Join(len(ids), maxNamedTasks, func(i int) string { return m.findEntry(ids[i]).describeTask() })
}

func (e *mergeEntry) describeTask() string { return text.Quote(cmp.Or(e.merged.Key, e.merged.Title)) }
