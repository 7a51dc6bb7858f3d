package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/text"
)

// displayOrder puts the statuses that need attention first.
var displayOrder = [...]Status{StatusInProgress, StatusReady, StatusPending, StatusDone, StatusCancelled}

// A brief is a page as plain text:
//
//	1 in_progress, 3 pending, 3 done
//	# in_progress high
//	api Add the API @you in:launch
//	 > the newest note
//	# questions
//	logo Draw the logo
//	 ? Blue or green?
//	# pending
//	launch Launch 3/5
//	  docs Write the docs <- api
//
// The page is cut in the listing's order and only then grouped, so that cursors work as they do for JSON.
type brief struct {
	pool    *Pool
	listing *listing
	items   []briefItem
	text    []byte // the items' lines, without what depends on nesting
}

type briefItem struct {
	node            *node
	heading         heading
	start, mid, end int // of its first line and its later lines in text
	children        []int
	isNested        bool
}

// A heading is the group of a task. Questions and overdue tasks have one group each.
type heading struct {
	section int64
	status  int // an index in displayOrder
	rank    urgency
}

func (h heading) compare(other heading) int {
	return cmp.Or(cmp.Compare(h.section, other.section), cmp.Compare(h.status, other.status), cmp.Compare(other.rank, h.rank))
}

func (h heading) appendLine(b []byte) []byte {
	switch h.section {
	case sectionQuestion:
		return append(b, "\n# questions"...)
	case sectionOverdue:
		return append(b, "\n# overdue"...)
	}
	if b = appendAll(b, "\n# ", string(displayOrder[h.status])); prioritiesByUrgency[h.rank] != "" {
		b = appendAll(b, " ", string(prioritiesByUrgency[h.rank]))
	}
	return b
}

func (p *Pool) formatBrief(l *listing) string {
	const maxMoreLength = len("\n# 1000000 more, cursor p1099511627776.b2k3j2h4g5x")
	const minLineLength, typicalLineLength = 16, 64
	itemCount := min(l.Remaining, cmp.Or(l.Limit, l.Remaining), p.config.MaxListLength/minLineLength)
	br := brief{p, l, make([]briefItem, 0, itemCount), make([]byte, 0, itemCount*typicalLineLength)}
	b := []byte(formatCounts(l.base))
	length := len(b)
	var headings []heading
	for n := range l.All {
		item := br.newItem(n)
		length += utf8.RuneCount(br.text[item.start:]) + br.getMaxNestingLength(n)
		if !slices.Contains(headings, item.heading) {
			headings, length = append(headings, item.heading), length+len(item.heading.appendLine(nil))
		}
		if len(br.items) > 0 && length+min(l.Remaining-1, 1)*maxMoreLength > p.config.MaxListLength {
			break
		}
		br.items = append(br.items, item)
	}
	br.nestItems()
	b = slices.Grow(b, length)
	slices.SortFunc(headings, heading.compare)
	for _, h := range headings {
		isFirst := true
		for i := range br.items {
			if item := &br.items[i]; item.heading == h && !item.isNested {
				if isFirst {
					b, isFirst = h.appendLine(b), false
				}
				b = br.appendTree(b, item, 0)
			}
		}
	}
	if l.Remaining > 0 {
		b = fmt.Appendf(b, "\n# %d more, cursor %s", l.Remaining, l.formatCursor())
	} else if len(br.items) == 0 && l.base.Len() > 0 {
		b = append(b, "\n# none listed"...)
	}
	return string(b)
}

func formatCounts(x *taskIndex) string {
	var parts []string
	for _, status := range displayOrder {
		if count := x.Count(func(k bucketKey) bool { return k.getStatus() == status }); count > 0 {
			parts = append(parts, strconv.Itoa(count)+" "+string(status))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no tasks")
}

func (br *brief) newItem(n *node) briefItem {
	item := briefItem{node: n, start: len(br.text), heading: heading{section: n.key.getSection()}}
	if n.isOwn(br.listing.caller) {
		item.heading.section = sectionOwn
	}
	if item.heading.section == sectionOwn || item.heading.section == sectionOther {
		item.heading.status, item.heading.rank = slices.Index(displayOrder[:], n.getStatus()), n.key.urgency
	}
	br.text = br.appendFirstLine(br.text, n)
	item.mid = len(br.text)
	br.text = br.appendLaterLines(br.text, n, item.heading.section == sectionOwn)
	item.end = len(br.text)
	return item
}

// getMaxNestingLength bounds what appendTree adds to n's lines.
func (br *brief) getMaxNestingLength(n *node) int {
	if n.parent == nil {
		return 0
	}
	return 2*n.getDepth() + max(len(" is:in_progress is:medium"), len(" in:")+max(len(n.parent.Key), minPrefixLength+4))
}

// nestItems puts each subtask under its parent, unless that would move it out of an earlier section.
func (br *brief) nestItems() {
	var parentIndexes map[*node]int
	for i := range br.items {
		if n := br.items[i].node; n.children.Len() > 0 {
			if parentIndexes == nil {
				parentIndexes = map[*node]int{}
			}
			parentIndexes[n] = i
		}
	}
	for i := range br.items {
		item := &br.items[i]
		if parent, ok := parentIndexes[item.node.parent]; ok && (item.heading.section == sectionOther || item.heading.section == br.items[parent].heading.section) {
			item.isNested, br.items[parent].children = true, append(br.items[parent].children, i)
		}
	}
}

func (br *brief) appendTree(b []byte, item *briefItem, depth int) []byte {
	n := item.node
	b = append(append(append(b, '\n'), "                "[:2*depth]...), br.text[item.start+1:item.mid]...)
	switch status := n.getStatus(); {
	case item.isNested:
		if status.isClosed() || status == StatusInProgress && n.Owner == "" {
			b = appendAll(b, " is:", string(status))
		}
		if n.Priority == PriorityHigh || n.Priority == PriorityLow {
			b = appendAll(b, " is:", string(n.Priority))
		}
	case n.parent != nil && n.parent != br.listing.parent:
		b = appendAll(b, " in:", br.pool.state.getShortID(n.parent))
	}
	b = append(b, br.text[item.mid:item.end]...)
	for _, child := range item.children {
		b = br.appendTree(b, &br.items[child], depth+1)
	}
	return b
}

func (br *brief) appendFirstLine(b []byte, n *node) []byte {
	s := &br.pool.state
	b = appendQuotedIfAmbiguous(appendAll(b, "\n", s.getShortID(n), " "), n.Title)
	if n.openChildCount+n.doneChildCount > 0 {
		b = appendProgress(append(b, ' '), int(n.doneChildCount), int(n.openChildCount))
	}
	if n.Owner != "" {
		if b = br.appendCaller(b, n.Owner); !s.isClaimed(n.record) {
			b = append(b, " (lapsed)"...)
		}
	}
	if n.Status.isClosed() {
		return b
	}
	if assignee := s.getActiveAssignee(n.record); assignee != "" && assignee != n.Owner {
		b = append(br.appendCaller(b, assignee), " (assigned)"...)
	}
	if !n.Due.IsZero() {
		if b = appendMinute(append(b, " due:"...), n.Due); n.key.isOverdue {
			b = append(b, " (overdue)"...)
		}
	}
	return br.appendBlockers(b, n)
}

func (br *brief) appendBlockers(b []byte, n *node) []byte {
	s, unblockedLength := &br.pool.state, len(b)
	b = append(b, " <-"...)
	for dependency := range n.yieldUnfinishedDependencies {
		if b = appendAll(b, " ", s.getShortID(dependency)); dependency.Status == StatusCancelled {
			b = append(b, "(cancelled)"...)
		}
	}
	if n.getInheritedBlockEnd() > s.now {
		b = append(b, " (parent)"...)
	}
	if toTimestamp(n.NotBefore) > s.now {
		b = appendMinute(append(b, " not_before:"...), n.NotBefore)
	}
	if len(b) == unblockedLength+len(" <-") {
		return b[:unblockedLength]
	}
	return b
}

func (br *brief) appendLaterLines(b []byte, n *node, isOwn bool) []byte {
	appendLine := func(marker, line string) {
		line, _ = text.Truncate(line, br.pool.config.HistoryPreviewLength)
		b = appendAll(b, "\n ", marker, " ", line)
	}
	if n.History != "" && (n.Status == StatusInProgress || isOwn || !br.listing.Since.IsZero()) {
		appendLine(">", getLastNote(n.History))
	}
	if n.Question != "" {
		appendLine("?", text.ToSingleLine(n.Question))
	}
	if matchedFields := br.listing.listMatchedFields(n); matchedFields != nil {
		b = appendAll(b, "\n matches ", strings.Join(matchedFields, " "))
	}
	return b
}

func (br *brief) appendCaller(b []byte, caller string) []byte {
	switch b = append(b, " @"...); {
	case caller == br.listing.caller:
		return append(b, "you"...)
	case strings.HasPrefix(caller, "you") && (len(caller) == 3 || caller[3] == ' '):
		return strconv.AppendQuote(b, caller)
	}
	return appendQuotedIfAmbiguous(b, caller)
}

func appendMinute(b []byte, t time.Time) []byte { return t.AppendFormat(b, "2006-01-02T15:04Z") }

// appendQuotedIfAmbiguous quotes s if part of it could be read as another line or as a marker.
func appendQuotedIfAmbiguous(b []byte, s string) []byte {
	if isPlainText(s) {
		return append(b, s...)
	}
	lastWord := s[strings.LastIndexByte(s, ' ')+1:]
	isAmbiguous := s[0] == '"' || s[0] == '@' || strings.Contains(s, " @") || strings.Contains(s, "<-") ||
		strings.ContainsFunc(s, text.IsControlOrBidi) || strings.Trim(lastWord, "0123456789") == "/" ||
		strings.Contains(s, " is:") || strings.Contains(s, " in:") || strings.Contains(s, " due:")
	if isAmbiguous {
		return strconv.AppendQuote(b, s)
	}
	return append(b, s...)
}

// isPlainText reports whether s has only ASCII letters, spaces and the like, and so no part of a marker.
func isPlainText(s string) bool {
	for _, c := range []byte(s) {
		if (c < 'A' || c > '~') && c != ' ' && (c < '(' || c > '9' || c == '/') {
			return false
		}
	}
	return true
}

func appendAll(b []byte, parts ...string) []byte {
	for _, s := range parts {
		b = append(b, s...)
	}
	return b
}
