package timer

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"time"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/timeutil"
)

const (
	recordVersion = 2
	// waiterGracePeriod is how long other pools leave a due timer to a wait.
	waiterGracePeriod = 500 * time.Millisecond
)

// A phase tells how a timer ended. Any other value means that it has not.
type phase string

const (
	phaseDelivered phase = "delivered"
	phaseCancelled phase = "cancelled"
)

// A record is a timer as stored. Its times have no monotonic reading, since
// that clock stops while the machine is suspended.
type record struct {
	Version        int       `json:"version"`
	ID             string    `json:"id"`
	SequenceNumber int64     `json:"number"`
	DeliveryID     string    `json:"deliveryId"`
	Reminder       string    `json:"reminder,omitempty"`
	Caller         string    `json:"caller,omitempty"`
	CallerEnded    bool      `json:"callerEnded,omitzero"` // Caller is a name that a format 1 server generated
	DurationNanos  int64     `json:"duration"`
	Deadline       time.Time `json:"deadline"`
	Phase          phase     `json:"phase,omitempty"`
	EndedAt        time.Time `json:"endedAt,omitzero"`

	// ReservedBy is the only pool that may notify its service, for as long as Lease.Process runs.
	ReservedBy string `json:"holder,omitempty"`
	delivery.Lease
	Adopted bool `json:"adopted,omitzero"` // a pool other than the one that started the timer reserved it
	Awaited bool `json:"awaited,omitzero"` // a wait in a pool other than ReservedBy is about to take the timer

	Timezone      string               `json:"timezone,omitempty"` // as the call gave it; a move without one uses it
	Recurrence    *timeutil.Recurrence `json:"repeat,omitzero"`
	Occurrence    int                  `json:"occurrence,omitzero"`
	MaxOccurrence int                  `json:"count,omitzero"`
	Missed        int                  `json:"missed,omitzero"` // occurrences that passed during the previous delivery

	Unknown jsontext.Value `json:",embed"` // members that a later release wrote
}

func (r *record) GetIdentity() (string, int64) { return r.ID, r.SequenceNumber }

func (r *record) GetWake() (wake time.Time, holder string) {
	if r.hasEnded() {
		return time.Time{}, ""
	}
	return r.getDeliveryTime(), r.Process
}

func (r *record) Encode() string {
	encoded, _ := json.Marshal(r) // fails only past the year 9999
	return string(encoded)
}

var format1GeneratedCaller = regexp.MustCompile(`^agent-[a-z2-7]{8}$`)

func decodeRecord(value string) (*record, error) {
	var stored struct {
		record
		Format1LeaseExpiry time.Time `json:"heldUntil"` // dropped
	}
	if err := json.Unmarshal([]byte(value), &stored); err != nil {
		return nil, err
	}
	r := &stored.record
	if r.Version < recordVersion {
		r.Version, r.CallerEnded = recordVersion, format1GeneratedCaller.MatchString(r.Caller)
		if !r.hasEnded() {
			r.Phase = ""
		}
	}
	return r, nil
}

func (r *record) hasEnded() bool { return r.Phase == phaseDelivered || r.Phase == phaseCancelled }

func (r *record) isLastOccurrence() bool {
	return r.Recurrence == nil || r.Occurrence == r.MaxOccurrence
}

// getRecipient returns the caller whose wake-up the timer is, or "" if any caller may take it.
func (r *record) getRecipient() string {
	if r.CallerEnded {
		return ""
	}
	return r.Caller
}

// getDeliveryTime returns when anything but a wait may deliver the timer.
func (r *record) getDeliveryTime() time.Time {
	if r.Awaited {
		return r.Deadline.Add(waiterGracePeriod)
	}
	return r.Deadline
}

func (r *record) getSnapshot(now time.Time) Timer {
	t := Timer{
		ID: r.ID, Reminder: r.Reminder, Caller: r.Caller,
		Duration: time.Duration(r.DurationNanos), Deadline: r.Deadline, Remaining: max(0, r.Deadline.Sub(now)),
	}
	if r.Recurrence != nil {
		t.Repeat = r.Recurrence.String()
	}
	return t
}

// withEnd returns r as ended at now.
func (r record) withEnd(end phase, now time.Time) *record {
	r.Phase, r.EndedAt, r.ReservedBy, r.Lease = end, now, "", delivery.Lease{}
	return &r
}

// withDelivery returns r after the delivery of an event that was created at
// eventTime and acknowledged at now: ended, or pending for its next occurrence.
func (r record) withDelivery(eventTime, now time.Time) *record {
	if r.isLastOccurrence() {
		return r.withEnd(phaseDelivered, now)
	}
	now = getLater(now, r.Deadline) // the clock may have been set back
	next := r.Recurrence.Next(now).UTC()
	if next.IsZero() {
		return r.withEnd(phaseDelivered, now)
	}
	r.Occurrence, r.Missed = r.Occurrence+1, r.Recurrence.Count(eventTime, now)
	r.Deadline, r.DurationNanos = next, int64(next.Sub(now))
	r.DeliveryID, r.Awaited = delivery.NewID(), false
	return &r
}

func getCurrentTime() time.Time { return time.Now().UTC() }

func getLater(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
