package termtext

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const columnGap = "  "

// table lays out painted cells under a header. Where the columns can't fit, each row
// becomes a list.
func table(rows [][]string, width int) (lines []string) {
	if len(rows) == 0 {
		return nil
	}
	widths := columnWidths(rows, width)
	if widths == nil {
		return rowsAsLists(rows, width)
	}
	lines = tableRow(rows[0], widths)
	var rules []string
	for _, w := range widths {
		rules = append(rules, strings.Repeat("─", w))
	}
	lines = append(lines, Faint.Paint(strings.Join(rules, columnGap)))
	for _, row := range rows[1:] {
		lines = append(lines, tableRow(row, widths)...)
	}
	return lines
}

// columnWidths narrows the widest columns first. It returns nil if that is not enough.
func columnWidths(rows [][]string, width int) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row[:min(len(row), len(widths))] {
			widths[i] = max(widths[i], min(ansi.StringWidth(cell), width))
		}
	}
	total := len(columnGap) * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	for ; total > width; total-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= narrowest {
			return nil
		}
		widths[widest]--
	}
	return widths
}

func tableRow(cells []string, widths []int) (lines []string) {
	start := 0
	for i, cell := range cells[:min(len(cells), len(widths))] {
		for n, text := range Wrap(cell, widths[i]) {
			if n == len(lines) {
				lines = append(lines, "")
			}
			lines[n] += strings.Repeat(" ", max(start-ansi.StringWidth(lines[n]), 0)) + text
		}
		start += widths[i] + len(columnGap)
	}
	return lines
}

func rowsAsLists(rows [][]string, width int) (lines []string) {
	header := rows[0]
	if len(rows) == 1 {
		return Wrap(strings.Join(header, columnGap), width)
	}
	for _, row := range rows[1:] {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		for i, cell := range row[:min(len(row), len(header))] {
			lines = append(lines, Wrap(header[i]+": "+cell, width)...)
		}
	}
	return lines
}
