//go:build unix

package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A table compares agenda with one baseline.
type table struct {
	baselineName string
	rows         []row
}

type row struct {
	name, unit string
	target     float64 // the minimum of baseline / agenda
	measure    func() result
}

// A result has the cost on each side. Lower is better.
type result struct {
	baseline, agenda float64
	note             string // printed below the table
	isIncorrect      bool   // the row misses its target at any ratio
}

// printRows measures and prints the rows whose names match selector.
func (t table) printRows(ctx context.Context, selector *regexp.Regexp) (rowCount int) {
	rows := slices.DeleteFunc(t.rows, func(r row) bool { return !selector.MatchString(r.name) })
	if len(rows) == 0 {
		return 0
	}
	fmt.Printf("| Work | %s | agenda | Times faster | Target |\n|---|--:|--:|--:|--:|\n", t.baselineName)
	var notes strings.Builder
	for _, r := range rows {
		check(ctx.Err())
		measured := r.measure()
		ratio, verdict := measured.baseline/measured.agenda, ""
		if ratio < r.target || measured.isIncorrect {
			verdict = ", missed"
		}
		fmt.Printf("| %s | %s %s | %s %s | %s | %s%s |\n", r.name, formatNumber(measured.baseline), r.unit,
			formatNumber(measured.agenda), r.unit, formatNumber(ratio), formatNumber(r.target), verdict)
		if measured.note != "" {
			fmt.Fprintf(&notes, "%s\n\n", measured.note)
		}
	}
	fmt.Print("\n", notes.String())
	return len(rows)
}

// formatNumber rounds to three significant digits, with no exponent.
func formatNumber(value float64) string {
	return strconv.FormatFloat(must(strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)), 'f', -1, 64)
}

// measureAlternately returns the median of nine runs of each side. The sides
// alternate, and each measured run follows a run that warms it up.
func measureAlternately(measureBaseline, measureAgenda func() float64) result {
	var baseline, agenda []float64
	for range 9 {
		measureBaseline()
		baseline = append(baseline, measureBaseline())
		measureAgenda()
		agenda = append(agenda, measureAgenda())
	}
	return result{baseline: getMedian(baseline), agenda: getMedian(agenda)}
}

func getMedian(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
