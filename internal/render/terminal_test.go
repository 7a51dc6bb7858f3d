package render

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/text"
)

var testNow = time.Date(2027, 1, 7, 22, 30, 0, 0, time.UTC) // Thursday 23:30 in the terminal's zone

func getTestWidth(s string) (width int) {
	for _, r := range s {
		if width++; unicode.Is(unicode.Han, r) {
			width++
		}
	}
	return width
}

func newTestTerminal(width int) Terminal {
	return Terminal{Width: width, GetWidth: getTestWidth, GetNow: func() time.Time { return testNow }, Location: time.FixedZone("", 3600)}
}

func TestFormatTime(t *testing.T) {
	for offset, expected := range map[time.Duration]string{
		-59 * time.Second:            "today 23:29 (just now)",
		500 * time.Millisecond:       "today 23:30 (in 1s)",
		20*time.Minute - time.Second: "today 23:49 (in 20m)",
		65 * time.Minute:             "tomorrow 00:35 (in 1h 5m)",
		-26 * time.Hour:              "yesterday 21:30 (1d 2h ago)",
		6 * 24 * time.Hour:           "Wed 23:30 (in 6d)",
		-7 * 24 * time.Hour:          "2026-12-31 23:30 (7d ago)",
	} {
		require.Equal(t, expected, newTestTerminal(0).FormatTime(testNow.Add(offset)))
	}
	require.Equal(t, "3027-01-07 23:30 (in 1000y)", newTestTerminal(0).FormatTime(testNow.AddDate(1000, 0, 0)))
}

func TestFormatBoard(t *testing.T) {
	api := &Task{ShortID: "api", Title: "Add the API", Status: statusInProgress, Owner: "bot", IsClaimed: true, ClaimedAt: testNow.Add(-time.Hour), LastNote: "Half way."}
	routes := &Task{ShortID: "routes", Title: "Routes", Status: statusInProgress, Owner: "gone", Parent: api}
	api.Subtasks = []*Task{routes}
	board := Board{Viewer: "ann", MaxRows: 2, Timers: []Timer{{ID: "timer-1", Reminder: "Look.", Deadline: testNow.Add(time.Minute)}}, Plan: Plan{
		api, routes,
		{ShortID: "old", Title: "Old", Status: statusDone, ClosedAt: testNow.AddDate(0, 0, -8)},
		{ShortID: "new", Title: "New", Status: statusDone, ClosedAt: testNow.Add(-time.Minute), ClosedBy: "ann"},
		{ShortID: "a", Title: strings.Repeat("漢字", 30), Status: statusReady, Priority: "high"},
		{ShortID: "b", Title: "B", Status: statusReady},
		{ShortID: "c", Title: "C", Status: statusReady},
		{ShortID: "mine", Title: "Mine", Status: statusReady, Assignee: "ann"},
		{ShortID: "late", Title: "Late", Status: statusPending, Due: testNow.Add(-time.Hour), IsOverdue: true, Dependencies: []*Task{api}},
		{ShortID: "ask", Title: "Ask", Status: statusPending, Question: "Should the new endpoints use REST, or should they use gRPC?"},
	}}
	require.Equal(t, `[######........................] 2 of 10 done

Questions (1)
  ask      Ask
           Should the new endpoints use REST, or should they
           use gRPC?

Overdue (1)
  late     Late
           needs api, overdue since today 22:30 (1h ago)

Assigned to you (1)
  mine     Mine         assigned to ann

In progress (2)
  api      Add the API  0/1 done, held by bot for 1h
           Half way.
  routes     Routes     left by gone

Ready (3)
  a        漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢…  high
  b        B
  and 1 more

Timers (1)
  timer-1  Look.        today 23:31 (in 1m)

Done in the last 7 days (1)
  new      New          today 23:29 (1m ago) by ann
`, newTestTerminal(60).FormatBoard(board))
}

func TestColorIsOptional(t *testing.T) {
	terminal := newTestTerminal(0)
	require.Equal(t, "a b", terminal.FormatSpan(Span{"a\x1bb", Red}))
	terminal.HasColor = true
	require.Equal(t, "\x1b[31ma b\x1b[0m", terminal.FormatSpan(Span{"a\x1bb", Red}))
}

func TestTablesFitTheWidthAndLoseNoWrappedText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "word ", " ", "漢字", "\n", "\t", "\x1b[2J", "\u202e", "\xff", strings.Repeat("x", 90)}
	generateText := func() (s string) {
		for range random.IntN(30) {
			s += words[random.IntN(len(words))]
		}
		return s
	}
	for range 300 {
		terminal := newTestTerminal(30 + random.IntN(100))
		row := Row{
			Cells: []Span{{Text: "key"}}, Title: generateText(), WrapsTitle: random.IntN(2) == 0,
			Details: []Span{{Text: generateText()}, {Text: generateText()}}, Body: Span{Text: generateText()},
		}
		for line := range strings.SplitSeq(terminal.FormatTable(2, []Row{row}), "\n") {
			require.LessOrEqual(t, getTestWidth(line), terminal.Width, "%q", line)
			require.False(t, strings.ContainsFunc(line, text.IsControlOrBidi), "%q", line)
		}
		removeSpaces := func(s string) string { return strings.ReplaceAll(text.ToSingleLine(s), " ", "") }
		require.Equal(t, removeSpaces(row.Body.Text), removeSpaces(terminal.FormatParagraph(2, row.Body)))
	}
}
