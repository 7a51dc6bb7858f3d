package render

import (
	"sort"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// A Terminal formats text for a terminal or a pipe. Its results contain no
// control character of stored text, so they are safe to print.
type Terminal struct {
	// Width is the number of columns. At 0, nothing is wrapped or truncated.
	Width    int
	HasColor bool
	// GetWidth returns the number of columns that s occupies.
	GetWidth func(s string) int
	GetNow   func() time.Time
	Location *time.Location
}

// A Style is the parameter of an ANSI "select graphic rendition" sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// A Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

const (
	// minTextWidth is the least width that text is wrapped or truncated to, however narrow the terminal.
	minTextWidth = 10
	// maxBytesPerColumn bounds how much of a long text is measured for one line.
	maxBytesPerColumn = 32
)

// FormatSpan returns the span on one line, in its style.
func (t Terminal) FormatSpan(span Span) string {
	line := text.ToSingleLine(span.Text)
	if !t.HasColor || span.Style == Plain || line == "" {
		return line
	}
	return "\x1b[" + string(span.Style) + "m" + line + "\x1b[0m"
}

// FormatParagraph returns the whole span, wrapped, with each line indented by indent columns.
func (t Terminal) FormatParagraph(indent int, span Span) string {
	var b strings.Builder
	for _, line := range t.wrapText(span.Text, t.getRemainingWidth(indent)) {
		b.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+t.FormatSpan(Span{line, span.Style}), " ") + "\n")
	}
	return b.String()
}

// getRemainingWidth returns the width to the right of column, or 0 for no limit.
func (t Terminal) getRemainingWidth(column int) int {
	if t.Width == 0 {
		return 0
	}
	return max(t.Width-column, minTextWidth)
}

// getFittingPrefix returns the longest prefix of s that is at most width columns wide.
func (t Terminal) getFittingPrefix(s string, width int) string {
	if width == 0 {
		return s
	}
	runes := []rune(strings.ToValidUTF8(s[:min(len(s), width*maxBytesPerColumn)], ""))
	count := sort.Search(len(runes), func(i int) bool { return t.GetWidth(string(runes[:i+1])) > width })
	return string(runes[:count])
}

// truncateText returns s on one line of at most width columns.
func (t Terminal) truncateText(s string, width int) string {
	if s = text.ToSingleLine(s); len(t.getFittingPrefix(s, width)) == len(s) {
		return s
	}
	return strings.TrimRight(t.getFittingPrefix(s, width-1), " ") + "…"
}

// wrapText breaks s at its newlines, and into lines of at most width columns: at a space, unless that leaves half a line empty.
func (t Terminal) wrapText(s string, width int) (lines []string) {
	for paragraph := range strings.SplitSeq(s, "\n") {
		for rest := strings.TrimRight(text.ToSingleLine(paragraph), " "); ; {
			line := t.getFittingPrefix(rest, width)
			if len(line) == len(rest) {
				lines = append(lines, line)
				break
			}
			if space := strings.LastIndexByte(rest[:len(line)+1], ' '); space > len(line)/2 {
				line = line[:space]
			}
			lines, rest = append(lines, strings.TrimRight(line, " ")), strings.TrimLeft(rest[len(line):], " ")
		}
	}
	return lines
}

// joinSpans separates spans with commas, on as many lines of width columns as they need.
func (t Terminal) joinSpans(spans []Span, width int) (lines []string, lastWidth int) {
	for _, span := range spans {
		span.Text = t.truncateText(span.Text, width)
		spanWidth := t.GetWidth(span.Text)
		if lines == nil || width > 0 && lastWidth+len(", ")+spanWidth > width {
			lines, lastWidth = append(lines, t.FormatSpan(span)), spanWidth
		} else {
			lines[len(lines)-1] += t.FormatSpan(Span{", ", Dim}) + t.FormatSpan(span)
			lastWidth += len(", ") + spanWidth
		}
	}
	return lines, lastWidth
}
