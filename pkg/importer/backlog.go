package importer

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/agenda/agenda/task"
)

var (
	backlogFileNamePattern = compileLazily(`(?i)^[a-z][\w-]*-\d+(?:\.\d+)*(?: -|-|\.md$)`)
	numberPattern          = compileLazily(`\d+`)
)

func isBacklogFileName(path string) bool {
	return backlogFileNamePattern().MatchString(filepath.Base(path))
}

// listBacklogFiles returns the Markdown files in directory's tasks and
// completed subdirectories or, if it has neither, in directory itself.
func listBacklogFiles(directory string) ([]string, error) {
	directories := slices.DeleteFunc([]string{filepath.Join(directory, "tasks"), filepath.Join(directory, "completed")}, isMissingDirectory)
	if len(directories) == 0 {
		directories = []string{directory}
	}
	var paths []string
	for _, directory := range directories {
		entries, err := os.ReadDir(directory)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if hasExtension(entry.Name(), ".md") && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, filepath.Join(directory, entry.Name()))
			}
		}
	}
	return paths, nil
}

func isMissingDirectory(path string) bool {
	info, err := os.Stat(path)
	return err != nil || !info.IsDir()
}

func (r *reader) readBacklog() error {
	directory := r.path
	if isMissingDirectory(directory) {
		return r.parseFile(r.parseBacklogTask)
	}
	paths, err := listBacklogFiles(directory)
	if err != nil {
		return err
	}
	sortKeys := make(map[string]string, len(paths)) // zero-padded, so that task-9 precedes task-10
	for _, path := range paths {
		sortKeys[path] = numberPattern().ReplaceAllStringFunc(strings.ToLower(filepath.Base(path)), func(number string) string {
			return strings.Repeat("0", max(12-len(number), 0)) + number
		})
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(sortKeys[a], sortKeys[b]) })
	for _, r.path = range paths {
		err := r.parseFile(func(content string) error {
			if !isBacklogFileName(r.path) && !backlogHeaderPattern().MatchString(strings.TrimSpace(content)) {
				r.addWarning(task.WarningSkipped, "", "skipped %q, which is not a task file", r.path)
				return nil
			}
			return r.parseBacklogTask(content)
		})
		if err != nil {
			return err
		}
	}
	r.path = directory
	r.resolveFormerPrefixes()
	for _, name := range []string{"drafts", "archive/tasks"} {
		path := filepath.Join(directory, name)
		if paths, _ := listBacklogFiles(path); len(paths) > 0 { // the directory is optional
			r.addWarning(task.WarningSkipped, "", "skipped %q; merge that directory to import its files", path)
		}
	}
	return nil
}

// resolveFormerPrefixes redirects an edge to task-7, if there is none, to the only task with that
// number. Backlog.md does not update references when a project changes its id prefix.
func (r *reader) resolveFormerPrefixes() {
	getNumber := func(id string) string {
		if strings.HasPrefix(id, "draft-") { // drafts are numbered separately
			return id
		}
		return id[len(strings.TrimRight(id, "0123456789.")):]
	}
	idsByNumber := map[string][]string{}
	for i := range r.file.Tasks {
		id := r.file.Tasks[i].SourceID
		idsByNumber[getNumber(id)] = append(idsByNumber[getNumber(id)], id)
	}
	resolveID := func(id *string) {
		if number := getNumber(*id); number != "" && len(idsByNumber[number]) == 1 {
			*id = idsByNumber[number][0]
		}
	}
	for i := range r.file.Tasks {
		t := &r.file.Tasks[i]
		resolveID(&t.Parent)
		for j := range t.DependsOn {
			resolveID(&t.DependsOn[j])
		}
	}
}

// Backlog.md accepts an unquoted @name for people, which is invalid YAML.
var (
	personMemberPattern    = compileLazily(`(?mi)^(?:assignee|reporter):.*(?:\n\s*- .*)*`)
	unquotedMentionPattern = compileLazily(`(?m)([:\[,-]\s*)(@[^,\]'"\n]*)([,\]]|$)`)
)

func quoteMentions(frontMatter string) string {
	return personMemberPattern().ReplaceAllStringFunc(frontMatter, func(member string) string {
		for range 2 { // adjacent matches share a comma
			member = unquotedMentionPattern().ReplaceAllString(member, "$1'$2'$3")
		}
		return member
	})
}

func (r *reader) parseBacklogTask(content string) error {
	frontMatter, firstLine, body, found := splitFrontMatter(content)
	if !found {
		return newLineError(1, `the task file must start with YAML front matter between two "---" lines`)
	}
	object, err := parseYAML(frontMatter, firstLine)
	if err != nil {
		if object, _ = parseYAML(quoteMentions(frontMatter), firstLine); object == nil {
			return err
		}
	}
	id, title, missingMember := object.takeIdentity()
	if missingMember != "" {
		return newLineError(firstLine, "the front matter has no %q member", missingMember)
	}
	t := task.ExternalTask{SourceID: normalizeBacklogID(id, "task-"), Key: id, Title: title}
	idPrefix := strings.TrimRight(t.SourceID, "0123456789.")
	if parent := cmp.Or(object.takeText("parent_task_id"), object.takeText("parent")); parent != "" {
		t.Parent = normalizeBacklogID(parent, idPrefix)
	}
	for _, target := range object.takeTexts("dependencies") {
		t.DependsOn = append(t.DependsOn, normalizeBacklogID(target, idPrefix))
	}
	t.Status = object.takeEnum("status", statusSynonyms)
	t.Priority = object.takeEnum("priority", prioritySynonyms)
	t.Type = object.takeEnum("type", typeSynonyms)
	t.Milestone, t.CreatedBy = object.takeText("milestone"), strings.TrimPrefix(object.takeText("reporter"), "@")
	t.Links = append(object.takeTexts("references"), object.takeTexts("documentation")...)
	t.CreatedAt, t.UpdatedAt, t.ClosedAt = object.takeTime("created_date"), object.takeTime("updated_date"), object.takeTime("completed_date")
	t.Due = object.takeDeadline("due_date")
	if assignees := object.takeTexts("assignee"); len(assignees) > 0 {
		t.Assignee = strings.TrimPrefix(assignees[0], "@")
		if len(assignees) > 1 {
			t.Context = append(t.Context, "assignees: "+strings.Join(assignees, ", "))
		}
	}
	object.discardMembers("ordinal") // the position in a board column
	for _, section := range splitBacklogSections(body) {
		addBacklogSection(&t, section)
	}
	t.Context = append(t.Context, formatValues(object.children)...)
	return r.addTask(t)
}

// normalizeBacklogID maps the spellings that Backlog.md treats as equal, such as TASK-007 and 7, to one.
func normalizeBacklogID(id, defaultPrefix string) string {
	if strings.Trim(id, "0123456789.") == "" {
		id = defaultPrefix + id
	}
	return numberPattern().ReplaceAllStringFunc(strings.ToLower(id), func(number string) string {
		return cmp.Or(strings.TrimLeft(number, "0"), "0")
	})
}

type backlogSection struct {
	heading string
	marker  string // such as "AC"; empty if only headings delimit the section
	body    string
}

var sectionMarkerPattern = compileLazily(`(?i)^\s*<!--\s*(?:SECTION:)?(\w+):(BEGIN|END)\s*-->\s*$`)

// splitBacklogSections splits body at marker comments and, outside of those, at level 2 headings.
func splitBacklogSections(body string) []backlogSection {
	d := parseDocument(body)
	headings := make(map[int]string)
	for block := range d.root.Children() {
		if heading, ok := block.(*ast.Heading); ok && heading.Level == 2 && heading.HeadingKind == ast.HeadingKindATX {
			headings[d.findStartLine(block)] = strings.Join(d.getTextLines(block), " ")
		}
	}
	var sections []backlogSection
	var current backlogSection
	startLine := 0
	startSection := func(lineIndex int, next backlogSection) {
		if current.body = strings.TrimSpace(d.getLines(startLine, lineIndex)); current.body != "" {
			sections = append(sections, current)
		}
		current, startLine = next, lineIndex+1
	}
	for lineIndex := range d.getLineCount() {
		match := sectionMarkerPattern().FindStringSubmatch(d.getLines(lineIndex, lineIndex+1))
		heading, isHeading := headings[lineIndex]
		switch {
		case match != nil && current.marker == "" && isOneOf(match[2], "begin"):
			startSection(lineIndex, backlogSection{heading: current.heading, marker: match[1]})
		case match != nil && isOneOf(match[1], current.marker) && isOneOf(match[2], "end"):
			startSection(lineIndex, backlogSection{})
		case isHeading && current.marker == "":
			startSection(lineIndex, backlogSection{heading: heading})
		}
	}
	startSection(d.getLineCount(), backlogSection{})
	return sections
}

var criterionPrefixPattern = compileLazily(`^\[([ xX])\]\s*(?:#\d+\s+)?`)

func addBacklogSection(t *task.ExternalTask, section backlogSection) {
	switch name := cmp.Or(section.marker, section.heading); {
	case isOneOf(name, "description") || name == "" && t.Description == "":
		t.Description = strings.TrimSpace(t.Description + "\n\n" + section.body)
	case isOneOf(name, "ac", "acceptance criteria"):
		var checkedNumbers []string
		for _, criterion := range splitListItems(section.body) {
			if match := criterionPrefixPattern().FindStringSubmatch(criterion); match != nil {
				if criterion = criterion[len(match[0]):]; match[1] != " " {
					checkedNumbers = append(checkedNumbers, strconv.Itoa(len(t.AcceptanceCriteria)+1))
				}
			}
			t.AcceptanceCriteria = append(t.AcceptanceCriteria, criterion)
		}
		if len(checkedNumbers) > 0 {
			t.Context = append(t.Context, "acceptance criteria met: "+strings.Join(checkedNumbers, ", "))
		}
	case isOneOf(name, "notes", "implementation notes"):
		t.Notes = appendNote(t.Notes, t.CreatedAt, "", section.body)
	case isOneOf(name, "final summary"):
		t.Notes = appendNote(t.Notes, cmp.Or(t.UpdatedAt, t.CreatedAt), "Final summary: ", section.body)
	case isOneOf(name, "comments"):
		t.Notes = append(t.Notes, parseBacklogComments(section.body)...)
	default:
		t.Context = append(t.Context, strings.TrimPrefix(cmp.Or(section.heading, name)+":\n", ":\n")+section.body)
	}
}

var commentHeaderPattern = compileLazily(`(?mi)^(?:author: *(.*)\n+)?created: *(.*)\n+---[ \t]*$`)

// parseBacklogComments parses repetitions of "author:" and "created:" lines followed by text between "---" lines.
func parseBacklogComments(content string) []task.ExternalNote {
	var notes []task.ExternalNote
	var note task.ExternalNote
	start := 0
	finishNote := func(end int) {
		if note.Text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(content[start:end]), "---")); note.Text != "" {
			notes = append(notes, note)
		}
	}
	for _, match := range commentHeaderPattern().FindAllStringSubmatchIndex(content, -1) {
		finishNote(match[0])
		note, start = task.ExternalNote{Time: parseTime(strings.TrimSpace(content[match[4]:match[5]]))}, match[1]
		if match[2] >= 0 {
			note.Author = strings.TrimPrefix(strings.TrimSpace(content[match[2]:match[3]]), "@")
		}
	}
	finishNote(len(content))
	return notes
}
