package task

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/jsonx"
	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

const entryPrefixLength = len("[2027-01-04T17:33:05.123Z] ")

// The pool's own entries begin with these.
const (
	questionPrefix = "Question: "
	answerPrefix   = "Answer: "
	takeoverPrefix = "Taken over from "
)

// lineIndenter keeps the later lines of an entry from being read as entries of their own.
var lineIndenter = strings.NewReplacer("\r\n", "\n  ", "\n", "\n  ", "\r", "\n  ", "\v", "\n  ", "\f", "\n  ",
	"\u0085", "\n  ", "\u2028", "\n  ", "\u2029", "\n  ")

func formatHistory(history, entry string, now timestamp) string {
	if strings.ContainsFunc(entry, text.IsControlOrBidi) {
		entry = lineIndenter.Replace(entry)
	}
	prefix := append(make([]byte, 0, 32), "\n["...)
	if history == "" {
		prefix = prefix[1:]
	}
	return history + string(jsonx.AppendTimestamp(prefix, now.toTime())) + "] " + entry
}

// appendEntry appends to the history of r, a draft, even if it is full.
func (tx *transaction) appendEntry(r *record, entry string) {
	r.History, r.LastEntryBy = formatHistory(r.History, entry, tx.now), tx.caller
}

// appendNote appends the request's history entry, within the limit.
func (tx *transaction) appendNote(e *edit) {
	if e.request.History == nil {
		return
	}
	note, history, maxLength := strings.TrimSpace(*e.request.History), e.after.History, tx.config.MaxHistoryLength
	if note == "" {
		tx.errs.Add(validation.Invalid("history", "is blank; say what happened or leave it out"))
		return
	}
	tx.appendEntry(e.after, note)
	tx.addActivity(e.after, ActivityNote, "")
	if text.IsLongerThan(e.after.History, maxLength) {
		usedLength := utf8.RuneCountInString(formatHistory(history, "", tx.now))
		tx.errs.Add(validation.New(ErrFull, "history",
			"the entry takes %d characters, but the log has room for %d more (of %d); shorten it, or leave history out: the status can be set without an entry",
			utf8.RuneCountInString(e.after.History)-usedLength, max(0, maxLength-usedLength), maxLength))
	}
}

func getLastEntry(history string) string { return history[strings.LastIndex(history, "\n[")+1:] }

// splitEntry returns an entry's time as written, and its text without the indentation.
func splitEntry(entry string) (timeText, content string) {
	if len(entry) > entryPrefixLength && entry[0] == '[' && entry[entryPrefixLength-2] == ']' {
		timeText, entry = entry[1:entryPrefixLength-2], entry[entryPrefixLength:]
	}
	return timeText, strings.ReplaceAll(entry, "\n  ", "\n")
}

func getLastNote(history string) string {
	_, note := splitEntry(getLastEntry(history))
	return text.ToSingleLine(note)
}

// LastNote returns the newest entry of the progress log, without its time, on one line.
func (t Task) LastNote() string { return getLastNote(t.History) }

// A HistoryEntry is one entry of a task's progress log.
type HistoryEntry struct {
	Time time.Time // zero if a loaded file's entry has none
	Text string
}

// ListHistory splits the progress log into its entries, oldest first.
func (t Task) ListHistory() []HistoryEntry { return parseHistory(t.History) }

func parseHistory(history string) (entries []HistoryEntry) {
	for rest := history; rest != ""; {
		entry := getLastEntry(rest)
		rest = strings.TrimSuffix(rest[:len(rest)-len(entry)], "\n")
		timeText, content := splitEntry(entry)
		at, err := time.Parse(time.RFC3339, timeText)
		if err != nil {
			content = entry
		}
		entries = append(entries, HistoryEntry{at, content})
	}
	slices.Reverse(entries)
	return entries
}
