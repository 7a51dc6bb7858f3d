package task

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/task/internal/search"
)

// A record is a task as stored, and never changes once it is in a pool.
// Successive records share their Fields until one is edited.
type record struct {
	ID  string `json:"id"`
	Key string `json:"key"`
	*Fields
	ParentID     string   `json:"parentId"`
	Dependencies []string `json:"dependencyIds"`
	Status       Status   `json:"status"` // ready where the task reads as pending
	claim
	History     string `json:"history"`
	LastEntryBy string `json:"lastEntryBy"`
	AskedBy     string `json:"askedBy"`

	CreatedAt       timestamp `json:"createdAt"`
	UpdatedAt       timestamp `json:"updatedAt"`
	StartedAt       timestamp `json:"startedAt"`
	ClosedAt        timestamp `json:"closedAt"`
	ClosedBy        string    `json:"closedBy"`
	InProgressSince timestamp `json:"inProgressSince"`
	TimeSpentMillis int64     `json:"timeSpentMs"` // before InProgressSince

	provenance

	Activity       []activityEntry `json:"activity"`
	Wakeups        []wakeup        `json:"wakeups"`
	SequenceNumber int64           `json:"number"`
	Unknown        jsontext.Value  `json:",embed"` // members that a later release wrote
}

func (r *record) GetIdentity() (string, int64) { return r.ID, r.SequenceNumber }

// editFields gives r, a draft, Fields of its own, and returns them.
func (r *record) editFields() *Fields {
	r.Fields = new(*r.Fields)
	return r.Fields
}

// formatName is how messages refer to a task: by its full id, and by its key or title.
func (r *record) formatName() string {
	label := r.Key
	if label == "" {
		label = text.Quote(r.Title)
	}
	if r.Status == StatusCancelled {
		label += ", cancelled"
	}
	return r.ID + " (" + label + ")"
}

func (r *record) yieldTexts(yield func(search.FieldPath, string) bool) {
	_ = yield(search.FieldPath{Name: "key", Index: -1}, r.Key) && r.Fields.yieldTexts(yield) &&
		yield(search.FieldPath{Name: "history", Index: -1}, r.History)
}

func (r *record) Encode() string {
	return buildString(func(b []byte) []byte {
		b = jsonx.AppendInt(r.appendMembers(b, r.Status, r.Wakeups), "number", r.SequenceNumber)
		if len(r.Unknown) > len("{}") {
			return append(append(b, ','), r.Unknown[1:]...)
		}
		return append(b, '}')
	})
}

// appendMembers opens r's JSON object, and appends the members that stores and saved files share.
func (r *record) appendMembers(b []byte, status Status, wakeups []wakeup) []byte {
	b = jsonx.AppendOptionalString(jsonx.AppendString(append(b, '{'), "id", r.ID), "key", r.Key)
	b = jsonx.AppendOptionalString(r.Fields.appendMembers(b, noTruncation), "askedBy", r.AskedBy)
	b = jsonx.AppendOptionalString(jsonx.AppendOptionalString(b, "parentId", r.ParentID), "owner", r.Owner)
	b = r.ClaimExpiresAt.appendMember(r.ClaimedAt.appendMember(b, "claimedAt"), "claimExpiresAt")
	b = appendOptionalInt(b, "claimRemainingMs", r.ClaimRemainingMillis)
	b = r.UpdatedAt.appendMember(r.CreatedAt.appendMember(b, "createdAt"), "updatedAt")
	b = r.InProgressSince.appendMember(r.StartedAt.appendMember(b, "startedAt"), "inProgressSince")
	b = jsonx.AppendOptionalString(r.ClosedAt.appendMember(b, "closedAt"), "closedBy", r.ClosedBy)
	b = jsonx.AppendString(appendOptionalInt(b, "timeSpentMs", r.TimeSpentMillis), "status", string(status))
	b = jsonx.AppendOptionalString(jsonx.AppendString(b, "history", r.History), "lastEntryBy", r.LastEntryBy)
	b = r.appendProvenance(b)
	b = appendActivity(jsonx.AppendStrings(b, "dependencyIds", r.Dependencies), r.Activity)
	if len(wakeups) > 0 {
		encoded, _ := json.Marshal(wakeups) // all of its text is UTF-8
		b = append(jsonx.AppendKey(b, "wakeups"), encoded...)
	}
	return b
}

func decodeRecord(value string) (*record, error) {
	r := &record{Fields: new(Fields)}
	if err := json.Unmarshal([]byte(value), r); err != nil {
		return nil, err
	}
	return r, r.normalizeSaved()
}

// normalizeSaved validates a decoded record.
func (r *record) normalizeSaved() error {
	if err := normalizeChoice("status", &r.Status, statuses); err != nil {
		return err
	}
	for _, field := range fields {
		if err := field.normalizeSaved(r.Fields); err != nil {
			return err
		}
	}
	switch {
	case !isIdentifier(r.ID, maxIDLength) || strings.EqualFold(r.ID, Next):
		return fmt.Errorf(`it needs an id of at most %d letters, digits and -_. other than "next"`, maxIDLength)
	case strings.TrimSpace(r.Title) == "":
		return errors.New("it needs a title")
	case len(r.Dependencies) > maxDependencies:
		return fmt.Errorf("it has %d dependencies, and the limit is %d", len(r.Dependencies), maxDependencies)
	case slices.ContainsFunc(r.Links, hasUnsafeScheme):
		return errors.New("one of its links has a scheme that can run code")
	case r.Key != "":
		if err := validateKey(r.Key); err != nil {
			return err
		}
	}
	if r.Status == "" || r.Status == StatusPending {
		r.Status = StatusReady
	}
	if len(r.Dependencies) == 0 {
		r.Dependencies = nil
	}
	// The rest repairs a status that was changed in an editor, and fills in what version 1 did not record.
	if r.Status != StatusInProgress || r.Owner == "" {
		r.claim = claim{}
	}
	if r.Status != StatusInProgress {
		r.InProgressSince = 0
	} else if r.InProgressSince == 0 {
		r.InProgressSince = r.ClaimedAt
	}
	if r.Status.isClosed() {
		r.removeQuestion()
	} else {
		r.ClosedAt, r.ClosedBy = 0, ""
	}
	return nil
}
