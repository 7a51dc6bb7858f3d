package task

import (
	"encoding/json/jsontext"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/delivery"
)

const (
	// maxWakeupCount bounds a task's undelivered events. The oldest are dropped.
	maxWakeupCount = 16
	// maxWakeupTextSize bounds the bytes of merged texts. The history has those that do not fit.
	maxWakeupTextSize = 8000
)

// An EventKind tells why a task wakes a caller.
type EventKind string

// The kinds of event, and whom each wakes. Nobody is woken by its own call.
const (
	EventAnswered  EventKind = "answered"   // the caller that asked
	EventNotBefore EventKind = "not_before" // the owner, else the assignee, else the caller that set the date
	EventOverdue   EventKind = "overdue"    // likewise
	EventUnblocked EventKind = "unblocked"  // the owner, else the assignee
	EventAssigned  EventKind = "assigned"   // the assignee
	EventNote      EventKind = "note"       // the owner
	EventCancelled EventKind = "cancelled"  // the owner until then
	EventTakenOver EventKind = "taken_over" // likewise
)

// An Event is a change to a task that wakes a caller. Package agenda delivers them.
type Event struct {
	Kind EventKind
	// DeliveryID is the same on every delivery of this event.
	DeliveryID string
	Time       time.Time
	Caller     string // whom it wakes
	By         string // whose call caused it, unless it is a date
	// Text is the question with its answer, or the notes since the last delivery.
	Text string
	Task Task // as it was at the delivery
}

// A wakeup is an undelivered Event, stored in its task's record. One for a date is stored when the date is set.
type wakeup struct {
	ID   string    `json:"id"`
	Kind EventKind `json:"kind"`
	At   timestamp `json:"at"`
	To   string    `json:"to,omitempty"`
	By   string    `json:"by,omitempty"`
	Text string    `json:"text,omitempty"`
	delivery.Lease
	Unknown jsontext.Value `json:",embed"` // members that a later release wrote
}

func (w *wakeup) isForDate() bool { return w.Kind == EventNotBefore || w.Kind == EventOverdue }

// getResponsible returns the owner of a task in progress, else its assignee. ok is false if it has neither.
func (r *record) getResponsible() (caller string, ok bool) {
	if r.Owner != "" {
		return r.Owner, true
	}
	return r.Assignee, r.Assignee != "" || r.Status == StatusInProgress
}

// getRecipient returns whom w wakes. ok is false while w does not apply to r.
func (r *record) getRecipient(w *wakeup) (caller string, ok bool) {
	isOpen := !r.Status.isClosed()
	switch w.Kind {
	case EventNotBefore, EventOverdue:
		if caller, ok = r.getResponsible(); !ok {
			caller = w.To
		}
		return caller, isOpen
	case EventUnblocked:
		caller, ok = r.getResponsible()
		return caller, ok && isOpen && (caller == "" || caller != w.By)
	case EventAssigned:
		return w.To, isOpen && r.Assignee == w.To && r.Owner != w.To
	case EventCancelled:
		return w.To, r.Status == StatusCancelled
	case EventTakenOver:
		return w.To, r.Status != StatusInProgress || r.Owner != w.To
	default:
		return w.To, true
	}
}

func (r *record) GetWake() (wake time.Time, holder string) {
	var leased time.Time
	for i := range r.Wakeups {
		w := &r.Wakeups[i]
		if _, ok := r.getRecipient(w); ok && w.Token == "" {
			wake = delivery.GetEarlier(wake, w.At.toTime())
		} else if ok {
			leased, holder = w.At.toTime(), w.Process
		}
	}
	// A lease lasts moments or until its process dies, so it comes before a wake-up that is not due yet.
	if wake.IsZero() || holder != "" && wake.After(time.Now()) {
		return leased, holder
	}
	return wake, ""
}

// withoutWakeups returns wakeups without those that isDropped reports. It copies only if there are any.
func withoutWakeups(wakeups []wakeup, isDropped func(wakeup) bool) []wakeup {
	if !slices.ContainsFunc(wakeups, isDropped) {
		return wakeups
	}
	if wakeups = slices.DeleteFunc(slices.Clone(wakeups), isDropped); len(wakeups) == 0 {
		return nil
	}
	return wakeups
}

func isSameList(a, b []wakeup) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// withWakeup returns a copy of wakeups with w added, and the oldest dropped beyond the limit.
func withWakeup(wakeups []wakeup, w wakeup) []wakeup {
	wakeups = append(slices.Clip(wakeups), w)
	if len(wakeups) > maxWakeupCount {
		if i := slices.IndexFunc(wakeups, func(w wakeup) bool { return !w.isForDate() && w.Token == "" }); i >= 0 {
			wakeups = slices.Delete(wakeups, i, i+1)
		}
	}
	return wakeups
}

// addWakeup adds an event of the caller's to r, a draft. It replaces the
// undelivered ones of its kind. One with a text merges only with the same author's.
func (tx *transaction) addWakeup(r *record, kind EventKind, recipient, content string) {
	if recipient == tx.caller || tx.endedCallers[recipient] && kind == EventTakenOver {
		return
	}
	w := wakeup{ID: delivery.NewID(), Kind: kind, At: tx.now, To: recipient, By: tx.caller, Text: content}
	isMerged := func(other wakeup) bool {
		return other.Kind == kind && other.To == recipient && other.Token == "" && (content == "" || other.By == tx.caller)
	}
	for _, earlier := range slices.Backward(r.Wakeups) {
		if isMerged(earlier) && content != "" {
			w.At, w.Text = earlier.At, earlier.Text+"\n"+w.Text
		}
	}
	if maxSize := max(maxWakeupTextSize, len(content)); len(w.Text) > maxSize {
		w.Text = "..." + strings.ToValidUTF8(w.Text[len(w.Text)-maxSize:], "")
	}
	r.Wakeups = withWakeup(withoutWakeups(r.Wakeups, isMerged), w)
}

// addFieldWakeups adds the events of the fields in which r differs from previous.
func (tx *transaction) addFieldWakeups(r *record, previous *Fields) {
	if r.Assignee != previous.Assignee {
		r.Wakeups = withoutWakeups(r.Wakeups, func(w wakeup) bool { return w.Kind == EventAssigned })
		if r.Assignee != "" {
			tx.addWakeup(r, EventAssigned, r.Assignee, "")
		}
	}
	if !r.NotBefore.Equal(previous.NotBefore) {
		r.setDateWakeup(EventNotBefore, r.NotBefore, tx.caller, tx.calledAt)
	}
	if !r.Due.Equal(previous.Due) {
		r.setDateWakeup(EventOverdue, r.Due, tx.caller, tx.calledAt)
	}
}

func (r *record) setDateWakeup(kind EventKind, date time.Time, setter string, now timestamp) {
	r.Wakeups = withoutWakeups(r.Wakeups, func(w wakeup) bool { return w.Kind == kind })
	if at := toTimestamp(date); at > now {
		r.Wakeups = withWakeup(r.Wakeups, wakeup{ID: delivery.NewID(), Kind: kind, At: at, To: setter})
	}
}

// dropOutdatedWakeups drops the events that a change of r to status makes obsolete.
func (tx *transaction) dropOutdatedWakeups(r *record, status Status) {
	r.Wakeups = withoutWakeups(r.Wakeups, func(w wakeup) bool {
		switch w.Kind {
		case EventNotBefore, EventUnblocked:
			return w.At <= tx.now
		case EventOverdue:
			return w.At <= tx.now && (status.isClosed() || r.Status.isClosed())
		case EventAssigned:
			return status.isClosed() || w.To == tx.caller
		case EventCancelled:
			return true
		case EventTakenOver:
			return w.To == tx.caller
		default:
			return false
		}
	})
}

// addUpdateWakeups adds the events for the caller that held the task before the update.
func (tx *transaction) addUpdateWakeups(e *edit) {
	if e.before.Status != StatusInProgress {
		return
	}
	owner := e.before.Owner
	if e.request.History != nil && !e.isSelectedByNext {
		tx.addWakeup(e.after, EventNote, owner, strings.TrimSpace(*e.request.History))
	}
	if e.after.Status == StatusCancelled {
		tx.addWakeup(e.after, EventCancelled, owner, "")
	} else if e.takenFrom != "" || e.after.Status == StatusInProgress && e.after.Owner != owner {
		tx.addWakeup(e.after, EventTakenOver, owner, "")
	}
}

// getUnblockWakeups returns n's events, with the one for its unblocking added, moved or dropped.
func (tx *transaction) getUnblockWakeups(n *node, previousUnblockTime timestamp) []wakeup {
	recipient, hasRecipient := n.getResponsible()
	hasRecipient = hasRecipient && !n.Status.isClosed()
	var at timestamp // of the event to add
	switch {
	case !hasRecipient || n.unblockTime == forever:
	case n.unblockTime > tx.now:
		if n.unblockTime > toTimestamp(n.NotBefore) { // an ancestor's date; its own has an event
			at = n.unblockTime
		}
	case previousUnblockTime <= tx.now:
		return n.Wakeups
	case recipient != tx.caller && !slices.ContainsFunc(n.Wakeups, func(w wakeup) bool {
		return w.Kind == EventAnswered && w.To == recipient && w.Token == ""
	}):
		at = tx.now
	}
	if at > tx.now && slices.ContainsFunc(n.Wakeups, func(w wakeup) bool { return w.Kind == EventUnblocked && w.At == at }) {
		return n.Wakeups
	}
	wakeups := withoutWakeups(n.Wakeups, func(w wakeup) bool { return w.Kind == EventUnblocked })
	if at == 0 {
		return wakeups
	}
	w := wakeup{ID: delivery.NewID(), Kind: EventUnblocked, At: at}
	if at == tx.now {
		w.By = tx.caller
	}
	return withWakeup(wakeups, w)
}
