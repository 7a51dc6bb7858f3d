package timeutil

import (
	"fmt"
	"strings"
	"time"
)

// getMeridiem returns "am" or "pm" if words[index] exists and is a spelling of it.
func getMeridiem(words []string, index int) string {
	if index < len(words) {
		switch strings.ToLower(words[index]) {
		case "am", "a.m.", "a.m":
			return "am"
		case "pm", "p.m.", "p.m":
			return "pm"
		}
	}
	return ""
}

// scanClock consumes H, H:MM or H:MM:SS, with an optional "am" or "pm" in the same word or the next.
func (p *phrase) scanClock(words []string, index int) (wordCount int, err error) {
	suffix := strings.TrimLeft(words[index], "0123456789:")
	digits := strings.TrimSuffix(words[index], suffix)
	meridiem, wordCount := getMeridiem([]string{suffix}, 0), 1
	if suffix == "" {
		if meridiem = getMeridiem(words, index+1); meridiem != "" {
			wordCount = 2
		}
	}
	var fields [3]int
	fieldCount, isValid := 0, suffix == "" || meridiem != ""
	for field := range strings.SplitSeq(digits, ":") {
		if isValid = isValid && fieldCount < len(fields) && (len(field) == 2 || len(field) == 1 && fieldCount == 0); isValid {
			fields[fieldCount], _ = parseDigits(field)
			fieldCount++
		}
	}
	hours, minutes, seconds := fields[0], fields[1], fields[2]
	isBareHour := fieldCount == 1 && meridiem == ""
	switch {
	case !isValid, isBareHour && index == 0, len(words) == 1 && meridiem == "" && hours > 23:
		return 1, unknownWordError{words[index], index}
	case meridiem != "" && (hours < 1 || hours > 12):
		return 1, fmt.Errorf("the hour before %s must be from 1 to 12, not %d", meridiem, hours)
	case hours > 23:
		return 1, fmt.Errorf("the hour must be from 0 to 23, not %d", hours)
	case minutes > 59 || seconds > 59:
		return 1, fmt.Errorf("minutes and seconds must be from 0 to 59, not %d", max(minutes, seconds))
	case isBareHour && 1 <= hours && hours <= 12:
		return 1, fmt.Errorf(`%d could be "%[1]dam" or "%[1]dpm"`, hours)
	case isBareHour && !strings.EqualFold(words[index-1], "at"):
		return 1, fmt.Errorf(`%d could be a day of the month or the time "%02[1]d:00"`, hours)
	case meridiem == "am":
		hours %= 12
	case meridiem == "pm":
		hours = hours%12 + 12
	}
	if len(words) == 1 && meridiem == "" {
		return 1, newAmbiguousColonError(digits, fieldCount, fields)
	}
	return wordCount, p.setClock(time.Duration(hours*3600+minutes*60+seconds) * time.Second)
}

func newAmbiguousColonError(digits string, fieldCount int, fields [3]int) error {
	durations := fmt.Sprintf(`"%dh %dm" or "%[1]dm %[2]ds"`, fields[0], fields[1])
	if fieldCount == 3 {
		durations = fmt.Sprintf(`"%dh %dm %ds"`, fields[0], fields[1], fields[2])
	}
	return fmt.Errorf(`it is ambiguous: the clock time is "at %s", and the duration is %s`, digits, durations)
}
