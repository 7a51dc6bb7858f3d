package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task"
)

var (
	itemTagPattern      = compileLazily(`^\[([^\[\]]{1,30})\](?:\s+|(\[))`)
	dependencyPattern   = compileLazily(`(?i)\b(?:depends on|blocked by):?\s+((?:T\d+[a-z]?(?:\.\d+)*(?:[-–,&+/ ]|and)*)+)`)
	dependencyIDPattern = compileLazily(`(?i)(T\d+[a-z]?(?:\.\d+)*)(?:\s*[-–]\s*(T\d+))?`)
	removalPattern      = compileLazily(`(?i)\b(?:removed|cancell?ed|dropped|obsolete|skipped|superseded|not needed|n/a|won't)\b`)
	requirementsPattern = compileLazily(`^_[^_\n]+[:：].*_$`)

	phasePattern = compileLazily(`(?i)^\W*phase\s+(\d+(?:\.\d+)*[a-z]?)\b`)
	// A priority starts the heading or one of its parts, which excludes "Not high priority" and "P2 board".
	priorityPattern = compileLazily(`(?i)(?:^|[(\[:,]|\s[-–—]\s)\PL*(?:(high|medium|low)[ -]priority\b|` +
		`(?:(?:priority\W+)?(p[0-4])|priority\W+(high|medium|low))\b(?:\PL*$|\s*[():,\]]|\s[-–—]\s))|` +
		`^\PL*(critical|urgent|high|medium|low)\PL*(?:\(.*)?$`)
	duePattern = compileLazily(`(?i)\s*(?:[(\[（](?:due(?: date| by| on)?|deadline|截止|期限|締切)[:：\s]*` + dateSyntax + `[)\]）]|` +
		`@due\(` + dateSyntax + `\)|(?:📅|\bdue:)\s*` + dateSyntax + `\b|\bdue ` + dateSyntax + `$)`)
)

// dateSyntax matches only dates that start with the year, since 01/02/2027 is ambiguous.
const dateSyntax = `\d{4}[-/年]\d\d?[-/月]\d\d?日?`

// parseChecklist parses spec-kit and Kiro task lists, TODO files and agenda's own board.
func (r *reader) parseChecklist(content string) error {
	content = strings.ReplaceAll(content, "\u00a0", " ") // in text from a web page, no-break spaces hide the list syntax
	frontMatter, _, body, hasFrontMatter := splitFrontMatter(content)
	if hasFrontMatter = hasFrontMatter && !checkboxLinePattern().MatchString(frontMatter); hasFrontMatter {
		content = strings.Repeat("\n", strings.Count(content[:len(content)-len(body)], "\n")) + body // keeps the line numbers
	}
	o := parseOutline(content)
	if len(o.items) == 0 {
		firstLine := 1
		if len(o.skippedLines) > 0 {
			firstLine = o.skippedLines[0].number
		}
		return newLineError(firstLine, `the file has no checklist item such as "- [ ] Title"`)
	}
	addItems := r.addChecklistItems
	if isBoard(o.items) {
		addItems = r.addBoardItems
	}
	err := addItems(o.items)
	if hasFrontMatter {
		r.attachFileContext(0, []string{frontMatter})
	}
	r.reportSkippedLines(o)
	return err
}

// reportSkippedLines omits the sections without tasks of a generated file, whose lists are prose.
func (r *reader) reportSkippedLines(o *outline) {
	const maxLineCount = 50
	hasItems := map[string]bool{}
	for _, item := range o.items {
		hasItems[formatHeadings(item.headings)] = true
	}
	lines := slices.DeleteFunc(o.skippedLines, func(line skippedLine) bool {
		return (r.file.IsSpec || r.file.HasShortIDs) && !hasItems[formatHeadings(line.headings)]
	})
	lines = slices.CompactFunc(lines, func(a, b skippedLine) bool { return a.number == b.number })
	if len(lines) == 0 {
		return
	}
	label := "lines"
	if len(lines) == 1 {
		label = "line"
	}
	r.addWarning(task.WarningSkipped, "", `%s: %s %s: kept as text of an adjacent task; a task starts with "- [ ] "`,
		r.path, label, text.Join(len(lines), maxLineCount, func(i int) string { return strconv.Itoa(lines[i].number) }))
}

// A checklistIndex assigns the source ids by which items refer to each other.
type checklistIndex struct {
	sourceIDs       map[*checklistItem]string
	latestByID      map[string]string // the source id of the latest item with an id, since ids can repeat
	occurrenceCount map[string]int
}

func newChecklistIndex() *checklistIndex {
	return &checklistIndex{map[*checklistItem]string{}, map[string]string{}, map[string]int{}}
}

func (r *reader) addChecklistItems(items []*checklistItem) error {
	absolutePath, err := filepath.Abs(r.path)
	if err != nil {
		return err
	}
	r.file.IsChecklist = true
	r.file.IsSpec = strings.EqualFold(filepath.Base(filepath.Dir(filepath.Dir(absolutePath))), "specs")
	index, isID := newChecklistIndex(), findItemIDs(items, r.file.IsSpec)
	for _, item := range items {
		t := task.ExternalTask{Title: item.title, Description: strings.Join(item.paragraphs, "\n\n")}
		if id, remainder := splitItemID(t.Title); isID[id] {
			t.Key, t.Title = id, remainder
		}
		applyHeadings(&t, item.headings)
		t.Section = formatHeadings(item.headings) + item.group
		applyDueDate(&t)
		applyTitleMarkup(&t, item)
		for _, step := range item.steps {
			if requirementsPattern().MatchString(step) {
				t.Context = append(t.Context, strings.Trim(step, "_"))
			} else {
				t.Steps = append(t.Steps, step)
			}
		}
		t.Context = append(t.Context, item.surroundingText...)
		index.assignSourceID(&t, item)
		if parentID := getParentNumber(t.Key); parentID != "" { // Kiro's 2.1 is under 2, indented or not
			t.Parent = cmp.Or(index.latestByID[strings.ToLower(parentID)], t.Parent)
		}
		if err := r.addTask(t); err != nil {
			return err
		}
	}
	return nil
}

// applyDueDate moves a due date out of the title, so that the item still matches after the date changes.
func applyDueDate(t *task.ExternalTask) {
	match := duePattern().FindString(t.Title)
	t.Due = parseEndOfDay(strings.Join(numberPattern().FindAllString(match, -1), "-"))
	if !t.Due.IsZero() {
		t.Title = strings.Replace(t.Title, match, "", 1)
	}
}

// applyTitleMarkup sets the status and dependencies, and moves spec-kit's tags from the title to the context.
func applyTitleMarkup(t *task.ExternalTask, item *checklistItem) {
	applyMark(t, item.mark)
	if item.isOptional {
		t.Context = append(t.Context, "optional")
	}
	title, isIDStruckOut := strings.CutPrefix(t.Title, "~~")
	if isSpecKitID(t.Key) {
		var tags []string
		for match := itemTagPattern().FindStringSubmatch(title); match != nil; match = itemTagPattern().FindStringSubmatch(title) {
			tags, title = append(tags, match[1]), title[len(match[0])-len(match[2]):]
		}
		if len(tags) > 0 {
			t.Context = append(t.Context, "tags: "+strings.Join(tags, ", "))
		}
		t.DependsOn = findDependencies(title + " " + strings.ReplaceAll(t.Description, "\n", " ")) // the line may be wrapped
	}
	title, isTitleStruckOut := strings.CutPrefix(title, "~~")
	if struck, comment, isClosed := strings.Cut(title, "~~"); (isIDStruckOut || isTitleStruckOut) && isClosed {
		hasComment := strings.TrimSpace(comment) != ""
		switch {
		case isIDStruckOut && isSpecKitID(t.Key), removalPattern().MatchString(comment), !hasComment && t.Status != task.StatusDone:
			t.Status, title = task.StatusCancelled, struck+comment
		case hasComment: // a correction, as in "~~old~~ new"
			title = "~~" + title
		default: // struck out because it is done
			title = struck
		}
	}
	t.Title = cmp.Or(strings.TrimSpace(title), item.title)
}

func applyMark(t *task.ExternalTask, mark string) {
	switch mark {
	case "", " ":
	case "x", "X", "ｘ", "Ｘ", "✓", "✔", "✅":
		if t.Status != task.StatusCancelled {
			t.Status = task.StatusDone
		}
	case "-", "/":
		t.Status = task.StatusInProgress
	default:
		t.Context = append(t.Context, "checkbox: ["+mark+"]")
	}
}

// findDependencies returns the ids after "depends on", with ranges such as T003-T005 expanded.
func findDependencies(title string) []string {
	const maxRangeLength = 200
	var ids []string
	for _, clause := range dependencyPattern().FindAllStringSubmatch(title, -1) {
		for _, match := range dependencyIDPattern().FindAllStringSubmatch(clause[1], -1) {
			ids = append(ids, match[1])
			if match[2] == "" {
				continue
			}
			first, firstErr := strconv.Atoi(match[1][1:])
			last, lastErr := strconv.Atoi(match[2][1:])
			for number := first + 1; firstErr == nil && lastErr == nil && number < last && last-first < maxRangeLength; number++ {
				ids = append(ids, fmt.Sprintf("T%0*d", len(match[1])-1, number))
			}
			ids = append(ids, match[2])
		}
	}
	return ids
}

// applyHeadings sets what the enclosing headings imply. An inner heading overrides an outer one.
func applyHeadings(t *task.ExternalTask, headings []heading) {
	for _, h := range headings {
		if match := phasePattern().FindStringSubmatch(h.text); match != nil {
			t.Milestone = "phase-" + strings.ToLower(match[1])
		}
		if match := priorityPattern().FindStringSubmatch(h.text); match != nil {
			t.Priority, _ = findSynonym(prioritySynonyms, strings.Join(match[1:], ""))
		}
		if status := getHeadingStatus(h); status != "" {
			t.Status = status
		}
	}
	if t.Status == task.StatusDone { // an item is done only if it is ticked
		t.Status = ""
	}
	if len(headings) > 0 {
		t.Context = append(t.Context, "section: "+formatHeadings(headings))
	}
}

func formatHeadings(headings []heading) string {
	path := make([]string, len(headings))
	for i, h := range headings {
		path[i] = h.text
	}
	return strings.Join(path, " > ")
}

func getHeadingStatus(h heading) task.Status {
	status, isExact := findSynonym(statusSynonyms, strings.TrimFunc(h.text, func(r rune) bool { return !unicode.IsLetter(r) }))
	if !isExact {
		return ""
	}
	return status
}

// assignSourceID sets t's SourceID, and its Parent by nesting.
func (index *checklistIndex) assignSourceID(t *task.ExternalTask, item *checklistItem) {
	t.Parent = index.sourceIDs[item.parent]
	id := strings.ToLower(t.Key)
	if t.SourceID = t.Key; id == "" {
		// Hashing keeps the length independent of the nesting depth.
		t.SourceID = fmt.Sprintf("%x", sha256.Sum224([]byte(strings.ToLower(t.Parent+"\n"+t.Title))))
	}
	index.occurrenceCount[strings.ToLower(t.SourceID)]++
	if count := index.occurrenceCount[strings.ToLower(t.SourceID)]; count > 1 {
		t.SourceID += "#" + strconv.Itoa(count)
	}
	index.sourceIDs[item], index.latestByID[id] = t.SourceID, t.SourceID
}
