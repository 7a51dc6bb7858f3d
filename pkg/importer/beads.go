package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task"
)

// parseBeads parses one issue on each line, or the array that "bd list --json" prints.
func (r *reader) parseBeads(content string) error {
	var otherRecords []string
	err := parseJSONValues(content, func(topLevel *value) error {
		records := []*value{topLevel}
		if topLevel.kind == arrayKind {
			records = topLevel.children
		}
		for _, record := range records {
			if recordType := record.takeText("_type"); recordType != "" && !isOneOf(recordType, "issue") {
				otherRecords = append(otherRecords, "beads "+recordType+": "+record.formatText())
				continue
			}
			t, missingMember := r.convertBeadsIssue(record)
			if missingMember != "" {
				return newLineError(countLines(content, record.offset), "the issue has no %q member", missingMember)
			}
			if err := r.addTask(t); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.attachFileContext(0, otherRecords)
	r.dropDeletedBlockers()
	return nil
}

// attachFileContext keeps text that belongs to no task in the context of the task at index, if that exists.
func (r *reader) attachFileContext(index int, context []string) {
	if index < len(r.file.Tasks) {
		r.file.Tasks[index].Context = append(r.file.Tasks[index].Context, context...)
	}
}

func (r *reader) convertBeadsIssue(issue *value) (t task.ExternalTask, missingMember string) {
	t.SourceID, t.Title, missingMember = issue.takeIdentity()
	t.Key = t.SourceID
	t.Status = issue.takeEnum("status", statusSynonyms)
	if missingMember == "title" && t.Status == task.StatusCancelled {
		t.Title, missingMember = "(deleted)", ""
	}
	t.Priority = issue.takeEnum("priority", prioritySynonyms)
	t.Type = issue.takeEnum("issue_type", typeSynonyms)
	t.Description = issue.takeText("description")
	for _, criteria := range issue.takeTexts("acceptance_criteria") {
		t.AcceptanceCriteria = append(t.AcceptanceCriteria, splitListItems(criteria)...)
	}
	t.Assignee, t.CreatedBy = issue.takeText("assignee"), issue.takeText("created_by")
	t.Links = issue.takeTexts("external_ref")
	t.CreatedAt, t.UpdatedAt, t.StartedAt = issue.takeTime("created_at"), issue.takeTime("updated_at"), issue.takeTime("started_at")
	t.ClosedAt = cmp.Or(issue.takeTime("closed_at"), issue.takeTime("deleted_at"))
	t.Due, t.NotBefore = issue.takeDeadline("due_at"), issue.takeTime("defer_until")

	t.Notes = appendNote(nil, t.CreatedAt, "", issue.takeText("notes"))
	for _, comment := range issue.takeItems("comments") {
		comment.discardMembers("id", "issue_id")
		note := task.ExternalNote{Time: comment.takeTime("created_at"), Author: comment.takeText("author")}
		note.Text = comment.takeText("text") + "\n" + comment.formatText()
		t.Notes = append(t.Notes, note)
	}
	if reason := issue.takeText("close_reason"); !isOneOf(reason, "closed") { // the default reason
		t.Notes = appendNote(t.Notes, cmp.Or(t.ClosedAt, t.UpdatedAt), "Closed: ", reason)
	}
	for _, edge := range issue.takeItems("dependencies") {
		r.addBeadsEdge(&t, edge)
	}
	issue.discardMembers("content_hash", "dependency_count", "dependent_count", "comment_count", "compaction_level", "original_size")
	t.Context = append(t.Context, formatValues(issue.children)...)
	return t, missingMember
}

func (r *reader) addBeadsEdge(t *task.ExternalTask, edge *value) {
	target := cmp.Or(edge.takeText("depends_on_id"), edge.takeText("id"), strings.TrimSpace(edge.text))
	edgeType := cmp.Or(edge.takeText("type"), edge.takeText("dependency_type"), edge.takeText("dep_type"), "blocks")
	switch {
	case target == "":
		t.Context = append(t.Context, formatValues(edge.children)...)
	case isOneOf(edgeType, "blocks"):
		t.DependsOn = append(t.DependsOn, target)
	case isOneOf(edgeType, "parent-child") && (t.Parent == "" || t.Parent == target):
		t.Parent = target
	case isOneOf(edgeType, "parent-child"):
		r.addWarning(task.WarningDroppedEdge, t.Key, "dropped the second parent %s, because a task has only one", text.Quote(target))
		fallthrough
	default:
		t.Context = append(t.Context, edgeType+": "+target)
	}
}

// dropDeletedBlockers removes open issues' dependencies on tombstones. beads
// ignores those, but a cancelled dependency would block the task indefinitely.
func (r *reader) dropDeletedBlockers() {
	isDeleted := make(map[string]bool)
	for i := range r.file.Tasks {
		if r.file.Tasks[i].Status == task.StatusCancelled {
			isDeleted[strings.ToLower(r.file.Tasks[i].SourceID)] = true
		}
	}
	for i := range r.file.Tasks {
		t := &r.file.Tasks[i]
		if t.Status == task.StatusDone || t.Status == task.StatusCancelled {
			continue
		}
		t.DependsOn = slices.DeleteFunc(t.DependsOn, func(target string) bool {
			if !isDeleted[strings.ToLower(target)] {
				return false
			}
			r.addWarning(task.WarningDroppedEdge, t.Key, "dropped the dependency %s, which was deleted", text.Quote(target))
			t.Context = append(t.Context, "dependency: "+target)
			return true
		})
	}
}
