package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// An ExternalFile holds the tasks of another tracker. Package importer parses the common formats.
type ExternalFile struct {
	// Namespace and a task's SourceID determine its id, so a later merge matches it.
	Namespace string
	// Name, if set, identifies the file within its project. A merge reports the tasks that the file no longer has.
	Name string
	// IsChecklist means that tasks match those imported under the same Name by title,
	// Section and parent, and only then by Key. A parent must precede its subtasks.
	IsChecklist bool
	// IsSpec means that the checklist is the plan of one feature, and never a copy of a file with another Name.
	IsSpec bool
	// HasShortIDs means that the SourceIDs are values of [Task.ShortID], and match the pool's tasks as such.
	HasShortIDs bool
	// ModifiedAt dates the changes to tasks that have no time of their own. The default is now.
	ModifiedAt time.Time
	Tasks      []ExternalTask
}

// An ExternalTask is a task of another tracker. SourceID and Title are required.
// A link or milestone that a task cannot have is kept in its Context.
type ExternalTask struct {
	// SourceID identifies the task in its file, in any letter case.
	SourceID string
	// Key is converted to a valid, unique key. It is empty if the tracker has no ids.
	Key string
	// Section distinguishes the tasks of a checklist that have one title.
	Section string
	Fields
	Status Status
	// Parent and DependsOn hold SourceIDs.
	Parent    string
	DependsOn []string
	Notes     []ExternalNote

	CreatedBy                                 string
	CreatedAt, UpdatedAt, StartedAt, ClosedAt time.Time
}

// An ExternalNote becomes a history entry. Only Text is required.
type ExternalNote struct {
	Time         time.Time
	Author, Text string
}

// NewImportSource validates file, which the caller must not modify afterwards.
func NewImportSource(file ExternalFile) (*ImportSource, error) {
	if len(file.Tasks) > maxTasks {
		return nil, errTooManyTasks
	}
	if file.IsChecklist && file.Name == "" {
		return nil, validation.Invalid("Name", "is required with IsChecklist")
	}
	file.Name = strings.ToValidUTF8(file.Name, "\uFFFD")
	for i := range file.Tasks {
		if err := file.Tasks[i].validateValues(); err != nil {
			return nil, fmt.Errorf("task %s: %w", text.Quote(cmp.Or(file.Tasks[i].Key, file.Tasks[i].SourceID, file.Tasks[i].Title)), err)
		}
	}
	return &ImportSource{external: &file}, nil
}

func (t *ExternalTask) validateValues() error {
	var errs validation.List
	if t.SourceID == "" {
		errs.Add(validation.Invalid("SourceID", "is required"))
	}
	if strings.TrimSpace(t.Title) == "" {
		errs.Add(validation.Invalid("title", "is required"))
	}
	errs.Add(normalizeChoice("status", new(t.Status), statuses))
	errs.Add(normalizeChoice("priority", new(t.Priority), priorities))
	errs.Add(normalizeChoice("type", new(t.Type), types))
	errs.Add(t.checkEncoding())
	texts := append([]string{t.SourceID, t.Key, t.Parent, t.Assignee, t.CreatedBy}, t.DependsOn...)
	for _, note := range t.Notes {
		texts = append(texts, note.Author, note.Text)
	}
	for _, s := range texts {
		errs.Add(validation.CheckEncoding("text", s))
	}
	return errs.Err()
}

// externalIDSpace is the UUID namespace of imported tasks. Changing it would make merges duplicate them.
var externalIDSpace = uuid.UUID{0x6b, 0x1f, 0x52, 0xc8, 0x0d, 0x7e, 0x4a, 0x39, 0x95, 0xe4, 0x27, 0xb0, 0x8c, 0x63, 0xd1, 0xfa}

func (file *ExternalFile) deriveID(sourceID string) string {
	id := uuid.NewSHA1(externalIDSpace, []byte(file.Namespace+"\x00"+strings.ToLower(sourceID))).String()
	if file.HasShortIDs && isIDPrefix(sourceID) { // the task keeps its short id
		return strings.ToLower(sourceID) + id[len(sourceID):]
	}
	return id
}

func isIDPrefix(name string) bool {
	return len(name) >= minPrefixLength && len(name) <= len(uuid.Nil.String()) && strings.Trim(strings.ToLower(name), "0123456789abcdef-") == ""
}

// convertExternal returns the records of file, in its order.
func (m *merger) convertExternal(file *ExternalFile) []*record {
	if file.Name != "" {
		m.sourceNames = []string{file.Name}
	}
	var ids, aliases []string
	if file.IsChecklist {
		aliases = file.computeAliases()
		ids = m.assignChecklistIDs(file, aliases)
	} else {
		ids = m.assignExternalIDs(file)
	}
	idsBySourceID := make(map[string]string, len(ids))
	for i, id := range slices.Backward(ids) { // an edge to a repeated id leads to its first task
		idsBySourceID[strings.ToLower(file.Tasks[i].SourceID)] = id
	}
	records := make([]*record, len(ids))
	for i, id := range ids {
		t := &file.Tasks[i]
		r := &record{ID: id, Fields: normalizeExternalFields(t.Fields), Status: t.Status, Source: file.Name}
		if file.IsChecklist {
			r.SourceAliases = aliases[i]
		}
		if t.Key != "" && (!file.HasShortIDs || !isIDPrefix(t.Key)) {
			if r.Key = sanitizeKey(t.Key); r.Key != t.Key {
				r.Context = append(r.Context, "id: "+t.Key)
				m.addWarning(WarningRenamed, r, "renamed, because %s %s", text.Quote(t.Key), describeKeyProblem(t.Key))
			}
		}
		m.convertEdges(r, t, func(sourceID string) string {
			if id, ok := idsBySourceID[strings.ToLower(sourceID)]; ok {
				return id
			} else if e := m.findEntry(file.deriveID(sourceID)); e != nil { // imported earlier
				return e.local.ID
			}
			return ""
		})
		m.convertHistory(r, t)
		_ = r.normalizeSaved() // NewImportSource has validated what is not converted here
		records[i] = r
	}
	return records
}

func (m *merger) assignExternalIDs(file *ExternalFile) []string {
	ids := make([]string, len(file.Tasks))
	isAssigned := make(map[string]bool, len(ids))
	lastSuffixes := map[string]int{}
	for i := range file.Tasks {
		sourceID := file.Tasks[i].SourceID
		id := cmp.Or(m.snapshot.idsByShortID[sourceID], file.deriveID(sourceID))
		for first := id; isAssigned[id]; {
			lastSuffixes[first]++
			id = file.deriveID(sourceID + "\x00" + strconv.Itoa(lastSuffixes[first]))
		}
		ids[i], isAssigned[id] = id, true
	}
	return ids
}

func describeKeyProblem(key string) string {
	switch {
	case !isIdentifier(key, len(key)):
		return "has characters other than ASCII letters, digits and -_."
	case len(key) > maxKeyLength:
		return fmt.Sprintf("has %d characters, and a key has at most %d", len(key), maxKeyLength)
	}
	return "is a reserved word or could be an id prefix"
}

// sanitizeKey returns a valid key that resembles name.
func sanitizeKey(name string) string {
	key := replaceInvalidRuns(name, func(r rune) bool { return isIdentifier(string(r), 1) })
	if key = key[:min(len(key), maxKeyLength)]; validateKey(key) != nil {
		key = strings.TrimSuffix("id-"+key, "-")
	}
	return key[:min(len(key), maxKeyLength)]
}

// replaceInvalidRuns joins the runs of valid characters in s with hyphens.
func replaceInvalidRuns(s string, isValid func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !isValid(r) }), "-")
}

// normalizeExternalFields returns a trimmed copy of f, with invalid values moved to Context.
func normalizeExternalFields(f Fields) *Fields {
	f.cloneLists()
	for _, field := range fields {
		switch field := field.(type) {
		case *textField:
			*field.get(&f) = strings.TrimSpace(*field.get(&f))
		case *listField:
			items := field.get(&f)
			for i, item := range *items {
				(*items)[i] = strings.TrimSpace(item)
			}
			*items = slices.DeleteFunc(*items, func(item string) bool { return item == "" })
		case *timeField:
			if field.normalizeSaved(&f) != nil {
				f.Context = append(f.Context, field.param+": "+field.get(&f).Format(time.RFC3339))
				*field.get(&f) = time.Time{}
			}
		}
	}
	f.Links = slices.DeleteFunc(f.Links, func(link string) bool {
		isInvalid := findLinkProblem(link) != ""
		if isInvalid {
			f.Context = append(f.Context, "reference: "+link)
		}
		return isInvalid
	})
	if findMilestoneProblem(f.Milestone) != "" {
		f.Context = append(f.Context, "milestone: "+f.Milestone)
		f.Milestone = replaceInvalidRuns(f.Milestone, func(r rune) bool { return r > ' ' && r < unicode.MaxASCII })
	}
	if assignee, err := resolveCaller("assignee", f.Assignee, ""); err == nil || assignee == "" {
		f.Assignee = assignee
	} else {
		f.Context, f.Assignee = append(f.Context, "assignee: "+assignee), ""
	}
	return &f
}

func (m *merger) convertEdges(r *record, t *ExternalTask, findID func(sourceID string) string) {
	dropEdge := func(relation, sourceID, reason string) {
		r.Context = append(r.Context, relation+": "+sourceID)
		m.addWarning(WarningDroppedEdge, r, "dropped the %s %s, %s", relation, text.Quote(sourceID), reason)
	}
	if t.Parent != "" {
		if r.ParentID = findID(t.Parent); r.ParentID == "" {
			dropEdge("parent", t.Parent, "which does not exist")
		}
	}
	for _, sourceID := range t.DependsOn {
		switch id := findID(sourceID); {
		case id == "":
			dropEdge("dependency", sourceID, "which does not exist")
		case slices.Contains(r.Dependencies, id):
		case len(r.Dependencies) == maxDependencies:
			dropEdge("dependency", sourceID, fmt.Sprintf("because a task has at most %d", maxDependencies))
		default:
			r.Dependencies = append(r.Dependencies, id)
		}
	}
}

// convertTime returns 0 for a time that a record cannot hold.
func convertTime(t time.Time) timestamp {
	if year := t.UTC().Year(); year < 1970 || year > 9999 {
		return 0
	}
	return toTimestamp(t)
}

// convertHistory sets r's times, history and activity.
func (m *merger) convertHistory(r *record, t *ExternalTask) {
	createdAt := convertTime(t.CreatedAt)
	r.StartedAt, r.ClosedAt = convertTime(t.StartedAt), convertTime(t.ClosedAt)
	r.SourceUpdatedAt = max(createdAt, convertTime(t.UpdatedAt), r.StartedAt, r.ClosedAt)
	r.UpdatedAt = cmp.Or(r.SourceUpdatedAt, m.now)
	creator := t.CreatedBy
	if r.SourceUpdatedAt == 0 {
		creator = cmp.Or(creator, m.job.caller)
	}
	r.CreatedAt = r.UpdatedAt
	if r.StartedAt != 0 {
		r.Activity = append(r.Activity, activityEntry{r.StartedAt, "", ActivityStatus, string(StatusInProgress)})
	}
	var entries []string
	for _, note := range t.Notes {
		content := strings.TrimSpace(note.Text)
		if content == "" {
			continue
		} else if note.Author != "" {
			content = note.Author + ": " + content
		}
		at := cmp.Or(convertTime(note.Time), r.UpdatedAt)
		entries, r.Activity = append(entries, formatHistory("", content, at)), append(r.Activity, activityEntry{at, note.Author, ActivityNote, ""})
		r.UpdatedAt = max(r.UpdatedAt, at)
	}
	if r.Status.isClosed() {
		if r.ClosedAt = cmp.Or(r.ClosedAt, r.SourceUpdatedAt); r.ClosedAt != 0 {
			r.Activity = append(r.Activity, activityEntry{r.ClosedAt, "", ActivityStatus, string(r.Status)})
		}
	}
	sortActivity(r.Activity)
	if len(r.Activity) > 0 {
		r.CreatedAt = min(r.CreatedAt, r.Activity[0].At)
	}
	r.CreatedAt = cmp.Or(createdAt, r.CreatedAt)
	r.Activity = slices.Insert(r.Activity, 0, activityEntry{r.CreatedAt, creator, ActivityCreated, ""})
	r.Activity, r.History = truncateActivity(r.Activity), joinHistory(entries)
}
