package timeutil

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

type locationKey struct{}

// WithLocation returns a context in which tools read and write local times in loc.
func WithLocation(ctx context.Context, loc *time.Location) context.Context {
	return context.WithValue(ctx, locationKey{}, loc)
}

// GetLocation returns the zone that [WithLocation] set on ctx, or else fallback, which may be nil.
func GetLocation(ctx context.Context, fallback *time.Location) *time.Location {
	loc, _ := ctx.Value(locationKey{}).(*time.Location)
	return cmp.Or(loc, fallback)
}

// LoadZone returns the zone with an IANA name, such as "Europe/Berlin" or
// "UTC", or with a fixed offset, such as "UTC+05:30". It refuses an
// abbreviation such as "EST" with the IANA names that it could mean.
func LoadZone(name string) (*time.Location, error) {
	loc, err := loadZone(name)
	if err != nil {
		return nil, validation.Invalid("", "%v", err)
	}
	return loc, nil
}

// zoneCache maps an IANA name to its *time.Location, because time.LoadLocation reads a file on every call.
var zoneCache sync.Map

func getCachedZone(name string) *time.Location {
	cached, _ := zoneCache.Load(name)
	loc, _ := cached.(*time.Location)
	return loc
}

func loadZone(name string) (*time.Location, error) {
	name = strings.TrimSpace(name)
	if loc := getCachedZone(name); loc != nil {
		return loc, nil
	}
	upperName := strings.ToUpper(name)
	switch upperName {
	case "UTC", "Z":
		return time.UTC, nil
	case "GMT":
		return time.FixedZone("GMT", 0), nil
	}
	if candidates, ok := zonesByAbbreviation[upperName]; ok {
		return nil, fmt.Errorf("the abbreviation %s does not identify one zone; use an IANA name, such as %s", upperName, candidates)
	}
	if offset, ok := parseZoneOffset(upperName); ok {
		return newOffsetZone(offset), nil
	}
	for _, spelling := range [...]string{name, capitalizeWords(name)} {
		if loc := loadIANAZone(spelling); loc != nil {
			return loc, nil
		}
	}
	return nil, fmt.Errorf(`%s is not an IANA zone; use a name such as "Europe/Berlin" or "UTC"`, text.Quote(name))
}

// loadIANAZone returns nil unless name is a zone in the database.
func loadIANAZone(name string) *time.Location {
	if loc := getCachedZone(name); loc != nil {
		return loc
	}
	// "Local", "Factory", "localtime" and "" load, but are not zones. Unclean paths would make the cache unbounded.
	if strings.EqualFold(name, "Local") || name == "Factory" || !fs.ValidPath(name) || name[0] > 'Z' {
		return nil
	}
	loc, err := time.LoadLocation(strings.Clone(name))
	if err != nil {
		return nil
	}
	zoneCache.Store(loc.String(), loc)
	return loc
}

// capitalizeWords converts "america/new_york" to "America/New_York".
func capitalizeWords(name string) string {
	result := []byte(strings.ToLower(name))
	for i, c := range result {
		if isLowercaseLetter(c) && (i == 0 || result[i-1] == '/' || result[i-1] == '_') {
			result[i] -= 'a' - 'A'
		}
	}
	return string(result)
}

var getZoneOffsetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:UTC|GMT)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d)(?::([0-5]\d))?)?$`)
})

// parseZoneOffset converts a name such as "UTC+05:30" to seconds east of UTC.
func parseZoneOffset(name string) (offset int, ok bool) {
	match := getZoneOffsetPattern().FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	for _, digits := range match[2:] {
		value, _ := strconv.Atoi(digits) // an absent group is 0
		offset = offset*60 + value
	}
	if match[1] == "-" {
		offset = -offset
	}
	return offset, true
}

// newOffsetZone returns a fixed zone whose name loadZone accepts.
func newOffsetZone(offset int) *time.Location {
	return time.FixedZone(formatOffsetName(offset), offset)
}

func formatOffsetName(offset int) string {
	name := append(make([]byte, 0, 12), "UTC+"...)
	if offset < 0 {
		name[3], offset = '-', -offset
	}
	name = appendTwoDigits(append(appendTwoDigits(name, offset/3600), ':'), offset/60%60)
	if offset%60 != 0 {
		name = appendTwoDigits(append(name, ':'), offset%60)
	}
	return string(name)
}

// zonesByAbbreviation includes EST, MST, HST, CET, EET, MET and WET. The
// database has zones with those names, but "EST" there has no daylight saving
// time, which is rarely what the caller means.
var zonesByAbbreviation = map[string]string{
	"ACDT": "Australia/Adelaide",
	"ACST": "Australia/Adelaide or Australia/Darwin",
	"ADT":  "America/Halifax",
	"AEDT": "Australia/Sydney",
	"AEST": "Australia/Sydney or Australia/Brisbane",
	"AKDT": "America/Anchorage",
	"AKST": "America/Anchorage",
	"ART":  "America/Argentina/Buenos_Aires",
	"AST":  "America/Halifax, America/Puerto_Rico or Asia/Riyadh",
	"AWST": "Australia/Perth",
	"BRT":  "America/Sao_Paulo",
	"BST":  "Europe/London or Asia/Dhaka",
	"CAT":  "Africa/Maputo",
	"CDT":  "America/Chicago or America/Havana",
	"CEST": "Europe/Berlin or Europe/Paris",
	"CET":  "Europe/Berlin, Europe/Paris or Africa/Algiers",
	"CST":  "America/Chicago, America/Mexico_City or Asia/Shanghai",
	"CT":   "America/Chicago",
	"EAT":  "Africa/Nairobi",
	"EDT":  "America/New_York",
	"EEST": "Europe/Athens or Africa/Cairo",
	"EET":  "Europe/Athens, Africa/Cairo or Africa/Tripoli",
	"EST":  "America/New_York or America/Panama",
	"ET":   "America/New_York",
	"GST":  "Asia/Dubai or Atlantic/South_Georgia",
	"HDT":  "America/Adak",
	"HKT":  "Asia/Hong_Kong",
	"HST":  "Pacific/Honolulu or America/Adak",
	"ICT":  "Asia/Bangkok",
	"IDT":  "Asia/Jerusalem",
	"IST":  "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
	"JST":  "Asia/Tokyo",
	"KST":  "Asia/Seoul",
	"MDT":  "America/Denver",
	"MET":  "Europe/Berlin or Europe/Paris",
	"MSK":  "Europe/Moscow",
	"MST":  "America/Denver or America/Phoenix",
	"MT":   "America/Denver or America/Phoenix",
	"NDT":  "America/St_Johns",
	"NST":  "America/St_Johns",
	"NZDT": "Pacific/Auckland",
	"NZST": "Pacific/Auckland",
	"PDT":  "America/Los_Angeles",
	"PHT":  "Asia/Manila",
	"PKT":  "Asia/Karachi",
	"PST":  "America/Los_Angeles or Asia/Manila",
	"PT":   "America/Los_Angeles",
	"SAST": "Africa/Johannesburg",
	"SGT":  "Asia/Singapore",
	"SST":  "Pacific/Pago_Pago or Asia/Singapore",
	"WAT":  "Africa/Lagos",
	"WEST": "Europe/Lisbon",
	"WET":  "Europe/Lisbon",
	"WIB":  "Asia/Jakarta",
	"WIT":  "Asia/Jayapura",
	"WITA": "Asia/Makassar",
}
