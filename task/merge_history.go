package task

import (
	"cmp"
	"slices"
	"strings"
)

// splitHistory returns the entries of history, each with its indented continuation lines.
func splitHistory(history string) []string {
	if history = strings.TrimLeft(history, " "); history == "" {
		return nil
	}
	var entries []string
	start, offset := 0, 0
	for line := range strings.SplitAfterSeq(history, "\n") {
		if offset > 0 && !strings.HasPrefix(line, "  ") {
			entries, start = append(entries, history[start:offset-1]), offset
		}
		offset += len(line)
	}
	return append(entries, history[start:])
}

// joinHistory orders entries by time. One without a time stays after the entry before it.
func joinHistory(entries []string) string {
	type timedEntry struct{ time, entry string }
	timedEntries := make([]timedEntry, len(entries))
	var previousTime string
	for i, entry := range entries {
		time, _ := splitEntry(entry[:min(len(entry), entryPrefixLength+1)])
		previousTime = cmp.Or(time, previousTime)
		timedEntries[i] = timedEntry{previousTime, entry}
	}
	slices.SortStableFunc(timedEntries, func(a, b timedEntry) int { return strings.Compare(a.time, b.time) })
	for i := range timedEntries {
		entries[i] = timedEntries[i].entry
	}
	return strings.Join(entries, "\n")
}

// subtractMultiset returns the elements of a that remain after each element of b has removed one with its key.
func subtractMultiset[T any, K comparable](a, b []T, getKey func(T) K) []T {
	counts := make(map[K]int, len(b))
	for _, element := range b {
		counts[getKey(element)]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(element T) bool {
		counts[getKey(element)]--
		return counts[getKey(element)] >= 0
	})
}

// uniteMultisets returns the same list for either order of a and b. isNew is false if that list is a or b.
func uniteMultisets[T comparable](a, b []T, compare func(a, b T) int) (union []T, isNew bool) {
	if order := slices.CompareFunc(a, b, compare); order == 0 {
		return a, false
	} else if order > 0 {
		a, b = b, a
	}
	onlyInB := subtractMultiset(b, a, func(element T) T { return element })
	switch {
	case len(onlyInB) == 0:
		return a, false
	case len(a)+len(onlyInB) == len(b):
		return b, false
	}
	return slices.Concat(a, onlyInB), true
}

func uniteHistories(a, b string) string {
	if a == b {
		return a
	}
	entries, isNew := uniteMultisets(splitHistory(a), splitHistory(b), strings.Compare)
	if isNew {
		return joinHistory(entries)
	}
	return strings.Join(entries, "\n")
}

func uniteActivity(a, b []activityEntry) []activityEntry {
	// Two pools that imported the same file each recorded a creation.
	if len(a) > 0 && len(b) > 0 && a[0].Kind == ActivityCreated && b[0].Kind == ActivityCreated && a[0] != b[0] {
		if compareActivity(a[0], b[0]) > 0 {
			a, b = b, a
		}
		b = append([]activityEntry{a[0]}, b[1:]...)
	}
	events, isNew := uniteMultisets(a, b, compareActivity)
	if isNew {
		sortActivity(events)
	}
	return truncateActivity(events)
}

func sortActivity(events []activityEntry) {
	slices.SortStableFunc(events, func(a, b activityEntry) int { return cmp.Compare(a.At, b.At) })
}

// truncateActivity keeps the newest events. A total order makes a repeated merge keep the same ones.
func truncateActivity(events []activityEntry) []activityEntry {
	if len(events) <= maxActivityCount {
		return events
	}
	return slices.SortedFunc(slices.Values(events), compareActivity)[len(events)-maxActivityCount:]
}

func compareActivity(a, b activityEntry) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.By, b.By), cmp.Compare(a.Detail, b.Detail))
}
