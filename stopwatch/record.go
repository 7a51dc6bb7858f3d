package stopwatch

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"
)

// A record is a stopwatch as stored. StartedAt has no monotonic reading,
// since that clock stops while the machine is suspended.
type record struct {
	ID             string         `json:"id"`
	SequenceNumber int64          `json:"number"`
	Label          string         `json:"label,omitempty"`
	StartedAt      time.Time      `json:"startedAt"`
	Unknown        jsontext.Value `json:",embed"` // members that a later release wrote
}

func (r *record) GetIdentity() (string, int64) { return r.ID, r.SequenceNumber }

func (r *record) GetWake() (time.Time, string) { return time.Time{}, "" }

func (r *record) Encode() string {
	encoded, _ := json.Marshal(r) // fails only past the year 9999
	return string(encoded)
}

func decodeRecord(value string) (*record, error) {
	r := new(record)
	return r, json.Unmarshal([]byte(value), r)
}

func (r *record) getSnapshot(now time.Time) Stopwatch {
	return Stopwatch{r.ID, r.Label, r.StartedAt, max(0, now.Sub(r.StartedAt))}
}
