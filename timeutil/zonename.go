package timeutil

import (
	"errors"
	"strings"
	"time"
)

// getZoneName returns a name that loadZone accepts: the IANA name of t's zone, or else its offset as in "UTC+01:00".
func getZoneName(t time.Time) string {
	if loc := findNamedZone(t); loc != nil {
		return loc.String()
	}
	_, offset := t.Zone()
	return formatOffsetName(offset)
}

// findNamedZone returns the zone that loadZone gives for the name of t's
// location. It returns nil if there is none, or if it is a different zone,
// as for time.FixedZone("Europe/Berlin", 3600).
func findNamedZone(t time.Time) *time.Location {
	name := t.Location().String()
	named := getCachedZone(name)
	switch {
	case named == t.Location(), t.Location() == time.UTC:
		return t.Location()
	case name == "Local":
		named = getSystemZone()
	case named != nil:
	case name == "", hasFixedOffset(t) && name != "UTC" && name != "GMT" && !strings.Contains(name, "/"):
		return nil // avoids a failing file lookup for each reply
	default:
		named, _ = loadZone(trimZoneDirectory(name))
	}
	if named == nil || getOffset(t, named) != getOffset(t, t.Location()) || hasFixedOffset(t) && !hasFixedOffset(t.In(named)) {
		return nil
	}
	return named
}

func hasFixedOffset(t time.Time) bool {
	start, end := t.ZoneBounds()
	return start.IsZero() && end.IsZero()
}

// findPortableZone returns a zone that another process can load by name, and
// whose offsets from now on are those of now's location. That location may have
// no IANA name: time.Local on Windows, a copied /etc/localtime, or a POSIX rule.
func findPortableZone(now time.Time) (*time.Location, error) {
	if loc := findNamedZone(now); loc != nil {
		return loc, nil
	}
	_, offset := now.Zone()
	if loc := newOffsetZone(offset); haveSameOffsets(loc, now.Location(), now) {
		return loc, nil
	}
	for _, name := range daylightSavingZones {
		if loc := loadIANAZone(name); loc != nil && haveSameOffsets(loc, now.Location(), now) {
			return loc, nil
		}
	}
	return nil, errors.New(`the local zone has no IANA name to store with the rule; add one, such as "Europe/Berlin"`)
}

// daylightSavingZones has one zone for each combination of offset and daylight saving rule in use.
var daylightSavingZones = [...]string{
	"Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "America/Chicago", "America/Denver",
	"America/Los_Angeles", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "America/Anchorage",
	"America/Halifax", "America/St_Johns", "America/Adak", "America/Havana", "America/Miquelon", "America/Nuuk",
	"America/Santiago", "Africa/Cairo", "Africa/Casablanca", "Antarctica/Troll", "Asia/Beirut", "Asia/Gaza",
	"Asia/Jerusalem", "Atlantic/Azores", "Australia/Lord_Howe", "Europe/Chisinau", "Pacific/Chatham",
	"Pacific/Easter", "Pacific/Norfolk",
}

// haveSameOffsets reports whether a and b agree for 12 years after start, in which a date falls on every weekday.
func haveSameOffsets(a, b *time.Location, start time.Time) bool {
	limit := start.Unix() + 12*366*secondsPerDay
	for instant := start.Unix(); instant < limit; {
		offsetA, endA := lookupOffset(instant, a)
		offsetB, endB := lookupOffset(instant, b)
		if offsetA != offsetB {
			return false
		}
		instant = min(endA, endB)
	}
	return true
}
