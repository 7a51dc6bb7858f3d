package timeutil

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/agenda/agenda/internal/text"
)

// A phrase is a day, a time of day and a zone, each optional and in any order,
// as in "tomorrow 3pm Europe/Oslo" or "every mon,thu at 17:00".
type phrase struct {
	date    isoDate
	hasDate bool
	// dayOffset is the distance from today, if hasDayOffset.
	dayOffset    int
	hasDayOffset bool
	weekdays     bitSet
	// clock is the wall time since midnight, if hasClock.
	clock    time.Duration
	hasClock bool
	zone     *time.Location
	// Each of these is true if the text has that word.
	hasEvery, hasDay, hasWeek, hasThis, hasNext, hasMidnight, hasTonight bool
	// hasPluralDay is true for a word such as "mondays".
	hasPluralDay bool
}

type unknownWordError struct {
	word  string
	index int
}

func (e unknownWordError) Error() string {
	return text.Quote(e.word) + " is not a day, a time of day or an IANA zone"
}

// parseWords parses an interval, a calendar rule or a clock time.
func parseWords(s string) (expression, error) {
	words := strings.Fields(s)
	if len(words) > 1 && strings.EqualFold(words[0], "every") {
		if interval, err := parseInterval(words[1:]); interval > 0 || err != nil {
			return expression{recurrence: &Recurrence{text: strings.Join(words, " "), interval: interval}}, err
		}
	}
	p := new(phrase)
	words = strings.FieldsFunc(s, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if err := p.scanWords(words); err != nil {
		return expression{}, err
	}
	if !p.hasEvery {
		return expression{phrase: p}, p.validateSingleTime()
	}
	// The rule's text excludes the zone, and a connective before it.
	for last := len(words) - 1; p.zone != nil && (last == len(words)-1 || isConnective(words[last])); last-- {
		s = s[:strings.LastIndex(s, words[last])]
	}
	rule, err := p.buildCalendarRule()
	return expression{recurrence: &Recurrence{text: strings.Join(strings.Fields(strings.TrimRight(s, ", ")), " "), location: p.zone, calendar: rule}}, err
}

// parseInterval parses the words after "every". It returns 0 and no error if they may be a calendar rule.
func parseInterval(words []string) (time.Duration, error) {
	s := strings.Join(words, " ")
	unit := lookupUnit(strings.ToLower(words[0]))
	if unit > 0 && (unit != day && unit != week || len(words) == 1) {
		s = "1 " + s
	} else if !hasDurationPrefix(s) {
		return 0, nil
	}
	if sp, _ := parseSpan(s); sp.hasMonthUnit || unit == year {
		return 0, errors.New(`months and years have no fixed length, so use cron: "0 9 1 * *" is 09:00 on the first of each month`)
	}
	interval, err := parseDuration(s)
	if err != nil {
		return 0, fmt.Errorf("%w (an interval is only a duration, and a time of day needs weekdays or cron)", err)
	}
	return interval, nil
}

func (p *phrase) scanWords(words []string) error {
	for index := 0; index < len(words); {
		wordCount, err := p.scanWord(words, index)
		if err != nil {
			return err
		}
		index += wordCount
	}
	return nil
}

// scanWord consumes words[index], and the next word if it belongs to the same date or time.
func (p *phrase) scanWord(words []string, index int) (wordCount int, err error) {
	word, isLast := strings.ToLower(words[index]), index == len(words)-1
	if isConnective(word) {
		if isLast || word == "in" && isDigit(words[index+1][0]) { // "in 2 days" is a duration
			return 1, unknownWordError{words[index], index}
		}
		return 1, nil
	}
	switch word {
	case "every", "each":
		p.hasEvery = true
	case "day", "daily":
		p.hasDay, p.hasEvery = true, p.hasEvery || word == "daily"
	case "week", "weekly":
		p.hasWeek, p.hasEvery = true, p.hasEvery || word == "weekly"
	case "weekday", "weekdays":
		p.weekdays |= workdays
	case "weekend", "weekends":
		p.weekdays |= allWeekdays &^ workdays
	case "this":
		p.hasThis = true
	case "next":
		p.hasNext = true
	case "yesterday":
		err = p.setDayOffset(-1)
	case "today", "tonight":
		p.hasTonight, err = word == "tonight", p.setDayOffset(0)
	case "tomorrow":
		err = p.setDayOffset(1)
	case "noon", "midday":
		err = p.setClock(12 * time.Hour)
	case "midnight":
		p.hasMidnight, err = true, p.setClock(0)
	default:
		switch {
		case hasDatePrefix(word):
			return p.scanDate(words, index)
		case isDigit(word[0]):
			return p.scanClock(words, index)
		case p.scanWeekdays(word):
		case isLast && index > 0:
			p.zone, err = loadZoneWord(words[index])
			if _, isAbbreviation := zonesByAbbreviation[strings.ToUpper(word)]; err == nil || isAbbreviation || strings.Contains(word, "/") {
				break
			}
			fallthrough
		default:
			err = unknownWordError{words[index], index}
		}
	}
	return 1, err
}

// isConnective reports whether word only joins two others.
func isConnective(word string) bool {
	return slices.Contains([]string{"at", "on", "and", "in"}, strings.ToLower(word))
}

// loadZoneWord loads the zone at the end of a schedule, which may be in brackets or parentheses.
func loadZoneWord(word string) (*time.Location, error) { return loadZone(strings.Trim(word, "[]()")) }

var errTwoDays = errors.New("it names more than one day")

func (p *phrase) setDayOffset(dayOffset int) error {
	if p.hasDayOffset {
		return errTwoDays
	}
	p.dayOffset, p.hasDayOffset = dayOffset, true
	return nil
}

func (p *phrase) setClock(clock time.Duration) error {
	if p.hasClock {
		return errors.New(`it has more than one time of day, which needs cron, as in "0 9,17 * * *"`)
	}
	p.clock, p.hasClock = clock, true
	return nil
}

// scanWeekdays reports whether word is a weekday, its plural, or a range such as "mon-fri".
func (p *phrase) scanWeekdays(word string) bool {
	if singular, ok := strings.CutSuffix(word, "days"); ok {
		word, p.hasPluralDay = singular+"day", true
	}
	firstName, lastName, isRange := strings.Cut(word, "-")
	first, ok := weekdayField.lookupName(firstName)
	last := first
	if ok && isRange {
		last, ok = weekdayField.lookupName(lastName)
	}
	for i := 0; ok && i <= (last-first+7)%7; i++ {
		p.weekdays |= 1 << ((first + i) % 7)
	}
	return ok
}

func (p *phrase) scanDate(words []string, index int) (wordCount int, err error) {
	if p.hasDate {
		return 1, errTwoDays
	}
	p.hasDate = true
	if index+1 < len(words) && getMeridiem(words, index+2) == "" {
		next := words[index+1]
		if p.date, err = parseISODate(words[index] + " " + next); err == nil || strings.Index(next, "[") > 0 {
			return 2, err
		}
	}
	p.date, err = parseISODate(words[index])
	return 1, err
}

func (p *phrase) validateSingleTime() error {
	switch {
	case p.hasDay || p.hasWeek || p.hasPluralDay || p.weekdays.countBelow(7) > 1:
		return errors.New(`it does not name a single day; to repeat, start with "every"`)
	case p.hasDayOffset && (p.hasDate || p.weekdays != 0):
		return errTwoDays
	case (p.hasNext || p.hasThis) && (p.weekdays == 0 || p.hasDate):
		return errors.New(`"this" and "next" need a weekday and no date`)
	case !p.hasClock && !p.hasDate && !p.hasDayOffset && p.weekdays == 0:
		return errors.New("it has no day and no time of day")
	case p.hasTonight && !p.hasMidnight && p.clock < 12*time.Hour:
		return errors.New(`"tonight" needs a time after noon, such as "9pm"; a time after midnight is "tomorrow"`)
	case !p.hasDate:
		return nil
	case p.hasClock && p.date.hasTime:
		return errors.New("it has more than one time of day")
	case p.hasClock && p.date.isMonth:
		return errors.New("the date has no day of the month")
	case p.zone != nil && p.date.zone != nil:
		return errors.New("it names more than one zone")
	case p.weekdays != 0 && !p.weekdays.hasValue(int(p.date.wall.Weekday())):
		return fmt.Errorf("%s is a %s", p.date.wall.Format(time.DateOnly), p.date.wall.Weekday())
	}
	return nil
}

func (p *phrase) buildCalendarRule() (rule calendarRule, err error) {
	switch {
	case p.hasDate || p.hasDayOffset || p.hasThis || p.hasNext:
		err = errors.New("a repeating rule cannot have a start date")
	case p.hasDay == (p.weekdays != 0), p.hasDay && p.hasWeek:
		err = errors.New(`a repeating rule needs exactly one of a duration, "day", or weekdays such as "mon,thu"`)
	case !p.hasClock:
		err = errors.New("it has no time of day")
	case p.clock%time.Minute != 0:
		err = errors.New("a repeating time of day cannot have seconds")
	case p.hasMidnight && !p.hasDay:
		err = errors.New(`midnight could be the start of a day ("00:00") or its end ("00:00" on the following day)`)
	}
	return calendarRule{
		minutes:  1 << (p.clock / time.Minute % 60),
		hours:    1 << (p.clock / time.Hour),
		months:   allMonths,
		weekdays: cmp.Or(p.weekdays, allWeekdays),
	}, err
}
