package task

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A checklist item has no permanent id, so it is matched by aliases: hashes of
// what describes it in the file. These are their indexes, in order of precedence.
const (
	exactAlias   = iota // key, section, parent and title, and an occurrence count
	sectionAlias        // the item was renumbered
	parentAlias         // it moved to another section
	titleAlias          // it moved to another parent
	keyAlias            // its title was edited
	aliasCount

	aliasLength = 8
)

// computeAliases returns the concatenated aliases of each task.
func (file *ExternalFile) computeAliases() []string {
	hashValues := func(values ...string) string {
		sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(values, "\x00"))))
		return base64.RawURLEncoding.EncodeToString(sum[:])[:aliasLength]
	}
	aliases := make([]string, len(file.Tasks))
	paths := map[string]string{} // of the titles from the top level, by SourceID
	occurrenceCounts := map[string]int{}
	for i := range file.Tasks {
		t := &file.Tasks[i]
		title := hashValues(strings.Fields(t.Title)...)
		path := hashValues(paths[t.Parent], title)
		section := hashValues(t.Section, path)
		paths[t.SourceID] = path
		occurrenceCounts[section+t.Key]++
		aliases[i] = hashValues(section, t.Key, strconv.Itoa(occurrenceCounts[section+t.Key])) + section + path + title + hashValues(t.Key)
	}
	return aliases
}

// getAlias returns "" if aliases has none at index.
func getAlias(aliases string, index int) string {
	if len(aliases) != aliasCount*aliasLength {
		return ""
	}
	return aliases[index*aliasLength:][:aliasLength]
}

// hasPermanentKey reports whether t has an id such as T001. A number such as 2.1 is only a position.
func (t *ExternalTask) hasPermanentKey() bool {
	return t.Key != "" && (t.Key[0] < '0' || t.Key[0] > '9')
}

// assignChecklistIDs returns for each task the id of the pool's task that it matches, or else a new id.
func (m *merger) assignChecklistIDs(file *ExternalFile, aliases []string) []string {
	titleCounts := map[string]int{}
	for _, taskAliases := range aliases {
		titleCounts[getAlias(taskAliases, titleAlias)]++
	}
	if name := m.findOriginalName(file, titleCounts); name != "" {
		m.sourceNames = append(m.sourceNames, name)
		m.report.Warnings = append(m.report.Warnings, ImportWarning{
			Kind: WarningRenamed, Message: fmt.Sprintf("read %q as a version of %q, which has most of its titles", file.Name, name),
		})
	}
	ids := m.matchAliases(file, aliases)
	isAssigned := map[string]bool{}
	for i := range ids {
		if ids[i] != "" {
			continue
		}
		// The least specific alias gives two people the same id, even for different versions of the file.
		name := getAlias(aliases[i], titleAlias)
		if file.Tasks[i].hasPermanentKey() {
			name = file.Tasks[i].SourceID
		} else if titleCounts[name] > 1 {
			name = getAlias(aliases[i], exactAlias)
		}
		ids[i] = file.deriveID(file.Name + "\x00" + name)
		for m.findEntry(ids[i]) != nil || isAssigned[ids[i]] {
			ids[i] = file.deriveID(ids[i] + aliases[i])
		}
		isAssigned[ids[i]] = true
	}
	return ids
}

// matchAliases pairs a task of file with one of the pool's if no other unpaired task, on either side,
// has their alias. The id of a task without a match is "".
func (m *merger) matchAliases(file *ExternalFile, aliases []string) []string {
	ids := make([]string, len(aliases))
	candidates := slices.DeleteFunc(slices.Clone(m.snapshot.records), func(r *record) bool { return !slices.Contains(m.sourceNames, r.Source) })
	isMatched := map[*record]bool{}
	for index := range aliasCount {
		records, taskIndexes := map[string][]*record{}, map[string][]int{}
		for _, r := range candidates {
			if alias := getAlias(r.SourceAliases, index); !isMatched[r] && (r.SourceRemovedAt == 0 || index == exactAlias) {
				records[alias] = append(records[alias], r)
			}
		}
		for i := range aliases {
			if alias := getAlias(aliases[i], index); ids[i] == "" {
				taskIndexes[alias] = append(taskIndexes[alias], i)
			}
		}
		for alias, indexes := range taskIndexes {
			// Exact aliases repeat only in the pool, after it has merged a colleague's tasks.
			if len(indexes) != 1 || len(records[alias]) == 0 || len(records[alias]) > 1 && index != exactAlias {
				continue
			}
			if i, r := indexes[0], records[alias][0]; index != keyAlias || file.canRetitle(r, &file.Tasks[i]) {
				ids[i], isMatched[r] = r.ID, true
			}
		}
	}
	return ids
}

// canRetitle reports whether t may update r, with which it shares only its key.
func (file *ExternalFile) canRetitle(r *record, t *ExternalTask) bool {
	hasState := r.Status != StatusReady && r.Status != t.Status || r.Assignee != "" || r.Question != "" ||
		slices.ContainsFunc(r.Activity, func(event activityEntry) bool { return event.Kind == ActivityNote })
	return t.hasPermanentKey() || t.Key != "" && file.IsSpec && !hasState
}

// findOriginalName returns the name of the checklist of which file is a moved or edited copy, or "".
func (m *merger) findOriginalName(file *ExternalFile, titleCounts map[string]int) string {
	const minMatchCount = 3
	matchCounts := map[string]int{}
	for _, r := range m.snapshot.records {
		if titleCounts[getAlias(r.SourceAliases, titleAlias)] > 0 {
			matchCounts[r.Source]++
		}
	}
	name := file.Name
	for _, other := range slices.Sorted(maps.Keys(matchCounts)) {
		if matchCounts[other] > matchCounts[name] {
			name = other
		}
	}
	count := matchCounts[name]
	if file.IsSpec || count < minMatchCount || 2*count <= len(file.Tasks) || 2*matchCounts[file.Name] >= count {
		return ""
	}
	return name
}
