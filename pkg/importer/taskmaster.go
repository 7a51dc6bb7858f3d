package importer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agenda/agenda/task"
)

// defaultTag is the tag to which task-master migrates a legacy file.
const defaultTag = "master"

// A tag is one of task-master's independent task lists.
type tag struct {
	name      string
	object    *value
	keyPrefix string
}

// findTags returns object if it is a tag, or else the tags among its members, as in {"tags": {"master": ...}}.
func findTags(name string, object *value) []tag {
	if tasks := object.findMember("tasks"); tasks != nil && tasks.kind == arrayKind {
		return []tag{{name: name, object: object}}
	}
	var tags []tag
	for _, member := range object.children {
		if object.kind == objectKind {
			tags = append(tags, findTags(member.name, member)...)
		}
	}
	return tags
}

func (r *reader) parseTaskMaster(content string) error {
	return parseJSONValues(content, func(root *value) error {
		tags := findTags(defaultTag, root)
		if len(tags) == 0 {
			return newLineError(countLines(content, root.offset), `the JSON value has no "tasks" array, at the top level or under a tag`)
		}
		if tags[0].object == root { // a partly migrated file has both layouts
			for _, member := range root.children {
				tags = append(tags, findTags(member.name, member)...)
			}
		}
		for _, tag := range tags {
			if len(tags) > 1 && !isOneOf(tag.name, defaultTag) {
				tag.keyPrefix = tag.name + "-"
			}
			if err := r.addTag(content, tag); err != nil {
				return err
			}
		}
		r.attachFileContext(0, formatRemainder(root))
		return nil
	})
}

func (r *reader) addTag(content string, tag tag) error {
	firstIndex := len(r.file.Tasks)
	if err := r.addTaskMasterTasks(content, tag, tag.object.takeItems("tasks"), ""); err != nil {
		return err
	}
	if firstIndex < len(r.file.Tasks) { // otherwise the caller keeps the remainder
		r.attachFileContext(firstIndex, formatRemainder(tag.object))
		tag.object.children = nil
	}
	return nil
}

// formatRemainder formats the members of a tag or file, except the metadata that task-master generates.
func formatRemainder(object *value) []string {
	metadata := object.findMember("metadata")
	metadata.discardMembers("created", "updated", "version", "lastModified", "taskCount", "completedCount", "tags")
	if description := metadata.findMember("description").formatText(); strings.HasPrefix(description, "Tasks for ") && strings.HasSuffix(description, " context") {
		metadata.discardMembers("description")
	}
	return formatValues(object.children)
}

// addTaskMasterTasks adds siblings and their descendants. parentID is empty at the top level.
func (r *reader) addTaskMasterTasks(content string, tag tag, siblings []*value, parentID string) error {
	qualifyID := func(id string) string {
		if parentID == "" || strings.HasPrefix(id, parentID+".") {
			return id
		}
		return parentID + "." + id
	}
	isSibling := make(map[string]bool, len(siblings))
	for index, object := range siblings {
		isSibling[qualifyID(cmp.Or(object.findMember("id").formatText(), strconv.Itoa(index+1)))] = true
	}
	for index, object := range siblings {
		id, title, missingMember := object.takeIdentity()
		if parentID != "" { // models also write a subtask as a string, or without an id
			id, title = cmp.Or(id, strconv.Itoa(index+1)), cmp.Or(title, strings.TrimSpace(object.text), object.findMember("description").formatText())
		}
		if id == "" || title == "" {
			return newLineError(countLines(content, object.offset), "the task has no %q member", missingMember)
		}
		id = qualifyID(id)
		t := task.ExternalTask{SourceID: tag.name + "/" + id, Key: tag.keyPrefix + id, Title: title}
		if parentID != "" {
			t.Parent = tag.name + "/" + parentID
		}
		if !isOneOf(tag.name, defaultTag) {
			t.Milestone = tag.name
		}
		for _, target := range object.takeTexts("dependencies") {
			if sibling := qualifyID(target); isSibling[sibling] && sibling != id {
				target = sibling
			}
			t.DependsOn = append(t.DependsOn, tag.name+"/"+target)
		}
		subtasks := object.takeItems("subtasks")
		takeTaskMasterFields(&t, object)
		if err := r.addTask(t); err != nil {
			return err
		}
		if err := r.addTaskMasterTasks(content, tag, subtasks, id); err != nil {
			return err
		}
	}
	return nil
}

var detailsLogPattern = compileLazily(`(?s)<info added on ([^>\n]*)>(.*?)</info added on [^>\n]*>`)

func takeTaskMasterFields(t *task.ExternalTask, object *value) {
	t.Status = object.takeEnum("status", statusSynonyms)
	t.Priority = object.takeEnum("priority", prioritySynonyms)
	t.Type = object.takeEnum("type", typeSynonyms)
	t.Description, t.Assignee = object.takeText("description"), object.takeText("assignee")
	t.AcceptanceCriteria, t.Verification = object.takeTexts("acceptanceCriteria"), object.takeTexts("testStrategy")
	t.CreatedAt, t.UpdatedAt, t.ClosedAt = object.takeTime("createdAt"), object.takeTime("updatedAt"), object.takeTime("completedAt")
	t.Due = object.takeDeadline("dueDate")
	details := detailsLogPattern().ReplaceAllStringFunc(object.takeText("details"), func(entry string) string {
		match := detailsLogPattern().FindStringSubmatch(entry)
		addedAt := parseTime(match[1])
		if addedAt.IsZero() {
			return entry
		}
		t.Notes = appendNote(t.Notes, addedAt, "", match[2])
		return ""
	})
	object.discardMembers("parentId", "parentTaskId") // nesting determines the parent
	t.Context = append([]string{details}, formatValues(object.children)...)
}
