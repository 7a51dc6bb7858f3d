package task

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/jsonx"
)

// maxActivityCount is how many of its newest events a task keeps.
const maxActivityCount = 200

// An ActivityKind tells what a caller did to a task.
type ActivityKind string

// The kinds of activity.
const (
	ActivityCreated   ActivityKind = "created"
	ActivityStatus    ActivityKind = "status"
	ActivityClaimed   ActivityKind = "claimed"
	ActivityTakenOver ActivityKind = "taken_over"
	ActivityEdited    ActivityKind = "edited"
	ActivityNote      ActivityKind = "note"
	ActivityAnswered  ActivityKind = "answered"
)

// An Activity records one thing that a caller did to a task.
type Activity struct {
	TaskID string       `json:"taskId"`
	Time   time.Time    `json:"time"`
	Caller string       `json:"caller,omitempty"` // empty for the unnamed caller
	Kind   ActivityKind `json:"kind"`

	Status        Status   `json:"status,omitempty"`        // the new one, for ActivityStatus
	Fields        []string `json:"fields,omitempty"`        // update_task's parameter names, for ActivityEdited
	PreviousOwner string   `json:"previousOwner,omitempty"` // or assignee, for ActivityTakenOver
	Text          string   `json:"text,omitempty"`          // for ActivityNote and ActivityAnswered
}

// An activityEntry is an Activity as stored. Detail holds its status, fields or previous owner.
type activityEntry struct {
	At     timestamp    `json:"at"`
	By     string       `json:"by"`
	Kind   ActivityKind `json:"kind"`
	Detail string       `json:"detail"`
}

// addActivity appends to the activity of r, a draft. It may write to the spare
// capacity of the previous record's array, which no record in a pool can read.
func (tx *transaction) addActivity(r *record, kind ActivityKind, detail string) {
	kept := r.Activity[max(0, len(r.Activity)-maxActivityCount+1):]
	r.Activity = append(kept, activityEntry{tx.now, tx.caller, kind, detail}) //nolint:gocritic // kept is the tail of r.Activity
}

func (tx *transaction) addEditActivity(r *record, params ...string) {
	if len(params) > 0 {
		tx.addActivity(r, ActivityEdited, strings.Join(params, " "))
	}
}

func appendActivity(b []byte, entries []activityEntry) []byte {
	if len(entries) == 0 {
		return b
	}
	b = append(jsonx.AppendKey(b, "activity"), '[')
	for _, entry := range entries {
		b = jsonx.AppendOptionalString(entry.At.appendMember(append(jsonx.AppendComma(b), '{'), "at"), "by", entry.By)
		b = append(jsonx.AppendOptionalString(jsonx.AppendString(b, "kind", string(entry.Kind)), "detail", entry.Detail), '}')
	}
	return append(b, ']')
}

// ListActivity returns what was done at or after since, oldest first: to one
// task, or to all if id is empty. Each task keeps its newest 200 events.
func (p *Pool) ListActivity(ctx context.Context, id string, since time.Time) ([]Activity, error) {
	var records []*record
	err := p.view(ctx, func() error {
		if id == "" {
			records = nil
			for n := range p.state.yieldUpdatedSince(toTimestamp(since)) {
				records = append(records, n.record)
			}
			return nil
		}
		n, err := p.state.resolveName("id", id)
		if err == nil {
			records = []*record{n.record}
		}
		return err
	})
	var activity []Activity
	for _, r := range records {
		activity = r.appendActivitySince(activity, toTimestamp(since))
	}
	slices.SortStableFunc(activity, func(a, b Activity) int { return a.Time.Compare(b.Time) })
	return activity, err
}

func (r *record) appendActivitySince(activity []Activity, since timestamp) []Activity {
	textsByTime := map[timestamp][]string{} // the history entries that no event has taken yet
	for _, entry := range parseHistory(r.History) {
		textsByTime[toTimestamp(entry.Time)] = append(textsByTime[toTimestamp(entry.Time)], entry.Text)
	}
	takeText := func(at timestamp, isMatch func(string) bool) (content string) {
		texts := textsByTime[at]
		if i := slices.IndexFunc(texts, isMatch); i >= 0 {
			content, textsByTime[at] = texts[i], texts[i+1:]
		}
		return content
	}
	for _, entry := range r.Activity {
		if entry.At < since {
			continue
		}
		a := Activity{TaskID: r.ID, Time: entry.At.toTime(), Caller: entry.By, Kind: entry.Kind}
		switch entry.Kind {
		case ActivityStatus:
			a.Status = Status(entry.Detail)
		case ActivityEdited:
			a.Fields = strings.Fields(entry.Detail)
		case ActivityTakenOver:
			a.PreviousOwner = entry.Detail
			takeText(entry.At, func(s string) bool { return strings.HasPrefix(s, takeoverPrefix) })
		case ActivityNote:
			a.Text = takeText(entry.At, func(string) bool { return true })
		case ActivityAnswered:
			a.Text = strings.TrimPrefix(takeText(entry.At, func(s string) bool { return strings.HasPrefix(s, answerPrefix) }), answerPrefix)
		}
		activity = append(activity, a)
	}
	return activity
}
