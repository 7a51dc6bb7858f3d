package render

import (
	"strings"

	"github.com/agenda/agenda/internal/text"
)

const (
	columnGap = 2
	// maxCellWidth keeps one long cell from widening its whole column.
	maxCellWidth = 24
	// maxTitleWidth does the same for titles.
	maxTitleWidth = 60
)

// A Row is one entry of a table.
type Row struct {
	// Cells are aligned in columns, and never truncated. All rows of a table have the same number.
	Cells []Span
	// Title is truncated to its line, unless WrapsTitle is set.
	Title      string
	WrapsTitle bool
	// Details follow the title, on its line if they fit.
	Details []Span
	// Body is wrapped below the title.
	Body Span
}

// FormatTable returns rows with each line indented by indent columns.
func (t Terminal) FormatTable(indent int, rows []Row) string {
	return t.formatRows(indent, rows, t.measureColumns(indent, rows))
}

// columnWidths are the widths to which a table pads its cells and titles.
type columnWidths struct {
	cells []int
	title int
}

func (t Terminal) measureColumns(indent int, rows []Row) (widths columnWidths) {
	for _, row := range rows {
		for i, cell := range row.Cells {
			if i == len(widths.cells) {
				widths.cells = append(widths.cells, 0)
			}
			if width := t.GetWidth(text.ToSingleLine(cell.Text)); width <= maxCellWidth {
				widths.cells[i] = max(widths.cells[i], width)
			}
		}
	}
	for _, width := range widths.cells {
		indent += width + columnGap
	}
	limit := maxTitleWidth
	if t.Width > 0 {
		limit = min(limit, t.getRemainingWidth(indent)/2)
	}
	for _, row := range rows {
		if width := t.GetWidth(text.ToSingleLine(row.Title)); width <= limit && row.Details != nil {
			widths.title = max(widths.title, width)
		}
	}
	return widths
}

func (t Terminal) formatRows(indent int, rows []Row, widths columnWidths) string {
	var b strings.Builder
	for _, row := range rows {
		prefix, column := strings.Repeat(" ", indent), indent
		for i, cell := range row.Cells {
			width := t.GetWidth(text.ToSingleLine(cell.Text))
			padding := max(0, widths.cells[i]-width) + columnGap
			prefix, column = prefix+t.FormatSpan(cell)+strings.Repeat(" ", padding), column+width+padding
		}
		for _, line := range t.formatTitleLines(row, t.getRemainingWidth(column), widths.title) {
			b.WriteString(strings.TrimRight(prefix+line, " ") + "\n")
			prefix = strings.Repeat(" ", column)
		}
		if row.Body.Text != "" {
			b.WriteString(t.FormatParagraph(column+getIndent(row.Title), row.Body))
		}
	}
	return b.String()
}

func getIndent(s string) int { return len(s) - len(strings.TrimLeft(s, " ")) }

// formatTitleLines lays out the title and the details in width columns.
func (t Terminal) formatTitleLines(row Row, width, titleWidth int) []string {
	details, detailsWidth := t.joinSpans(row.Details, 0)
	lines := []string{t.truncateText(row.Title, width)}
	if row.WrapsTitle {
		lines = t.wrapText(row.Title, width)
	} else if row.Details != nil && detailsWidth <= width/3 && t.GetWidth(text.ToSingleLine(row.Title)) > width {
		lines[0] = t.truncateText(row.Title, width-columnGap-detailsWidth) // it is truncated anyway, so save a line
	}
	if row.Details == nil {
		return lines
	}
	last := &lines[len(lines)-1]
	usedWidth := t.GetWidth(*last)
	if padding := max(0, titleWidth-usedWidth) + columnGap; width == 0 || usedWidth+padding+detailsWidth <= width {
		*last += strings.Repeat(" ", padding) + details[0]
		return lines
	}
	indent := getIndent(lines[0])
	details, _ = t.joinSpans(row.Details, max(width-indent, minTextWidth))
	for _, line := range details {
		lines = append(lines, strings.Repeat(" ", indent)+line)
	}
	return lines
}
