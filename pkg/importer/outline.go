package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/agenda/agenda/internal/text"
)

const (
	markSyntax     = `[xXｘＸ~/>!?✓✔✅-]`
	checkboxSyntax = `\[(` + markSyntax + `| ?)\x{FE0F}?\]`
)

var (
	// checkboxPattern excludes other letters, as in spec-kit's legend "[P]", and the link "[x](url)".
	checkboxPattern     = compileLazily(`^` + checkboxSyntax + `(\\?\*\s)?\s*([^(\s].*|\s\(.*)$`)
	checkboxLinePattern = compileLazily(`(?m)^([ \t>]*)(?:[-*+]|\d+[.)])[ \t]*(` + checkboxSyntax + `\\?\*?[ \t]+\S.*)`)
	// looseCheckboxPattern matches the start of a line up to a checkbox that may be padded, full-width or a ballot box.
	looseCheckboxPattern = compileLazily(`^([ \t>]*)([-*+・－]|\d+[.)])?[\t\pZ]*(?:[\[［]\pZ*(` + markSyntax + `?)\x{FE0F}?\pZ*([\]］])|([☐☑☒])\x{FE0F}?)(\pZ?)`)
	// strayCheckboxPattern matches a checkbox elsewhere in a line, as in a table, and an item with an unknown mark.
	strayCheckboxPattern = compileLazily(`(?:^|[\s|])\[[ xX]\](?:[\s|]|$)|^\s*[-*+]\s+\[.\]\s`)
)

// normalizeLine rewrites an unambiguous variant of a checklist item as "- [x] Title", and expands ideographic indentation.
func normalizeLine(line string) string {
	content := strings.TrimLeft(line, " \t\u3000")
	line = strings.ReplaceAll(line[:len(line)-len(content)], "\u3000", "  ") + content
	match := looseCheckboxPattern().FindStringSubmatch(line)
	if match == nil {
		return line
	}
	indentation, bullet, mark, bracket, ballotBox, space := match[1], match[2], match[3], match[4], match[5], match[6]
	if bullet == "" && bracket == "]" && (space == "" || !slices.Contains([]string{"", "x", "X"}, mark)) { // a link, or a log line
		return line
	}
	if !strings.ContainsAny(bullet, "*+.)") {
		bullet = "-"
	}
	if ballotBox != "" && ballotBox != "☐" {
		mark = "x"
	}
	if space != "" || bracket != "]" {
		space = " "
	}
	return indentation + bullet + " [" + cmp.Or(mark, " ") + "]" + space + line[len(match[0]):]
}

// A checklistItem is a list item that starts with a checkbox.
type checklistItem struct {
	mark       string // between the brackets
	isOptional bool   // Kiro's "*" after the checkbox
	title      string
	parent     *checklistItem
	headings   []heading // outermost first
	group      string    // the text of the enclosing list items that have no checkbox

	steps, paragraphs []string // nested in the item
	surroundingText   []string // outside of any item
}

// maxHeadingLength bounds the text that every item of a section repeats. A longer heading is also kept whole, once.
const maxHeadingLength = 200

type heading struct {
	level int
	text  string
}

type segmentKind int

const (
	textSegment segmentKind = iota
	stepSegment
	titleSegment
	headingSegment
	ruleSegment
)

// A segment extends from startLine to the next segment, so every line belongs to exactly one.
type segment struct {
	kind      segmentKind
	startLine int
	item      *checklistItem // nil outside of any item
}

// A skippedLine resembles a task, and was read as text.
type skippedLine struct {
	number   int
	headings []heading
}

// An outline divides a document among its checklist items.
type outline struct {
	*document              // normalized
	originalLines []string // text is imported as it was written
	items         []*checklistItem
	skippedLines  []skippedLine
	segments      []segment
	headings      []heading
	group         string
}

func parseOutline(content string) *outline {
	o := &outline{originalLines: slices.Collect(strings.Lines(content)), segments: []segment{{}}}
	var normalized strings.Builder
	for _, line := range o.originalLines {
		normalized.WriteString(normalizeLine(line))
	}
	o.document = parseDocument(normalized.String())
	o.scanBlocks(o.root.FirstChild(), nil, textSegment)
	o.distributeText()
	slices.SortFunc(o.skippedLines, func(a, b skippedLine) int { return a.number - b.number })
	return o
}

func (o *outline) skipLine(index int) {
	o.skippedLines = append(o.skippedLines, skippedLine{index + 1, o.headings})
}

// scanBlocks scans first and its following siblings, which are inside item.
func (o *outline) scanBlocks(first ast.Node, item *checklistItem, kind segmentKind) {
	for block := first; block != nil; block = block.NextSibling() {
		startLine := o.findStartLine(block)
		if h, ok := block.(*ast.Heading); ok && item == nil {
			o.headings = slices.DeleteFunc(slices.Clone(o.headings), func(other heading) bool { return other.level >= h.Level })
			headingText, _ := text.Truncate(strings.Join(o.getTextLines(h), " "), maxHeadingLength)
			o.headings = append(o.headings, heading{h.Level, headingText})
			o.segments = append(o.segments, segment{headingSegment, startLine, nil})
			continue
		}
		switch block.Kind() {
		case ast.KindThematicBreak:
			o.segments = append(o.segments, segment{ruleSegment, startLine, item})
		case ast.KindList:
			o.scanBlocks(block.FirstChild(), item, kind)
		case ast.KindListItem:
			o.scanListItem(block, item, kind)
		default:
			o.continueSegment(segment{kind, startLine, item})
			o.scanLeafLines(block, 0, segment{kind: kind, item: item})
			if block.Kind() == ast.KindBlockquote {
				o.scanBlocks(block.FirstChild(), item, kind)
			}
		}
	}
}

func (o *outline) continueSegment(next segment) {
	if last := o.segments[len(o.segments)-1]; last.kind != next.kind || last.item != next.item {
		o.segments = append(o.segments, next)
	}
}

func (o *outline) scanListItem(listItem ast.Node, parent *checklistItem, kind segmentKind) {
	first := listItem.FirstChild()
	var lines, match []string
	if first != nil && (first.Kind() == ast.KindParagraph || first.Kind() == ast.KindHeading) {
		if lines = o.getTextLines(first); len(lines) > 0 {
			match = checkboxPattern().FindStringSubmatch(lines[0])
		}
	}
	if match == nil {
		if parent != nil && kind != stepSegment {
			kind = stepSegment
			o.segments = append(o.segments, segment{kind, o.findStartLine(listItem), parent})
		}
		o.continueSegment(segment{kind, o.findStartLine(listItem), parent})
		itemCount, outerGroup := len(o.items), o.group
		o.group, _ = text.Truncate(outerGroup+"\n"+strings.Join(lines, " "), maxHeadingLength)
		o.scanBlocks(first, parent, kind)
		if o.group = outerGroup; parent == nil && len(lines) > 0 && len(o.items) == itemCount { // neither a step nor a group
			o.skipLine(o.findStartLine(listItem))
		}
		return
	}
	item := o.addItem(match, parent, o.findStartLine(listItem))
	details := segment{textSegment, o.findStartLine(first) + 1, item}
	o.segments = append(o.segments, details)
	o.scanLeafLines(first, 1, details)
	o.scanBlocks(first.NextSibling(), item, textSegment)
}

// addItem takes the submatches of checkboxPattern.
func (o *outline) addItem(match []string, parent *checklistItem, startLine int) *checklistItem {
	item := &checklistItem{mark: match[1], isOptional: match[2] != "", title: strings.TrimSpace(match[3]), parent: parent, headings: o.headings, group: o.group}
	o.items, o.segments = append(o.items, item), append(o.segments, segment{titleSegment, startLine, item})
	return item
}

// scanLeafLines finds the items, from the line at index start, that CommonMark reads as text: those that are
// over-indented, or directly follow an HTML tag. Indentation nests them.
func (o *outline) scanLeafLines(block ast.Node, start int, enclosing segment) {
	type openItem struct {
		indentation int
		item        *checklistItem
	}
	stack := []openItem{{-1, enclosing.item}}
	lines := getSourceLines(block)
	for _, line := range lines[min(start, len(lines)):] {
		lineIndex := o.findLine(line.Start)
		content := o.getLines(lineIndex, lineIndex+1)
		var match []string
		lineMatch := checkboxLinePattern().FindStringSubmatch(content)
		if lineMatch != nil {
			match = checkboxPattern().FindStringSubmatch(lineMatch[2])
		}
		if match == nil {
			if strayCheckboxPattern().MatchString(content) {
				o.skipLine(lineIndex)
			}
			continue
		}
		for stack[len(stack)-1].indentation >= len(lineMatch[1]) {
			stack = stack[:len(stack)-1]
		}
		stack = append(stack, openItem{len(lineMatch[1]), o.addItem(match, stack[len(stack)-1].item, lineIndex)})
		o.segments = append(o.segments, segment{enclosing.kind, lineIndex + 1, enclosing.item})
	}
}

// distributeText assigns each segment to its item. Text outside of any item goes to the next
// item, unless it follows the last item of a section: then it goes to that item.
func (o *outline) distributeText() {
	var previous *checklistItem
	var pending []string
	sectionHasItem := false
	flushPending := func(item *checklistItem) {
		if joined := strings.TrimSpace(strings.Join(pending, "")); joined != "" && item != nil {
			item.surroundingText = append(item.surroundingText, joined)
		}
		pending = nil
	}
	var pendingHeadings []string // a heading directly above an item is in its headings already
	for i, s := range o.segments {
		endLine := o.getLineCount()
		if i+1 < len(o.segments) {
			endLine = o.segments[i+1].startLine
		}
		content := strings.Join(o.originalLines[s.startLine:max(s.startLine, endLine)], "")
		switch {
		case s.kind == ruleSegment || s.kind == textSegment && strings.TrimSpace(content) == "":
		case s.kind == titleSegment:
			if excess := len(pendingHeadings) - countTrailingHeadings(pendingHeadings, s.item.headings); excess > 0 {
				pending = append(pending, pendingHeadings[:excess]...)
			}
			flushPending(s.item)
			previous, sectionHasItem, pendingHeadings = s.item, true, nil
		case s.kind == headingSegment:
			if sectionHasItem {
				flushPending(previous)
			}
			pendingHeadings, sectionHasItem = append(pendingHeadings, content), false
		case s.item == nil:
			pending, pendingHeadings = append(append(pending, pendingHeadings...), content), nil
		case s.kind == stepSegment:
			s.item.steps = append(s.item.steps, splitListItems(removeIndentation(content))...)
		default:
			s.item.paragraphs = append(s.item.paragraphs, removeIndentation(content))
		}
	}
	pending = append(pending, pendingHeadings...)
	flushPending(previous)
}

// countTrailingHeadings returns how many of the last heading lines are the innermost of headings.
func countTrailingHeadings(lines []string, headings []heading) (count int) {
	for count < min(len(lines), len(headings)) &&
		strings.Trim(lines[len(lines)-1-count], "#=- \t\n") == headings[len(headings)-1-count].text {
		count++
	}
	return count
}
