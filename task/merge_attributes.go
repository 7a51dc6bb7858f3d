package task

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
)

// An attribute is a part of a task that a merge takes from one side as a whole.
type attribute struct {
	param       string               // as in an ActivityEdited event
	formatValue func(*record) string // returns "" for an unset value
	copyValue   func(to, from *record)
	holdsIDs    bool
}

var (
	statusAttribute = &attribute{
		param:       "status",
		formatValue: func(r *record) string { return strings.TrimSuffix(string(r.Status)+" by "+r.Owner, " by ") },
		copyValue: func(to, from *record) {
			to.Status, to.claim, to.InProgressSince, to.ClosedAt, to.ClosedBy = from.Status, from.claim, from.InProgressSince, from.ClosedAt, from.ClosedBy
		},
	}
	keyAttribute = &attribute{
		param:       "key",
		formatValue: func(r *record) string { return r.Key },
		copyValue:   func(to, from *record) { to.Key = from.Key },
	}
	parentAttribute = &attribute{
		param: "parent", holdsIDs: true,
		formatValue: func(r *record) string { return r.ParentID },
		copyValue:   func(to, from *record) { to.ParentID = from.ParentID },
	}
	dependenciesAttribute = &attribute{
		param: "depends_on", holdsIDs: true,
		formatValue: func(r *record) string { return strings.Join(slices.Sorted(slices.Values(r.Dependencies)), " ") },
		copyValue:   func(to, from *record) { to.Dependencies = from.Dependencies },
	}
)

// getAttributes lists every attribute. Stored digests depend on the order, so a new field belongs at the end of fields.
var getAttributes = sync.OnceValue(func() []*attribute {
	attributes := []*attribute{statusAttribute, keyAttribute, parentAttribute, dependenciesAttribute}
	for _, field := range fields {
		attributes = append(attributes, &attribute{
			param:       field.getInfo().param,
			formatValue: func(r *record) string { return formatField(field, r.Fields) },
			copyValue: func(to, from *record) {
				if field.copyValue(to.Fields, from.Fields); field.getInfo().param == "question" {
					to.AskedBy = from.AskedBy
				}
			},
		})
	}
	return attributes
})

func formatField(field field, f *Fields) string {
	if !field.isSet(f) {
		return ""
	}
	switch field := field.(type) { // text is kept unescaped
	case *textField:
		return *field.get(f)
	case *listField:
		return strings.Join(*field.get(f), "\n\n")
	}
	_, value, _ := strings.Cut(string(field.appendJSON([]byte("{"), f, noTruncation)), ":")
	return strings.Trim(value, `"`)
}

// isChangedBy reports whether event records a change to the attribute.
func (a *attribute) isChangedBy(event activityEntry) bool {
	switch event.Kind {
	case ActivityEdited:
		return slices.Contains(strings.Fields(event.Detail), a.param)
	case ActivityStatus: // closing a task withdraws its question
		return a == statusAttribute || a.param == "question" && Status(event.Detail).isClosed()
	case ActivityClaimed, ActivityTakenOver:
		return a == statusAttribute
	case ActivityAnswered:
		return a.param == "question"
	}
	return false
}

// A revision is one side's value of an attribute, with the time of its last change.
type revision struct {
	value     string
	changedAt timestamp // 0 if the value has not changed since the task was created
	editCount int       // orders changes within a millisecond
}

func (a *attribute) getRevision(r *record) revision {
	result := revision{value: a.formatValue(r)}
	for _, event := range r.Activity {
		if a.isChangedBy(event) {
			result.changedAt, result.editCount = max(result.changedAt, event.At), result.editCount+1
		}
	}
	if a == statusAttribute { // these outlast the activity
		result.changedAt = max(result.changedAt, r.ClosedAt, r.InProgressSince, r.ClaimedAt)
	}
	if len(r.Activity) == 0 && result.value != "" { // version 1 recorded only the time of the last change to the task
		result.changedAt = max(result.changedAt, r.UpdatedAt)
	} else if result.value != "" {
		result.changedAt = cmp.Or(result.changedAt, r.SourceUpdatedAt)
	}
	return result
}

// digestLength is the length of one attribute's checksum in record.SourceDigest.
const digestLength = 4

// computeDigest returns a checksum of each attribute. Other trackers date at most a whole
// task, so comparing with the previous import's digest determines which attributes changed.
func computeDigest(r *record) string {
	digest := make([]byte, 0, digestLength*len(getAttributes()))
	for _, a := range getAttributes() {
		checksum := binary.BigEndian.AppendUint32(make([]byte, 0, 4), crc32.ChecksumIEEE([]byte(a.formatValue(r))))
		digest = base64.RawURLEncoding.AppendEncode(digest, checksum[:3])
	}
	return string(digest)
}

// getChecksum returns "" if digest does not cover the attribute at index.
func getChecksum(digest string, index int) string {
	if len(digest) < (index+1)*digestLength {
		return ""
	}
	return digest[index*digestLength:][:digestLength]
}
