package timeutil

import (
	"encoding/binary"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// GetMachineZone returns the machine's zone. That is [time.Local], unless
// package time could not load the TZ environment variable and substituted UTC.
// Then it is the zone of a POSIX rule such as "JST-9", or an error that names TZ.
func GetMachineZone() (*time.Location, error) {
	if time.Local == time.UTC || time.Local.String() != "UTC" {
		return time.Local, nil
	}
	return loadEnvironmentZone()
}

var loadEnvironmentZone = sync.OnceValues(func() (*time.Location, error) {
	value := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if value == "" || strings.EqualFold(value, "UTC") {
		return time.UTC, nil
	}
	if loc := parsePOSIXZone(value); loc != nil {
		return loc, nil
	}
	return nil, validation.Invalid("", `the machine's zone is unknown, because TZ=%s is neither an IANA zone nor a POSIX rule; correct TZ, or name a zone such as "Europe/Berlin"`, text.Quote(value))
})

// parsePOSIXZone returns the zone of a rule such as "CET-1CEST,M3.5.0,M10.5.0/3",
// or nil. Package time parses such a rule only as the footer of a TZif file
// (RFC 9636), and uses the file's first time type if the footer is invalid.
func parsePOSIXZone(rule string) *time.Location {
	if !regexp.MustCompile(`^(<[-+\w]{3,}>|[A-Za-z]{3,})[-+]?\d`).MatchString(rule) {
		return nil
	}
	// Each block has a header, no transitions, and one time type with an empty abbreviation.
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(block, 1), 1)
	block = append(block, make([]byte, 6+1)...)
	loc, err := time.LoadLocationFromTZData("", []byte(string(block)+string(block)+"\n"+rule+"\n"))
	if err != nil {
		return nil
	}
	if abbreviation, offset := time.Now().In(loc).Zone(); abbreviation == "" || max(offset, -offset) >= secondsPerDay {
		return nil
	}
	return loc
}

// resolveLocation returns loc, or the machine's zone if loc is nil or time.Local.
// With an error it returns UTC, in which a caller that needs no zone can express an instant.
func resolveLocation(loc *time.Location) (*time.Location, error) {
	if loc != nil && loc != time.Local {
		return loc, nil
	}
	loc, err := GetMachineZone()
	if err != nil {
		return time.UTC, err
	}
	return loc, nil
}

// convertToZone returns t in loc. The instant is right even if the machine's zone is unknown.
func convertToZone(t time.Time, loc *time.Location) time.Time {
	loc, _ = resolveLocation(loc)
	return t.In(loc)
}

// getSystemZone returns the IANA zone that package time calls "Local", or nil if the system does not name it.
var getSystemZone = sync.OnceValue(func() *time.Location {
	name, err := os.Readlink("/etc/localtime")
	if err != nil {
		content, _ := os.ReadFile("/etc/timezone") // a missing file gives a name that does not load
		name = string(content)
	}
	loc, err := loadZone(trimZoneDirectory(name))
	if err != nil || !haveSameOffsets(loc, time.Local, time.Now()) {
		return nil
	}
	return loc
})

func trimZoneDirectory(path string) string {
	if _, name, ok := strings.Cut(path, "zoneinfo/"); ok {
		return name
	}
	return path
}
