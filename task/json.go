package task

import (
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/timeutil"
)

// noTruncation is the maxLength that cuts nothing.
const noTruncation = math.MaxInt

// MarshalJSON returns the task as read_task does, with no text truncated.
func (t Task) MarshalJSON() ([]byte, error) {
	return t.appendRest(t.appendMembers(t.appendIdentity(nil), noTruncation), noTruncation), nil
}

// appendTaskJSON appends n as read_task returns it by id.
func (p *Pool) appendTaskJSON(b []byte, n *node) []byte {
	var t Task
	p.fillTask(&t, n, true)
	return t.appendRest(p.appendCachedFields(t.appendIdentity(b), n, noTruncation), noTruncation)
}

// appendListedJSON appends n as an element of a listing.
func (p *Pool) appendListedJSON(b []byte, n *node, l *listing) []byte {
	var t Task
	p.fillTask(&t, n, false)
	t.MatchedFields = l.listMatchedFields(n)
	maxLength := p.config.HistoryPreviewLength
	return t.appendRest(p.appendCachedFields(t.appendIdentity(b), n, maxLength), maxLength)
}

// cachedFields is the JSON of recently read Fields, since an agent reads the
// same tasks repeatedly. Fields are immutable, so it never goes stale.
type cachedFields struct {
	fields    *Fields
	maxLength int
	members   []byte // empty until the second read, so that a read which is not repeated copies nothing
}

const maxCachedFields = 256

func (p *Pool) appendCachedFields(b []byte, n *node, maxLength int) []byte {
	slot := int(n.SequenceNumber % maxCachedFields)
	if missingCount := slot + 1 - len(p.fieldsCache); missingCount > 0 { // a small pool has a small cache
		p.fieldsCache = append(p.fieldsCache, make([]cachedFields, missingCount)...)
	}
	cached := &p.fieldsCache[slot]
	if cached.fields != n.Fields || cached.maxLength != maxLength {
		*cached = cachedFields{n.Fields, maxLength, cached.members[:0]}
		return n.Fields.appendMembers(b, maxLength)
	}
	if len(cached.members) > 0 {
		return append(b, cached.members...)
	}
	start := len(b)
	b = n.Fields.appendMembers(b, maxLength)
	cached.members = append(cached.members, b[start:]...)
	return b
}

func (t *Task) appendIdentity(b []byte) []byte {
	return jsonx.AppendOptionalString(jsonx.AppendString(append(b, '{'), "id", t.ID), "key", t.Key)
}

func (f *Fields) appendMembers(b []byte, maxLength int) []byte {
	for _, field := range fields {
		b = field.appendJSON(b, f, maxLength)
	}
	return b
}

// appendRest appends the members that follow Fields, and closes the object.
func (t *Task) appendRest(b []byte, maxLength int) []byte {
	if t.Overdue {
		b = jsonx.AppendBool(b, "overdue", true)
	}
	b = jsonx.AppendOptionalString(jsonx.AppendOptionalString(b, "parent", t.Parent), "owner", t.Owner)
	b = appendOptionalTime(appendOptionalTime(b, "claimedAt", t.ClaimedAt), "claimExpiresAt", t.ClaimExpiresAt)
	b = appendOptionalTime(appendOptionalTime(b, "createdAt", t.CreatedAt), "updatedAt", t.UpdatedAt)
	b = appendOptionalTime(appendOptionalTime(b, "startedAt", t.StartedAt), "closedAt", t.ClosedAt)
	if b = jsonx.AppendOptionalString(b, "closedBy", t.ClosedBy); t.TimeSpent > 0 {
		b = jsonx.AppendString(b, "timeSpent", timeutil.FormatDuration(t.TimeSpent))
	}
	if b = jsonx.AppendString(b, "status", string(t.Status)); t.BlockedBy != nil {
		b = append(jsonx.AppendKey(b, "blockedBy"), '[')
		for _, reason := range t.BlockedBy {
			b = jsonx.AppendQuote(jsonx.AppendComma(b), string(reason))
		}
		b = append(b, ']')
	}
	history, isTruncated := text.Truncate(t.History, maxLength)
	b = jsonx.AppendOptionalString(jsonx.AppendString(b, "history", history), "lastEntryBy", t.LastEntryBy)
	b = jsonx.AppendStrings(jsonx.AppendStrings(b, "dependencies", t.Dependencies), "unfinishedDependencies", t.UnfinishedDependencies)
	if b = appendSummaries(b, "dependencyDetails", t.DependencyDetails); t.DependencyDetails != nil && len(t.Dependencies) > len(t.DependencyDetails) {
		b = jsonx.AppendInt(b, "dependencyCount", len(t.Dependencies))
	}
	if t.SubtaskCount > 0 {
		b = jsonx.AppendInt(appendSummaries(b, "subtasks", t.Subtasks), "subtaskCount", t.SubtaskCount)
		b = append(appendProgress(append(jsonx.AppendKey(b, "progress"), '"'), t.DoneSubtaskCount, t.OpenSubtaskCount), '"')
	}
	if isTruncated {
		entry, _ := text.Truncate(getLastEntry(t.History), maxLength)
		b = jsonx.AppendString(b, "lastEntry", entry)
	}
	if t.MatchedFields != nil {
		b = jsonx.AppendStrings(b, "matchedFields", t.MatchedFields)
	}
	return append(b, '}')
}

// appendProgress appends a fraction such as 2/5, which leaves cancelled subtasks out.
func appendProgress(b []byte, doneCount, openCount int) []byte {
	return strconv.AppendInt(append(strconv.AppendInt(b, int64(doneCount), 10), '/'), int64(doneCount+openCount), 10)
}

func appendSummaries(b []byte, name string, summaries []Summary) []byte {
	if summaries == nil {
		return b
	}
	b = append(jsonx.AppendKey(b, name), '[')
	for _, s := range summaries {
		b = jsonx.AppendString(jsonx.AppendString(append(jsonx.AppendComma(b), '{'), "id", s.ID), "title", s.Title)
		b = append(jsonx.AppendOptionalString(jsonx.AppendString(b, "status", string(s.Status)), "lastEntry", s.LastEntry), '}')
	}
	return append(b, ']')
}

func appendOptionalTime(b []byte, name string, t time.Time) []byte {
	if t.IsZero() {
		return b
	}
	return jsonx.AppendTime(b, name, t)
}

func appendOptionalInt(b []byte, name string, n int64) []byte {
	if n == 0 {
		return b
	}
	return jsonx.AppendInt(b, name, n)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// buildString returns what appendText appends, at the cost of one allocation.
func buildString(appendText func([]byte) []byte) string {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendText((*buffer)[:0])
	return string(*buffer)
}
